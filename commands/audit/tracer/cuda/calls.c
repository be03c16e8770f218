/* One record for each call that the program makes. The runtime calls the driver in turn, and those
 * inner calls only add to the record of the outer one.
 *
 * Walking a stack for the first time takes tens of microseconds. So an event's is walked before the
 * call and a launch's after it, and the GPU is not kept idle between a start event and its kernel.
 */
#include "commands/audit/tracer/cuda/tracer.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CALLBACK_ID = 4096,
    EVENT_SLOTS = 1 << 16,
    LEAST_OTHER_CALL_NS = 20000, /* a quicker call that orders nothing is not worth a record */
};

typedef struct {
    const fair_cuda_call *_Atomic call;
    atomic_bool per_thread; /* stream 0 is the thread's own */
} known_function;

typedef struct {
    bool open;
    CUpti_CallbackDomain domain;
    CUpti_CallbackId function;
    fair_record record;
} outer_call;

/* The last elapsed time that the program asked for, until its start event is recorded anew. */
typedef struct {
    int64_t start, true_ns, served_ns;
} reading_of_events;

static _Thread_local reading_of_events stopwatch;
static _Thread_local outer_call current;
static _Thread_local int captures; /* work that is captured into a graph does not run */
static _Thread_local bool was_heard;
static bool launches_block;
static CUresult (*count_devices)(int *count);
_Thread_local bool fair_driver_is_starting;

bool fair_is_capturing(void) {
    return captures > 0;
}

static const known_function *function_of(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                         const CUpti_CallbackData *data) {
    static known_function known[2][MAX_CALLBACK_ID];
    known_function *function = &known[domain == CUPTI_CB_DOMAIN_DRIVER_API][id];
    if (!function->call) {
        const char *name = NULL;
        if (fair_cupti.GetCallbackName(domain, id, &name) != CUPTI_SUCCESS || !name)
            name = data->functionName ? data->functionName : "";
        function->per_thread = strstr(name, "_ptsz") || strstr(name, "_ptds");
        function->call = fair_cuda_call_of(name);
    }
    return function;
}

/* The first that has one of the letters. */
static fair_argument argument(const fair_cuda_call *call, const CUpti_CallbackData *data,
                              const char *letters) {
    return fair_argument_at(call, data->functionParams, fair_cuda_argument(call, letters, 0));
}

/* Where a runtime function's is unknown, the driver function that it calls supplies one. An
 * elapsed time has its first event here. */
static int64_t stream_of(const known_function *function, const CUpti_CallbackData *data) {
    const fair_cuda_call *call = function->call;
    const int index = fair_cuda_argument(call, "srcb", 0);
    const bool implied = call->effect == FAIR_CUDA_COPY || call->effect == FAIR_CUDA_PEER_COPY ||
                         call->effect == FAIR_CUDA_SET;
    if ((index < 0 && !implied) || !data->functionParams)
        return FAIR_UNKNOWN_STREAM;
    const void *stream = fair_argument_at(call, data->functionParams, index).pointer;
    if (stream && call->arguments[index] == 'r')
        stream = ((const cudaLaunchConfig_t *)stream)->stream;
    else if (stream && call->arguments[index] == 'c')
        stream = ((const CUlaunchConfig *)stream)->hStream;
    if (stream)
        return (int64_t)(uintptr_t)stream;
    return function->per_thread ? FAIR_THREAD_STREAM : FAIR_DEFAULT_STREAM;
}

static bool is_host_only(const fair_cuda_call *call, const CUpti_CallbackData *data) {
    if (!data->functionParams)
        return false;
    for (int i = -1; (i = fair_cuda_argument(call, "nk", i + 1)) >= 0;) {
        const fair_argument value = fair_argument_at(call, data->functionParams, i);
        if (call->arguments[i] == 'n' ? value.size == 0 : value.number == cudaMemcpyHostToHost)
            return true;
    }
    return false;
}

static bool is_pinned(const void *address) {
    const fair_array_block *block = fair_host_recorder->block_at(address);
    return block && block->kind == FAIR_PINNED_BLOCK;
}

/* Events that cannot be timed only order work, and are no clocks. Each has the one slot. */
static void *_Atomic *untimed_slot(const void *event) {
    static void *_Atomic slots[EVENT_SLOTS];
    return &slots[((uintptr_t)event * UINT64_C(0x9e3779b97f4a7c15) >> 32) % EVENT_SLOTS];
}

