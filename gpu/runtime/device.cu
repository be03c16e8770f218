// The device table, on the CUDA runtime. The runtime is linked statically, so this loads on a
// machine without a driver and can say so.
#include "common/clock.h"
#include "gpu/runtime/context.cuh"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cuda_profiler_api.h>
#include <dlfcn.h>
#include <initializer_list>

Context contexts[FAIR_MAX_GPUS], *current;

namespace {

const char *count(int *devices) {
    // Without this, a machine with no driver is told that its "driver version is insufficient".
    if (!dlopen("libcuda.so.1", RTLD_NOW))
        return "there is no NVIDIA driver (libcuda.so.1)";
    TRY(cudaGetDeviceCount(devices));
    *devices = std::min<int>(*devices, FAIR_MAX_GPUS);
    return nullptr;
}

// 0 where the driver does not know it.
int attribute(cudaDeviceAttr which, int index) {
    int value = 0;
    return failure_of(cudaDeviceGetAttribute(&value, which, index)) ? 0 : value;
}

// From the programming guide's table of arithmetic throughput.
int fp32_lanes(int major, int minor) {
    return major == 7 || (minor == 0 && (major == 6 || major == 8)) ? 64 : 128;
}

int numa_node_of(const char *bus_id) {
    char path[96];
    snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/numa_node", bus_id);
    int node = -1;
    if (FILE *file = fopen(path, "r")) {
        node = fscanf(file, "%d", &node) == 1 ? node : -1;
        fclose(file);
    }
    return node;
}

fair_card card_of(int index) {
    char bus_id[24];
    return failure_of(cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, index)) ? nullptr
                                                                           : fair_card_at(bus_id);
}

const char *describe(int index, fair_device_info *info) {
    cudaDeviceProp properties;
    TRY(cudaGetDeviceProperties(&properties, index));
    *info = {.target = "cuda",
             .index = index,
             .capability_major = properties.major,
             .capability_minor = properties.minor,
             .multiprocessors = properties.multiProcessorCount,
             .memory_bytes = properties.totalGlobalMem,
             .cache_bytes = size_t(properties.l2CacheSize),
             .core_mhz = attribute(cudaDevAttrClockRate, index) / 1000,
             .memory_mhz = attribute(cudaDevAttrMemoryClockRate, index) / 1000,
             .bus_bits = properties.memoryBusWidth,
             .fp32_lanes = fp32_lanes(properties.major, properties.minor),
             .fp64_divisor = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, index),
             .ecc = properties.ECCEnabled != 0};
    snprintf(info->name, sizeof info->name, "%.127s", properties.name);
    if (failure_of(cudaDeviceGetPCIBusId(info->bus_id, sizeof info->bus_id, index)))
        info->bus_id[0] = '\0';
    for (char &letter : info->bus_id) // as /sys spells it
        letter = char(tolower(letter));
    info->numa_node = numa_node_of(info->bus_id);
    fair_card_describe(card_of(index), info);
    TRY(cudaDriverGetVersion(&info->driver_version));
    return failure_of(cudaRuntimeGetVersion(&info->runtime_version));
}

const char *link_between(int from, int to, fair_link *link) {
    int direct = 0;
    TRY(cudaDeviceCanAccessPeer(&direct, from, to));
    *link = !direct                                               ? FAIR_THROUGH_HOST
            : fair_cards_share_nvlink(card_of(from), card_of(to)) ? FAIR_NVLINK
                                                                  : FAIR_PCIE_PEERS;
    return nullptr;
}

const char *create_context(int index) {
    TRY(cudaSetDeviceFlags(cudaDeviceScheduleSpin)); // a wake-up would be added to every time
    TRY(cudaFree(nullptr));
    TRY(cudaGetDeviceProperties(&current->properties, index));
    current->fp64_divisor = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, index);
    current->core_mhz = attribute(cudaDevAttrClockRate, index) / 1000;
    current->card = card_of(index);
    for (cudaEvent_t &event : current->events)
        TRY(cudaEventCreate(&event));
    for (cudaEvent_t &mark : current->lane_marks)
        TRY(cudaEventCreateWithFlags(&mark, cudaEventDisableTiming));
    for (const fair_lane lane : {FAIR_UPLOADS, FAIR_DOWNLOADS})
        TRY(cudaStreamCreateWithFlags(&current->lanes[lane], cudaStreamNonBlocking));
    return failure_of(cudaMalloc(&current->sum, sizeof *current->sum));
}

