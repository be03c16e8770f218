#include "double.h"

#include "common/device.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 4096, CACHE_BYTES = 1 << 20 };

typedef struct {
    char *memory;
    size_t bytes;
    fair_memory_kind kind;
    int gpu;
} block;

static block blocks[MOST_BLOCKS];
static double host_s, lane_end_s[FAIR_LANES], event_s[2];
static double core_mhz = FAIR_DOUBLE_CORE_MHZ;
static int current_gpu;
static bool opened[FAIR_MAX_GPUS], profiling;

static void enqueue(fair_lane lane, double seconds) {
    lane_end_s[lane] = fmax(lane_end_s[lane], host_s) + seconds;
}

static double idle_from_s(void) {
    return fmax(fmax(host_s, lane_end_s[FAIR_LAUNCHES]),
                fmax(lane_end_s[FAIR_UPLOADS], lane_end_s[FAIR_DOWNLOADS]));
}

void fair_double_enqueue(double seconds) {
    host_s += FAIR_DOUBLE_LAUNCH_S;
    enqueue(FAIR_LAUNCHES, seconds * (FAIR_DOUBLE_CORE_MHZ / core_mhz));
    const char *path = profiling ? getenv("FAIRSPEED_DOUBLE_PROFILE") : NULL;
    FILE *launches = path ? fopen(path, "a") : NULL;
    if (launches) {
        fputs("launch\n", launches);
        fclose(launches);
    }
}

static const char *count(int *devices) {
    const char *wanted = getenv("FAIRSPEED_DOUBLE_GPUS");
    *devices = wanted ? (int)strtol(wanted, NULL, 10) : 1;
    return NULL;
}

/* On paper it has 51,200 GFLOP/s and 3,200 GB/s. */
static const char *describe(int index, fair_device_info *info) {
    *info = (fair_device_info){.name = "Test double",
                               .target = "double",
                               .simulated = true,
                               .index = index,
                               .capability_major = 9,
                               .multiprocessors = 4,
                               .memory_bytes = (size_t)4 << 30,
                               .cache_bytes = CACHE_BYTES,
                               .core_mhz = FAIR_DOUBLE_CORE_MHZ,
                               .memory_mhz = FAIR_DOUBLE_MEMORY_MHZ,
                               .bus_bits = 5120,
                               .fp32_lanes = 3200,
                               .fp64_divisor = FAIR_DOUBLE_FP64_DIVISOR,
                               .pcie_generation = 5,
                               .pcie_lanes = 16,
                               .power_limit_w = 400,
                               .ecc = true,
                               .numa_node = index / 2};
    snprintf(info->bus_id, sizeof info->bus_id, "0000:%02x:00.0", index + 1);
    return NULL;
}

static const char *link_between(int from, int to, fair_link *link) {
    *link = from / 2 == to / 2   ? FAIR_NVLINK
            : from % 2 == to % 2 ? FAIR_PCIE_PEERS
                                 : FAIR_THROUGH_HOST;
    return NULL;
}

static const char *open_device(int index, fair_device_info *info) {
    current_gpu = index;
    opened[index] = true;
    if (info) {
        describe(index, info);
        info->free_bytes = info->memory_bytes;
    }
    return NULL;
}

static const char *allocate(fair_memory_kind kind, size_t bytes, void **memory) {
    for (block *slot = blocks; slot < blocks + MOST_BLOCKS; slot++) {
        if (!slot->memory && posix_memalign(memory, FAIR_ALIGNMENT_BYTES, bytes) == 0) {
            *slot = (block){*memory, bytes, kind, current_gpu};
            return NULL;
        }
    }
    return "out of memory";
}

/* The block that holds all of these bytes, or NULL. */
static block *block_with(const void *memory, size_t bytes) {
    for (block *slot = blocks; slot < blocks + MOST_BLOCKS; slot++) {
        const size_t offset = (uintptr_t)memory - (uintptr_t)slot->memory;
        if (offset < slot->bytes && bytes <= slot->bytes - offset)
            return slot;
    }
    return NULL;
}

