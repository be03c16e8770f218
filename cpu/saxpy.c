/* A multiple of one vector added to another, from naive to fast.
 *
 *   y[i] = a x[i] + y[i]
 *
 * That is 2 flops for 12 bytes. Even the plain loop spends much of its time waiting for memory, so
 * there is little to gain but by having more cache lines on their way.
 */
#include "module.h"
#include "simd.h"
#include "spans.h"

enum { A, X, Y };

/* ---- Naive: slow on purpose ------------------------------------------------------------------
 *
 * One element at a time, on one core.
 */

static void run_naive(const fair_call *call) {
    const float a = *(const float *)call->array[A], *x = call->array[X];
    float *y = call->array[Y];
    for (int64_t i = 0; i < call->size[0]; i++)
        y[i] = a * x[i] + y[i];
}

/* ---- SIMD ------------------------------------------------------------------------------------
 *
 * The hardware prefetches each stream only so far ahead, and stops at each page. So a span is cut
 * into several streams that advance side by side, and their lines are asked for early. Streaming
 * stores would save nothing here, since each line of y has to be read anyway. With NO_PREFETCH the
 * plain loop does it all, which suits a Zen 5 better.
 */

enum { STREAMS = 4 };

VEC_INLINE void update_plainly(float a, const float *x, float *y, span piece) {
    int64_t i = piece.begin;
    for (; i + VEC_LANES <= piece.end; i += VEC_LANES)
        vec_store(y + i, a * vec_load(x + i) + vec_load(y + i));
    const int64_t left = piece.end - i;
    vec_store_first(y + i, a * vec_load_first(x + i, left) + vec_load_first(y + i, left), left);
}

static void update_span(const fair_call *call, span piece) {
    const float a = *(const float *)call->array[A], *x = call->array[X];
    float *y = call->array[Y];
    const int64_t ahead = call->tuning / (int)sizeof(float);
    const int64_t length =
        call->tuning == NO_PREFETCH ? 0 : stream_length(piece, STREAMS, LINE_FLOATS);

    for (int64_t i = piece.begin; i < piece.begin + length; i += LINE_FLOATS) {
        VEC_UNROLL
        for (int s = 0; s < STREAMS; s++) {
            const int64_t line = i + s * length;
            prefetch_to_l1(x + line, ahead);
            prefetch_to_l1(y + line, ahead);
            VEC_UNROLL
            for (int v = 0; v < LINE_FLOATS; v += VEC_LANES)
                vec_store(y + line + v, a * vec_load(x + line + v) + vec_load(y + line + v));
        }
    }
    update_plainly(a, x, y, (span){piece.begin + STREAMS * length, piece.end});
}

static void run_simd(const fair_call *call) {
    update_span(call, (span){0, call->size[0]});
}

/* ---- All cores -------------------------------------------------------------------------------
 *
 * It takes many cores to occupy the memory. Each takes a share, and then helps those behind.
 */

/* A short job is a few waits for memory, one after another. So the first lines are asked for
 * together, and each thread is handed the addresses instead of looking them up. */
static void run_short(const fair_call *call) {
    const int64_t n = call->size[0];
    const float *a = call->array[A], *x = call->array[X];
    float *y = call->array[Y];
    prefetch_to_l1(x, 0);
    prefetch_to_l1(y, 0);
    prefetch_to_l1(a, 0);
    if (!is_worth_sharing(2 * n * (int)sizeof(float))) {
        update_plainly(*a, x, y, (span){0, n});
        return;
    }
#pragma omp parallel firstprivate(n, a, x, y)
    update_plainly(*a, x, y, thread_share(n, LINE_FLOATS));
}

static void run_all_cores(const fair_call *call) {
    enum { SHORT_FLOATS = 1 << 17, PIECE_FLOATS = 1 << 16 };
    if (call->size[0] <= SHORT_FLOATS) {
        run_short(call);
        return;
    }
    work_pool pool =
        pool_of(call->size[0], LINE_FLOATS, PIECE_FLOATS, call->threads, call->scratch);
#pragma omp parallel firstprivate(pool)
    for (span piece; pool_take(&pool, &piece);)
        update_span(call, piece);
}

static const fair_implementation ladder[] = {
    {.name = "naive", .change = "One thread, plain loop", .role = FAIR_NAIVE, .run = run_naive},
    {.name = "simd",
     .change = "SIMD, several streams",
     .role = FAIR_STEP,
     .run = run_simd,
     .tuning_name = "prefetch_bytes",
     .tunings = {1024}},
    {.name = "all-cores",
     .change = "All cores",
     .role = FAIR_TUNED,
     .run = run_all_cores,
     .all_cores = true,
     .scratch_bytes = pool_scratch_bytes,
     .tuning_name = "prefetch_bytes",
     .tunings = {512, 2048, NO_PREFETCH}},
};

CPU_MODULE("saxpy", ladder);
