/* One record for each call that the program makes. The runtime calls the driver in turn, and those
 * inner calls only add to the record of the outer one.
 *
 * Walking a stack for the first time takes tens of microseconds. So an event's is walked before the
 * call and a launch's after it, and the GPU is not kept idle between a start event and its kernel.
 */
#include "gpu/tracer/tracer.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CALLBACK_ID = 4096,
    LEAST_OTHER_CALL_NS = 20000, /* a quicker call that orders nothing is not worth a record */
};

typedef struct {
    const fair_call_shape *_Atomic shape;
    atomic_bool per_thread; /* stream 0 is the thread's own */
} known_function;

typedef struct {
    bool open;
    CUpti_CallbackDomain domain;
    CUpti_CallbackId function;
    fair_record record;
} outer_call;

static _Thread_local outer_call current;
static _Thread_local int captures; /* work that is captured into a graph does not run */
static bool launches_block;

static const known_function *function_of(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                         const CUpti_CallbackData *data) {
    static known_function known[2][MAX_CALLBACK_ID];
    known_function *function = &known[domain == CUPTI_CB_DOMAIN_DRIVER_API][id];
    if (!function->shape) {
        const char *name = NULL;
        if (cuptiGetCallbackName(domain, id, &name) != CUPTI_SUCCESS || !name)
            name = data->functionName ? data->functionName : "";
        function->per_thread = strstr(name, "_ptsz") || strstr(name, "_ptds");
        function->shape = fair_call_shape_of(name);
    }
    return function;
}

static void *argument(const CUpti_CallbackData *data, int offset) {
    void *value = NULL;
    if (offset >= 0 && data->functionParams)
        memcpy(&value, (const char *)data->functionParams + offset, sizeof value);
    return value;
}

static int64_t stream_of(const known_function *function, const CUpti_CallbackData *data) {
    const fair_call_shape *shape = function->shape;
    if (shape->stream_offset == FAIR_NO_ARGUMENT || !data->functionParams)
        return FAIR_UNKNOWN_STREAM;
    const void *stream = argument(data, shape->stream_offset);
    if (stream && shape->manner == FAIR_RUNTIME_CONFIG)
        stream = ((const cudaLaunchConfig_t *)stream)->stream;
    else if (stream && shape->manner == FAIR_DRIVER_CONFIG)
        stream = ((const CUlaunchConfig *)stream)->hStream;
    if (stream)
        return (int64_t)(uintptr_t)stream;
    return function->per_thread ? FAIR_THREAD_STREAM : FAIR_DEFAULT_STREAM;
}

static void begin_call(const known_function *function, const CUpti_CallbackData *data) {
    const fair_call_shape *shape = function->shape;
    fair_host_recorder->look_away(1);
    current.record = (fair_record){
        .kind = (uint8_t)shape->kind,
        .flags = shape->manner == FAIR_LOAD ? FAIR_LOADS_MODULE : 0,
        .call = {.stream = stream_of(function, data), .id = data->correlationId},
    };
    if (shape->manner == FAIR_RELEASE && !argument(data, 0))
        current.record.kind = FAIR_RECORD_OTHER_CALL;
    if (shape->kind == FAIR_RECORD_LAUNCH && launches_block)
        current.record.flags |= FAIR_BLOCKS;
    if (shape->kind == FAIR_RECORD_MARK && captures == 0)
        fair_host_recorder->read_event_clock();
    current.record.start_ns = fair_host_recorder->now_ns();
}

static bool submits_work(fair_record_kind kind) {
    return kind >= FAIR_RECORD_LAUNCH && kind <= FAIR_RECORD_ASYNC_COPY;
}

static bool orders_work(fair_record_kind kind) {
    return kind >= FAIR_RECORD_LAUNCH && kind <= FAIR_RECORD_FOLLOW;
}

static void add_inner_call(const known_function *function, const CUpti_CallbackData *data) {
    const fair_call_shape *shape = function->shape;
    fair_record *outer = &current.record;
    if (shape->manner == FAIR_LOAD)
        outer->flags |= FAIR_LOADS_MODULE;
    if (!submits_work(shape->kind) || !submits_work(outer->kind))
        return;
    outer->call.inner_id = data->correlationId;
    const int64_t stream = stream_of(function, data);
    if (outer->call.stream == FAIR_UNKNOWN_STREAM ||
        (shape->kind == FAIR_RECORD_LAUNCH && outer->kind == FAIR_RECORD_LAUNCH &&
         stream != FAIR_UNKNOWN_STREAM))
        outer->call.stream = stream;
}

