/* The three TF32 products of sgemm.cu, with the instructions that reach the full rate of Hopper's
 * tensor cores. Those take B from shared memory by themselves, so it cannot be split on its way
 * through the registers. Instead both matrices are first rewritten in the scratch space, in blocks
 * that are exactly what shared memory is to hold: B split and transposed, and both padded with
 * zeros. That is timed with the rest, and leaves the main loop with no addresses and no edges. */
#ifndef FAIR_SGEMM_WARPGROUPS_CUH
#define FAIR_SGEMM_WARPGROUPS_CUH

#include "hopper.cuh"
#include "sgemm_tiles.cuh"

namespace warpgroups {

/* A block computes ROWS x COLUMNS of C, and each warp two slabs of 16 rows. */
constexpr int ROWS = 256, COLUMNS = PRODUCT_COLUMNS, DEPTH = 32, STAGES = 3;
constexpr int THREADS = 2 * WARPGROUP, WARPS = THREADS / WARP;
constexpr int SLAB_ROWS = 16, SLABS = ROWS / SLAB_ROWS, SLICES = DEPTH / 8;

/* The four values that each lane gives to a product. */
struct BlockOfA {
    float4 values[SLABS][SLICES][WARP];
};

struct BlockOfB {
    float4 high[DEPTH / 4][COLUMNS], low[DEPTH / 4][COLUMNS];
};

/* The blocks of one tile's rows, or columns, follow each other along k. */
struct Packed {
    unsigned down, across, steps;
    BlockOfA *a;
    BlockOfB *b;

    size_t blocks_of_a() const {
        return size_t{down} * steps;
    }
    size_t blocks_of_b() const {
        return size_t{across} * steps;
    }
};

inline Packed grid_of(const Product &p) {
    return {blocks_for(p.m, ROWS), blocks_for(p.n, COLUMNS), blocks_for(p.k, DEPTH)};
}

/* Thinner matrices would be mostly padding. */
inline bool suits(const Product &p) {
    return p.m >= ROWS / 2 && p.n >= COLUMNS / 2 && p.k >= 2 * DEPTH;
}

inline size_t scratch_bytes(const Product &p) {
    const Packed grid = grid_of(p);
    return grid.blocks_of_a() * sizeof(BlockOfA) + grid.blocks_of_b() * sizeof(BlockOfB);
}

/* ---- Packing */

__device__ inline float element(const float *matrix, int rows, int columns, int64_t i, int64_t j) {
    return i < rows && j < columns ? __ldg(matrix + i * columns + j) : 0.0f;
}

__global__ void __launch_bounds__(THREADS) pack_a(Product p, Packed packed) {
    const int64_t top = int64_t{blockIdx.x / packed.steps} * ROWS;
    const int64_t first = int64_t{blockIdx.x % packed.steps} * DEPTH;
    const unsigned lane = threadIdx.x % WARP;
#pragma unroll
    for (unsigned half = 0; half < SLABS / WARPS; half++) {
        const unsigned slab = half * WARPS + threadIdx.x / WARP;
#pragma unroll
        for (unsigned slice = 0; slice < SLICES; slice++) {
            const int64_t i = top + slab * SLAB_ROWS + lane / 4, l = first + 8 * slice + lane % 4;
            packed.a[blockIdx.x].values[slab][slice][lane] =
                make_float4(element(p.a, p.m, p.k, i, l), element(p.a, p.m, p.k, i + 8, l),
                            element(p.a, p.m, p.k, i, l + 4), element(p.a, p.m, p.k, i + 8, l + 4));
        }
    }
}

__global__ void __launch_bounds__(THREADS) pack_b(Product p, Packed packed) {
    const unsigned across = blockIdx.x % packed.across, step = blockIdx.x / packed.across;
    const unsigned column = threadIdx.x % COLUMNS;
    BlockOfB &block = packed.b[size_t{across} * packed.steps + step];
#pragma unroll
    for (unsigned pass = 0; pass < DEPTH / 4; pass += THREADS / COLUMNS) {
        const unsigned quad = pass + threadIdx.x / COLUMNS;
        Split<4> b;
#pragma unroll
        for (int l = 0; l < 4; l++)
            b.set(l, element(p.b, p.k, p.n, int64_t{step} * DEPTH + 4 * quad + l,
                             int64_t{across} * COLUMNS + column));
        block.high[quad][column] = make_float4(b.high[0], b.high[1], b.high[2], b.high[3]);
        block.low[quad][column] = make_float4(b.low[0], b.low[1], b.low[2], b.low[3]);
    }
}

/* ---- The product */

struct Stage {
    BlockOfA a;
    BlockOfB b;
};

struct Pipeline {
    Stage stages[STAGES];
    PhaseBarrier filled[STAGES], emptied[STAGES];

