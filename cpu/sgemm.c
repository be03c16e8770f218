/* The product of two matrices, from naive to fast.
 *
 *   C[i][j] = sum over p of A[i][p] B[p][j]      A is m by k, B is k by n, and all are row-major
 *
 * There are 2mnk flops on only mk + kn + mn numbers, so the FMA units can be the limit, but only if
 * a number that has been fetched is used many times before it leaves each level of the memory.
 */
#include "sgemm.h"
#include "module.h"
#include "partials.h"

#include <sched.h>
#include <unistd.h>

enum { M, N, K };
enum { A, B, C };

/* ---- Naive: slow on purpose ------------------------------------------------------------------
 *
 * The formula as it stands. The inner loop walks down a column of B, so it uses one float of each
 * cache line that it fetches, and each addition waits for the one before it.
 */

static void run_naive(const fair_call *call) {
    const int64_t m = call->size[M], n = call->size[N], k = call->size[K];
    const float *a = call->array[A], *b = call->array[B];
    float *c = call->array[C];
    for (int64_t i = 0; i < m; i++) {
        for (int64_t j = 0; j < n; j++) {
            float sum = 0;
            for (int64_t p = 0; p < k; p++)
                sum += a[i * k + p] * b[p * n + j];
            c[i * n + j] = sum;
        }
    }
}

/* ---- Loop order and SIMD ---------------------------------------------------------------------
 *
 * With the two inner loops exchanged, a row of C is a sum of rows of B, which vectors can run
 * along. But all of B still passes through the core for each row of C.
 */

static void run_simd(const fair_call *call) {
    const int64_t m = call->size[M], n = call->size[N], k = call->size[K];
    const float *a = call->array[A];
    for (int64_t i = 0; i < m; i++) {
        float *c = (float *)call->array[C] + i * n;
        memset(c, 0, (size_t)n * sizeof *c);
        for (int64_t p = 0; p < k; p++) {
            const float *b = (const float *)call->array[B] + p * n, weight = a[i * k + p];
            int64_t j = 0;
            for (; j + VEC_LANES <= n; j += VEC_LANES)
                vec_store(c + j, vec_load(c + j) + weight * vec_load(b + j));
            for (; j < n; j++)
                c[j] += weight * b[j];
        }
    }
}

/* ---- Packed blocks and register tiles --------------------------------------------------------
 *
 * Something now stays at each level while the rest streams past it:
 *
 *   registers   a tile of C     TILE_ROWS by TILE_COLUMNS
 *   L1 cache    a strip of A    TILE_ROWS rows, used for every tile across the block
 *   L2 cache    a block of B    as large as fits, used for every strip
 *
 * Strips and blocks are first copied ("packed") into the order in which they are read. In place,
 * rows that are a power of two apart would compete for the same few sets of the cache.
 */

enum {
    STRIP_STRIDE = MOST_DEPTH + LINE_FLOATS, /* puts each row of a strip in other sets */
    STRIP_FLOATS = TILE_ROWS * STRIP_STRIDE,
};

/* Into one panel of TILE_COLUMNS columns after another, the last padded with zeros. A few rows at a
 * time keep both the reads and the writes in runs of whole cache lines. */
static void pack_block(const product *block, float *panels) {
    enum { BAND_ROWS = 8 };
    const product b = *block;
    for (int64_t band = 0; band < b.k; band += BAND_ROWS) {
        for (int64_t j = 0; j < b.n; j += TILE_COLUMNS) {
            for (int64_t p = band; p < lesser(band + BAND_ROWS, b.k); p++) {
                const float *from = b.b + p * b.stride + j;
                float *to = panels + j * b.k + p * TILE_COLUMNS;
                VEC_UNROLL
                for (int v = 0; v < TILE_COLUMNS; v += VEC_LANES) {
                    prefetch_to_l2(from, BAND_ROWS * b.stride + v);
                    vec_store(to + v, vec_load_first(from + v, b.n - j - v));
                }
            }
        }
    }
}

