/* A simulated GPU, for testing `audit` where there is none. It takes the place of the driver, the
 * runtime, CUPTI and a little of cuBLAS under a program that the real nvcc has built with
 * `-cudart shared`. It runs no kernel and moves no data: it keeps CUDA's order of work, gives each
 * piece a made-up duration, and reports through CUPTI's interface as the headers describe it. */
#ifndef FAIR_STAND_IN_H
#define FAIR_STAND_IN_H

#include <cupti.h>
#include <stdbool.h>

enum {
    DRIVER_NS = 10000000, /* before it loads a recorder, and again after */
    CONTEXT_NS = 40000000,
    MODULE_LOAD_NS = 3000000,
    KERNEL_NS = 2000000,        /* unless STAND_IN_KERNEL_NS says otherwise */
    SLOW_MALLOC_NS = 200000000, /* with STAND_IN_SLOW_MALLOC */
    COPY_LATENCY_NS = 10000,
    COPY_BYTES_PER_NS = 10,
};

int64_t now_ns(void);
void sleep_until(int64_t time_ns);

/* One call, as its subscriber sees it. */
typedef struct {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    CUpti_CallbackData data;
} traced_call;

/* `name` is as cuptiGetCallbackName gives it, and a driver's call shares its caller's id. */
traced_call enter(const char *name, const void *parameters);
cudaError_t leave(traced_call *call, cudaError_t result);
void announce_resource(CUpti_CallbackId id);

void report_kernel(const char *name, dim3 grid, int64_t start_ns, int64_t end_ns);
void report_copy(enum cudaMemcpyKind kind, bool pageable, size_t bytes, int64_t start_ns,
                 int64_t end_ns);

/* Loads the injection and creates the context, the first time. */
traced_call enter_runtime(const char *name, const void *parameters);

/* Returns when the work ends. */
int64_t enqueue(cudaStream_t stream, int64_t duration_ns);

struct CUstream_st {
    int64_t idle_ns;
    bool non_blocking;
};

#endif
