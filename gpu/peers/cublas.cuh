/* What the cuBLAS peers share. Each module that includes it gets a handle of its own. */
#ifndef FAIR_CUBLAS_CUH
#define FAIR_CUBLAS_CUH

#include "../launch.cuh"

#include <cublas_v2.h>
#include <stdio.h>

namespace cublas {

constexpr float ONE = 1.0f, ZERO = 0.0f; /* with beta = 0, the output is never read */

static cublasHandle_t handle;
static cudaStream_t handle_stream;
static cublasStatus_t first_failure;

/* Room for the arrays of a small call. */
constexpr int SPARE_ARRAYS = 3, SPARE_SIDE = 128, SPARE_FLOATS = SPARE_SIDE * SPARE_SIDE;
static float *spare;

/* Keeps a failure for `last_error`, since `run` returns nothing. */
static inline bool check(cublasStatus_t status) {
    if (first_failure == CUBLAS_STATUS_SUCCESS)
        first_failure = status;
    return status == CUBLAS_STATUS_SUCCESS;
}

static inline const char *last_error() {
    const char *const cuda_error = fair_cuda_last_error();
    const cublasStatus_t status = first_failure;
    first_failure = CUBLAS_STATUS_SUCCESS;
    return status == CUBLAS_STATUS_SUCCESS ? cuda_error : cublasGetStatusString(status);
}

/* The default math mode is true FP32: TF32 has to be asked for. The pedantic mode would only take
 * optimisations away from the peer. The handle lasts as long as the process. */
static inline const char *open(const fair_call *) {
    if (!handle && check(cublasCreate(&handle)))
        check(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
    if (!spare)
        cudaMalloc(&spare, sizeof(float) * SPARE_ARRAYS * SPARE_FLOATS);
    return last_error();
}

/* The handle, set to the call's stream. */
static inline cublasHandle_t handle_for(const fair_call *call) {
    if (stream_of(call) != handle_stream && check(cublasSetStream(handle, stream_of(call))))
        handle_stream = stream_of(call);
    return handle;
}

static inline const char *version() {
    static char text[32];
    int number = 0;
    check(cublasGetVersion(handle, &number));
    snprintf(text, sizeof text, "cuBLAS %d.%d.%d", number / 10000, number / 100 % 100,
             number % 100);
    return text;
}

/* Once other rows have pushed the library's code out of the host's caches, a launch takes it 60 us
 * or more. A small call brings the code back, and touches none of the data that is timed. */
template <void RUN(const fair_call *)> static void wake() {
    const fair_call small = {.size = {SPARE_SIDE, SPARE_SIDE, SPARE_SIDE},
                             .array = {spare, spare + SPARE_FLOATS, spare + 2 * SPARE_FLOATS}};
    RUN(&small);
    cudaDeviceSynchronize();
}

template <void RUN(const fair_call *)>
static constexpr fair_implementation peer(fair_layout layout) {
    return {
        .name = "cublas",
        .change = "NVIDIA's library, in true FP32",
        .role = FAIR_VENDOR,
        .layout = layout,
        .run = RUN,
        .open = open,
        .version = version,
        .wake = wake<RUN>,
    };
}

} // namespace cublas

#endif
