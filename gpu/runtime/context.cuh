// What the parts of the device table share.
#ifndef FAIR_GPU_CONTEXT_CUH
#define FAIR_GPU_CONTEXT_CUH

#include "common/device.h"
#include "gpu/runtime/telemetry.h"

constexpr int block_threads = 256;

// What is held for one open GPU.
struct Context {
    cudaDeviceProp properties;
    int fp64_divisor, core_mhz;
    fair_card card;
    cudaEvent_t events[2];
    cudaStream_t lanes[FAIR_LANES];
    cudaEvent_t lane_marks[FAIR_LANES];
    unsigned long long *sum; // one word for kernels to write; null until the GPU is open

    // Larger than the cache, and made when it is first needed.
    float4 *sweep;
    size_t sweep_bytes;
};

extern Context contexts[FAIR_MAX_GPUS], *current;

inline const char *failure_of(cudaError_t status) {
    if (status == cudaSuccess)
        return nullptr;
    cudaGetLastError(); // or the next launch would be blamed for it
    return cudaGetErrorString(status);
}

inline const char *failure_of(const char *failure) {
    return failure;
}

#define TRY(call)                                                                                  \
    do {                                                                                           \
        if (const char *failure = failure_of(call))                                                \
            return failure;                                                                        \
    } while (false)

// As many blocks as the device holds at once.
inline int resident_blocks() {
    return current->properties.multiProcessorCount *
           (current->properties.maxThreadsPerMultiProcessor / block_threads);
}

inline const char *wait_for_device() {
    TRY(cudaGetLastError());
    return failure_of(cudaDeviceSynchronize());
}

inline const char *between_events(double *seconds) {
    float milliseconds;
    TRY(cudaEventElapsedTime(&milliseconds, current->events[FAIR_START_EVENT],
                             current->events[FAIR_STOP_EVENT]));
    *seconds = 1e-3 * milliseconds;
    return nullptr;
}

// gpu/probes/ceilings.cu
const char *evict();
const char *probe(fair_probe_kind kind, size_t working_set_bytes, double *rate);

// gpu/runtime/copies.cu
const char *time_copies(const fair_copy copies[], int count, size_t bytes, bool by_host,
                        double *seconds);

#endif