static void pack_strip(const product *strip, float *packed) {
    const size_t row_bytes = (size_t)strip->k * sizeof(float);
    for (int64_t i = 0; i < TILE_ROWS; i++) {
        if (i < strip->m)
            memcpy(packed + i * STRIP_STRIDE, strip->a + i * strip->a_stride, row_bytes);
        else
            memset(packed + i * STRIP_STRIDE, 0, row_bytes);
    }
}

/* Meanwhile, a few lines at a time so that the FMAs never wait, it asks for its own part of C and
 * for the `upcoming` rows of A. A tile at an edge is computed whole, and stored in part. */
static void multiply_tile(const product *p, const float *strip, const float *panel,
                          const product *upcoming) {
    enum { ROWS_AHEAD = 8 };
    tile sums = {0};
    for (int64_t line = 0; line * LINE_FLOATS < p->k; line++) {
        for (int64_t i = 0; i < upcoming->m; i++)
            prefetch_to_l2(upcoming->a, i * p->a_stride + line * LINE_FLOATS);
        if (line < TILE_ROWS)
            prefetch_tile_row(p->c, line * p->stride);
        const int64_t end = lesser((line + 1) * LINE_FLOATS, p->k);
#pragma GCC unroll 4 /* the loop's own arithmetic takes turns on the FMA ports */
        for (int64_t q = line * LINE_FLOATS; q < end; q++) {
            VEC_UNROLL
            for (int j = 0; j < TILE_COLUMNS; j += LINE_FLOATS)
                prefetch_to_l1(panel, (q + ROWS_AHEAD) * TILE_COLUMNS + j);
            add_outer_product(sums, TILE_ROWS, TILE_VECTORS, strip + q, STRIP_STRIDE,
                              panel + q * TILE_COLUMNS, TILE_COLUMNS);
        }
    }
    if (p->m == TILE_ROWS && p->n == TILE_COLUMNS) /* constants: no masks, no tests */
        store_tile(sums, p, TILE_ROWS, TILE_COLUMNS);
    else
        store_tile(sums, p, p->m, p->n);
}

/* Each tile fetches its share of the next strip. */
static void multiply_strip(const product *strip, float *room, const product *next) {
    const int64_t tiles = divide_up(strip->n, TILE_COLUMNS), each = divide_up(TILE_ROWS, tiles);
    pack_strip(strip, room);
    for (int64_t j = 0; j < tiles; j++) {
        const product part = columns_of(*strip, j * TILE_COLUMNS, TILE_COLUMNS);
        const product upcoming = rows_of(*next, j * each, each);
        multiply_tile(&part, room, room + STRIP_FLOATS + j * TILE_COLUMNS * strip->k, &upcoming);
    }
}

/* The room holds a strip, and then the panels. */
static void multiply_block(const product *block, void *room, tally *rows) {
    product next = claim_rows(block, rows, TILE_ROWS);
    if (next.m > 0)
        pack_block(block, (float *)room + STRIP_FLOATS);
    while (next.m > 0) {
        const product strip = next;
        next = claim_rows(block, rows, TILE_ROWS);
        multiply_strip(&strip, room, &next);
    }
}

static const engine on_vectors = {.multiply_block = multiply_block,
                                  .strip_rows = TILE_ROWS,
                                  .depth_grain = LINE_FLOATS,
                                  .element_bytes = sizeof(float),
                                  .strip_bytes = STRIP_FLOATS * sizeof(float)};

/* How B is cut into blocks. They are all of nearly one size, so that a matrix just over a multiple
 * of it leaves no sliver. */
typedef struct {
    const engine *unit;
    int64_t depth, across;
    size_t room_bytes; /* that a thread needs */
} grid;

/* Asked once: in a virtual machine the question can take longer than a small product. */
static int64_t l2_bytes(void) {
    static long known;
    known = known ? known : sysconf(_SC_LEVEL2_CACHE_SIZE);
    return known > 0 ? known : 512 * 1024;
}

/* A is read once for each block across, and C once for each block down, so the best block is about
 * square. It takes `l2_percent` of the L2 cache. It is narrower where that leaves each thread a
 * squarer piece of C, and so less to pack, or where a little narrower gives each one of its own. */
