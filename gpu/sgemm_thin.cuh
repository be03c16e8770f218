/* Tuned sgemm for thin or tiny matrices, where a tile would be mostly padding.
 *
 * Few values are used often enough to repay a stop in shared memory, so a thread loads its operands
 * itself, for a patch of at most 8 x 4 elements. The block takes the shape of the problem: its x
 * runs along the columns of C, its y along the sums, and its z down the rows. */
#ifndef FAIR_SGEMM_THIN_CUH
#define FAIR_SGEMM_THIN_CUH

#include "sgemm_registers.cuh"

namespace thin {

/* BATCH is the values of l that a thread asks for before it uses the first. */
constexpr int THREADS = 256, RESIDENT = 2, BATCH = 4, MOST_ROWS = 8, MOST_COLUMNS = 4;
constexpr int SECTOR_FLOATS = 8;

/* Moving a pointer on takes half the instructions of indexing it. */
__device__ inline float take(const float *&from, size_t stride, bool inside) {
    const float value = inside ? __ldg(from) : 0.0f;
    from += stride;
    return value;
}

/* A row or column past the last reads the last instead, and its sums are dropped. */
template <int ROWS, int COLUMNS>
__global__ void __launch_bounds__(THREADS, RESIDENT) multiply(Product whole) {
    admit_adding();
    const Product p = whole.slice();
    const unsigned m = p.m, n = p.n, k = p.k, across = (n - 1) / (COLUMNS * blockDim.x) + 1;
    const unsigned top = (blockIdx.x / across * blockDim.z + threadIdx.z) * ROWS;
    const unsigned left = blockIdx.x % across * COLUMNS * blockDim.x + threadIdx.x;

    const float *rows[ROWS], *columns[COLUMNS];
#pragma unroll
    for (unsigned i = 0; i < ROWS; i++)
        rows[i] = p.a + size_t{min(top + i, m - 1)} * p.a_stride + threadIdx.y;
#pragma unroll
    for (unsigned j = 0; j < COLUMNS; j++)
        columns[j] = p.b + size_t{threadIdx.y} * n + min(left + j * blockDim.x, n - 1);

    float c[ROWS * COLUMNS] = {};
    for (unsigned first = threadIdx.y; first < k; first += BATCH * blockDim.y) {
        float a[BATCH][ROWS], b[BATCH][COLUMNS];
#pragma unroll
        for (unsigned turn = 0; turn < BATCH; turn++) {
            const bool inside = first + turn * blockDim.y < k;
#pragma unroll
            for (unsigned j = 0; j < COLUMNS; j++)
                b[turn][j] = take(columns[j], size_t{blockDim.y} * n, inside);
#pragma unroll
            for (unsigned i = 0; i < ROWS; i++)
                a[turn][i] = take(rows[i], blockDim.y, inside);
        }
#pragma unroll
        for (int turn = 0; turn < BATCH; turn++)
#pragma unroll
            for (int e = 0; e < ROWS * COLUMNS; e++)
                c[e] += a[turn][e / COLUMNS] * b[turn][e % COLUMNS];
    }

    sum_along_y<THREADS>(c);
    float *to = p.c + size_t{top} * n + left;
#pragma unroll
    for (unsigned i = 0; i < ROWS; i++, to += n) {
        if (threadIdx.y > 0 || top + i >= m)
            return;
#pragma unroll
        for (unsigned j = 0; j < COLUMNS; j++)
            if (left + j * blockDim.x < n)
                to[j * blockDim.x] = c[i * COLUMNS + j];
    }
}

struct Layout {
    void (*kernel)(Product);
    unsigned blocks;
    dim3 block;
};

template <int ROWS, int COLUMNS> Layout layout_for(const Product &p, int multiprocessors) {
    const int64_t down = divide_up(p.m, ROWS), across = divide_up(p.n, COLUMNS);

    /* A warp lies along a row of B as far as that goes, and then along the rows of A. More threads
     * share a sum only where there are too few patches to fill the chip. */
    const unsigned lanes = threads_for(across, COLUMNS == 1 ? SECTOR_FLOATS : WARP);
    const int64_t sharing = int64_t{multiprocessors} * RESIDENT * THREADS / (down * across);
    const unsigned y =
        threads_for(lesser(greater(sharing, WARP / lanes), divide_up(p.k, BATCH)), THREADS / lanes);
    const unsigned z = threads_for(lesser(down, 64), THREADS / lanes / y);
    const unsigned x = threads_for(across, THREADS / y / z);
    return {multiply<ROWS, COLUMNS>, blocks_for(down, z) * blocks_for(across, x), dim3(x, y, z)};
}

/* A tiny product waits for one batch of loads after another. Patches of one column, in blocks that
 * are one sector of memory wide, leave more threads to each sum and so take fewer batches. */
inline Layout layout_of(const Product &p, int columns, int multiprocessors) {
    if (p.n == 1 || columns == 1)
        return p.m < 4 ? layout_for<1, 1>(p, multiprocessors)
                       : layout_for<4, 1>(p, multiprocessors);
    if (p.m == 1)
        return layout_for<1, MOST_COLUMNS>(p, multiprocessors);
    return p.m <= 4 ? layout_for<4, MOST_COLUMNS>(p, multiprocessors)
                    : layout_for<MOST_ROWS, MOST_COLUMNS>(p, multiprocessors);
}

} // namespace thin

#endif
