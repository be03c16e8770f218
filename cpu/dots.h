/* The dot products of short rows with one vector. Adding up a vector's lanes for each row would
 * take longer than its products. So there is a row for each lane, and their sums come as a vector.
 */
#ifndef FAIR_DOTS_H
#define FAIR_DOTS_H

#include "simd.h"

enum { SHORT_ROW = 2 * LINE_FLOATS };

VEC_INLINE vec dot_across_rows(const float *rows, int64_t stride, const float *x, int64_t length) {
    const vec_int starts = vec_lane_numbers() * (int32_t)stride;
    vec sums = {0};
    for (int64_t j = 0; j < length; j++)
        sums += vec_gather(rows + j, (const int32_t *)&starts) * x[j];
    return sums;
}

/* Each row has a vector of sums. A tree halves their number until each row has one lane. */
VEC_INLINE vec dot_along_rows(const float *rows, int64_t stride, const float *x, int64_t length) {
    vec sums[VEC_LANES] = {0};
    for (int64_t j = 0; j < length; j += VEC_LANES) {
        const vec weights = vec_load_first(x + j, length - j);
        VEC_UNROLL
        for (int i = 0; i < VEC_LANES; i++)
            sums[i] += vec_load_first(rows + i * stride + j, length - j) * weights;
    }
    VEC_UNROLL
    for (int left = VEC_LANES / 2; left > 0; left /= 2) {
        VEC_UNROLL
        for (int i = 0; i < left; i++)
            sums[i] = vec_add_pairs(sums[2 * i], sums[2 * i + 1]);
    }
    return sums[0];
}

/* Of VEC_LANES rows, which are at most SHORT_ROW apart. */
VEC_INLINE vec dot_short_rows(const float *rows, int64_t stride, const float *x, int64_t length) {
    enum { AHEAD_FLOATS = 1024, MOST_GATHERS = 3 };
    for (int64_t i = 0; i < VEC_LANES * stride; i += LINE_FLOATS)
        prefetch_to_l2(rows, AHEAD_FLOATS + i);
    return length <= MOST_GATHERS ? dot_across_rows(rows, stride, x, length)
                                  : dot_along_rows(rows, stride, x, length);
}

#endif
