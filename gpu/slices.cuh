/* Few results and long sums make too few blocks to fill the chip. So the y of the grid cuts the
 * sums into slices, each slice writes results of its own to the scratch space, and a second kernel
 * adds them up. Atomic additions would need the results cleared first, and would not repeat bit for
 * bit.
 */
#ifndef FAIR_SLICES_CUH
#define FAIR_SLICES_CUH

#include "ptx.cuh"
#include "sums.cuh"

#include <math.h>

constexpr int ADDING_THREADS = 256, ADDING_BATCH = 8;

static __global__ void __launch_bounds__(ADDING_THREADS)
    add_slices(int64_t results, unsigned slices, const float *partial, float *total) {
    const int64_t i = thread_in_grid();
    float sum[1] = {};
    await_last_kernel();
    for (unsigned first = threadIdx.y; first < slices; first += ADDING_BATCH * blockDim.y) {
#pragma unroll
        for (unsigned b = 0; b < ADDING_BATCH; b++) {
            const unsigned slice = first + b * blockDim.y;
            sum[0] += slice < slices && i < results ? __ldcg(partial + slice * results + i) : 0.0f;
        }
    }
    sum_along_y<ADDING_THREADS>(sum);
    if (threadIdx.y == 0 && i < results)
        total[i] = sum[0];
}

/* For the start of the kernel that computes the slices. */
__device__ inline void admit_adding() {
    if (gridDim.y > 1)
        admit_next_kernel();
}

struct Slices {
    int64_t results, terms; /* `terms` is for each slice but the last */
    unsigned count;

    size_t scratch_bytes() const {
        return count > 1 ? count * static_cast<size_t>(results) * sizeof(float) : 0;
    }

    /* Where the first slice writes. The others follow it. */
    float *partial(void *scratch, float *total) const {
        return count > 1 ? static_cast<float *>(scratch) : total;
    }

    void add_up(const float *partial, float *total, cudaStream_t stream) const {
        if (count == 1)
            return;
        const unsigned most_turns = ADDING_THREADS / threads_for(results, 8);
        const unsigned turns = threads_for(divide_up(count, ADDING_BATCH), most_turns);
        const dim3 block(ADDING_THREADS / turns, turns);
        launch_early<add_slices>(blocks_for(results, block.x), block, 0, stream, results, count,
                                 partial, total);
    }
};

/* A block goes through its sums in steps. Roughly how long one takes, if it has the chip to itself.
 */
struct Step {
    int64_t terms;
    double time_s;
};

constexpr double LOAD_LATENCY_S = 0.7e-6;

/* About what adding up costs on an H100: the second kernel, and each result of each slice. */
constexpr double ADDING_S = 2e-6, PARTIAL_RESULT_S = 3e-12;

/* With s slices the time is whole / s + s each, which is least at the root of their ratio. `most`
 * should keep every block resident, so that all end together. */
inline Slices slices_of(int64_t results, int64_t terms, Step step, int64_t most) {
    const int64_t steps = divide_up(terms, step.terms);
    const double whole_s = static_cast<double>(steps) * step.time_s;
    const double each_s = static_cast<double>(results) * PARTIAL_RESULT_S;
    const int64_t count = greater(lesser(lesser(most, steps), llround(sqrt(whole_s / each_s))), 1);
    const auto s = static_cast<double>(count);
    const bool repays = whole_s / s + s * each_s + ADDING_S < whole_s;
    const int64_t each = step.terms * divide_up(steps, repays ? count : 1);
    return {results, each, blocks_for(terms, each)};
}

#endif