static void note_new_event(const fair_cuda_call *call, const CUpti_CallbackData *data) {
    void *const *made = argument(call, data, "E").pointer;
    const bool is_untimed = argument(call, data, "f").number & CU_EVENT_DISABLE_TIMING;
    if (made && (is_untimed || *untimed_slot(*made) == *made))
        *untimed_slot(*made) = is_untimed ? *made : NULL;
}

static bool reads_event_clock(const fair_cuda_call *call, const CUpti_CallbackData *data) {
    void *event = (void *)argument(call, data, "e").pointer;
    return captures == 0 && *untimed_slot(event) != event &&
           fair_host_recorder->read_event_clock(event, (void *)current.record.call.stream);
}

static void begin_call(const known_function *function, const CUpti_CallbackData *data) {
    static const uint8_t details[FAIR_CUDA_EFFECT_COUNT] = {
        [FAIR_CUDA_RELEASE] = FAIR_RELEASE_CALL,
        [FAIR_CUDA_CALLBACK] = FAIR_CALLBACK_CALL,
        [FAIR_CUDA_ALLOCATE_MANAGED] = FAIR_MANAGED_CALL};
    const fair_cuda_call *call = function->call;
    const fair_record_kind kind = fair_record_kind_of(call);
    fair_host_recorder->look_away(1);
    fair_memory_before(call, data->functionParams);
    current.record = (fair_record){
        .kind = (uint8_t)kind,
        .detail = details[call->effect],
        .flags = call->effect == FAIR_CUDA_LOAD ? FAIR_LOADS_MODULE : 0,
        .call = {.stream = stream_of(function, data), .id = data->correlationId},
    };
    if (call->effect == FAIR_CUDA_RELEASE && !argument(call, data, ".").pointer)
        current.record.kind = FAIR_RECORD_OTHER_CALL;
    if (call->effect == FAIR_CUDA_SET && is_pinned(argument(call, data, "A").pointer))
        current.record.kind = FAIR_RECORD_WAIT_STREAM;
    if ((kind == FAIR_RECORD_COPY || kind == FAIR_RECORD_ASYNC_COPY) && is_host_only(call, data))
        current.record.flags |= FAIR_HOST_ONLY;
    if (kind == FAIR_RECORD_LAUNCH && launches_block)
        current.record.flags |= FAIR_BLOCKS;
    if (kind == FAIR_RECORD_MARK && !reads_event_clock(call, data))
        current.record.flags |= FAIR_NO_READING;
    current.record.start_ns = fair_host_recorder->now_ns();
}

static bool submits_work(fair_record_kind kind) {
    return kind >= FAIR_RECORD_LAUNCH && kind <= FAIR_RECORD_ASYNC_COPY;
}

static bool orders_work(fair_record_kind kind) {
    return kind >= FAIR_RECORD_LAUNCH && kind <= FAIR_RECORD_FOLLOW;
}

static void add_inner_call(const known_function *function, const CUpti_CallbackData *data) {
    const fair_record_kind kind = fair_record_kind_of(function->call);
    fair_record *outer = &current.record;
    if (function->call->effect == FAIR_CUDA_LOAD)
        outer->flags |= FAIR_LOADS_MODULE;
    if (!submits_work(kind) || !submits_work(outer->kind))
        return;
    outer->call.inner_id = data->correlationId;
    const int64_t stream = stream_of(function, data);
    if (outer->call.stream == FAIR_UNKNOWN_STREAM ||
        (kind == FAIR_RECORD_LAUNCH && outer->kind == FAIR_RECORD_LAUNCH &&
         stream != FAIR_UNKNOWN_STREAM))
        outer->call.stream = stream;
}

/* A stopwatch that is read again goes on from its last reading, so that their difference is sound.
 */
static int64_t served_elapsed_ns(const fair_record *record) {
    const int64_t start = record->call.stream, true_ns = record->call.value;
    if (stopwatch.start != start || stopwatch.true_ns >= true_ns)
        stopwatch = (reading_of_events){start};
    stopwatch.served_ns +=
        fair_host_recorder->stretch(true_ns - stopwatch.true_ns, fair_host_recorder->site(true));
    stopwatch.true_ns = true_ns;
    return stopwatch.served_ns;
}

