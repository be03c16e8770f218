/* The heat equation on an m-by-n plate, from naive to fast. The edge keeps its temperatures, and
 * each step gives every other cell
 *
 *   next[i][j] = (1 - 4 r) t[i][j] + r (t[i-1][j] + t[i+1][j] + t[i][j-1] + t[i][j+1])
 *
 * A cell is read five times, but only the first has to come from memory. That leaves 6 flops for
 * 8 bytes, so a step takes as long as a copy of the plate, unless several share one pass.
 */
#include "module.h"
#include "simd.h"
#include "spans.h"

#define DIFFUSION 0.1875f /* r */
#define KEPT (1 - 4 * DIFFUSION)

enum { M, N, STEPS };
enum { START, END };

/* ---- Steps ---------------------------------------------------------------------------------- */

/* Goes once over the plate, and so takes one step, or as many as it is told to fuse. */
typedef void pass_fn(const fair_call *call, const float *now, float *next, int steps);

/* The scratch space holds the threads' pool, and then a second plate. */
static size_t scratch_bytes(const fair_call *call) {
    return pool_bytes(call->threads) + (size_t)(call->size[M] * call->size[N]) * sizeof(float);
}

/* Two plates take turns, in such an order that the last pass writes the output. */
static void take_steps(const fair_call *call, pass_fn *pass, int most_fused) {
    float *plates[] = {call->array[END], (void *)((tally *)call->scratch + call->threads)};
    const float *now = call->array[START];
    const int64_t passes = divide_up(call->size[STEPS], most_fused);
    for (int64_t left = passes - 1; left >= 0; left--) {
        const span steps = span_part(call->size[STEPS], 1, left, passes);
        pass(call, now, plates[left % 2], (int)(steps.end - steps.begin));
        now = plates[left % 2];
    }
}

/* ---- Naive: slow on purpose ------------------------------------------------------------------
 *
 * One cell at a time, asking of each whether it is on the edge.
 */

static void step_cells(const fair_call *call, const float *now, float *next, int steps) {
    (void)steps;
    const int64_t m = call->size[M], n = call->size[N];
    for (int64_t i = 0; i < m; i++) {
        for (int64_t j = 0; j < n; j++) {
            const float *t = now + i * n + j;
            const bool edge = i == 0 || i == m - 1 || j == 0 || j == n - 1;
            next[i * n + j] = edge ? *t : KEPT * *t + DIFFUSION * (t[-n] + t[n] + t[-1] + t[1]);
        }
    }
}

static void run_naive(const fair_call *call) {
    take_steps(call, step_cells, 1);
}

/* ---- SIMD ------------------------------------------------------------------------------------
 *
 * The edge leaves the inner loop, and five loads, a cell or a row apart, give the neighbours of a
 * whole vector. Only the row below is new to the cache, so it is asked for early. An ordinary store
 * first reads the line that it replaces, which makes 12 bytes of 8; a streaming store does not, but
 * it is a loss for a plate that would have stayed in the cache. So both are tried.
 */

enum { CACHED = 1, STREAMED = 2 };
enum { AHEAD_FLOATS = 1024 };

/* The same column of three rows, one above the other. */
typedef struct {
    const float *north, *here, *south;
} neighbours;

VEC_INLINE vec diffused(vec here, vec vertical, vec horizontal) {
    return KEPT * here + DIFFUSION * (vertical + horizontal);
}

VEC_INLINE vec updated(neighbours t, int64_t j, int64_t count) {
    const vec vertical = vec_load_first(t.north + j, count) + vec_load_first(t.south + j, count);
    const vec horizontal =
        vec_load_first(t.here + j - 1, count) + vec_load_first(t.here + j + 1, count);
    return diffused(vec_load_first(t.here + j, count), vertical, horizontal);
}

VEC_INLINE void update_cells(neighbours t, float *next, span cells) {
    for (int64_t j = cells.begin; j < cells.end; j += VEC_LANES)
        vec_store_first(next + j, updated(t, j, cells.end - j), cells.end - j);
}

/* Rows need not start on a cache line, and only whole lines can be streamed. */
VEC_INLINE void update_lines(neighbours t, float *next, span cells, bool streamed,
                             bool prefetched) {
    const int64_t misalignment = (int64_t)((uintptr_t)next / sizeof(float) % LINE_FLOATS);
    int64_t j = lesser(round_up(cells.begin + misalignment, LINE_FLOATS) - misalignment, cells.end);
    update_cells(t, next, (span){cells.begin, j});
    for (; j + LINE_FLOATS <= cells.end; j += LINE_FLOATS) {
        if (prefetched)
            prefetch_to_l2(t.south, j + AHEAD_FLOATS);
        VEC_UNROLL
        for (int v = 0; v < LINE_FLOATS; v += VEC_LANES) {
            if (streamed)
                vec_stream(next + j + v, updated(t, j + v, VEC_LANES));
            else
                vec_store(next + j + v, updated(t, j + v, VEC_LANES));
        }
    }
    update_cells(t, next, (span){j, cells.end});
}