static bool is_in(fair_memory_kind kind, const void *memory, size_t bytes) {
    const block *holder = block_with(memory, bytes);
    return holder && holder->kind == kind;
}

static void release(fair_memory_kind kind, void *memory) {
    block *holder = block_with(memory, 1);
    if (!holder || holder->kind != kind)
        abort();
    *holder = (block){0};
    free(memory);
}

static const char *copy_piece(fair_lane lane, void *to, const void *from, size_t bytes) {
    if (!is_in(FAIR_DEVICE_MEMORY, to, bytes) && !is_in(FAIR_DEVICE_MEMORY, from, bytes))
        return "neither end of a copy is on the device";
    const bool pinned =
        is_in(FAIR_PINNED_MEMORY, to, bytes) || is_in(FAIR_PINNED_MEMORY, from, bytes);
    memcpy(to, from, bytes);
    enqueue(lane,
            1e-9 * (double)bytes / (pinned ? FAIR_DOUBLE_PINNED_GBPS : FAIR_DOUBLE_PAGEABLE_GBPS));
    return NULL;
}

static const char *copy(void *to, const void *from, size_t bytes) {
    return copy_piece(FAIR_LAUNCHES, to, from, bytes);
}

static const char *copy_in_lane(fair_lane lane, void *to, const void *from, fair_pieces pieces) {
    const char *failure = NULL;
    for (size_t i = 0; i < pieces.count && !failure; i++)
        failure = copy_piece(lane, (char *)to + i * pieces.stride_bytes,
                             (const char *)from + i * pieces.stride_bytes, pieces.bytes);
    return failure;
}

static const char *follow(fair_lane later, fair_lane earlier) {
    lane_end_s[later] = fmax(lane_end_s[later], lane_end_s[earlier]);
    return NULL;
}

static const char *fill(void *memory, int byte, size_t bytes) {
    if (!is_in(FAIR_DEVICE_MEMORY, memory, bytes))
        return "a fill is not on the device";
    memset(memory, byte, bytes);
    enqueue(FAIR_LAUNCHES, 1e-9 * (double)bytes / FAIR_DOUBLE_GBPS);
    return NULL;
}

static const char *record(fair_event event) {
    event_s[event] = fmax(lane_end_s[FAIR_LAUNCHES], host_s);
    return NULL;
}

static const char *hold(double seconds) {
    enqueue(FAIR_LAUNCHES, seconds);
    return NULL;
}

static const char *wait_for_device(void) {
    host_s = idle_from_s();
    return NULL;
}

static const char *between_events(double *seconds) {
    *seconds = event_s[FAIR_STOP_EVENT] - event_s[FAIR_START_EVENT];
    return event_s[FAIR_STOP_EVENT] > host_s ? "the stop event has not happened yet" : NULL;
}

static double now_s(void) {
    return host_s;
}

static const char *fingerprint(const void *memory, size_t words, uint64_t *sum) {
    *sum = 0;
    for (size_t i = 0; i < words; i++)
        *sum += fair_fingerprint_term(((const uint64_t *)memory)[i], i);
    return wait_for_device();
}

static const char *probe(fair_probe_kind kind, size_t bytes, double *rate) {
    static const double rates[] = {
        [FAIR_PROBE_FP32] = 1e9 * FAIR_DOUBLE_GFLOPS,
        [FAIR_PROBE_FP64] = 1e9 * FAIR_DOUBLE_GFLOPS / FAIR_DOUBLE_FP64_DIVISOR,
        [FAIR_PROBE_LAUNCHES] = 1 / FAIR_DOUBLE_LAUNCH_S,
        [FAIR_PROBE_ROUND_TRIPS] = 1 / FAIR_DOUBLE_ROUND_TRIP_S,
    };
    const double gbps = bytes == FAIR_FROM_MEMORY || bytes > CACHE_BYTES ? FAIR_DOUBLE_GBPS
                        : bytes > FAIR_GPU_FIRST_LEVEL_BYTES             ? FAIR_DOUBLE_CACHE_GBPS
                                                             : FAIR_DOUBLE_FIRST_LEVEL_GBPS;
    *rate = (int)kind < FAIR_STREAM_KINDS ? 1e9 * gbps : rates[kind];
    return wait_for_device();
}

