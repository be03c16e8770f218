/* Takes the place of gpu/hopper.cuh, which has the contracts. */
#ifndef EMULATOR_HOPPER_CUH
#define EMULATOR_HOPPER_CUH

#include "ptx.cuh"

inline bool has_hopper_instructions() {
    return emulator::compute_capability() == 90;
}

/* A copy spoils its destination at once, and lands only when a thread has waited for its phase. */
class PhaseBarrier {
  public:
    void start(unsigned arrivals) {
        expected = arrivals;
        arrived = copy_count = 0;
    }

    void arrive() {
        arrived++;
    }

    template <class T> void arrive_with_copy(T *to, const T *from) {
        emulator::require_aligned(to, from, 16);
        std::memset(static_cast<void *>(to), emulator::POISON, sizeof(T));
        copies[copy_count++ % std::size(copies)] = {to, from, sizeof(T)};
        arrive();
    }

    /* As on a card, only the parity of the phase counts. */
    void await(unsigned phase) {
        emulator::wait_until([this, phase] { return arrived / expected % 2 != phase % 2; });
        for (; copy_count > 0; copy_count--) {
            const Copy &copy = copies[copy_count - 1];
            std::memcpy(copy.to, copy.from, copy.bytes);
        }
    }

  private:
    struct Copy {
        void *to;
        const void *from;
        size_t bytes;
    };
    unsigned expected, arrived, copy_count;
    Copy copies[4];
};

constexpr int WARPGROUP = 128, PRODUCT_COLUMNS = 128, PRODUCT_SUMS = 64;

/* Each warp makes its own rows, at once. */
template <int COUNT> void pin_registers(float (&)[COUNT]) {}
inline void begin_products(float (&)[PRODUCT_SUMS]) {}

inline void start_product(float (&d)[PRODUCT_SUMS], const float (&a)[4],
                          const float4 (*b)[PRODUCT_COLUMNS], bool add) {
    using namespace emulator;
    struct Operands {
        float a[4];
    };
    const auto lanes = meet_warp(~0U, Operands{{a[0], a[1], a[2], a[3]}});
    float of_rows[2][8], of_column[8];
    for (int half = 0; half < 2; half++)
        for (int l = 0; l < 8; l++)
            of_rows[half][l] = lanes[lane / 4 * 4 + l % 4].a[half + l / 4 * 2];

    for (int held = 0; held < PRODUCT_SUMS; held++) {
        const int column = held / 4 * 8 + lane % 4 * 2 + held % 2;
        unpack4(of_column, b[0][column]);
        unpack4(of_column + 4, b[1][column]);
        d[held] = add_products(H100_ADDER, add ? d[held] : 0.0f, of_rows[held / 2 % 2], of_column);
    }
}

inline void await_products(float (&)[PRODUCT_SUMS]) {
    __syncwarp();
}

#endif