static grid plan_grid(const product *p, const engine *unit, int threads, int l2_percent) {
    const int64_t bytes = l2_bytes() * l2_percent / 100;
    const int64_t side = lesser(
        round_up((int64_t)sqrt((double)bytes / sizeof(float)), unit->depth_grain), MOST_DEPTH);
    const int64_t depth = lesser(side, round_up(p->k, unit->depth_grain));
    const int64_t width = round_up(lesser(bytes / unit->element_bytes / side, p->n), TILE_COLUMNS);
    const int64_t for_cache = divide_up(p->n, width);
    const int64_t squarest = (int64_t)sqrt((double)threads * (double)p->n / (double)p->m);
    const int64_t for_threads = lesser(2 * for_cache > threads ? threads : squarest,
                                       lesser(threads, divide_up(p->n, TILE_COLUMNS)));
    return (grid){unit, depth, for_cache > for_threads ? for_cache : for_threads,
                  (size_t)(unit->strip_bytes + depth * width * unit->element_bytes)};
}

static product block_at(const product *p, const grid *cuts, int64_t down, int64_t across) {
    const span terms = span_part(p->k, cuts->unit->depth_grain, down, divide_up(p->k, cuts->depth));
    const span columns = span_part(p->n, TILE_COLUMNS, across, cuts->across);
    return terms_of(columns_of(*p, columns.begin, columns.end - columns.begin), terms.begin,
                    terms.end - terms.begin);
}

static void multiply_alone(const product *p, const grid *cuts, void *room) {
    for (int64_t down = 0; down * cuts->depth < p->k; down++) {
        for (int64_t across = 0; across < cuts->across; across++) {
            const product block = block_at(p, cuts, down, across);
            cuts->unit->multiply_block(&block, room, &(tally){0});
        }
    }
}

static product whole_product(const fair_call *call) {
    const int64_t m = call->size[M], n = call->size[N], k = call->size[K];
    return (product){call->array[A], call->array[B], call->array[C], m, n, k, k, n};
}

/* The rest of the cache is for the parts of A and C that pass through. Where two threads share an
 * L2 cache half as much is better, and a small one in front of a fast L3 is better fuller. A thin
 * product is best not packed at all. The sweep finds out. */
enum { WHOLE_L2_PERCENT = 50, SHARED_L2_PERCENT = 25, SMALL_L2_PERCENT = 75, IN_PLACE = -1 };

static size_t blocked_scratch_bytes(const fair_call *call) {
    const product p = whole_product(call);
    return plan_grid(&p, &on_vectors, 1, WHOLE_L2_PERCENT).room_bytes;
}

static void run_blocked(const fair_call *call) {
    const product p = whole_product(call);
    const grid cuts = plan_grid(&p, &on_vectors, 1, WHOLE_L2_PERCENT);
    multiply_alone(&p, &cuts, call->scratch);
}

/* ---- All cores -------------------------------------------------------------------------------
 *
 * Blocks side by side write different columns of C, and strips write different rows, so any thread
 * can take any pair. Threads start at different blocks, claim strips one at a time, and move on to
 * help with the next block when theirs has none left: a slow core simply takes fewer. Each packs
 * into its own caches. A block adds to the same C as the one above it, and waits for that alone.
 */

typedef struct {
    tally rows, threads; /* that have been claimed; that are at work on them */
} progress;

static int64_t block_count(const product *p, const grid *cuts) {
    return divide_up(p->k, cuts->depth) * cuts->across;
}

/* Packing a block takes as long as several strips, in which time the threads that are already on it
 * would have finished its last few. Until the end there is better work further down. */
static bool is_nearly_done(const product *p, const grid *cuts, progress *made, bool at_bottom) {
    const int64_t few_strips = at_bottom ? 8 : 24, taken = atomic_load(&made->rows.taken);
    return taken > 0 && p->m - taken < few_strips * cuts->unit->strip_rows;
}

static void wait_for_block(const product *p, progress *made) {
    while (atomic_load(&made->rows.taken) < p->m || atomic_load(&made->threads.taken) > 0)
        sched_yield();
}

