/* Every rung of every ladder at awkward sizes, on each instruction set that this machine has. */
#include "cpu/runtime/isa.h"
#include "tests/cpu/direct_calls.h"

/* One, a number that divides little, and more than most of these sizes have rows. */
static const int thread_counts[] = {1, 3, 17, 0};

static void check_sizes(const char *workload, const problem_size sizes[], int count) {
    for (const char *const *isa = fair_isa_names; *isa; isa++) {
        if (!fair_isa_supported(*isa))
            continue;
        const direct_module loaded = load_directly(workload, *isa);
        for (int i = 0; i < count; i++)
            check_module(&loaded, sizes[i], thread_counts);
    }
}

#define CHECK_SIZES(workload, ...)                                                                 \
    const problem_size sizes[] = {__VA_ARGS__};                                                    \
    check_sizes(workload, sizes, FAIR_COUNT_OF(sizes))

TEST(amplitude_around_a_vector) {
    CHECK_SIZES("amplitude", {1}, {3}, {4}, {5}, {7}, {8}, {9}, {15}, {16}, {17}, {271}, {273});
}

TEST(amplitude_around_a_piece) {
    CHECK_SIZES("amplitude", {8191}, {8192}, {8193}, {50021});
}

TEST(gemv_around_a_vector_and_a_group_of_streams) {
    CHECK_SIZES("gemv", {1, 1}, {1, 17}, {17, 1}, {3, 5}, {5, 3}, {4, 4}, {7, 9}, {8, 8}, {9, 7},
                {15, 17}, {16, 16}, {17, 15}, {31, 33}, {137, 139});
}

/* Rows of up to 32 get a lane each, by gathers up to 3, and columns of up to 64 go 32 at a time. */
TEST(gemv_of_short_rows_and_columns) {
    CHECK_SIZES("gemv", {33, 2}, {33, 3}, {33, 4}, {49, 8}, {49, 9}, {35, 17}, {35, 32}, {35, 33},
                {6, 31}, {6, 32}, {18, 97}, {64, 1031}, {65, 64});
}

TEST(gemv_in_several_pieces) {
    CHECK_SIZES("gemv", {509, 521});
}

/* Few long lines are cut into segments, and a long y into bands. */
TEST(gemv_of_thin_matrices) {
    CHECK_SIZES("gemv", {1, 16383}, {9, 16385}, {3, 50021}, {16383, 1}, {16385, 9}, {32769, 2},
                {50021, 3}, {766, 47});
}

/* Tiles are 14 or 6 rows by 32, 16 or 8 columns, and depth goes 16 at a time. */
TEST(sgemm_around_a_tile) {
    CHECK_SIZES("sgemm", {1, 1, 1}, {5, 7, 3}, {6, 8, 4}, {7, 9, 5}, {13, 15, 15}, {14, 16, 16},
                {15, 17, 17}, {13, 31, 1}, {14, 32, 2}, {15, 33, 31}, {1, 67, 33}, {251, 1, 7});
}

/* A block is at most 512 deep. Its width follows the L2 cache: 512 where that has 2 MiB. */
TEST(sgemm_around_a_block) {
    CHECK_SIZES("sgemm", {3, 33, 511}, {3, 33, 512}, {15, 33, 513}, {15, 511, 3}, {15, 512, 3},
                {15, 513, 3}, {43, 511, 3}, {43, 512, 3}, {43, 513, 3}, {3, 4097, 5});
}

TEST(sgemm_in_several_blocks_each_way) {
    CHECK_SIZES("sgemm", {43, 521, 523});
}

/* In place, strips shrink from 8 rows to 1, and a block is at most 1,024 wide. */
TEST(sgemm_of_thin_matrices) {
    CHECK_SIZES("sgemm", {15, 2100, 35}, {20011, 3, 2}, {2, 40009, 3}, {1201, 17, 40});
}

