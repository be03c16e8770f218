/* The emulated GPU: blocks run one after another, and a block's threads are fibers. */
#ifndef EMULATOR_MACHINE_CUH
#define EMULATOR_MACHINE_CUH

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>

struct dim3 {
    unsigned x, y, z;

    constexpr dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1)
        : x(across), y(down), z(deep) {}
};

extern dim3 threadIdx, blockIdx, blockDim, gridDim;
constexpr int warpSize = 32;

using cudaStream_t = struct CUstream_st *;

enum cudaError_t {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorInvalidConfiguration,
    cudaErrorMisalignedAddress,
    cudaErrorDivergence, /* the emulator's own: a card would hang, or go on with wrong values */
};

cudaError_t cudaGetLastError();
const char *cudaGetErrorString(cudaError_t error);

namespace emulator {

/* Fills whatever CUDA leaves undefined. As floats, such bytes are NaN. */
constexpr int POISON = 0xff;

struct Shape {
    dim3 grid, block;
    size_t shared_bytes;
};

/* Runs `thread` for every thread of the grid, or refuses the shape as a card would. */
void run_grid(const Shape &shape, const void *kernel, const std::function<void()> &thread);

/* Raises a kernel's limit on dynamic shared memory. */
cudaError_t allow_shared_bytes(const void *kernel, size_t bytes);

/* 90, unless $FAIRSPEED_EMULATED_SM says otherwise. */
int compute_capability();

/* ---- For the thread that is running -------------------------------------------------------- */

extern int lane;
extern uint64_t blocks_started;

void *dynamic_shared_memory();

/* Ends the launch unless both addresses are multiples of `bytes`. */
void require_aligned(const void *to, const void *from, size_t bytes);

/* Waits for every thread of the block that has not returned. All must come from the same line. */
void meet_block(int line);

/* Lets other threads run until the condition holds. */
void wait_until(const std::function<bool()> &condition);

struct Offer {
    unsigned char bytes[32];
};

/* Waits for the lanes of `mask` that have not returned, and gives what each lane offered. That
 * holds until this thread next waits. Lanes that took no part offered poison. */
const Offer *exchange(unsigned mask, const Offer &offer);

template <class T> struct Offers {
    const Offer *offers;

    T operator[](int from_lane) const {
        T value;
        std::memcpy(&value, offers[from_lane].bytes, sizeof value);
        return value;
    }
};

template <class T> Offers<T> meet_warp(unsigned mask, const T &value) {
    static_assert(sizeof value <= sizeof(Offer));
    Offer offer = {};
    std::memcpy(offer.bytes, &value, sizeof value);
    return {exchange(mask, offer)};
}

/* An asynchronous copy spoils its destination at once, and lands as late as it may. So a read fails
 * whether it comes too early for the new contents or too late for the old. Without `from` it writes
 * zeros. */
void start_copy(void *to, const void *from, size_t bytes);
void commit_copies();
void await_copies_except(size_t newest_groups);

} // namespace emulator

#endif
