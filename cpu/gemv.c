/* The product of a matrix and a vector, from naive to fast, for both layouts of the matrix.
 *
 *   y[i] = sum over j of A[i][j] x[j]          A is m by n
 *
 * Each element of A is used once: 2 flops for 4 bytes. So the whole art is to read A in the order
 * in which it is stored, with as many cache lines on their way as the cores can hold.
 */
#include "dots.h"
#include "module.h"
#include "partials.h"

enum { M, N };
enum { A, X, Y };

/* ---- Naive: slow on purpose ------------------------------------------------------------------
 *
 * The formula as it stands. Each addition waits for the one before it. In a column-major matrix
 * each element also comes from a different cache line.
 */

static inline void plain_loop(const fair_call *call, int64_t row_step, int64_t column_step) {
    const float *a = call->array[A], *x = call->array[X];
    float *y = call->array[Y];
    for (int64_t i = 0; i < call->size[M]; i++) {
        float sum = 0;
        for (int64_t j = 0; j < call->size[N]; j++)
            sum += a[i * row_step + j * column_step] * x[j];
        y[i] = sum;
    }
}

static void run_row_major_naive(const fair_call *call) {
    plain_loop(call, call->size[N], 1);
}

static void run_column_major_naive(const fair_call *call) {
    plain_loop(call, 1, call->size[M]);
}

/* ---- SIMD ------------------------------------------------------------------------------------
 *
 * Vectors run along the direction of storage. Several rows or columns are read side by side: their
 * sums do not wait for each other, and the hardware prefetches each as a stream of its own. They
 * are spread evenly over the block, so that a stream runs on from one row or column into the next.
 */

enum { STREAMS = 8 };

/* Multiplies a block of A by its part of x, and adds the result for row i to y[i]. */
typedef void block_fn(const fair_call *call, span rows, span columns, float *y);

/* Row-major: the dot products of x with `streams` rows, `gap` rows apart. */
VEC_INLINE void dot_rows(const fair_call *call, int64_t row, int streams, int64_t gap, span columns,
                         float *y) {
    const float *a = (const float *)call->array[A] + row * call->size[N], *x = call->array[X];
    const int64_t stride = gap * call->size[N];
    vec sums[STREAMS] = {0};

    int64_t j = columns.begin;
    for (; j + LINE_FLOATS <= columns.end; j += LINE_FLOATS) {
        VEC_UNROLL
        for (int s = 0; s < streams; s++) {
            prefetch_as_tuned(a + s * stride + j, call->tuning);
            VEC_UNROLL
            for (int v = 0; v < LINE_FLOATS; v += VEC_LANES)
                sums[s] += vec_load(a + s * stride + j + v) * vec_load(x + j + v);
        }
    }
    for (; j < columns.end; j += VEC_LANES) {
        const vec tail = vec_load_first(x + j, columns.end - j);
        VEC_UNROLL
        for (int s = 0; s < streams; s++)
            sums[s] += vec_load_first(a + s * stride + j, columns.end - j) * tail;
    }
    VEC_UNROLL
    for (int s = 0; s < streams; s++)
        y[row + s * gap] += vec_sum(sums[s]);
}

/* Returns the rows left over. */
static span add_short_rows(const fair_call *call, span rows, span columns, float *y) {
    const int64_t n = call->size[N], length = columns.end - columns.begin;
    const float *a = (const float *)call->array[A] + columns.begin;
    const float *x = (const float *)call->array[X] + columns.begin;
    for (; rows.begin + VEC_LANES <= rows.end; rows.begin += VEC_LANES)
        vec_store(y + rows.begin,
                  vec_load(y + rows.begin) + dot_short_rows(a + rows.begin * n, n, x, length));
    return rows;
}

static void row_major_block(const fair_call *call, span rows, span columns, float *y) {
    if (call->size[N] <= SHORT_ROW)
        rows = add_short_rows(call, rows, columns, y);
    const int64_t gap = (rows.end - rows.begin) / STREAMS;
    for (int64_t i = rows.begin; i < rows.begin + gap; i++)
        dot_rows(call, i, STREAMS, gap, columns, y);
    for (int64_t i = rows.begin + STREAMS * gap; i < rows.end; i++)
        dot_rows(call, i, 1, 0, columns, y);
}

