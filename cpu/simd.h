/* One vocabulary of float vectors for AVX-512, AVX2 and portable C.
 *
 * A `vec` is the compiler's own vector type, so + - * / and [lane] work on it, a float operand
 * stands for a vector of that value, and a * b + c becomes one fused instruction where there is
 * one. This header adds what C has no operator for. Addresses need no alignment, except to stream.
 */
#ifndef FAIR_SIMD_H
#define FAIR_SIMD_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#include <immintrin.h>
enum { VEC_LANES = 16, VEC_REGISTERS = 32 };
#elif defined(__AVX2__)
#include <immintrin.h>
enum { VEC_LANES = 8, VEC_REGISTERS = 16 };
#elif defined(__aarch64__)
enum { VEC_LANES = 4, VEC_REGISTERS = 32 };
#else
enum { VEC_LANES = 4, VEC_REGISTERS = 16 };
#endif

enum { LINE_FLOATS = 16 }; /* in a cache line */

typedef float vec __attribute__((vector_size(VEC_LANES * sizeof(float))));

/* Also what a comparison of vectors gives: -1 in the lanes where it holds, and 0 elsewhere. */
typedef int32_t vec_int __attribute__((vector_size(VEC_LANES * sizeof(int32_t))));
typedef uint32_t vec_bits __attribute__((vector_size(VEC_LANES * sizeof(uint32_t))));

/* An array of vectors lives in registers only if every index is a constant. So a function that
 * takes one is inlined, and a loop over one is unrolled. */
#define VEC_INLINE static inline __attribute__((always_inline))
#define VEC_UNROLL _Pragma("GCC unroll 32")

/* ---- The same everywhere ------------------------------------------------------------------- */

VEC_INLINE vec vec_splat(float value) {
    return value - (vec){0}; /* unlike a sum, this keeps -0, and so costs nothing */
}

VEC_INLINE vec vec_load(const float *from) {
    vec value;
    memcpy(&value, from, sizeof value);
    return value;
}

VEC_INLINE void vec_store(float *to, vec value) {
    memcpy(to, &value, sizeof value);
}

/* `yes` in the lanes where a comparison holds, and `no` in the others. */
VEC_INLINE vec vec_select(vec_int holds, vec yes, vec no) {
    return (vec)((holds & (vec_int)yes) | (~holds & (vec_int)no));
}

VEC_INLINE vec vec_abs(vec x) {
    return (vec)((vec_int)x & INT32_MAX);
}

VEC_INLINE vec vec_max(vec a, vec b) {
    return vec_select(a > b, a, b);
}

VEC_INLINE vec_int vec_lane_numbers(void) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    vec_int lanes;
    memcpy(&lanes, numbers, sizeof lanes);
    return lanes;
}

/* Clears every lane from number `count` on, whatever it holds. */
VEC_INLINE vec vec_keep_first(vec x, int32_t count) {
    return (vec)((vec_int)x & (vec_lane_numbers() < count));
}

/* These ask for a cache line, and do not wait for it. They cannot fault, so the line `ahead` floats
 * on may lie outside the array. */
VEC_INLINE void prefetch_to_l1(const float *from, int64_t ahead) {
    __builtin_prefetch((const void *)((uintptr_t)from + (uintptr_t)ahead * sizeof(float)), 0, 3);
}

VEC_INLINE void prefetch_to_l2(const float *from, int64_t ahead) {
    __builtin_prefetch((const void *)((uintptr_t)from + (uintptr_t)ahead * sizeof(float)), 0, 2);
}

/* A small job is nothing but waiting for memory, so it is best to ask for everything at once. */
VEC_INLINE void prefetch_all(const float *from, int64_t count) {
    for (int64_t i = 0; i < count; i += LINE_FLOATS)
        prefetch_to_l2(from, i);
}

/* A Zen 5's prefetchers can be a tenth faster when they are left alone, so some kernels also try
 * NO_PREFETCH as their distance. */
enum { NO_PREFETCH = -1 };

VEC_INLINE void prefetch_as_tuned(const float *from, int ahead_bytes) {
    if (ahead_bytes != NO_PREFETCH)
        prefetch_to_l2(from, ahead_bytes / (int)sizeof(float));
}

/* ---- One version for each instruction set ----------------------------------------------------
 *
 * vec_load_first, vec_store_first   Touch only `count` floats: none if it is negative, and a whole
 *                                   vector at most. The other lanes load as 0.
 * vec_stream, vec_stream_end        Store to an aligned address, past the caches, which saves
 *                                   reading the line first. A thread ends its run of them.
 * vec_gather                        from[indices[lane]], for each lane.
 * vec_sum                           Of the lanes.
 * vec_add_pairs                     The sums of neighbouring lanes: a's, and then b's.
 * vec_add_beside                    For each lane of `at`, the sum of the two on either side, where
 *                                   the three vectors stand in a row.
 * vec_sqrt                          Correctly rounded.
 * vec_reciprocal_estimate, vec_rsqrt_estimate   Good to 11 bits or more.
 */