    /* By one thread, once every thread has finished with what the stage held before. */
    __device__ void fill(unsigned step, const BlockOfA *a, const BlockOfB *b) {
        const unsigned slot = step % STAGES;
        if (step >= STAGES)
            emptied[slot].await(step / STAGES - 1);
        filled[slot].arrive_with_copy(&stages[slot].a, a + step);
        filled[slot].arrive_with_copy(&stages[slot].b, b + step);
    }
};

/* The tensor cores sum one step from zero, the small terms first. While this warpgroup splits its
 * operands and adds up, the other has them. */
__device__ inline void add_slab_product(float (&c)[PRODUCT_SUMS], float (&d)[PRODUCT_SUMS],
                                        const Stage &stage, unsigned slab) {
    Split<4> a[SLICES];
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++) {
        float values[4];
        unpack4(values, stage.a.values[slab][slice][threadIdx.x % WARP]);
#pragma unroll
        for (int i = 0; i < 4; i++)
            a[slice].set(i, values[i]);
        pin_registers(a[slice].high);
        pin_registers(a[slice].low);
    }

    begin_products(d);
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++) {
        start_product(d, a[slice].low, &stage.b.high[2 * slice], slice > 0);
        start_product(d, a[slice].high, &stage.b.low[2 * slice], true);
    }
#pragma unroll
    for (int slice = 0; slice < SLICES; slice++)
        start_product(d, a[slice].high, &stage.b.high[2 * slice], true);
    await_products(d);

#pragma unroll
    for (int i = 0; i < PRODUCT_SUMS; i++)
        c[i] += d[i];
}

__device__ inline void store_slab(const Product &p, int64_t top, int64_t left,
                                  const float (&c)[PRODUCT_SUMS]) {
    const unsigned g = threadIdx.x % WARP / 4, t = threadIdx.x % 4;
#pragma unroll
    for (int pair = 0; pair < PRODUCT_SUMS / 2; pair++) {
        const int64_t i = top + g + pair % 2 * 8, j = left + pair / 2 * 8 + 2 * t;
        float *const to = p.c + i * p.n + j;
        if (i >= p.m || j >= p.n)
            continue;
        if (p.n % 2 == 0) {
            *reinterpret_cast<float2 *>(to) = make_float2(c[2 * pair], c[2 * pair + 1]);
        } else {
            to[0] = c[2 * pair];
            if (j + 1 < p.n)
                to[1] = c[2 * pair + 1];
        }
    }
}

__global__ void __launch_bounds__(THREADS, 1) multiply(Product p, Packed packed) {
    extern __shared__ Pipeline pipelines[];
    Pipeline &pipeline = pipelines[0];
    const unsigned down = blockIdx.x % packed.down, across = blockIdx.x / packed.down;
    const BlockOfA *const a = packed.a + size_t{down} * packed.steps;
    const BlockOfB *const b = packed.b + size_t{across} * packed.steps;
    if (threadIdx.x == 0) {
        for (int slot = 0; slot < STAGES; slot++) {
            pipeline.filled[slot].start(2);
            pipeline.emptied[slot].start(THREADS);
        }
        for (unsigned step = 0; step < STAGES - 1 && step < packed.steps; step++)
            pipeline.fill(step, a, b);
    }
    __syncthreads();

    const unsigned warp = threadIdx.x / WARP;
    float upper[PRODUCT_SUMS] = {}, lower[PRODUCT_SUMS] = {}, d[PRODUCT_SUMS] = {};
    for (unsigned step = 0; step < packed.steps; step++) {
        const unsigned slot = step % STAGES;
        pipeline.filled[slot].await(step / STAGES);
        add_slab_product(upper, d, pipeline.stages[slot], warp);

        /* By now the other warpgroup has left the last step too, so this seldom waits. */
        if (threadIdx.x == 0 && step + STAGES - 1 < packed.steps)
            pipeline.fill(step + STAGES - 1, a, b);
        __syncwarp();

        add_slab_product(lower, d, pipeline.stages[slot], WARPS + warp);
        pipeline.emptied[slot].arrive();
    }

    const int64_t top = int64_t{down} * ROWS + warp * SLAB_ROWS, left = int64_t{across} * COLUMNS;
    store_slab(p, top, left, upper);
    store_slab(p, top + WARPS * SLAB_ROWS, left, lower);
}

/* Returns NULL, or why this card cannot run them. */
inline const char *prepare() {
    if (!has_hopper_instructions())
        return "it needs a card of compute capability 9.0, and a build for sm_90a";
    cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, sizeof(Pipeline));
    return fair_cuda_last_error();
}

inline void launch(const Product &p, void *scratch, cudaStream_t stream) {
    Packed packed = grid_of(p);
    packed.a = static_cast<BlockOfA *>(scratch);
    packed.b = reinterpret_cast<BlockOfB *>(packed.a + packed.blocks_of_a());
    pack_a<<<static_cast<unsigned>(packed.blocks_of_a()), THREADS, 0, stream>>>(p, packed);
    pack_b<<<static_cast<unsigned>(packed.blocks_of_b()), THREADS, 0, stream>>>(p, packed);
    multiply<<<packed.down * packed.across, THREADS, sizeof(Pipeline), stream>>>(p, packed);
}

} // namespace warpgroups

#endif