/* Column-major: adds to y `streams` columns, `gap` columns apart, each times its element of x. */
VEC_INLINE void add_columns(const fair_call *call, int64_t column, int streams, int64_t gap,
                            span rows, float *y) {
    const float *a = (const float *)call->array[A] + column * call->size[M], *x = call->array[X];
    const int64_t stride = gap * call->size[M];
    vec weights[STREAMS];
    VEC_UNROLL
    for (int s = 0; s < streams; s++)
        weights[s] = vec_splat(x[column + s * gap]);

    int64_t i = rows.begin;
    for (; i + LINE_FLOATS <= rows.end; i += LINE_FLOATS) {
        VEC_UNROLL
        for (int s = 0; s < streams; s++)
            prefetch_as_tuned(a + s * stride + i, call->tuning);
        VEC_UNROLL
        for (int v = 0; v < LINE_FLOATS; v += VEC_LANES) {
            vec sum = vec_load(y + i + v);
            VEC_UNROLL
            for (int s = 0; s < streams; s++)
                sum += vec_load(a + s * stride + i + v) * weights[s];
            vec_store(y + i + v, sum);
        }
    }
    for (; i < rows.end; i += VEC_LANES) {
        vec sum = vec_load_first(y + i, rows.end - i);
        VEC_UNROLL
        for (int s = 0; s < streams; s++)
            sum += vec_load_first(a + s * stride + i, rows.end - i) * weights[s];
        vec_store_first(y + i, sum, rows.end - i);
    }
}

/* With short columns, each store to y would hold up the next load of it. So a vector of y stays in
 * registers for a batch of columns. The batch is not unrolled whole, since a small job would spend
 * its time fetching that code. Returns the columns left over. */
static span add_short_columns(const fair_call *call, span rows, span columns, float *y) {
    enum { BATCH = 4 * STREAMS };
    const int64_t m = call->size[M];
    for (; columns.begin + BATCH <= columns.end; columns.begin += BATCH) {
        const float *a = (const float *)call->array[A] + columns.begin * m;
        const float *x = (const float *)call->array[X] + columns.begin;
        for (int64_t i = rows.begin; i < rows.end; i += VEC_LANES) {
            const int64_t count = rows.end - i;
            vec sums[4] = {0};
#pragma GCC unroll 1
            for (int first = 0; first < BATCH; first += 4) {
                VEC_UNROLL
                for (int j = first; j < first + 4; j++) {
                    prefetch_to_l2(a, (2 * BATCH + j) * m + i);
                    sums[j - first] += vec_load_first(a + j * m + i, count) * x[j];
                }
            }
            const vec sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
            vec_store_first(y + i, vec_load_first(y + i, count) + sum, count);
        }
    }
    return columns;
}

/* Every column passes over y, so a long y is taken in bands that stay in the L2 cache. */
static void column_major_block(const fair_call *call, span rows, span columns, float *y) {
    enum { BAND_ROWS = 32768, SHORT_COLUMN = 4 * LINE_FLOATS };
    if (call->size[M] == 1) { /* which is stored the same either way */
        row_major_block(call, rows, columns, y);
        return;
    }
    if (call->size[M] <= SHORT_COLUMN)
        columns = add_short_columns(call, rows, columns, y);
    const int64_t gap = (columns.end - columns.begin) / STREAMS;
    for (int64_t top = rows.begin; top < rows.end; top += BAND_ROWS) {
        const span band = {top, lesser(top + BAND_ROWS, rows.end)};
        for (int64_t j = columns.begin; j < columns.begin + gap; j++)
            add_columns(call, j, STREAMS, gap, band, y);
        for (int64_t j = columns.begin + STREAMS * gap; j < columns.end; j++)
            add_columns(call, j, 1, 0, band, y);
    }
}

static void compute_rows(const fair_call *call, block_fn *block, span rows) {
    float *y = call->array[Y];
    memset(y + rows.begin, 0, (size_t)(rows.end - rows.begin) * sizeof *y);
    block(call, rows, (span){0, call->size[N]}, y);
}

static void run_row_major_simd(const fair_call *call) {
    compute_rows(call, row_major_block, (span){0, call->size[M]});
}

static void run_column_major_simd(const fair_call *call) {
    compute_rows(call, column_major_block, (span){0, call->size[M]});
}

/* ---- All cores -------------------------------------------------------------------------------
 *
 * One core cannot occupy the memory. Each thread takes a contiguous share of A, and then helps
 * those that are behind. A share is whole lines: rows of a row-major matrix, or columns of a
 * column-major one. Only where lines are few and long is each of them cut instead.
 */

/* Cutting rows takes partial sums, and cutting columns spares them. */
static bool lines_are_few(const fair_call *call, int count, int length) {
    const int least_aspect = count == M ? 16 : 2;
    return call->size[count] <
           lesser(4 * STREAMS * call->threads, call->size[length] / least_aspect);
}