/* The scratch space holds each thread's room, and then each block's progress. */
static void share_blocks(const fair_call *call, const product *p, const grid *cuts) {
    progress *all = (void *)((char *)call->scratch + (size_t)call->threads * cuts->room_bytes);
    memset(all, 0, (size_t)block_count(p, cuts) * sizeof *all);
#pragma omp parallel
    {
        const int thread = omp_get_thread_num();
        char *room = (char *)call->scratch + (size_t)thread * cuts->room_bytes;
        const int64_t first = thread * cuts->across / call->threads;
        for (int64_t visit = 0; visit < block_count(p, cuts); visit++) {
            const int64_t down = visit / cuts->across, across = (first + visit) % cuts->across;
            progress *made = &all[down * cuts->across + across];
            if (across != first && is_nearly_done(p, cuts, made, (down + 1) * cuts->depth >= p->k))
                continue;
            if (down > 0)
                wait_for_block(p, made - cuts->across);
            const product block = block_at(p, cuts, down, across);
            atomic_fetch_add(&made->threads.taken, 1);
            cuts->unit->multiply_block(&block, room, &made->rows);
            atomic_fetch_sub(&made->threads.taken, 1);
        }
    }
}

/* With nothing to pack, threads simply share out the longer side of C. */
static void share_in_place(const fair_call *call, const product *p) {
    enum { PIECE_PRODUCTS = 1 << 24, LEAST_PIECE = 1024 };
    const bool by_rows = p->m >= p->n;
    const int64_t length = by_rows ? p->m : p->n, breadth = by_rows ? p->n : p->m;
    const int64_t products_each = (breadth + VEC_LANES) * (p->k + VEC_LANES);
    work_pool pool =
        pool_of(length, by_rows ? THIN_ROWS : TILE_COLUMNS,
                LEAST_PIECE + PIECE_PRODUCTS / products_each, call->threads, call->scratch);
#pragma omp parallel firstprivate(pool)
    for (span piece; pool_take(&pool, &piece);) {
        const product part =
            (by_rows ? rows_of : columns_of)(*p, piece.begin, piece.end - piece.begin);
        multiply_in_place(&part);
    }
}

/* For its own piece of a small C, each thread reads much of A and B. Then it is less traffic to
 * share out k, although each needs a partial C, which is cleared, written, read and added. */
static bool splits_k(const product *p, int threads) {
    enum { BARRIER_FLOATS = 4096 }; /* that could be moved in the time of one */
    const double m = (double)p->m, n = (double)p->n, k = (double)p->k, piece = m * n / threads;
    const double short_side = fmin(fmin(m, n), sqrt(piece));
    const double long_side = fmax(piece / short_side, fmin(fmax(m, n), TILE_COLUMNS));
    return threads > 1 &&
           (m + n) * k / threads + 4 * m * n + BARRIER_FLOATS < (short_side + long_side) * k;
}

/* The scratch space holds each thread's room, the pool, and the partial results. Without `cuts`
 * there are no rooms, and the work is done in place. */
static void share_terms(const fair_call *call, const product *p, const grid *cuts) {
    enum { PIECE_FLOATS = 1 << 17 };
    const size_t room_bytes = cuts ? cuts->room_bytes : 0;
    work_pool pool =
        pool_of(p->k, 2 * LINE_FLOATS, cuts ? cuts->depth : divide_up(PIECE_FLOATS, p->m + p->n),
                call->threads, (char *)call->scratch + (size_t)call->threads * room_bytes);
    float *partials = (float *)(pool.tallies + call->threads);
#pragma omp parallel firstprivate(pool)
    {
        char *room = (char *)call->scratch + (size_t)omp_get_thread_num() * room_bytes;
        product own = *p;
        own.c = begin_partial(partials, p->m * p->n), own.add = true;
        for (span terms; pool_take(&pool, &terms);) {
            const product part = terms_of(own, terms.begin, terms.end - terms.begin);
            if (cuts)
                multiply_alone(&part, cuts, room);
            else
                multiply_in_place(&part);
        }
        add_partials(partials, p->m * p->n, p->c);
    }
}

static size_t team_scratch_bytes(const fair_call *call, const engine *unit) {
    const product p = whole_product(call);
    const bool split = splits_k(&p, call->threads);
    size_t bytes =
        pool_bytes(call->threads) + (split ? partials_bytes(p.m * p.n, call->threads) : 0);
    if (call->tuning != IN_PLACE) {
        const grid cuts = plan_grid(&p, unit, split ? 1 : call->threads, call->tuning);
        bytes += (size_t)call->threads * cuts.room_bytes +
                 (size_t)block_count(&p, &cuts) * sizeof(progress);
    }
    return bytes;
}

