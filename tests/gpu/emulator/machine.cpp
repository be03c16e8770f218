/* The order of execution is the least helpful that CUDA allows. A thread runs until it has to wait,
 * and a warp runs all the way to its next barrier before another warp starts. The direction turns
 * round with each block, and with each launch of a kernel. So where a barrier is missing, one
 * thread does read before the other has written, whichever of the two has the lower number. */
#include "machine.cuh"
#include "fiber.cuh"

#include "tests/double/double.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator {

int lane;
uint64_t blocks_started;

namespace {

constexpr unsigned MOST_THREADS = 1024, MOST_THREADS_Z = 64;
constexpr unsigned MOST_BLOCKS_X = 0x7fffffff, MOST_BLOCKS_YZ = 65535;
constexpr size_t USUAL_SHARED_BYTES = 48 << 10, MOST_SHARED_BYTES = 227 << 10;

/* What each launch adds to the virtual clock of the device double. It is no estimate. */
constexpr double LAUNCH_S = 1e-3;

struct Copy {
    void *to;
    const void *from;
    size_t bytes, group;
};

enum class State { READY, AT_WARP, AT_BLOCK, AT_CONDITION, RETURNED };

struct Thread {
    Fiber fiber;
    dim3 index;
    State state;
    unsigned mask;                          /* while AT_WARP */
    int line;                               /* while AT_BLOCK */
    const std::function<bool()> *condition; /* while AT_CONDITION */
    Offer offer;
    std::vector<Copy> copies;
    size_t groups; /* of copies, committed so far */
};

Thread pool[MOST_THREADS];
Thread *running;
const std::function<void()> *kernel_body;
Offer offers[warpSize];
std::vector<unsigned char> dynamic_shared;
std::map<const void *, uint64_t> launches;
std::map<const void *, size_t> allowed_shared_bytes;
cudaError_t last_error, fault;

void wait_as(State state) {
    running->state = state;
    running->fiber.pause();
}

void thread_main() {
    for (;;) {
        (*kernel_body)();
        wait_as(State::RETURNED);
    }
}

void run_ready_lanes(std::span<Thread> warp, bool backwards) {
    for (size_t turn = 0; turn < warp.size() && !fault; turn++) {
        const size_t number = backwards ? warp.size() - 1 - turn : turn;
        if (warp[number].state != State::READY)
            continue;
        running = &warp[number];
        threadIdx = running->index;
        lane = static_cast<int>(number);
        running->fiber.resume(thread_main);
    }
    running = nullptr;
}

bool is_in(unsigned mask, size_t number) {
    return (mask >> number & 1) != 0;
}

bool all_have_come(std::span<const Thread> warp, unsigned mask) {
    for (size_t number = 0; number < warp.size(); number++) {
        const Thread &thread = warp[number];
        const bool waits = thread.state == State::AT_WARP && thread.mask == mask;
        if (is_in(mask, number) && !waits && thread.state != State::RETURNED)
            return false;
    }
    return true;
}

/* Completes one shuffle, vote or product of the warp, if any has all its lanes. */
bool release_lanes(std::span<Thread> warp) {
    for (size_t first = 0; first < warp.size(); first++) {
        const unsigned mask = warp[first].mask;
        if (warp[first].state != State::AT_WARP || !is_in(mask, first) ||
            !all_have_come(warp, mask))
            continue;
        std::memset(offers, POISON, sizeof offers);
        for (size_t number = 0; number < warp.size(); number++) {
            if (is_in(mask, number) && warp[number].state == State::AT_WARP) {
                offers[number] = warp[number].offer;
                warp[number].state = State::READY;
            }
        }
        return true;
    }
    return false;
}

bool release_conditions(std::span<Thread> block) {
    bool any = false;
    for (Thread &thread : block) {
        if (thread.state == State::AT_CONDITION && (*thread.condition)()) {
            thread.state = State::READY;
            any = true;
        }
    }
    return any;
}

/* Opens the barrier. Returns false when every thread has returned, or they cannot all meet. */
bool release_block(std::span<Thread> block) {
    const Thread *first = nullptr;
    for (Thread &thread : block) {
        if (thread.state == State::RETURNED)
            continue;
        first = first ? first : &thread;
        if (thread.state != State::AT_BLOCK || thread.line != first->line) {
            fault = cudaErrorDivergence;
            return false;
        }
        thread.state = State::READY;
    }
    return first != nullptr;
}

void run_block(std::span<Thread> block, bool backwards) {
    blocks_started++;
    std::fill(dynamic_shared.begin(), dynamic_shared.end(), POISON);
    for (Thread &thread : block) {
        thread.state = State::READY;
        thread.copies.clear();
    }

    const size_t warps = (block.size() + warpSize - 1) / warpSize;
    do {
        for (size_t turn = 0; turn < warps; turn++) {
            const size_t first = (backwards ? warps - 1 - turn : turn) * warpSize;
            const auto warp =
                block.subspan(first, std::min<size_t>(warpSize, block.size() - first));
            do
                run_ready_lanes(warp, backwards);
            while (!fault && release_lanes(warp));
        }
    } while (!fault && (release_conditions(block) || release_block(block)));
}

uint64_t volume(dim3 extent) {
    return uint64_t{extent.x} * extent.y * extent.z;
}

dim3 position(uint64_t number, dim3 extent) {
    return {static_cast<unsigned>(number % extent.x),
            static_cast<unsigned>(number / extent.x % extent.y),
            static_cast<unsigned>(number / extent.x / extent.y)};
}

bool fits(dim3 extent, dim3 most) {
    return extent.x <= most.x && extent.y <= most.y && extent.z <= most.z && volume(extent) > 0;
}

cudaError_t refusal_of(const Shape &shape, const void *kernel) {
    if (!fits(shape.grid, {MOST_BLOCKS_X, MOST_BLOCKS_YZ, MOST_BLOCKS_YZ}) ||
        !fits(shape.block, {MOST_THREADS, MOST_THREADS, MOST_THREADS_Z}) ||
        volume(shape.block) > MOST_THREADS)
        return cudaErrorInvalidConfiguration;
    const size_t allowed = std::max(USUAL_SHARED_BYTES, allowed_shared_bytes[kernel]);
    return shape.shared_bytes > allowed ? cudaErrorInvalidValue : cudaSuccess;
}

} // namespace