TEST(sgemm_of_one_column) {
    CHECK_SIZES("sgemm", {3, 1, 15}, {3, 1, 16}, {35, 1, 3}, {35, 1, 32}, {35, 1, 33},
                {20011, 1, 5}, {9, 1, 49}, {1201, 1, 67}, {5, 1, 70001});
}

TEST(sgemm_with_k_shared_out) {
    CHECK_SIZES("sgemm", {1, 1, 70001}, {17, 35, 9001}, {3, 600, 1500});
}

TEST(long_sums_stay_within_the_tolerance) {
    CHECK_SIZES("sgemm", {3, 5, 16384}, {2, 3, 50021});
}

/* Four streams of a line each, an odd and an even number of times, and then a piece. */
TEST(saxpy_around_its_streams_and_a_piece) {
    CHECK_SIZES("saxpy", {1}, {3}, {15}, {17}, {63}, {64}, {65}, {129}, {193}, {4097}, {65537},
                {131072}, {131073}, {200003});
}

TEST(reduce_around_its_streams_and_a_piece) {
    CHECK_SIZES("reduce", {1}, {3}, {15}, {17}, {127}, {128}, {129}, {257}, {385}, {4097},
                {262273});
}

/* Pairs are counted from 65,536 pixels for each thread. */
TEST(histogram_with_and_without_pairs) {
    CHECK_SIZES("histogram", {1}, {2}, {63}, {257}, {65535}, {65536}, {65537}, {262401}, {1114129});
}

/* Bits are added 256 pixels at a time, from chunks of 4,096 at most. */
TEST(histogram_around_a_group_and_a_chunk) {
    CHECK_SIZES("histogram", {64}, {255}, {256}, {1023}, {4095}, {4096}, {4097}, {7231}, {14400});
}

TEST(stencil_of_plates_that_are_all_edge) {
    CHECK_SIZES("stencil", {1, 1, 1}, {1, 40, 2}, {40, 1, 2}, {2, 2, 3}, {2, 40, 1}, {40, 2, 2});
}

/* An odd width starts its rows at every place in a cache line. */
TEST(stencil_around_a_line_and_a_piece) {
    CHECK_SIZES("stencil", {3, 3, 1}, {17, 5, 2}, {18, 15, 3}, {3, 16, 4}, {18, 17, 1}, {5, 18, 2},
                {18, 33, 3}, {4, 48, 2}, {18, 49, 5}, {259, 257, 2}, {3, 65537, 1});
}

/* Several patches each way, with borders wider than a patch, and more steps than one pass takes. */
TEST(stencil_in_fused_patches) {
    CHECK_SIZES("stencil", {1030, 35, 11}, {37, 2100, 21}, {5, 1025, 32}, {70, 70, 33},
                {1, 2100, 5}, {1100, 1, 4}, {2, 3, 70});
}

/* A patch's border ends at the plate's edge, or a cell or a vector from it. */
TEST(stencil_with_borders_that_meet_the_edge) {
    CHECK_SIZES("stencil", {24, 513, 10}, {24, 1024, 20}, {24, 1041, 7}, {40, 1535, 32},
                {24, 16, 10}, {24, 17, 17}, {40, 1024, 18}, {9, 2, 5});
}

/* At 64 rows the entries just fill a batch. */
TEST(spmv_around_a_batch_and_a_piece) {
    CHECK_SIZES("spmv", {1}, {2}, {3}, {5}, {31}, {33}, {63}, {64}, {65}, {128}, {2049}, {10007});
}

TEST(nbody_around_a_vector_and_a_group) {
    CHECK_SIZES("nbody", {1, 1}, {3, 2}, {7, 9}, {9, 1}, {15, 17}, {17, 3}, {47, 47}, {48, 5},
                {49, 49}, {1009, 1}, {257, 263}, {5, 65537});
}

TEST(blackscholes_around_a_group_and_a_piece) {
    CHECK_SIZES("blackscholes", {1}, {3}, {15}, {17}, {31}, {33}, {63}, {64}, {65}, {8193},
                {50021});
}