VEC_INLINE int vec_lanes_within(int64_t count) {
    return count < 0 ? 0 : count < VEC_LANES ? (int)count : VEC_LANES;
}

#if defined(__AVX512F__)

VEC_INLINE __mmask16 vec_first_mask(int64_t count) {
    return (__mmask16)((1U << vec_lanes_within(count)) - 1);
}

VEC_INLINE vec vec_load_first(const float *from, int64_t count) {
    return _mm512_maskz_loadu_ps(vec_first_mask(count), from);
}

VEC_INLINE void vec_store_first(float *to, vec value, int64_t count) {
    _mm512_mask_storeu_ps(to, vec_first_mask(count), value);
}

VEC_INLINE void vec_stream(float *to, vec value) {
    _mm512_stream_ps(to, value);
}

VEC_INLINE void vec_stream_end(void) {
    _mm_sfence();
}

VEC_INLINE vec vec_gather(const float *from, const int32_t *indices) {
    return _mm512_i32gather_ps(_mm512_loadu_si512(indices), from, sizeof(float));
}

VEC_INLINE float vec_sum(vec x) {
    return _mm512_reduce_add_ps(x);
}

VEC_INLINE vec vec_add_pairs(vec a, vec b) {
    const vec_int even = 2 * vec_lane_numbers();
    return _mm512_permutex2var_ps(a, (__m512i)even, b) +
           _mm512_permutex2var_ps(a, (__m512i)(even + 1), b);
}

VEC_INLINE vec vec_add_beside(vec before, vec at, vec after) {
    return (vec)_mm512_alignr_epi32((__m512i)at, (__m512i)before, VEC_LANES - 1) +
           (vec)_mm512_alignr_epi32((__m512i)after, (__m512i)at, 1);
}

VEC_INLINE vec vec_sqrt(vec x) {
    return _mm512_sqrt_ps(x);
}

VEC_INLINE vec vec_reciprocal_estimate(vec x) {
    return _mm512_rcp14_ps(x);
}

VEC_INLINE vec vec_rsqrt_estimate(vec x) {
    return _mm512_rsqrt14_ps(x);
}

#elif defined(__AVX2__)

VEC_INLINE __m256i vec_first_mask(int64_t count) {
    return (__m256i)(vec_lane_numbers() < vec_lanes_within(count));
}

/* Masked moves are slow on some of these CPUs, so a whole vector goes without. */
VEC_INLINE vec vec_load_first(const float *from, int64_t count) {
    if (count >= VEC_LANES)
        return vec_load(from);
    return _mm256_maskload_ps(from, vec_first_mask(count));
}

VEC_INLINE void vec_store_first(float *to, vec value, int64_t count) {
    if (count >= VEC_LANES)
        vec_store(to, value);
    else
        _mm256_maskstore_ps(to, vec_first_mask(count), value);
}

VEC_INLINE void vec_stream(float *to, vec value) {
    _mm256_stream_ps(to, value);
}

VEC_INLINE void vec_stream_end(void) {
    _mm_sfence();
}

VEC_INLINE vec vec_gather(const float *from, const int32_t *indices) {
    return _mm256_i32gather_ps(from, _mm256_loadu_si256((const void *)indices), sizeof(float));
}

VEC_INLINE float vec_sum(vec x) {
    const __m128 four = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
    const __m128 two = four + _mm_movehl_ps(four, four);
    return two[0] + two[1];
}

VEC_INLINE vec vec_add_pairs(vec a, vec b) {
    return (vec)_mm256_permute4x64_pd((__m256d)_mm256_hadd_ps(a, b), _MM_SHUFFLE(3, 1, 2, 0));
}

VEC_INLINE vec vec_add_beside(vec before, vec at, vec after) {
    const __m256i lower = (__m256i)_mm256_permute2f128_ps(before, at, 0x21);
    const __m256i upper = (__m256i)_mm256_permute2f128_ps(at, after, 0x21);
    return (vec)_mm256_alignr_epi8((__m256i)at, lower, 12) +
           (vec)_mm256_alignr_epi8(upper, (__m256i)at, 4);
}

VEC_INLINE vec vec_sqrt(vec x) {
    return _mm256_sqrt_ps(x);
}

VEC_INLINE vec vec_reciprocal_estimate(vec x) {
    return _mm256_rcp_ps(x);
}

VEC_INLINE vec vec_rsqrt_estimate(vec x) {
    return _mm256_rsqrt_ps(x);
}

#else

VEC_INLINE vec vec_load_first(const float *from, int64_t count) {
    if (count >= VEC_LANES)
        return vec_load(from);
    float lanes[VEC_LANES] = {0};
    memcpy(lanes, from, (size_t)vec_lanes_within(count) * sizeof(float));
    return vec_load(lanes);
}

