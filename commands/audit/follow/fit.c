#include "commands/audit/follow/fit.h"

#include <math.h>

static const double relative_rounding = 2e-6; /* of float arithmetic */
static const double coarse_tick_s = 1e-3;     /* of a program that keeps whole milliseconds */
static const double exact_tick_s = 1e-9;
static const double coarse_cost = 2, miss_cost = 10;

/* A power of 1000 for the unit, over a count that the trace shows or else over a short number. */
static double round_factor(double low, double high, const double counts[], int count,
                           double *cost) {
    for (int i = 0; i < count; i++) {
        const double unit = pow(1000, ceil(log10(low * counts[i]) / 3));
        *cost = i ? 1.5 : 0;
        if (unit <= high * counts[i] && unit >= 1e-9 && unit <= 1e9)
            return unit / counts[i];
    }
    for (int digits = 1; digits <= 3; digits++) {
        const double step = pow(10, floor(log10(1 / high)) - digits + 1),
                     divisor = ceil(1 / high / step) * step;
        const double pace = pow(10, floor(log10(low)) - digits + 1),
                     multiple = ceil(low / pace) * pace;
        *cost = 2.5 + 3.3 * digits;
        if (divisor <= 1 / low || multiple <= high)
            return divisor <= 1 / low ? 1 / divisor : multiple;
    }
    return NAN;
}

/* Flags: which sides the program cuts to milliseconds; or that it keeps every digit of both. */
enum { COARSE_TOP = 1, COARSE_BOTTOM = 2, EXACT = 4 };

static void bounds_of(const fair_formula *formula, int run, unsigned rounding, double *low,
                      double *high) {
    const double seconds = formula ? formula->seconds[run] : 1;
    const double tick_s = !formula           ? 0
                          : rounding & EXACT ? exact_tick_s
                                             : fmax(formula->tick_s, rounding ? coarse_tick_s : 0);
    const double slack =
        formula ? formula->readings * tick_s + relative_rounding * fabs(seconds) : 0;
    *low = seconds - slack > 0 ? seconds - slack : 0;
    *high = seconds + slack;
}

/* Returns whether the bounds on the factor leave room for one. A run with a large floor may make a
 * program's own arithmetic overflow, so one of the later runs may miss. */
static bool fit(const fair_witnesses *witnesses, fair_target *wanted, const fair_formula *top,
                const fair_formula *bottom, unsigned coarse, double cost) {
    double low = 0, high = INFINITY, widths[FAIR_MAX_WITNESSES];
    int used = 0, misses = 0;
    for (int run = 0; run < witnesses->count; run++) {
        double top_low, top_high, bottom_low, bottom_high;
        bounds_of(top, run, coarse & ~(unsigned)COARSE_BOTTOM, &top_low, &top_high);
        bounds_of(bottom, run, coarse & ~(unsigned)COARSE_TOP, &bottom_low, &bottom_high);
        const double least = wanted->low[run] * bottom_low / top_high;
        const double most =
            top_low > 0 ? wanted->high[run] * bottom_high / top_low : (double)INFINITY;
        if (!(least >= 0 && most > 0))
            continue;
        if (least > high || most < low) {
            if (used < FAIR_THOROUGH_RUNS || misses++)
                return false;
            continue;
        }
        low = least > low ? least : low;
        high = most < high ? most : high;
        /* Runs that print the same, as from one seed, are one piece of evidence. */
        bool is_new = true;
        for (int before = 0; before < run; before++)
            is_new &= wanted->low[before] != wanted->low[run];
        widths[used++] = is_new ? most / least : (double)INFINITY;
    }
    if (!(low > 0 && isfinite(high)))
        return true;

    /* The sharpest run only sets the factor, which is evidence if it is a round one. */
    double bits = -cost - miss_cost * misses - coarse_cost * __builtin_popcount(coarse),
           sharpest = 0, round_cost = 0;
    for (int i = 0; i < used; i++) {
        const double gain = fmax(0, log2(wanted->spread / log(widths[i])));
        bits += gain;
        sharpest = fmax(sharpest, gain);
    }
    const double width = fmax(log(high / low), wanted->spread * exp2(-sharpest) * (used > 1));
    const double most_round_bits = top ? fmax(0, log2(log(1000) / width)) : 0;
    if (bits + most_round_bits - sharpest <= wanted->surplus)
        return true;
    const double means = top && bottom ? top->runs / bottom->runs : top ? top->runs : 1;
    const double counts[] = {1, means,
                             top && bottom ? top->runs / fmax(1, bottom->launches)
                             : top         ? fmax(1, top->launches)
                                           : 1};
    const double round =
        top ? round_factor(low, high, counts, FAIR_COUNT_OF(counts), &round_cost) : (double)NAN;
    const double round_bits = isnan(round) ? 0 : fmax(0, most_round_bits - round_cost);
    bits += round_bits - sharpest;
    if (bits > wanted->surplus) {
        wanted->surplus = bits;
        wanted->top = top ? *top : (fair_formula){0};
        wanted->bottom = bottom ? *bottom : (fair_formula){0};
        wanted->factor = round_bits > 0 ? round : sqrt(low * high);
    }
    return true;
}

/* What does not fit with the coarsest ticks fits with none. */
void fair_try_formula(const fair_witnesses *witnesses, fair_target *wanted, const fair_formula *top,
                      const fair_formula *bottom, double cost) {
    const unsigned coarsest = (top ? COARSE_TOP : 0U) | (bottom ? COARSE_BOTTOM : 0U);
    wanted->fits_left--;
    if (!fit(witnesses, wanted, top, bottom, coarsest, cost))
        return;
    for (unsigned coarse = 1; coarse < coarsest; coarse++)
        if (!(coarse & ~coarsest))
            fit(witnesses, wanted, top, bottom, coarse, cost);
    if (fit(witnesses, wanted, top, bottom, 0, cost))
        fit(witnesses, wanted, top, bottom, EXACT, cost);
}

double fair_most_bits(const fair_witnesses *witnesses, const fair_target *wanted) {
    double bits = 0;
    for (int run = 0; run < witnesses->count; run++) {
        const double gain =
            fmax(0, log2(wanted->spread /
                         fmax(relative_rounding, log(wanted->high[run] / wanted->low[run]))));
        bits += wanted->low[run] > 0 ? gain : 0;
    }
    return bits + log2(log(1000) / wanted->spread);
}