/* Some cells of row i. The pointers are all to column `left`, from which the cells are counted. */
VEC_INLINE void update_row(const fair_call *call, int64_t i, int64_t left, neighbours t,
                           float *next, span cells, bool streamed, bool prefetched) {
    if (i == 0 || i == call->size[M] - 1) {
        memcpy(next + cells.begin, t.here + cells.begin,
               (size_t)(cells.end - cells.begin) * sizeof(float));
        return;
    }
    if (left + cells.begin == 0)
        next[cells.begin++] = t.here[0];
    if (left + cells.end == call->size[N] && cells.begin < cells.end)
        cells.end--, next[cells.end] = t.here[cells.end];
    update_lines(t, next, cells, streamed, prefetched);
}

/* At the top and the bottom, the missing neighbour is not read. */
static neighbours in_plate(const fair_call *call, const float *plate, int64_t i, int64_t left) {
    const int64_t n = call->size[N];
    const float *here = plate + i * n + left;
    return (neighbours){i > 0 ? here - n : here, here, here + (i + 1 < call->size[M] ? n : 0)};
}

static void update_rows(const fair_call *call, const float *now, float *next, span rows) {
    const int64_t n = call->size[N];
    for (int64_t i = rows.begin; i < rows.end; i++) {
        const neighbours t = in_plate(call, now, i, 0);
        if (call->tuning == STREAMED)
            update_row(call, i, 0, t, next + i * n, (span){0, n}, true, true);
        else
            update_row(call, i, 0, t, next + i * n, (span){0, n}, false, true);
    }
    vec_stream_end();
}

static void step_rows(const fair_call *call, const float *now, float *next, int steps) {
    (void)steps;
    update_rows(call, now, next, (span){0, call->size[M]});
}

static void run_simd(const fair_call *call) {
    take_steps(call, step_rows, 1);
}

/* ---- All cores -------------------------------------------------------------------------------
 *
 * Threads share out the rows of a step, and all must finish it before any begins the next.
 */

static void step_together(const fair_call *call, const float *now, float *next, int steps) {
    (void)steps;
    enum { PIECE_CELLS = 1 << 16 };
    work_pool pool = pool_of(call->size[M], 1, divide_up(PIECE_CELLS, call->size[N]), call->threads,
                             call->scratch);
#pragma omp parallel firstprivate(pool)
    for (span rows; pool_take(&pool, &rows);)
        update_rows(call, now, next, rows);
}

static void run_all_cores(const fair_call *call) {
    take_steps(call, step_together, 1);
}

/* ---- Fused steps -----------------------------------------------------------------------------
 *
 * A row can take its second step as soon as the row below has taken its first. So a front sweeps
 * down a patch of the plate with each step one row behind the last, and only the first reads memory
 * and only the last writes it. The rows between live in a ring in the cache, where a new row takes
 * the place of its northern neighbour, which nothing else needs any more.
 *
 * A patch also needs a border of its neighbours' cells, one for each step that is still to come. It
 * works those out for itself, which costs a few percent and means that no thread waits for another.
 */

/* With ten steps in a pass, the ring just fits in an L1 cache of 48 KiB. */
enum { MOST_FUSED = 32, PATCH_COLUMNS = 512, MOST_PATCH_ROWS = 1024 };
enum { BORDERED_COLUMNS = PATCH_COLUMNS + 2 * MOST_FUSED };

typedef struct {
    float rows[2 * MOST_FUSED][BORDERED_COLUMNS + LINE_FLOATS];
} ring;

/* Each thread's ring comes after the second plate. */
static size_t rings_offset(const fair_call *call) {
    return (size_t)round_up((int64_t)scratch_bytes(call), FAIR_ALIGNMENT_BYTES);
}

static size_t fused_scratch_bytes(const fair_call *call) {
    return rings_offset(call) + (size_t)call->threads * sizeof(ring);
}

/* The span and a border on each side, within [0, count). */
static inline span bordered(span inner, int64_t border, int64_t count) {
    return (span){inner.begin - lesser(border, inner.begin), lesser(inner.end + border, count)};
}

/* Now loads are the limit, and those of the neighbours to the west and east cross cache lines. So
 * within the ring these are shifted out of registers. Every such step takes the same whole vectors:
 * what is wrong at their ends spreads by one cell a step, and so stays within the border. */