VEC_INLINE void vec_store_first(float *to, vec value, int64_t count) {
    if (count >= VEC_LANES)
        vec_store(to, value);
    else
        memcpy(to, &value, (size_t)vec_lanes_within(count) * sizeof(float));
}

VEC_INLINE void vec_stream(float *to, vec value) {
    vec_store(to, value);
}

VEC_INLINE void vec_stream_end(void) {}

VEC_INLINE vec vec_gather(const float *from, const int32_t *indices) {
    return (vec){from[indices[0]], from[indices[1]], from[indices[2]], from[indices[3]]};
}

VEC_INLINE float vec_sum(vec x) {
    return (x[0] + x[2]) + (x[1] + x[3]);
}

VEC_INLINE vec vec_add_pairs(vec a, vec b) {
    return (vec){a[0], a[2], b[0], b[2]} + (vec){a[1], a[3], b[1], b[3]};
}

VEC_INLINE vec vec_add_beside(vec before, vec at, vec after) {
    return (vec){before[3], at[0], at[1], at[2]} + (vec){at[1], at[2], at[3], after[0]};
}

VEC_INLINE vec vec_sqrt(vec x) {
    float lanes[VEC_LANES];
    vec_store(lanes, x);
#pragma omp simd
    for (int lane = 0; lane < VEC_LANES; lane++)
        lanes[lane] = sqrtf(lanes[lane]);
    return vec_load(lanes);
}

#define VEC_WITHOUT_ESTIMATES

#endif

/* ---- Division and roots without the divider --------------------------------------------------
 *
 * The divider takes 10 to 20 cycles for a vector, in which the core could do 20 to 40 FMAs. An
 * estimate and one step of Newton's method, which doubles its good bits, come within 4 units in the
 * last place. x must be a normal number, and positive for a root: 0 gives NaN.
 */

#ifdef VEC_WITHOUT_ESTIMATES

VEC_INLINE vec vec_fast_reciprocal(vec x) {
    return 1.0f / x;
}

VEC_INLINE vec vec_fast_rsqrt(vec x) {
    return 1.0f / vec_sqrt(x);
}

VEC_INLINE vec vec_fast_sqrt(vec x) {
    return vec_sqrt(x);
}

#else

VEC_INLINE vec vec_fast_reciprocal(vec x) {
    const vec r = vec_reciprocal_estimate(x);
    return r + r * (1.0f - x * r);
}

VEC_INLINE vec vec_fast_rsqrt(vec x) {
    const vec r = vec_rsqrt_estimate(x);
    return r + 0.5f * r * (1.0f - x * r * r);
}

VEC_INLINE vec vec_fast_sqrt(vec x) {
    const vec r = vec_rsqrt_estimate(x);
    const vec root = x * r;
    return root + 0.5f * r * (x - root * root);
}

#endif

/* ---- Exponential and logarithm ---------------------------------------------------------------
 *
 * Each moves a power of two into or out of the exponent's bits, and sums a short series for what is
 * left. Both come within 3 units in the last place. Neither checks its argument.
 */

enum { FLOAT_FRACTION_BITS = 23 };

/* For |x| <= 87. With x = k ln 2 + r and |r| <= ln 2 / 2, it is 2^k (1 + r + ... + r^7 / 7!). */
VEC_INLINE vec vec_exp(vec x) {
    const float rounder = 0x1.8p23f; /* a sum with it has no bits left for a fraction */
    const vec shifted = x * 1.44269504f + rounder, k = shifted - rounder;
    const vec r = x - k * 0x1.62e4p-1f - k * 0x1.7f7d1cp-20f; /* ln 2 in two parts; one is exact */
    const vec high = 1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720 + r * (1.0f / 5040)));
    const vec series = 1.0f + r * (1.0f + r * (1.0f / 2 + r * (1.0f / 6 + r * high)));
    return (vec)((vec_bits)series + ((vec_bits)shifted << FLOAT_FRACTION_BITS));
}

/* For a positive, normal x. With x = 2^k m, m within a factor sqrt 2 of 1, and s = (m - 1) / (m +
 * 1), it is k ln 2 + 2 (s + s^3 / 3 + ... + s^9 / 9). */
VEC_INLINE vec vec_log(vec x) {
    const vec_int k = ((vec_int)x - (vec_int)vec_splat(0.70710678f)) >> FLOAT_FRACTION_BITS;
    const vec m = (vec)((vec_bits)x - ((vec_bits)k << FLOAT_FRACTION_BITS));
    const vec s = (m - 1.0f) / (m + 1.0f), z = s * s;
    const vec series = 2.0f + z * (2.0f / 3 + z * (2.0f / 5 + z * (2.0f / 7 + z * (2.0f / 9))));
    return __builtin_convertvector(k, vec) * 0.69314718f + s * series;
}

#endif