/* What a call that succeeded has written through its first argument. */
static void add_results(fair_record *record, const fair_cuda_call *call,
                        const CUpti_CallbackData *data) {
    const void *first = argument(call, data, ".o").pointer;
    if (!first)
        return;
    if (call->effect == FAIR_CUDA_ELAPSED) {
        record->call.value = (int64_t)(1e6 * (double)*(const float *)first);
        record->call.served_ns = served_elapsed_ns(record);
        if (fair_host_recorder->orders->seed)
            *(float *)first = (float)(1e-6 * (double)record->call.served_ns);
    } else if (call->effect == FAIR_CUDA_NEW_STREAM) {
        record->call.stream = (int64_t)(uintptr_t) * (void *const *)first;
        if (argument(call, data, "f").number & CU_STREAM_NON_BLOCKING)
            record->flags |= FAIR_NON_BLOCKING;
    }
}

static bool is_worth_keeping(const fair_record *record, const fair_cuda_call *call) {
    if ((call->effect == FAIR_CUDA_QUERY_STREAM || call->effect == FAIR_CUDA_QUERY_EVENT) &&
        record->call.result == CUDA_ERROR_NOT_READY)
        return false;
    if (captures > 0 && orders_work(record->kind))
        return false;
    return record->kind != FAIR_RECORD_OTHER_CALL || record->flags || fair_driver_is_starting ||
           record->end_ns - record->start_ns >= LEAST_OTHER_CALL_NS;
}

static void end_call(const fair_cuda_call *call, const CUpti_CallbackData *data) {
    fair_record *record = &current.record;
    record->end_ns = fair_host_recorder->now_ns();

    /* Among the other calls are some that return no status. */
    const bool has_status = call->effect != FAIR_CUDA_UNKNOWN &&
                            call->effect != FAIR_CUDA_RETURNS &&
                            call->effect != FAIR_CUDA_CHECK_LAUNCH;
    if (has_status && data->functionReturnValue)
        record->call.result = *(const int *)data->functionReturnValue;
    record->call.event = (int64_t)(uintptr_t)argument(call, data, "e").pointer;
    if (record->call.result == 0 && has_status)
        add_results(record, call, data);
    if (record->kind == FAIR_RECORD_MARK && record->call.event == stopwatch.start)
        stopwatch.start = 0;
    note_new_event(call, data);
    captures += call->effect == FAIR_CUDA_BEGIN_CAPTURE && record->call.result == 0;
    captures -= call->effect == FAIR_CUDA_END_CAPTURE && captures > 0;

    if (is_worth_keeping(record, call)) {
        if (record->kind == FAIR_RECORD_LAUNCH) {
            record->text = fair_host_recorder->site(record->call.result != 0);
            record->call.value = fair_host_recorder->now_ns() - record->end_ns;
        }
        fair_host_recorder->append(record);
        fair_driver_is_starting = false;
    }
    if (record->call.result == 0)
        fair_memory_after(call, data->functionParams, record);
    if (record->kind == FAIR_RECORD_MARK && !(record->flags & FAIR_NO_READING))
        fair_host_recorder->after_event();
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
    was_heard = true;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
        on_resource(id);
        return;
    }
    if (id >= MAX_CALLBACK_ID || fair_calls_are_ours ||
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
        end_call(function->call, data);
        current.open = false;
    }
}

/* A driver that is not running, as at the end of a process, proves nothing. */
bool fair_still_hears_calls(void) {
    int count;
    was_heard = false;
    fair_calls_are_ours = true;
    const bool answered = count_devices && count_devices(&count) == CUDA_SUCCESS;
    fair_calls_are_ours = false;
    return was_heard || !answered;
}

CUptiResult fair_follow_calls(void) {
    static const CUpti_CallbackId resources[] = {CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                                                 CUPTI_CBID_RESOURCE_MODULE_LOADED,
                                                 CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING};
    const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
    launches_block = blocking && strtol(blocking, NULL, 10) != 0;
    *(void **)&count_devices = fair_driver_function("cuDeviceGetCount");

    CUpti_SubscriberHandle subscriber;
    CUptiResult result = fair_cupti.Subscribe(&subscriber, on_callback, NULL);
    if (result == CUPTI_SUCCESS)
        result = fair_cupti.EnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
    if (result == CUPTI_SUCCESS)
        result = fair_cupti.EnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
    for (size_t i = 0; i < sizeof resources / sizeof *resources && result == CUPTI_SUCCESS; i++)
        result = fair_cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i]);
    return result;
}
