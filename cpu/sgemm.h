/* What the fast rungs of sgemm.c share: a product that can be cut into smaller ones, a tile of it
 * in registers, and a way to multiply without copying anything. */
#ifndef FAIR_SGEMM_H
#define FAIR_SGEMM_H

#include "dots.h"
#include "spans.h"

/* C = A B, or C += A B, where each matrix may be part of a larger one. */
typedef struct {
    const float *a, *b;
    float *c;
    int64_t m, n, k;
    int64_t a_stride, stride; /* between the rows of A; between those of B, and of C */
    bool add;
} product;

/* Each of these three gives at most `count` rows, columns or terms of a product, from `first` on.
 */
static inline product rows_of(product p, int64_t first, int64_t count) {
    first = lesser(first, p.m);
    p.a += first * p.a_stride, p.c += first * p.stride, p.m = lesser(count, p.m - first);
    return p;
}

static inline product columns_of(product p, int64_t first, int64_t count) {
    p.b += first, p.c += first, p.n = lesser(count, p.n - first);
    return p;
}

static inline product terms_of(product p, int64_t first, int64_t count) {
    p.a += first, p.b += first * p.stride, p.k = lesser(count, p.k - first);
    p.add |= first > 0;
    return p;
}

/* The next `count` rows that no thread has taken. There are none at the end. */
static inline product claim_rows(const product *block, tally *rows, int count) {
    return rows_of(*block, atomic_fetch_add(&rows->taken, count), count);
}

enum { MOST_DEPTH = 512 }; /* of a block */

/* A way to multiply a block: some rows and columns of B, which it packs into `room`, by all the
 * rows of A. It claims those from `rows`, a strip at a time, so that threads can share a block. */
typedef struct {
    void (*multiply_block)(const product *block, void *room, tally *rows);
    int strip_rows, depth_grain;
    int element_bytes; /* of B, once it is packed */
    int strip_bytes;   /* that it needs in `room` besides */
} engine;

/* ---- A tile of C in registers ---------------------------------------------------------------- */

enum {
    TILE_VECTORS = 2,
    TILE_COLUMNS = TILE_VECTORS * VEC_LANES,
    TILE_ROWS = VEC_REGISTERS / TILE_VECTORS - 2, /* leaves registers for the operands */
};

typedef vec tile[TILE_ROWS][TILE_VECTORS];

/* A column of A times a row of B. With AVX-512 a whole tile takes 28 FMAs for 16 loads. */
VEC_INLINE void add_outer_product(tile sums, int rows, int vectors, const float *a_column,
                                  int64_t a_stride, const float *b_row, int64_t columns) {
    vec b[TILE_VECTORS];
    VEC_UNROLL
    for (int v = 0; v < vectors; v++)
        b[v] = vec_load_first(b_row + v * VEC_LANES, columns - v * VEC_LANES);
    VEC_UNROLL
    for (int i = 0; i < rows; i++) {
        VEC_UNROLL
        for (int v = 0; v < vectors; v++)
            sums[i][v] += a_column[i * a_stride] * b[v];
    }
}

VEC_INLINE void store_row(const vec sums[TILE_VECTORS], float *c, int64_t columns, bool add) {
    VEC_UNROLL
    for (int v = 0; v < TILE_VECTORS; v++) {
        const int64_t count = columns - v * VEC_LANES;
        float *to = c + v * VEC_LANES;
        if (count > 0)
            vec_store_first(to, add ? sums[v] + vec_load_first(to, count) : sums[v], count);
    }
}

VEC_INLINE void store_tile(tile sums, const product *p, int64_t rows, int64_t columns) {
    float *c = p->c;
    const int64_t stride = p->stride;
    const bool add = p->add;
    VEC_UNROLL
    for (int i = 0; i < TILE_ROWS; i++)
        if (i < rows)
            store_row(sums[i], c + i * stride, columns, add);
}

/* A row of a tile may straddle three cache lines. */
VEC_INLINE void prefetch_tile_row(const float *corner, int64_t offset) {
    prefetch_to_l2(corner, offset);
    prefetch_to_l2(corner, offset + TILE_COLUMNS / 2);
    prefetch_to_l2(corner, offset + TILE_COLUMNS - 1);
}

/* ---- In place --------------------------------------------------------------------------------
 *
 * A packed copy repays its making only if it is used many times. Where a matrix is thin or small,
 * tiles read A and B where they lie, and shrink to fit, so that no work goes into padding.
 */