/* What the call has written through its first argument. */
static void add_results(fair_record *record, const fair_call_shape *shape,
                        const CUpti_CallbackData *data) {
    const void *output = argument(data, 0);
    if (output && shape->kind == FAIR_RECORD_ELAPSED)
        record->call.value = (int64_t)(1e6 * (double)*(const float *)output);
    if (output && shape->kind == FAIR_RECORD_NEW_STREAM) {
        unsigned flags = 0;
        if (shape->event_offset >= 0)
            memcpy(&flags, (const char *)data->functionParams + shape->event_offset, sizeof flags);
        record->call.stream = (int64_t)(uintptr_t) * (void *const *)output;
        record->flags |= flags & CU_STREAM_NON_BLOCKING ? FAIR_NON_BLOCKING : 0;
    }
}

static bool is_worth_keeping(const fair_record *record, const fair_call_shape *shape) {
    if (shape->manner == FAIR_QUERY && record->call.result == CUDA_ERROR_NOT_READY)
        return false;
    if (captures > 0 && orders_work(record->kind))
        return false;
    return record->kind != FAIR_RECORD_OTHER_CALL || record->flags ||
           record->end_ns - record->start_ns >= LEAST_OTHER_CALL_NS;
}

static void end_call(const fair_call_shape *shape, const CUpti_CallbackData *data) {
    fair_record *record = &current.record;
    record->end_ns = fair_host_recorder->now_ns();

    /* Among the other calls are some that return no status. */
    const bool has_status = shape->kind != FAIR_RECORD_OTHER_CALL || shape->manner;
    if (has_status && data->functionReturnValue)
        record->call.result = *(const int *)data->functionReturnValue;
    if (shape->kind != FAIR_RECORD_NEW_STREAM)
        record->call.event = (int64_t)(uintptr_t)argument(data, shape->event_offset);
    if (record->call.result == 0 && has_status)
        add_results(record, shape, data);
    captures += shape->manner == FAIR_BEGIN_CAPTURE && record->call.result == 0;
    captures -= shape->manner == FAIR_END_CAPTURE && captures > 0;

    if (is_worth_keeping(record, shape)) {
        if (record->kind == FAIR_RECORD_LAUNCH) {
            record->text = fair_host_recorder->site();
            record->call.value = fair_host_recorder->now_ns() - record->end_ns;
        }
        fair_host_recorder->append(record);
    }
    fair_host_recorder->look_away(-1);
}

static void on_resource(CUpti_CallbackId id) {
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED)
        current.record.flags |= FAIR_CREATES_CONTEXT;
    else if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED)
        current.record.flags |= FAIR_LOADS_MODULE;
    else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        fair_flush_activity();
}

/* The library is loaded in the middle of a call, so the first return may have had no entry. */
static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *details) {
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        on_resource(id);
        return;
    }
    if (id >= MAX_CALLBACK_ID ||
        (domain != CUPTI_CB_DOMAIN_RUNTIME_API && domain != CUPTI_CB_DOMAIN_DRIVER_API))
        return;
    const CUpti_CallbackData *data = details;
    const known_function *function = function_of(domain, id, data);
    const bool entering = data->callbackSite == CUPTI_API_ENTER;
    if (entering && current.open) {
        add_inner_call(function, data);
    } else if (entering) {
        current = (outer_call){.open = true, .domain = domain, .function = id};
        begin_call(function, data);
    } else if (current.open && current.domain == domain && current.function == id) {
        end_call(function->shape, data);
        current.open = false;
    }
}

CUptiResult fair_follow_calls(void) {
    static const CUpti_CallbackId resources[] = {CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                                                 CUPTI_CBID_RESOURCE_MODULE_LOADED,
                                                 CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING};
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    launches_block = blocking && strtol(blocking, NULL, 10) != 0;

    CUpti_SubscriberHandle subscriber;
    CUptiResult result = cuptiSubscribe(&subscriber, on_callback, NULL);
    if (result == CUPTI_SUCCESS)
        result = cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
    if (result == CUPTI_SUCCESS)
        result = cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    for (size_t i = 0; i < sizeof resources / sizeof *resources && result == CUPTI_SUCCESS; i++)
        result = cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i]);
    return result;
}
