/* What nvcc's generated code calls, and the little that Thrust and cuBLAS programs need. */
#include "tests/commands/audit/stand_in/stand_in.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_KERNELS = 1024, MAX_BLOCK_THREADS = 1024 };

static struct CUkern_st {
    const void *host_function;
    const char *name;
    bool loaded;
} kernels[MAX_KERNELS];
static int kernel_count;

static struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
} configuration;
static cudaError_t last_error;

void **__cudaRegisterFatBinary(void *image) {
    return image;
}

void __cudaRegisterFatBinaryEnd(void **module) {}
void __cudaUnregisterFatBinary(void **module) {}
void __cudaRegisterVar(void **module) {}

char __cudaInitModule(void **module) {
    return 1;
}

void __cudaRegisterFunction(void **module, const char *host_function, const char *name) {
    kernels[kernel_count++] = (struct CUkern_st){host_function, name};
}

cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *host_function) {
    for (*kernel = kernels; (*kernel)->host_function != host_function;)
        ++*kernel;
    return cudaSuccess;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
    configuration.grid = grid;
    configuration.block = block;
    configuration.shared_bytes = shared_bytes;
    configuration.stream = stream;
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream) {
    *grid = configuration.grid;
    *block = configuration.block;
    *shared_bytes = configuration.shared_bytes;
    *stream = configuration.stream;
    return cudaSuccess;
}

static cudaError_t launch(cudaKernel_t kernel, dim3 grid, unsigned threads, cudaStream_t stream) {
    static int64_t duration_ns = -1;
    if (duration_ns < 0) {
        const char *given = getenv("STAND_IN_KERNEL_NS");
        duration_ns = given ? strtoll(given, NULL, 10) : KERNEL_NS;
    }
    if (threads > MAX_BLOCK_THREADS)
        return last_error = cudaErrorInvalidConfiguration;
    const char *refusal = getenv("STAND_IN_REFUSAL");
    if (refusal)
        return last_error = (cudaError_t)strtol(refusal, NULL, 10);
    if (!kernel->loaded && !getenv("CUDA_MODULE_LOADING")) {
        sleep_until(now_ns() + MODULE_LOAD_NS);
        announce_resource(CUPTI_CBID_RESOURCE_MODULE_LOADED);
    }
    kernel->loaded = true;
    const cuLaunchKernel_params parameters = {.hStream = stream};
    traced_call call = enter("cuLaunchKernel", &parameters);
    const int64_t end_ns = enqueue(stream, duration_ns);
    report_kernel(kernel->name, grid, end_ns - duration_ns, end_ns);
    return leave(&call, cudaSuccess);
}

/* CUDA 13's headers give no structure for these arguments. */
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream) {
    traced_call call = enter_runtime("__cudaLaunchKernel_v13000", NULL);
    return leave(&call, launch(kernel, grid, block.x * block.y * block.z, stream));
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream) {
    const cudaLaunchKernel_v7000_params parameters = {func, gridDim,   blockDim,
                                                      args, sharedMem, stream};
    traced_call call = enter_runtime("cudaLaunchKernel_v7000", &parameters);
    cudaKernel_t kernel;
    __cudaGetKernel(&kernel, func);
    return leave(&call, launch(kernel, gridDim, blockDim.x * blockDim.y * blockDim.z, stream));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *func, void **args) {
    const cudaLaunchKernelExC_v11060_params parameters = {config, func, args};
    traced_call call = enter_runtime("cudaLaunchKernelExC_v11060", &parameters);
    cudaKernel_t kernel;
    __cudaGetKernel(&kernel, func);
    return leave(&call, launch(kernel, config->gridDim, config->blockDim.x, config->stream));
}

cudaError_t cudaPeekAtLastError(void) {
    return last_error;
}

cudaError_t cudaGetLastError(void) {
    const cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorString(cudaError_t error) {
    return error ? "simulated error" : "no error";
}

const char *cudaGetErrorName(cudaError_t error) {
    return cudaGetErrorString(error);
}

cudaError_t cudaGetDevice(int *device) {
    *device = 0;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device) {
    *value = attr == cudaDevAttrMaxGridDimX ? INT32_MAX : 64;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func) {
    *attr = (struct cudaFuncAttributes){
        .ptxVersion = 75, .binaryVersion = 75, .maxThreadsPerBlock = MAX_BLOCK_THREADS};
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *numBlocks, const void *func,
                                                                   int blockSize,
                                                                   size_t dynamicSMemSize,
                                                                   unsigned int flags) {
    *numBlocks = 4;
    return cudaSuccess;
}

int cublasCreate_v2(void **handle) {
    return (int)cudaMalloc(handle, 1);
}

/* A library launches through the driver, with no call of the runtime around it. */
int cublasSgemm_v2(void *handle) {
    static struct CUkern_st sgemm = {.name = "simulated_sgemm"};
    traced_call attributes = enter_runtime("cudaGetDevice_v3020", NULL);
    leave(&attributes, cudaSuccess);
    return (int)launch(&sgemm, (dim3){1, 1, 1}, 256, NULL);
}