enum { THIN_ROWS = TILE_ROWS >= 8 ? 8 : 4 }; /* each needs a register for its address */

/* Meanwhile it asks for the rows of A below its own, and for the columns of B to its right. */
VEC_INLINE void multiply_thin_tile(const product *p, int rows, int vectors, int64_t columns) {
    tile sums = {0};
    for (int64_t q = 0; q < p->k; q++) {
        prefetch_to_l2(p->a, (rows + (q & (rows - 1))) * p->a_stride + q);
        VEC_UNROLL
        for (int j = 0; j < vectors * VEC_LANES; j += LINE_FLOATS)
            prefetch_to_l2(p->b, q * p->stride + 4 * TILE_COLUMNS + j);
        add_outer_product(sums, rows, vectors, p->a + q, p->a_stride, p->b + q * p->stride,
                          columns);
    }
    store_tile(sums, p, rows, columns);
}

/* In a small job, computing a few rows again is quicker than fetching the code for thinner strips.
 * So the last strip overlaps the one before it, unless it adds to C. */
VEC_INLINE product after_strip(product p, int rows) {
    enum { SMALL_B_FLOATS = 4096 };
    const bool overlaps = p.m > rows && p.m < 2 * rows && !p.add && p.n * p.k <= SMALL_B_FLOATS;
    return rows_of(p, overlaps ? p.m - rows : rows, p.m);
}

/* Takes strips of `rows` rows for as long as there are that many, and returns what is left. */
VEC_INLINE product multiply_thin_strips(product p, int rows) {
    const int64_t rows_per_prefetch = p.stride < TILE_COLUMNS ? TILE_COLUMNS / p.stride : 1;
    for (; p.m >= rows; p = after_strip(p, rows)) {
        for (int64_t j = 0; j < p.n; j += TILE_COLUMNS) {
            const product part = columns_of(p, j, TILE_COLUMNS);
            for (int64_t i = rows; i < lesser(2 * rows, p.m) && !p.add; i += rows_per_prefetch)
                prefetch_tile_row(part.c, i * p.stride);
            if (part.n == TILE_COLUMNS)
                multiply_thin_tile(&part, rows, TILE_VECTORS, TILE_COLUMNS);
            else if (part.n > VEC_LANES)
                multiply_thin_tile(&part, rows, TILE_VECTORS, part.n);
            else
                multiply_thin_tile(&part, rows, 1, part.n);
        }
    }
    return p;
}

/* With one column, a tile would use one lane of each vector. So the vectors run along k instead. */
static inline void multiply_by_column(const product *p) {
    enum { AHEAD_FLOATS = 512 };
    int64_t i = 0;
    for (; p->a_stride <= SHORT_ROW && !p->add && i + VEC_LANES <= p->m; i += VEC_LANES)
        vec_store(p->c + i, dot_short_rows(p->a + i * p->a_stride, p->a_stride, p->b, p->k));
    for (; i < p->m; i++) {
        const float *a = p->a + i * p->a_stride;
        vec sums = {0};
        for (int64_t q = 0; q < p->k; q += VEC_LANES) {
            prefetch_to_l2(a + q, AHEAD_FLOATS);
            sums += vec_load_first(a + q, p->k - q) * vec_load_first(p->b + q, p->k - q);
        }
        p->c[i] = vec_sum(sums) + (p->add ? p->c[i] : 0);
    }
}

/* A block of B stays in the cache. A wide one is shallow, since each of its rows is a stream from
 * memory. */
static inline void multiply_in_place(const product *p) {
    enum { BLOCK_FLOATS = 1 << 15, MOST_WIDTH = 1024 };
    if (p->stride == 1) {
        multiply_by_column(p);
        return;
    }
    const int64_t depth = BLOCK_FLOATS / round_up(lesser(p->n, MOST_WIDTH), TILE_COLUMNS);
    for (int64_t j = 0; j < p->n; j += MOST_WIDTH) {
        for (int64_t q = 0; q < p->k; q += depth) {
            product left = terms_of(columns_of(*p, j, MOST_WIDTH), q, depth);
            left = multiply_thin_strips(left, THIN_ROWS);
            left = multiply_thin_strips(left, 4);
            left = multiply_thin_strips(left, 2);
            multiply_thin_strips(left, 1);
        }
    }
}

#endif