static void run_team(const fair_call *call, const engine *unit) {
    const product p = whole_product(call);
    const bool split = splits_k(&p, call->threads);
    const grid cuts = plan_grid(&p, unit, split ? 1 : call->threads, call->tuning);
    (split ? share_terms : share_blocks)(call, &p, &cuts);
}

static size_t all_cores_scratch_bytes(const fair_call *call) {
    return team_scratch_bytes(call, &on_vectors);
}

/* A row's step through a tile takes about as long as fetching STEP_BYTES, however narrow it is. */
static bool is_small(const product *p) {
    enum { STEP_BYTES = 6 };
    return !is_worth_sharing((int)sizeof(float) * (p->m * p->n + (p->m + p->n) * p->k) +
                             STEP_BYTES * p->m * p->k * divide_up(p->n, TILE_COLUMNS));
}

/* The tiles ask only for what follows them, so the start of each matrix is asked for here. */
static void multiply_small(const product *p) {
    enum { START_FLOATS = 512 };
    prefetch_all(p->b, lesser(p->k * p->n, START_FLOATS));
    prefetch_all(p->a, lesser(p->m * p->k, START_FLOATS));
    prefetch_all(p->c, lesser(p->m * p->n, START_FLOATS));
    multiply_in_place(p);
}

static void run_all_cores(const fair_call *call) {
    const product p = whole_product(call);
    if (is_small(&p))
        multiply_small(&p);
    else if (call->tuning != IN_PLACE)
        run_team(call, &on_vectors);
    else if (splits_k(&p, call->threads))
        share_terms(call, &p, NULL);
    else
        share_in_place(call, &p);
}

/* ---- The matrix unit -------------------------------------------------------------------------
 *
 * The same team and the same blocks, each multiplied as sgemm_amx.h shows.
 */

#ifdef __AVX512F__
#include "sgemm_amx.h"

static const char *open_amx(const fair_call *call) {
    (void)call;
    return amx_request();
}

static size_t amx_scratch_bytes(const fair_call *call) {
    return team_scratch_bytes(call, &on_amx);
}

static void run_amx(const fair_call *call) {
    run_team(call, &on_amx);
}
#endif

static const fair_implementation ladder[] = {
    {.name = "naive",
     .change = "One thread, triple loop",
     .role = FAIR_NAIVE,
     .layout = FAIR_ROW_MAJOR,
     .run = run_naive},
    {.name = "simd",
     .change = "Loop order and SIMD",
     .role = FAIR_STEP,
     .layout = FAIR_ROW_MAJOR,
     .run = run_simd},
    {.name = "blocked",
     .change = "Packed blocks and register tiles",
     .role = FAIR_STEP,
     .layout = FAIR_ROW_MAJOR,
     .run = run_blocked,
     .scratch_bytes = blocked_scratch_bytes},
    {.name = "all-cores",
     .change = "All cores",
     .role = FAIR_TUNED,
     .layout = FAIR_ROW_MAJOR,
     .run = run_all_cores,
     .all_cores = true,
     .scratch_bytes = all_cores_scratch_bytes,
     .tuning_name = "l2_percent (-1 for no packing)",
     .tunings = {WHOLE_L2_PERCENT, SHARED_L2_PERCENT, SMALL_L2_PERCENT, IN_PLACE}},
#ifdef __AVX512F__
    {.name = "amx",
     .change = "The matrix unit, with each float as three bfloat16",
     .role = FAIR_TUNED,
     .layout = FAIR_ROW_MAJOR,
     .run = run_amx,
     .all_cores = true,
     .scratch_bytes = amx_scratch_bytes,
     .tuning_name = "l2_percent",
     .tunings = {WHOLE_L2_PERCENT, SHARED_L2_PERCENT},
     .open = open_amx,
     .tensor_cores = true,
     .matrix_cost = 6},
#endif
};

CPU_MODULE("sgemm", ladder);