VEC_INLINE void update_in_ring(const fair_call *call, int64_t left, neighbours t, float *next,
                               span cells) {
    int64_t j = cells.begin / VEC_LANES * VEC_LANES;
    vec before = {0}, at = vec_load(t.here + j);
#pragma GCC unroll 2
    for (; j < cells.end; j += VEC_LANES) {
        const vec after = vec_load(t.here + j + VEC_LANES);
        vec_store(next + j, diffused(at, vec_load(t.north + j) + vec_load(t.south + j),
                                     vec_add_beside(before, at, after)));
        before = at, at = after;
    }
    if (left + cells.begin == 0)
        next[0] = t.here[0];
    if (left + cells.end == call->size[N])
        next[cells.end - 1] = t.here[cells.end - 1];
}

/* Step s reads slots 2s, 2s - 1 and 2s - 2, from north to south, and writes slot 2s. When the front
 * moves on, so does each row, by one slot. */
static void sweep_patch(const fair_call *call, const float *now, float *next, int steps, span rows,
                        span columns, ring *own) {
    enum { ROWS_AHEAD = 3 };
    const int64_t m = call->size[M], n = call->size[N];
    const int64_t left = bordered(columns, MOST_FUSED, n).begin;
    const int64_t lines_each = divide_up(BORDERED_COLUMNS, LINE_FLOATS * (steps > 1 ? steps : 1));
    const span widest = bordered(columns, steps - 1, n);
    const int last_slot = 2 * steps - 2;
    float *slots[2 * MOST_FUSED];
    for (int slot = 0; slot < 2 * MOST_FUSED; slot++)
        slots[slot] = own->rows[slot];

    for (int64_t front = bordered(rows, steps - 1, m).begin; front < rows.end + steps - 1;
         front++) {
        for (int s = 0; s < steps; s++) {
            for (int64_t line = s * lines_each; line < (s + 1) * lines_each; line++)
                prefetch_to_l2(now, (front + ROWS_AHEAD) * n + left + line * LINE_FLOATS);
            const int64_t i = front - s, to_come = steps - 1 - s;
            const span down = bordered(rows, to_come, m), across = bordered(columns, to_come, n);
            if (i < down.begin || i >= down.end)
                continue;
            const span cells = {across.begin - left, across.end - left};
            const neighbours t =
                s == 0 ? in_plate(call, now, i, left)
                       : (neighbours){slots[2 * s], slots[2 * s - 1], slots[2 * s - 2]};
            if (to_come == 0)
                update_row(call, i, left, t, next + i * n + left, cells, true, false);
            else if (s == 0 || i == 0 || i == m - 1)
                update_row(call, i, left, t, slots[2 * s], cells, false, false);
            else
                update_in_ring(call, left, t, slots[2 * s],
                               (span){widest.begin - left, widest.end - left});
        }
        float *oldest = slots[last_slot];
        memmove(slots + 1, slots, (size_t)last_slot * sizeof *slots);
        slots[0] = oldest;
    }
    vec_stream_end();
}

static void sweep_patches(const fair_call *call, const float *now, float *next, int steps) {
    const int64_t m = call->size[M], n = call->size[N], across = divide_up(n, PATCH_COLUMNS);
    const int64_t for_balance = divide_up(m, MOST_PATCH_ROWS);
    const int64_t for_threads = lesser(divide_up(call->threads, across), m);
    const int64_t down = for_balance > for_threads ? for_balance : for_threads;
    ring *rings = (void *)((char *)call->scratch + rings_offset(call));
#pragma omp parallel for schedule(dynamic)
    for (int64_t patch = 0; patch < down * across; patch++)
        sweep_patch(call, now, next, steps, span_part(m, 1, patch / across, down),
                    span_part(n, LINE_FLOATS, patch % across, across),
                    &rings[omp_get_thread_num()]);
}

static void run_fused(const fair_call *call) {
    take_steps(call, sweep_patches, call->tuning);
}

static const fair_implementation ladder[] = {
    {.name = "naive",
     .change = "One thread, one cell at a time",
     .role = FAIR_NAIVE,
     .run = run_naive,
     .scratch_bytes = scratch_bytes},
    {.name = "simd",
     .change = "SIMD, streaming stores",
     .role = FAIR_STEP,
     .run = run_simd,
     .scratch_bytes = scratch_bytes,
     .tuning_name = "stores (1 cached, 2 streamed)",
     .tunings = {STREAMED, CACHED}},
    {.name = "all-cores",
     .change = "All cores",
     .role = FAIR_STEP,
     .run = run_all_cores,
     .all_cores = true,
     .scratch_bytes = scratch_bytes,
     .tuning_name = "stores (1 cached, 2 streamed)",
     .tunings = {STREAMED, CACHED}},
    {.name = "fused",
     .change = "Many steps in each pass over memory",
     .role = FAIR_TUNED,
     .run = run_fused,
     .all_cores = true,
     .scratch_bytes = fused_scratch_bytes,
     .tuning_name = "steps_in_a_pass",
     .tunings = {10, 7, MOST_FUSED}},
};

CPU_MODULE("stencil", ladder);