const char *open_device(int index, fair_device_info *info) {
    TRY(cudaSetDevice(index));
    current = &contexts[index];
    if (!current->sum)
        TRY(create_context(index));
    if (!info)
        return nullptr;
    TRY(describe(index, info));
    return failure_of(cudaMemGetInfo(&info->free_bytes, &info->memory_bytes));
}

const char *allocate(fair_memory_kind kind, size_t bytes, void **memory) {
    return failure_of(kind == FAIR_DEVICE_MEMORY ? cudaMalloc(memory, bytes)
                                                 : cudaMallocHost(memory, bytes));
}

void release(fair_memory_kind kind, void *memory) {
    failure_of(kind == FAIR_DEVICE_MEMORY ? cudaFree(memory) : cudaFreeHost(memory));
}

const char *copy(void *to, const void *from, size_t bytes) {
    return failure_of(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault));
}

// The link idles for a few microseconds between copies, so the pieces go as one where they can.
const char *copy_in_lane(fair_lane lane, void *to, const void *from, fair_pieces pieces) {
    const size_t stride = pieces.stride_bytes;
    if (pieces.count > 1 && stride <= current->properties.memPitch)
        return failure_of(cudaMemcpy2DAsync(to, stride, from, stride, pieces.bytes, pieces.count,
                                            cudaMemcpyDefault, current->lanes[lane]));
    for (size_t offset = 0; offset < pieces.count * stride; offset += stride)
        TRY(cudaMemcpyAsync(static_cast<char *>(to) + offset,
                            static_cast<const char *>(from) + offset, pieces.bytes,
                            cudaMemcpyDefault, current->lanes[lane]));
    return nullptr;
}

const char *follow(fair_lane later, fair_lane earlier) {
    TRY(cudaEventRecord(current->lane_marks[earlier], current->lanes[earlier]));
    return failure_of(cudaStreamWaitEvent(current->lanes[later], current->lane_marks[earlier]));
}

const char *fill(void *memory, int byte, size_t bytes) {
    return failure_of(cudaMemsetAsync(memory, byte, bytes));
}

const char *record(fair_event event) {
    return failure_of(cudaEventRecord(current->events[event]));
}

__global__ void spin(long long cycles) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
}

const char *hold(double seconds) {
    spin<<<1, 1>>>(static_cast<long long>(seconds * 1e6 * current->core_mhz));
    return failure_of(cudaGetLastError());
}

__global__ void add_fingerprint(const uint64_t *words, size_t count, unsigned long long *total) {
    unsigned long long sum = 0;
    const size_t threads = size_t(gridDim.x) * blockDim.x;
    for (size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x; i < count; i += threads)
        sum += fair_fingerprint_term(words[i], i);
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
}

const char *fingerprint(const void *memory, size_t words, uint64_t *sum) {
    TRY(cudaMemsetAsync(current->sum, 0, sizeof *current->sum));
    add_fingerprint<<<resident_blocks(), block_threads>>>(static_cast<const uint64_t *>(memory),
                                                          words, current->sum);
    TRY(cudaGetLastError());
    return failure_of(cudaMemcpy(sum, current->sum, sizeof *sum, cudaMemcpyDeviceToHost));
}

fair_telemetry sense() {
    return fair_card_sense(current->card);
}

const char *profile(bool on) {
    return failure_of(on ? cudaProfilerStart() : cudaProfilerStop());
}

} // namespace

FAIR_DEVICE = {
    .abi = FAIR_ABI,
    .count = count,
    .describe = describe,
    .link = link_between,
    .open = open_device,
    .allocate = allocate,
    .release = release,
    .copy = copy,
    .fill = fill,
    .record = record,
    .hold = hold,
    .copy_in_lane = copy_in_lane,
    .follow = follow,
    .wait = wait_for_device,
    .between_events = between_events,
    .now_s = fair_now_s,
    .fingerprint = fingerprint,
    .evict = evict,
    .probe = probe,
    .time_copies = time_copies,
    .sense = sense,
    .profile = profile,
};
