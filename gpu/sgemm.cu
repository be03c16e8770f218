/* C = A B in single precision on the GPU, from naive to fast.
 *
 *     C[i][j] = sum over l of A[i][l] B[l][j]      A is m x k, B is k x n, all stored by rows
 *
 * There are 2mnk flops and only mk + kn + mn elements, so the arithmetic units can be kept busy,
 * but only if each value that is fetched is used many times. Each rung fetches from somewhere
 * nearer than the last: global memory, shared memory, registers. The tuned rungs have a file each:
 *
 *     sgemm_registers.cuh    tiles in registers, fed by sgemm_tiles.cuh
 *     sgemm_thin.cuh         matrices too thin for a tile
 *     sgemm_split.cuh        float accuracy from tensor cores
 *     sgemm_warpgroups.cuh   the same on Hopper, in TF32 and in FP16 */
#include "sgemm_thin.cuh"
#include "sgemm_warpgroups.cuh"

namespace {

Product product_of(const fair_call *call) {
    return {
        .m = static_cast<int>(call->size[0]),
        .n = static_cast<int>(call->size[1]),
        .k = static_cast<int>(call->size[2]),
        .a = floats(call, 0),
        .b = floats(call, 1),
        .c = floats(call, 2),
        .a_stride = static_cast<int>(call->size[2]),
    };
}

/* ---- Naive: one thread for each element -----------------------------------------------------
 *
 * Slow on purpose: every multiply-add waits for two loads from global memory. */

__global__ void thread_per_element(Product p) {
    const int64_t i = thread_in_grid() / p.n, j = thread_in_grid() % p.n;
    if (i >= p.m)
        return;

    float sum = 0.0f;
    for (int64_t l = 0; l < p.k; l++)
        sum += p.a[i * p.k + l] * p.b[l * p.n + j];
    p.c[i * p.n + j] = sum;
}

void run_thread_per_element(const fair_call *call) {
    constexpr int threads = 256;
    const Product p = product_of(call);
    thread_per_element<<<blocks_for(int64_t{p.m} * p.n, threads), threads, 0, stream_of(call)>>>(p);
}

/* ---- Tiles in shared memory -----------------------------------------------------------------
 *
 * A block copies a square of A and one of B into shared memory, and uses each value 32 times from
 * there. Global traffic falls by as much, but a multiply-add still takes two loads. */

constexpr int SIDE = 32;

__global__ void __launch_bounds__(SIDE *SIDE) shared_tiles(Product p, unsigned tiles_across) {
    __shared__ float a[SIDE][SIDE];
    __shared__ float b[SIDE][SIDE];
    const unsigned row = threadIdx.y, column = threadIdx.x;
    const int64_t i = blockIdx.x / tiles_across * SIDE + row;
    const int64_t j = blockIdx.x % tiles_across * SIDE + column;

    float sum = 0.0f;
    for (int64_t first = 0; first < p.k; first += SIDE) {
        a[row][column] = i < p.m && first + column < p.k ? p.a[i * p.k + first + column] : 0.0f;
        b[row][column] = j < p.n && first + row < p.k ? p.b[(first + row) * p.n + j] : 0.0f;
        __syncthreads(); /* the squares are whole */
        for (int l = 0; l < SIDE; l++)
            sum += a[row][l] * b[l][column];
        __syncthreads(); /* no one still reads them */
    }
    if (i < p.m && j < p.n)
        p.c[i * p.n + j] = sum;
}

void run_shared_tiles(const fair_call *call) {
    const Product p = product_of(call);
    const unsigned down = blocks_for(p.m, SIDE), across = blocks_for(p.n, SIDE);
    shared_tiles<<<down * across, dim3(SIDE, SIDE), 0, stream_of(call)>>>(p, across);
}

/* ---- Tuned: which kernel, and how many slices of k ------------------------------------------ */

struct Plan {
    unsigned tiles;
    dim3 block;
    Slices slices;
    void (*kernel)(Product);