void run_grid(const Shape &shape, const void *kernel, const std::function<void()> &thread) {
    if (const cudaError_t refusal = refusal_of(shape, kernel)) {
        last_error = refusal;
        return;
    }
    fair_double_enqueue(LAUNCH_S);

    gridDim = shape.grid;
    blockDim = shape.block;
    kernel_body = &thread;
    /* A new one, of the exact size, so that AddressSanitizer guards its end. */
    dynamic_shared = std::vector<unsigned char>(shape.shared_bytes);
    const std::span<Thread> block(pool, volume(blockDim));
    for (size_t number = 0; number < block.size(); number++)
        block[number].index = position(number, blockDim);

    const uint64_t launch = launches[kernel]++, blocks = volume(gridDim);
    for (uint64_t turn = 0; turn < blocks && !fault; turn++) {
        const uint64_t number = launch % 2 ? blocks - 1 - turn : turn;
        blockIdx = position(number, gridDim);
        run_block(block, (launch + number) % 2 == 1);
    }
    kernel_body = nullptr;

    if (fault) {
        for (Thread &stranded : block)
            stranded.fiber.abandon();
        last_error = std::exchange(fault, cudaSuccess);
    }
}

cudaError_t allow_shared_bytes(const void *kernel, size_t bytes) {
    if (bytes > MOST_SHARED_BYTES)
        return last_error = cudaErrorInvalidValue;
    allowed_shared_bytes[kernel] = bytes;
    return cudaSuccess;
}

int compute_capability() {
    const char *const chosen = std::getenv("FAIRSPEED_EMULATED_SM");
    return chosen ? std::atoi(chosen) : 90;
}

void *dynamic_shared_memory() {
    return dynamic_shared.data();
}

void require_aligned(const void *to, const void *from, size_t bytes) {
    const uintptr_t bits = reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from);
    if ((bits & (bytes - 1)) != 0 && running) {
        fault = cudaErrorMisalignedAddress;
        running->fiber.pause();
    }
}

void meet_block(int line) {
    running->line = line;
    wait_as(State::AT_BLOCK);
}

void wait_until(const std::function<bool()> &condition) {
    running->condition = &condition;
    while (!condition())
        wait_as(State::AT_CONDITION);
}

const Offer *exchange(unsigned mask, const Offer &offer) {
    running->mask = mask;
    running->offer = offer;
    wait_as(State::AT_WARP);
    return offers;
}

void start_copy(void *to, const void *from, size_t bytes) {
    std::memset(to, POISON, bytes);
    running->copies.push_back({to, from, bytes, running->groups});
}

void commit_copies() {
    running->groups++;
}

void await_copies_except(size_t newest_groups) {
    std::vector<Copy> &copies = running->copies;
    auto copy = copies.begin();
    for (; copy != copies.end() && copy->group + newest_groups < running->groups; ++copy) {
        if (copy->from)
            std::memcpy(copy->to, copy->from, copy->bytes);
        else
            std::memset(copy->to, 0, copy->bytes);
    }
    copies.erase(copies.begin(), copy);
}

} // namespace emulator

cudaError_t cudaGetLastError() {
    return std::exchange(emulator::last_error, cudaSuccess);
}

const char *cudaGetErrorString(cudaError_t error) {
    static const char *const texts[] = {
        "no error",
        "invalid argument",
        "invalid configuration argument",
        "misaligned address",
        "threads wait at different barriers",
    };
    return texts[error];
}
