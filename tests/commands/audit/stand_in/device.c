/* The driver, streams, events and memory. */
#include "tests/commands/audit/stand_in/stand_in.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_PINNED = 64 };

struct CUevent_st {
    int64_t reached_ns;
};

const bool fair_simulated_driver = true; /* so that results are marked */

static struct CUstream_st default_stream;
static int64_t blocking_idle_ns, all_idle_ns;
static struct {
    uintptr_t start;
    size_t bytes;
} pinned[MAX_PINNED];
static int pinned_count;

int64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

void sleep_until(int64_t time_ns) {
    const struct timespec time = {time_ns / 1000000000, time_ns % 1000000000};
    while (now_ns() < time_ns)
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

static int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

int64_t enqueue(cudaStream_t stream, int64_t duration_ns) {
    stream = stream == cudaStreamLegacy ? NULL : stream;
    struct CUstream_st *own = stream ? stream : &default_stream;
    const int64_t others_ns =
        !stream ? blocking_idle_ns : (own->non_blocking ? 0 : default_stream.idle_ns);
    own->idle_ns = later(now_ns(), later(own->idle_ns, others_ns)) + duration_ns;
    blocking_idle_ns = own->non_blocking ? blocking_idle_ns : later(blocking_idle_ns, own->idle_ns);
    all_idle_ns = later(all_idle_ns, own->idle_ns);
    return own->idle_ns;
}

CUresult cuInit(unsigned int Flags) {
    static bool done;
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *injection = path && !done ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialise)(void) = NULL;
    done = true;
    if (injection)
        *(void **)&initialise = dlsym(injection, "InitializeInjection");
    if (initialise) {
        initialise();
        sleep_until(now_ns() + DRIVER_NS);

        /* The real one fills megabytes of the heap, which are no arrays of the program's. */
        enum { TABLE_BYTES = 2 << 20 };
        static void *volatile tables;
        if ((tables = malloc(TABLE_BYTES)))
            memset(tables, 1, TABLE_BYTES);
    }
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion) {
    const char *version = getenv("STAND_IN_DRIVER");
    *driverVersion = version ? (int)strtol(version, NULL, 10) : CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    traced_call call = enter("cuDeviceGetCount", NULL);
    *count = 1;
    return (CUresult)leave(&call, cudaSuccess);
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
    snprintf(name, (size_t)len, "a simulated GPU (the tests' stand-in)");
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
    static bool created;
    if (created)
        return CUDA_SUCCESS;
    created = true;
    traced_call call = enter("cuDevicePrimaryCtxRetain", NULL);
    sleep_until(now_ns() + CONTEXT_NS);
    announce_resource(CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
    return (CUresult)leave(&call, cudaSuccess);
}

static void load_driver(void) {
    static bool loaded;
    if (!loaded && dlopen("libcuda.so.1", RTLD_NOW)) {
        sleep_until(now_ns() + DRIVER_NS);
        cuInit(0);
    }
    loaded = true;
}

cudaError_t cudaGetDeviceCount(int *count) {
    load_driver();
    return (cudaError_t)cuDeviceGetCount(count);
}

traced_call enter_runtime(const char *name, const void *parameters) {
    load_driver();
    const traced_call call = enter(name, parameters);
    cuDevicePrimaryCtxRetain(NULL, 0);
    return call;
}

/* The body of a call that always succeeds. */
#define TRACED(function, work, ...)                                                                \
    const function##_params parameters = {__VA_ARGS__};                                            \
    traced_call call = enter_runtime(#function, &parameters);                                      \
    work;                                                                                          \
    return leave(&call, cudaSuccess)

static void *allocate(size_t bytes) {
    if (getenv("STAND_IN_SLOW_MALLOC"))
        sleep_until(now_ns() + SLOW_MALLOC_NS);
    return calloc(bytes + 1, 1);
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    TRACED(cudaMalloc_v3020, *devPtr = allocate(size), devPtr, size);
}

static void *pin(size_t bytes) {
    void *memory = calloc(bytes + 1, 1);
    pinned[pinned_count].start = (uintptr_t)memory;
    pinned[pinned_count++].bytes = bytes;
    return memory;
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned int flags) {
    TRACED(cudaHostAlloc_v3020, *pHost = pin(size), pHost, size, flags);
}

cudaError_t cudaFree(void *devPtr) {
    TRACED(cudaFree_v3020, sleep_until(devPtr ? all_idle_ns : 0), devPtr);
}

static bool is_pinned(const void *address) {
    for (int i = 0; i < pinned_count; i++)
        if ((uintptr_t)address - pinned[i].start < pinned[i].bytes)
            return true;
    return false;
}

cudaError_t cudaMemset(void *devPtr, int value, size_t count) {
    TRACED(cudaMemset_v3020, sleep_until(enqueue(NULL, COPY_LATENCY_NS) * is_pinned(devPtr)),
           devPtr, value, count);
}

/* As on a real card, a pageable upload returns a little before its transfer ends. */
static void copy(const void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                 cudaStream_t stream, bool blocks) {
    const bool up = kind == cudaMemcpyHostToDevice, within = kind == cudaMemcpyDeviceToDevice;
    const bool pageable = !within && !is_pinned(up ? from : to);
    const int64_t duration_ns = COPY_LATENCY_NS + (int64_t)bytes / COPY_BYTES_PER_NS;
    const int64_t end_ns = enqueue(stream, duration_ns);
    if (bytes && kind != cudaMemcpyHostToHost)
        report_copy(kind, pageable, bytes, end_ns - duration_ns, end_ns);
    if (pageable || (blocks && !within))
        sleep_until(end_ns - (pageable && up ? COPY_LATENCY_NS : 0));
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind) {
    TRACED(cudaMemcpy_v3020, copy(dst, src, count, kind, NULL, true), dst, src, count, kind);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    TRACED(cudaMemcpyAsync_v3020, copy(dst, src, count, kind, stream, false), dst, src, count, kind,
           stream);
}

static cudaStream_t new_stream(unsigned flags) {
    struct CUstream_st *stream = calloc(1, sizeof *stream);
    stream->non_blocking = flags & cudaStreamNonBlocking;
    return stream;
}

cudaError_t cudaStreamCreate(cudaStream_t *pStream) {
    TRACED(cudaStreamCreate_v3020, *pStream = new_stream(0), pStream);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned int flags) {
    TRACED(cudaStreamCreateWithFlags_v5000, *pStream = new_stream(flags), pStream, flags);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    TRACED(cudaStreamSynchronize_v3020, sleep_until(enqueue(stream, 0)), stream);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    traced_call call =
        enter_runtime("cudaStreamQuery_v3020", &(cudaStreamQuery_v3020_params){stream});
    const int64_t idle_ns = enqueue(stream, 0);
    return leave(&call, idle_ns <= now_ns() ? cudaSuccess : cudaErrorNotReady);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags) {
    TRACED(cudaStreamWaitEvent_v3020,
           enqueue(stream, later(0, event->reached_ns - enqueue(stream, 0))), stream, event, flags);
}

/* STAND_IN_FAULT is the status that waits return, as they do after a kernel has faulted. */
cudaError_t cudaDeviceSynchronize(void) {
    const char *fault = getenv("STAND_IN_FAULT");
    traced_call call = enter_runtime("cudaDeviceSynchronize_v3020", NULL);
    sleep_until(all_idle_ns);
    return leave(&call, fault ? (cudaError_t)strtol(fault, NULL, 10) : cudaSuccess);
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    TRACED(cudaEventCreate_v3020, *event = calloc(1, sizeof **event), event);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags) {
    TRACED(cudaEventCreateWithFlags_v3020, *event = calloc(1, sizeof **event), event, flags);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    TRACED(cudaEventDestroy_v3020, free(event), event);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    TRACED(cudaEventRecord_v3020, event->reached_ns = enqueue(stream, 0), event, stream);
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
    return (CUresult)cudaEventRecord(hEvent, hStream);
}

CUresult cuCtxGetCurrent(CUcontext *pctx) {
    *pctx = all_idle_ns ? (CUcontext)&default_stream : NULL;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    return (CUresult)cudaDeviceSynchronize();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    TRACED(cudaEventSynchronize_v3020, sleep_until(event->reached_ns), event);
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
    traced_call call = enter_runtime("cudaEventElapsedTime_v12080", (void *[]){ms, start, end});
    if (end->reached_ns > now_ns())
        return leave(&call, cudaErrorNotReady);
    *ms = 1e-6F * (float)(end->reached_ns - start->reached_ns);
    return leave(&call, cudaSuccess);
}
