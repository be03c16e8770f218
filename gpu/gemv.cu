/* y = A x on the GPU, from naive to fast, for A stored by rows and by columns.
 *
 *     y[i] = sum over j of A[i][j] x[j]            A is m x n
 *
 * Each element of A is used once, for two flops, so all that matters is reading A at the speed of
 * memory. That takes two things: the lanes of a warp must read adjacent addresses, and megabytes
 * of loads must be in flight at once, since each takes hundreds of nanoseconds to come back. */
#include "slices.cuh"

namespace {

enum { MATRIX, X, Y };

/* ---- Naive: one thread for each row ---------------------------------------------------------
 *
 * Slow on purpose. A few thousand rows are a few thousand threads, on a chip that holds a quarter
 * of a million. And where A is stored by rows, a warp's load touches 32 different cache lines. */

template <fair_layout LAYOUT>
__global__ void thread_per_row(int64_t m, int64_t n, const float *a, const float *x, float *y) {
    const int64_t i = thread_in_grid();
    if (i >= m)
        return;

    float sum = 0.0f;
    for (int64_t j = 0; j < n; j++)
        sum += a[LAYOUT == FAIR_ROW_MAJOR ? i * n + j : j * m + i] * x[j];
    y[i] = sum;
}

template <fair_layout LAYOUT> void run_thread_per_row(const fair_call *call) {
    constexpr int threads = 256;
    const int64_t m = call->size[0], n = call->size[1];
    thread_per_row<LAYOUT><<<blocks_for(m, threads), threads, 0, stream_of(call)>>>(
        m, n, floats(call, MATRIX), floats(call, X), floats(call, Y));
}

/* ---- What the tuned kernels share: many threads for each row --------------------------------
 *
 * The x of the grid divides the rows. Where that makes too few blocks to fill the chip, its y cuts
 * the columns into slices, as slices.cuh describes. */

/* Vectors that a thread asks for before it uses the first. */
constexpr int BATCH = 4;

using SliceKernel = void(int64_t m, int64_t n, int64_t slice_columns, const float *a,
                         const float *x, float *partial);

struct Plan {
    SliceKernel *kernel;
    unsigned row_blocks;
    dim3 block;
    Slices slices;
};

int64_t resident_blocks(const fair_call *call) {
    return int64_t{call->multiprocessors} * MOST_THREADS / call->tuning;
}

/* `step_columns` is what a block covers with one batch. */
Plan plan_slices(const fair_call *call, SliceKernel *kernel, dim3 block, int64_t block_rows,
                 int64_t step_columns) {
    const int64_t m = call->size[0], n = call->size[1];
    const unsigned row_blocks = blocks_for(m, block_rows);
    return {kernel, row_blocks, block,
            slices_of(m, n, {step_columns, LOAD_LATENCY_S}, resident_blocks(call) / row_blocks)};
}

template <Plan PLAN(const fair_call *)> size_t bytes_of_slices(const fair_call *call) {
    return PLAN(call).slices.scratch_bytes();
}

template <Plan PLAN(const fair_call *)> void run_slices(const fair_call *call) {
    const Plan plan = PLAN(call);
    float *const partial = plan.slices.partial(call->scratch, floats(call, Y));
    plan.kernel<<<dim3(plan.row_blocks, plan.slices.count), plan.block, 0, stream_of(call)>>>(
        call->size[0], call->size[1], plan.slices.terms, floats(call, MATRIX), floats(call, X),
        partial);
    plan.slices.add_up(partial, floats(call, Y), stream_of(call));
}

/* ---- Tuned, by rows: a block walks along a row ----------------------------------------------
 *
 * The threads read adjacent vectors of the row, and add their sums at the end. A is marked as read
 * once, which leaves x in the L1 cache. Rows too short for a whole block share one. */

/* This thread's share of the dot product of `vectors` vectors. `a` is aligned. */
template <bool X_ALIGNED>
__device__ inline float dot_vectors(const float *a, const float *x, unsigned vectors) {
    float sum = 0.0f;
    for (unsigned first = threadIdx.x; first < vectors; first += BATCH * blockDim.x) {
        float4 u[BATCH], v[BATCH];
#pragma unroll
        for (unsigned b = 0; b < BATCH; b++) {
            const unsigned vector = first + b * blockDim.x, j = 4 * vector;
            u[b] = v[b] = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
            if (vector < vectors) {
                u[b] = load4_once(a + j);
                const float *const w = x + j;
                v[b] = X_ALIGNED ? load4(w) : make_float4(w[0], w[1], w[2], w[3]);
            }
        }
#pragma unroll
        for (unsigned b = 0; b < BATCH; b++)
            sum += u[b].x * v[b].x + u[b].y * v[b].y + u[b].z * v[b].z + u[b].w * v[b].w;
    }
    return sum;
}

/* Unless n is a multiple of 4, most rows start between two vectors. Their first and last few
 * elements are then taken singly, and so is x, which comes from the cache and costs little. */
__device__ inline float dot_unaligned(const float *a, const float *x, unsigned count) {
    const auto head = static_cast<unsigned>(lesser(floats_before_aligned(a), count));
    const unsigned vectors = (count - head) / 4;
    float sum = 0.0f;
    for (unsigned end = threadIdx.x; end < count - 4 * vectors; end += blockDim.x) {
        const unsigned j = end < head ? end : end + 4 * vectors;
        sum += a[j] * x[j];
    }
    return sum + dot_vectors<false>(a + head, x + head, vectors);
}

template <bool ALIGNED>
__global__ void __launch_bounds__(MOST_THREADS, 1)
    along_rows(int64_t m, int64_t n, int64_t slice_columns, const float *__restrict__ a,
               const float *__restrict__ x, float *partial) {
    admit_adding();
    const int64_t i = int64_t{blockIdx.x} * blockDim.y + threadIdx.y;
    const int64_t first = blockIdx.y * slice_columns;
    const auto count = static_cast<unsigned>(lesser(slice_columns, n - first));

    float sum = 0.0f;
    if (i < m) {
        const float *const row = a + i * n + first;
        sum = ALIGNED ? dot_vectors<true>(row, x + first, count / 4)
                      : dot_unaligned(row, x + first, count);
    }
    sum = sum_along_x(sum);
    if (threadIdx.x == 0 && i < m)
        partial[blockIdx.y * m + i] = sum;
}

Plan plan_rows(const fair_call *call) {
    const auto threads = static_cast<unsigned>(call->tuning);
    const unsigned lanes = threads_for(divide_up(call->size[1], 4 * BATCH), threads);
    return plan_slices(call, call->size[1] % 4 == 0 ? along_rows<true> : along_rows<false>,
                       dim3(lanes, threads / lanes), threads / lanes, 4 * BATCH * lanes);
}

/* ---- Tuned, by columns: a block walks along a strip of rows ---------------------------------
 *
 * Now it is the elements of a column that are adjacent, so the lanes of a warp take different rows,
 * up to four each, and the warps take different columns. No sum crosses threads until the end. */

/* Which rows of its strip a thread takes: one vector if the columns are aligned, and otherwise
 * single floats, placed so that each of the warp's loads is still coalesced. */
template <bool ALIGNED> __device__ inline unsigned row_in_strip(unsigned part) {
    return ALIGNED ? 4 * threadIdx.x + part : part * blockDim.x + threadIdx.x;
}

/* A thread whose rows are past the last reads the last instead, and its sums are dropped. */
template <bool ALIGNED, int ROWS>
__device__ inline void load_rows(float (&values)[ROWS], const float *column, unsigned rows) {
    if constexpr (ALIGNED) {
        unpack4(values, load4_once(column + min(row_in_strip<true>(0), rows - 4)));
    } else {
#pragma unroll
        for (unsigned part = 0; part < ROWS; part++)
            values[part] = __ldcs(column + min(row_in_strip<false>(part), rows - 1));
    }
}

template <int ROWS, bool ALIGNED>
__global__ void __launch_bounds__(MOST_THREADS, 1)
    along_strips(int64_t m, int64_t n, int64_t slice_columns, const float *__restrict__ a,
                 const float *__restrict__ x, float *partial) {
    admit_adding();
    constexpr unsigned COLUMNS = 4 * BATCH / ROWS;
    const int64_t top = int64_t{blockIdx.x} * ROWS * blockDim.x;
    const auto rows = static_cast<unsigned>(lesser(ROWS * blockDim.x, m - top));
    const auto first = static_cast<unsigned>(blockIdx.y * slice_columns);
    const auto end = static_cast<unsigned>(lesser(first + slice_columns, n));

    float sums[ROWS] = {};
    const float *column = a + (first + threadIdx.y) * m + top;
    for (unsigned j = first + threadIdx.y; j < end; j += COLUMNS * blockDim.y) {
        float values[COLUMNS][ROWS] = {}, weights[COLUMNS] = {};
#pragma unroll
        for (unsigned b = 0; b < COLUMNS; b++, column += blockDim.y * m) {
            if (j + b * blockDim.y < end) {
                load_rows<ALIGNED>(values[b], column, rows);
                weights[b] = x[j + b * blockDim.y];
            }
        }
#pragma unroll
        for (unsigned b = 0; b < COLUMNS; b++)
#pragma unroll
            for (unsigned part = 0; part < ROWS; part++)
                sums[part] += values[b][part] * weights[b];
    }

    sum_along_y<MOST_THREADS>(sums);
#pragma unroll
    for (unsigned part = 0; part < ROWS; part++)
        if (threadIdx.y == 0 && row_in_strip<ALIGNED>(part) < rows)
            partial[blockIdx.y * m + top + row_in_strip<ALIGNED>(part)] = sums[part];
}

/* A strip is `wanted` lanes wide, unless the matrix has too few rows for that or too few columns to
 * give every warp some. */
template <int ROWS, bool ALIGNED> Plan plan_strips_of(const fair_call *call, unsigned wanted) {
    constexpr int columns = 4 * BATCH / ROWS;
    const auto threads = static_cast<unsigned>(call->tuning);
    const unsigned least_lanes = threads_for(divide_up(call->size[0], ROWS), wanted);
    const unsigned turns = threads_for(divide_up(call->size[1], columns), threads / least_lanes);
    const unsigned lanes = threads / turns;
    return plan_slices(call, along_strips<ROWS, ALIGNED>, dim3(lanes, turns), ROWS * lanes,
                       columns * turns);
}

/* Wide strips read fastest. But a small matrix is better off in narrow ones, of one row for each
 * thread, if those need no slices and so no second kernel. */
Plan plan_strips(const fair_call *call) {
    const int64_t m = call->size[0], n = call->size[1];
    const Plan wide =
        m % 4 ? plan_strips_of<4, false>(call, 2 * WARP) : plan_strips_of<4, true>(call, 2 * WARP);
    if (wide.slices.count == 1 && n <= BATCH * wide.block.y)
        return wide;
    const unsigned lanes = threads_for(greater(divide_up(m, resident_blocks(call)), 8), 2 * WARP);
    const Plan narrow = plan_strips_of<1, false>(call, lanes);
    const bool is_small =
        n <= 4 * BATCH * narrow.block.y && narrow.row_blocks <= resident_blocks(call);
    return is_small ? narrow : wide;
}

const fair_implementation ladder[] = {
    {
        .name = "thread-per-row",
        .change = "one thread for each row",
        .role = FAIR_NAIVE,
        .layout = FAIR_ROW_MAJOR,
        .run = run_thread_per_row<FAIR_ROW_MAJOR>,
    },
    {
        .name = "block-per-row",
        .change = "a block for each row, 16-byte loads",
        .role = FAIR_TUNED,
        .layout = FAIR_ROW_MAJOR,
        .run = run_slices<plan_rows>,
        .scratch_bytes = bytes_of_slices<plan_rows>,
        .tuning_name = "block size",
        .tunings = {256, 64, 128, 512, 1024},
    },
    {
        .name = "thread-per-row",
        .change = "one thread for each row",
        .role = FAIR_NAIVE,
        .layout = FAIR_COLUMN_MAJOR,
        .run = run_thread_per_row<FAIR_COLUMN_MAJOR>,
    },
    {
        .name = "sliced-strips",
        .change = "columns shared out too, 16-byte loads",
        .role = FAIR_TUNED,
        .layout = FAIR_COLUMN_MAJOR,
        .run = run_slices<plan_strips>,
        .scratch_bytes = bytes_of_slices<plan_strips>,
        .tuning_name = "block size",
        .tunings = {256, 128, 512, 1024},
    },
};

} // namespace

GPU_MODULE("gemv", ladder, fair_cuda_last_error);