    /* In place of `kernel`, for those that pack their operands at the start of the scratch space.
     */
    void (*launch)(const Product &, dim3 grid, void *scratch, cudaStream_t);
    size_t packed_bytes;
};

Slices slices_for(const fair_call *call, unsigned tiles, int resident, Step step) {
    return slices_of(call->size[0] * call->size[1], call->size[2], step,
                     call->multiprocessors * resident / tiles);
}

/* A multiprocessor does about 200 multiply-adds in a nanosecond, but small tiles wait for memory.
 */
template <class T> Plan plan_tiles(const fair_call *call, void (*kernel)(Product)) {
    const unsigned tiles = T::blocks(product_of(call));
    const Step step = {T::DEPTH, T::DEPTH * greater(T::ROWS * T::COLUMNS, 4096) / 200e9};
    return {tiles, T::THREADS, slices_for(call, tiles, T::RESIDENT, step), kernel};
}

template <int COLUMNS> Plan plan_thin(const fair_call *call) {
    const auto [kernel, blocks, block] =
        thin::layout_of(product_of(call), COLUMNS, call->multiprocessors);
    const Step step = {thin::BATCH * block.y, LOAD_LATENCY_S};
    return {blocks, block, slices_for(call, blocks, 2 * thin::RESIDENT, step), kernel};
}

template <class T> Plan plan_fma(const fair_call *call) {
    return plan_tiles<T>(call,
                         call->size[1] % 4 ? register_tiles<T, false> : register_tiles<T, true>);
}

/* A lone split product is several times less exact than a float's; only in sums of eight or more
 * does that drown in the rounding of the additions. Shorter ones are limited by memory anyway. */
template <class T> Plan plan_split(const fair_call *call) {
    if (call->size[2] < PATCH_DEPTH)
        return plan_thin<thin::MOST_COLUMNS>(call);
    return plan_tiles<T>(call, call->size[1] % 4 ? split_tf32<T, false> : split_tf32<T, true>);
}

using LeastSplit = Tiling<64, 64, 32, 32, 16, 3>;

template <Format FORMAT, int HIGH> Plan plan_warpgroups(const fair_call *call) {
    using namespace warpgroups;
    const Product p = product_of(call);
    if (!suits(p))
        return plan_split<LeastSplit>(call);
    const unsigned tiles = Tile<HIGH>::blocks(p);
    return {.tiles = tiles,
            .slices = slices_for(call, tiles, 1, {DEPTH<FORMAT>, HIGH * BLOCK_PRODUCT_S}),
            .launch = launch<FORMAT, HIGH>,
            .packed_bytes = packed_in<FORMAT, HIGH>(nullptr, p).count() * sizeof(Block)};
}

/* ---- The shapes that the sweep tries --------------------------------------------------------
 *
 * Large tiles load least. Small ones waste less at the edges, and fill the chip at smaller sizes.
 */

struct Variant {
    int tuning;
    Plan (*plan)(const fair_call *);
};

template <class T> constexpr Variant ON_FMA_UNITS = {T::TUNING, plan_fma<T>};
template <class T> constexpr Variant ON_TENSOR_CORES = {T::TUNING, plan_split<T>};

constexpr Variant FMA_VARIANTS[] = {
    ON_FMA_UNITS<Tiling<128, 128, 64, 64, 16, 2>>,
    ON_FMA_UNITS<Tiling<128, 256, 64, 64, 8, 3>>,
    ON_FMA_UNITS<Tiling<256, 128, 64, 64, 8, 3>>,
    ON_FMA_UNITS<Tiling<64, 128, 32, 64, 16, 3>>,
    ON_FMA_UNITS<Tiling<64, 64, 32, 32, 16, 4>>,
    ON_FMA_UNITS<Tiling<32, 128, 32, 32, 16, 4>>,
    ON_FMA_UNITS<Tiling<128, 32, 32, 32, 16, 4>>,
    ON_FMA_UNITS<Tiling<16, 128, 16, 32, 16, 4>>,
    ON_FMA_UNITS<Tiling<128, 16, 32, 16, 32, 2>>,
    ON_FMA_UNITS<Tiling<32, 32, 16, 32, 16, 5>>,
    ON_FMA_UNITS<Tiling<64, 32, 32, 32, 8, 3>>,
    ON_FMA_UNITS<Tiling<32, 256, 32, 32, 8, 3>>,
    ON_FMA_UNITS<Tiling<64, 16, 32, 16, 16, 4>>,
    ON_FMA_UNITS<Tiling<16, 64, 16, 32, 8, 6>>,
    {1000 * thin::MOST_ROWS + thin::MOST_COLUMNS, plan_thin<thin::MOST_COLUMNS>},
    {4001, plan_thin<1>},
};

constexpr Variant TENSOR_VARIANTS[] = {
    ON_TENSOR_CORES<Tiling<128, 128, 64, 64, 8, 4>>,
    ON_TENSOR_CORES<Tiling<128, 256, 64, 64, 8, 3>>,
    ON_TENSOR_CORES<Tiling<128, 64, 64, 32, 8, 4>>,
    ON_TENSOR_CORES<LeastSplit>,
};

template <Format FORMAT>
constexpr Variant WARPGROUP_VARIANTS[] = {
    {warpgroups::Tile<2>::TUNING, plan_warpgroups<FORMAT, 2>},
    {warpgroups::Tile<1>::TUNING, plan_warpgroups<FORMAT, 1>},
};

template <const auto &VARIANTS> Plan plan_of(const fair_call *call) {
    for (const Variant &variant : VARIANTS)
        if (variant.tuning == call->tuning)
            return variant.plan(call);
    return VARIANTS[0].plan(call);
}

template <const auto &VARIANTS> size_t scratch_bytes(const fair_call *call) {
    const Plan plan = plan_of<VARIANTS>(call);
    return plan.packed_bytes + plan.slices.scratch_bytes();
}

template <const auto &VARIANTS> void run_tuned(const fair_call *call) {
    const Plan plan = plan_of<VARIANTS>(call);
    const dim3 grid(plan.tiles, plan.slices.count);
    Product p = product_of(call);
    p.c = plan.slices.partial(static_cast<char *>(call->scratch) + plan.packed_bytes, p.c);
    p.slice_depth = static_cast<int>(lesser(plan.slices.terms, p.k));
    if (plan.launch)
        plan.launch(p, grid, call->scratch, stream_of(call));
    else
        plan.kernel<<<grid, plan.block, 0, stream_of(call)>>>(p);
    plan.slices.add_up(p.c, floats(call, 2), stream_of(call));
}

const char *require_tf32(const fair_call *) {
    if (ptx_version_of(split_tf32<LeastSplit, true>) >= TF32_PTX_VERSION)
        return nullptr;
    const char *const failure = fair_cuda_last_error();
    return failure ? failure
                   : "TF32 needs a card, and a build, for compute capability 8.0 or later";
}

/* The last two are for those on tensor cores, which not every card can run. */
template <const auto &VARIANTS>
constexpr fair_implementation tuned(const char *name, const char *change, uint8_t matrix_cost = 0,
                                    const char *(*require)(const fair_call *) = nullptr) {
    fair_implementation rung = {
        .name = name,
        .change = change,
        .role = FAIR_TUNED,
        .layout = FAIR_ROW_MAJOR,
        .run = run_tuned<VARIANTS>,
        .scratch_bytes = scratch_bytes<VARIANTS>,
        .tuning_name = "tile (1000 x rows + columns)",
        .open = require,
        .tensor_cores = matrix_cost > 0,
        .matrix_cost = matrix_cost,
    };
    for (int i = 0; i < FAIR_COUNT_OF(VARIANTS); i++)
        rung.tunings[i] = VARIANTS[i].tuning;
    return rung;
}

const fair_implementation ladder[] = {
    {
        .name = "thread-per-element",
        .change = "one thread for each element",
        .role = FAIR_NAIVE,
        .layout = FAIR_ROW_MAJOR,
        .run = run_thread_per_element,
    },
    {
        .name = "shared-tiles",
        .change = "tiles in shared memory",
        .role = FAIR_STEP,
        .layout = FAIR_ROW_MAJOR,
        .run = run_shared_tiles,
    },
    tuned<FMA_VARIANTS>("register-tiles", "register tiles, vectors, double buffering"),
    tuned<TENSOR_VARIANTS>("tensor-3xtf32", "tensor cores: 3 TF32 products for each", 6,
                           require_tf32),
    tuned<WARPGROUP_VARIANTS<TF32>>("hopper-3xtf32", "3 TF32 products, packed for warpgroups", 6,
                                    warpgroups::prepare<TF32>),
    tuned<WARPGROUP_VARIANTS<FP16>>("hopper-3xfp16", "3 FP16 products, scaled block by block", 3,
                                    warpgroups::prepare<FP16>),
};

} // namespace

GPU_MODULE("sgemm", ladder, fair_cuda_last_error);
