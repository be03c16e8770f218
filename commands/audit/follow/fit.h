/* Testing one formula against one printed number. Evidence is counted in bits: n of them mean that
 * a wrong formula would fit as closely once in 2^n times. */
#ifndef FAIR_COMMANDS_AUDIT_FOLLOW_FIT_H
#define FAIR_COMMANDS_AUDIT_FOLLOW_FIT_H

#include "commands/audit/follow/formulas.h"
#include "commands/audit/follow/numbers.h"

enum { FAIR_THOROUGH_RUNS = 3 };

/* A printed number, as the bounds of its value in each witness; NaN where it has none. */
typedef struct {
    const fair_number *number;
    double low[FAIR_MAX_WITNESSES], high[FAIR_MAX_WITNESSES];
    double spread;    /* of its logarithm between runs, up to 1 */
    double most_bits; /* that any formula could gain */

    double surplus; /* of the best formula so far */
    fair_formula top, bottom;
    double factor;
    int64_t fits_left;
} fair_target;

/* Keeps top over bottom as the best formula if its bits, less the `cost` of naming it, are more
 * than the surplus so far. A side that is NULL stands for 1. */
void fair_try_formula(const fair_witnesses *witnesses, fair_target *wanted, const fair_formula *top,
                      const fair_formula *bottom, double cost);

/* That any formula could gain, from the target's bounds and spread. */
double fair_most_bits(const fair_witnesses *witnesses, const fair_target *wanted);

#endif