/* ---- Timed copies */

static bool is_at(int gpu, const void *memory, size_t bytes) {
    const block *holder = block_with(memory, bytes);
    if (gpu == FAIR_HOST)
        return !holder || holder->kind == FAIR_PINNED_MEMORY;
    return opened[gpu] && holder && holder->kind == FAIR_DEVICE_MEMORY && holder->gpu == gpu;
}

static double gbps_of(const fair_copy *one, size_t bytes) {
    static const double between_gpus[] = {[FAIR_THROUGH_HOST] = FAIR_DOUBLE_STAGED_GBPS,
                                          [FAIR_PCIE_PEERS] = FAIR_DOUBLE_PEER_GBPS,
                                          [FAIR_NVLINK] = FAIR_DOUBLE_NVLINK_GBPS};
    if (one->from_gpu == one->to_gpu)
        return FAIR_DOUBLE_GBPS / 2; /* each byte is read and written */
    if (one->from_gpu == FAIR_HOST || one->to_gpu == FAIR_HOST)
        return is_in(FAIR_PINNED_MEMORY, one->from_gpu == FAIR_HOST ? one->from : one->to, bytes)
                   ? FAIR_DOUBLE_PINNED_GBPS
                   : FAIR_DOUBLE_PAGEABLE_GBPS;
    fair_link link;
    link_between(one->from_gpu, one->to_gpu, &link);
    return between_gpus[link];
}

static bool goes_wrong(const fair_copy *one) {
    static int copies;
    const char *faulty = getenv("FAIRSPEED_DOUBLE_CORRUPT");
    char path[32];
    snprintf(path, sizeof path, "%d,%d", one->from_gpu, one->to_gpu);
    return faulty && strcmp(faulty, path) == 0 && ++copies % 3 == 0;
}

static const char *time_copies(const fair_copy copies[], int copy_count, size_t bytes, bool by_host,
                               double *seconds) {
    if (idle_from_s() > host_s)
        return "a timed copy would race with work that is still queued";
    *seconds = 0;
    for (const fair_copy *one = copies; one < copies + copy_count; one++) {
        if (!is_at(one->from_gpu, one->from, bytes) || !is_at(one->to_gpu, one->to, bytes))
            return "an end of a copy is not where it is said to be";
        memcpy(one->to, one->from, bytes);
        ((unsigned char *)one->to)[bytes - 1] ^= goes_wrong(one);
        *seconds = fmax(*seconds, 1e-9 * (double)bytes / gbps_of(one, bytes));
    }
    *seconds += FAIR_DOUBLE_COPY_LATENCY_S + (by_host ? FAIR_DOUBLE_LAUNCH_S : 0);
    host_s += *seconds;
    return NULL;
}

/* ---- Watching it */

static bool clocks_are(const char *state) {
    const char *chosen = getenv("FAIRSPEED_DOUBLE_CLOCKS");
    return chosen && strcmp(chosen, state) == 0;
}

static fair_telemetry sense(void) {
    if (clocks_are("unknown"))
        return (fair_telemetry){0};
    const bool falling = clocks_are("falling");
    core_mhz = fmax(core_mhz - (falling ? 10 : 0), FAIR_DOUBLE_CORE_MHZ / 2.0);
    return (fair_telemetry){
        .core_mhz = core_mhz,
        .memory_mhz = FAIR_DOUBLE_MEMORY_MHZ / (clocks_are("low-memory") ? 5.0 : 1.0),
        .power_w = 300,
        .temperature_c = falling ? 90 : 60,
        .reasons = falling ? FAIR_CLOCKS_THERMAL : 0,
    };
}

static const char *profile(bool on) {
    profiling = on;
    return NULL;
}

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
    .now_s = now_s,
    .fingerprint = fingerprint,
    .evict = wait_for_device,
    .probe = probe,
    .time_copies = time_copies,
    .sense = sense,
    .profile = profile,
};