static work_pool pool_of_lines(const fair_call *call, int count, int length) {
    enum { PIECE_FLOATS = 65536 };
    return pool_of(call->size[count], STREAMS, divide_up(PIECE_FLOATS, call->size[length]),
                   call->threads, call->scratch);
}

static work_pool pool_of_segments(const fair_call *call, int length) {
    enum { SEGMENT_FLOATS = 16384 };
    return pool_of(call->size[length], LINE_FLOATS, SEGMENT_FLOATS, call->threads, call->scratch);
}

static void share_rows(const fair_call *call, block_fn *block, work_pool pool) {
#pragma omp parallel firstprivate(pool)
    for (span rows; pool_take(&pool, &rows);)
        compute_rows(call, block, rows);
}

static size_t scratch_bytes(const fair_call *call, bool with_partials) {
    return pool_bytes(call->threads) +
           (with_partials ? partials_bytes(call->size[M], call->threads) : 0);
}

static void share_columns(const fair_call *call, block_fn *block, work_pool pool) {
    float *partials = (float *)(pool.tallies + call->threads);
    const int64_t m = call->size[M];
#pragma omp parallel firstprivate(pool)
    {
        prefetch_to_l2(call->array[Y], thread_share(m, LINE_FLOATS).begin);
        float *partial = begin_partial(partials, m);
        for (span columns; pool_take(&pool, &columns);)
            block(call, (span){0, m}, columns, partial);
        add_partials(partials, m, call->array[Y]);
    }
}

static bool is_small(const fair_call *call) {
    return !is_worth_sharing(call->size[M] * call->size[N] * (int)sizeof(float));
}

static void compute_small(const fair_call *call, block_fn *block) {
    prefetch_all(call->array[Y], call->size[M]);
    prefetch_all(call->array[X], call->size[N]);
    prefetch_all(call->array[A], call->size[M] * call->size[N]);
    compute_rows(call, block, (span){0, call->size[M]});
}

static size_t row_major_scratch_bytes(const fair_call *call) {
    return scratch_bytes(call, lines_are_few(call, M, N));
}

static void run_row_major_all_cores(const fair_call *call) {
    if (is_small(call))
        compute_small(call, row_major_block);
    else if (lines_are_few(call, M, N))
        share_columns(call, row_major_block, pool_of_segments(call, N));
    else
        share_rows(call, row_major_block, pool_of_lines(call, M, N));
}

static size_t column_major_scratch_bytes(const fair_call *call) {
    return scratch_bytes(call, !lines_are_few(call, N, M));
}

static void run_column_major_all_cores(const fair_call *call) {
    if (is_small(call))
        compute_small(call, column_major_block);
    else if (lines_are_few(call, N, M))
        share_rows(call, column_major_block, pool_of_segments(call, M));
    else
        share_columns(call, column_major_block, pool_of_lines(call, N, M));
}

static const fair_implementation ladders[] = {
    {.name = "naive",
     .change = "One thread, plain loop",
     .role = FAIR_NAIVE,
     .layout = FAIR_ROW_MAJOR,
     .run = run_row_major_naive},
    {.name = "simd",
     .change = "SIMD, eight rows at a time",
     .role = FAIR_STEP,
     .layout = FAIR_ROW_MAJOR,
     .run = run_row_major_simd,
     .tuning_name = "prefetch_bytes",
     .tunings = {1024}},
    {.name = "all-cores",
     .change = "All cores",
     .role = FAIR_TUNED,
     .layout = FAIR_ROW_MAJOR,
     .run = run_row_major_all_cores,
     .all_cores = true,
     .scratch_bytes = row_major_scratch_bytes,
     .tuning_name = "prefetch_bytes",
     .tunings = {512, 2048, NO_PREFETCH}},

    {.name = "naive",
     .change = "One thread, plain loop across the columns",
     .role = FAIR_NAIVE,
     .layout = FAIR_COLUMN_MAJOR,
     .run = run_column_major_naive},
    {.name = "simd",
     .change = "SIMD down the columns, eight at a time",
     .role = FAIR_STEP,
     .layout = FAIR_COLUMN_MAJOR,
     .run = run_column_major_simd,
     .tuning_name = "prefetch_bytes",
     .tunings = {1024}},
    {.name = "all-cores",
     .change = "All cores",
     .role = FAIR_TUNED,
     .layout = FAIR_COLUMN_MAJOR,
     .run = run_column_major_all_cores,
     .all_cores = true,
     .scratch_bytes = column_major_scratch_bytes,
     .tuning_name = "prefetch_bytes",
     .tunings = {512, 2048, NO_PREFETCH}},
};

CPU_MODULE("gemv", ladders);
