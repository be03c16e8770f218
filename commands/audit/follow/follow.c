#include "commands/audit/follow/follow.h"

#include "commands/audit/follow/fit.h"
#include "common/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TARGETS = 2000,
    MOST_PARTS = 400,      /* of sums */
    RATIO_REACH = 20000,   /* the product of the ranks of a ratio's two sides */
    MOST_FITS = 100000000, /* in all, shared out evenly */
    LEAST_FITS = 150000,   /* for one number */
};

/* What a formula must gain in bits, beyond the cost of naming it and the number. */
static const double least_surplus = 4;
static const double few_bits = 50; /* in all runs together, of a number with two or three digits */

typedef struct {
    fair_witnesses witnesses;
    fair_target *targets;
    size_t target_count;
    double threshold;
    fair_formula *known; /* what the numbers so far are made of */
    size_t known_count;
} search;

const fair_number *fair_printed_in(fair_following *self, const fair_number *number,
                                   const fair_run *run) {
    return fair_number_with(&self->numbers[run - self->tracks.trace->runs], number->key);
}

/* ---- The search */

static bool may_improve(const fair_target *wanted, double cost) {
    return wanted->fits_left > 0 && wanted->most_bits - cost > wanted->surplus;
}

static bool is_found(const fair_target *wanted) {
    return wanted->factor > 0;
}

/* So clear that no other kind of formula need be tried. */
static bool is_settled(const search *self, const fair_target *wanted) {
    return is_found(wanted) && wanted->surplus > self->threshold + 8;
}

static double cost_of_rank(size_t rank) {
    return log2((double)rank + 2);
}

/* Each of `ones` alone; or over and under each of `others`, as far as their ranks allow. */
typedef struct {
    const search *hunt;
    fair_formulas ones, others;
    double extra; /* cost */
} trial;

static void try_each_alone(const trial *self, fair_target *wanted) {
    for (size_t i = 0; i < self->ones.count; i++) {
        const double cost =
            self->extra + cost_of_rank(i) + fmin(self->ones.formulas[i].oddity, 6) / 2;
        if (!may_improve(wanted, cost))
            break;
        fair_try_formula(&self->hunt->witnesses, wanted, &self->ones.formulas[i], NULL, cost);
        if (self->hunt->witnesses.count > 1)
            fair_try_formula(&self->hunt->witnesses, wanted, NULL, &self->ones.formulas[i],
                             cost + 1);
    }
}

static void try_each_ratio(const trial *self, fair_target *wanted) {
    for (size_t i = 0; i < self->ones.count; i++) {
        for (size_t j = 0; j < self->others.count && (i + 1) * (j + 1) <= 10 * RATIO_REACH &&
                           (j < MOST_PARTS || (i + 1) * (j + 1) <= RATIO_REACH);
             j++) {
            const fair_formula *one = &self->ones.formulas[i], *other = &self->others.formulas[j];
            const double cost = self->extra + cost_of_rank(i) + cost_of_rank(j) - 1;
            if (!may_improve(wanted, cost))
                break;
            if (one->seconds[0] == other->seconds[0])
                continue;
            fair_try_formula(&self->hunt->witnesses, wanted, one, other, cost);
            fair_try_formula(&self->hunt->witnesses, wanted, other, one, cost);
        }
    }
}

static void try_on_targets(int64_t begin, int64_t end, void *context) {
    const trial *self = context;
    for (fair_target *wanted = self->hunt->targets + begin; wanted < self->hunt->targets + end;
         wanted++)
        if (!is_settled(self->hunt, wanted))
            (self->others.count ? try_each_ratio : try_each_alone)(self, wanted);
}

static void try_alone(search *self, fair_formulas formulas, double extra) {
    fair_parallel_for((int64_t)self->target_count, try_on_targets,
                      &(trial){self, formulas, .extra = extra});
}

static void try_ratios(search *self, fair_formulas ones, fair_formulas others, double extra) {
    if (others.count)
        fair_parallel_for((int64_t)self->target_count, try_on_targets,
                          &(trial){self, ones, others, extra});
}

static void add_known(search *self, const fair_formula *formula) {
    for (size_t i = 0; i < self->known_count; i++)
        if (fair_same_quantity(&self->known[i].quantity, &formula->quantity))
            return;
    if (formula->quantity.count && self->known_count < MOST_PARTS) {
        self->known[self->known_count] = *formula;
        self->known[self->known_count++].oddity = 0;
    }
}

static fair_formulas known_formulas(search *self) {
    for (const fair_target *wanted = self->targets; wanted < self->targets + self->target_count;
         wanted++) {
        add_known(self, &wanted->top);
        add_known(self, &wanted->bottom);
    }
    return (fair_formulas){self->known, self->known_count};
}

/* Without a unit beside it, the divisor is a count that the trace shows, or else the least. */
static void find_unit(const fair_target *time, fair_printed *printed) {
    bool follows;
    const double named = fair_unit_of(time->number, &follows), by_name = 1 / (time->factor * named);
    const double counts[] = {time->top.runs, time->top.launches, 1};
    printed->unit_s =
        named && (follows || (by_name > 0.99 && fabs(by_name - round(by_name)) < 0.01 * by_name))
            ? named
            : 0;
    for (int i = 0; i <= FAIR_COUNT_OF(counts) && !printed->unit_s; i++) {
        for (int power = 0; power <= 9 && !printed->unit_s; power += 3) {
            const double divisor = pow(10, power) / time->factor;
            if (i < FAIR_COUNT_OF(counts) ? fabs(divisor - counts[i]) < 0.01 * divisor
                                          : divisor > 1)
                printed->unit_s = pow(10, -power);
        }
    }
    if (!printed->unit_s) /* cycles */
        printed->unit_s = 1 / time->factor;
    printed->divisor = 1 / (time->factor * printed->unit_s);
}

/* A total is of times as they are printed, each over its own divisor. */
static void try_sums(search *self, fair_formulas simple) {
    fair_formula *parts = fair_allocate(2 * MOST_PARTS, sizeof *parts);
    size_t count = 0;
    for (const fair_target *time = self->targets;
         time < self->targets + self->target_count && count < MOST_PARTS; time++) {
        fair_printed printed;
        if (time->top.quantity.count != 1 || time->bottom.quantity.count)
            continue;
        find_unit(time, &printed);
        fair_formula *part = &parts[count++];
        *part = time->top;
        part->oddity = 0;
        part->readings /= printed.divisor;
        part->runs /= printed.divisor;
        part->launches /= printed.divisor;
        part->quantity.terms->weight /= printed.divisor;
        for (int run = 0; run < FAIR_MAX_WITNESSES; run++)
            part->seconds[run] /= printed.divisor;
    }
    size_t sizes[] = {count, 0, 0}; /* printed; between neighbouring readings; and any */
    for (size_t i = 0; i < simple.count && sizes[2] < MOST_PARTS && simple.formulas[i].oddity < 4;
         i++) {
        const fair_formula *part = &simple.formulas[i];
        if (part->quantity.terms->how == FAIR_SUM && (part->oddity < 2 || part->readings == 1)) {
            parts[count + sizes[2]++] = *part;
            sizes[1] += part->oddity < 2;
        }
    }
    for (int kind = 0; kind < FAIR_COUNT_OF(sizes); kind++) {
        const int unprinted = kind > 0;
        const fair_formulas sums = fair_compound_formulas(
            &self->witnesses, unprinted ? parts + count : parts, sizes[kind]);
        try_alone(self, sums, 2 + 2 * unprinted);
        try_ratios(self, known_formulas(self), sums, 4 + unprinted);
        try_ratios(self, (fair_formulas){simple.formulas, simple.count < 16 ? simple.count : 16},
                   sums, 7 + unprinted);
        free(sums.formulas);
    }
    free(parts);
}

static bool is_one_interval(const fair_target *found) {
    return found->top.quantity.count == 1 && found->top.quantity.terms->count == 1 &&
           found->bottom.quantity.count == 0;
}

static bool is_printed_singly(const search *self, uint32_t track) {
    for (const fair_target *found = self->targets; found < self->targets + self->target_count;
         found++)
        if (is_one_interval(found) && found->top.quantity.terms->track == track)
            return true;
    return false;
}

/* The largest of a table's sizes is also the most of all its intervals. A pick that falls on the
 * same interval in every witness is that interval, unless chance may have made it so. */
static void undo_pick(const search *self, fair_formulas simple, fair_formula *pick) {
    const fair_term *term = pick->quantity.terms;
    if (pick->quantity.count != 1 || term->how == FAIR_SUM ||
        (self->witnesses.count <= FAIR_THOROUGH_RUNS && !is_printed_singly(self, term->track)))
        return;
    for (const fair_formula *one = simple.formulas; one < simple.formulas + simple.count; one++) {
        bool same = one->quantity.terms->track == term->track && one->quantity.terms->count == 1;
        for (int run = 0; same && run < self->witnesses.count; run++)
            same = !islessgreater(one->seconds[run], pick->seconds[run]);
        if (same) {
            *pick = *one;
            return;
        }
    }
}

static void undo_picks(search *self, fair_formulas simple) {
    for (fair_target *found = self->targets; found < self->targets + self->target_count; found++) {
        undo_pick(self, simple, &found->top);
        undo_pick(self, simple, &found->bottom);
    }
}

/* Of the rows of its table that are one interval. Several timers may print rows alike. */
static const fair_target *nearest_row(const search *self, const fair_target *row) {
    const fair_target *nearest = NULL;
    for (const fair_target *other = self->targets; other < self->targets + self->target_count;
         other++)
        if (other->number->series == row->number->series && is_one_interval(other) &&
            (!nearest || labs(other - row) < labs(nearest - row)))
            nearest = other;
    return nearest;
}

/* The rows of a table take a timer's intervals in turn, so a row of few digits needs little more
 * evidence. Nor is a row the least of all because chance made it so in a few runs. */
static void complete_series(search *self, fair_formulas simple) {
    for (fair_target *row = self->targets; row < self->targets + self->target_count; row++) {
        const fair_target *model = is_one_interval(row) ? NULL : nearest_row(self, row);
        if (!model)
            continue;
        fair_quantity wanted = model->top.quantity;
        wanted.terms->first += (uint32_t)(row->number->place - model->number->place);
        for (size_t i = 0; i < simple.count; i++) {
            if (!fair_same_quantity(&simple.formulas[i].quantity, &wanted))
                continue;
            fair_target retried = *row;
            retried.surplus = retried.factor = 0;
            fair_try_formula(&self->witnesses, &retried, &simple.formulas[i], NULL, 0);
            if (fabs(retried.factor / model->factor - 1) < 0.02) {
                *row = retried;
                row->surplus += self->threshold;
            }
        }
    }
}

static bool all_settled(const search *self) {
    for (const fair_target *wanted = self->targets; wanted < self->targets + self->target_count;
         wanted++)
        if (!is_settled(self, wanted) && wanted->most_bits > wanted->surplus + 4)
            return false;
    return true;
}

static void search_formulas(search *self) {
    const fair_formulas simple = fair_simple_formulas(&self->witnesses);
    try_alone(self, simple, 0);
    undo_picks(self, simple);
    complete_series(self, simple);
    const fair_formulas known = known_formulas(self);
    try_alone(self, known, 0);
    try_ratios(self, known, known, 0);
    try_ratios(self, known, simple, 3);
    try_ratios(self, simple, simple, 5);
    if (!all_settled(self))
        try_sums(self, simple);
    undo_picks(self, simple);
    free(simple.formulas);
}

/* ---- What to search for */

/* The true clocks of the other runs add little, and some are not recorded to the last digit. */
static void choose_witnesses(fair_following *self, fair_witnesses *witnesses) {
    const fair_trace *trace = self->tracks.trace;
    const fair_run *primary = self->tracks.primary;
    for (int plain = 0; plain < 2 && witnesses->count < FAIR_THOROUGH_RUNS; plain++) {
        for (const fair_run *run = trace->runs;
             run < trace->runs + trace->run_count && witnesses->count < FAIR_MAX_WITNESSES; run++)
            if (self->tracks.sites[run - trace->runs] && run->distorted != plain &&
                run->replay.moment_count &&
                (run->ending.how == FAIR_EXITED || fair_ran_alike(run, primary)))
                witnesses->runs[witnesses->count++] = run;
        self->is_thorough |= !plain && witnesses->count >= FAIR_THOROUGH_RUNS;
    }
}

/* 1, 2 or 5 times a power of ten, as a harness chooses its loops. */
static bool is_round_count(const fair_number *number) {
    const double leading = number->value / pow(10, floor(log10(number->value)));
    return number->above == 1 && !number->unit_s && (leading == 1 || leading == 2 || leading == 5);
}

/* Returns false for a number that is the same in all of several runs, or a round count in all. */
static bool make_target(fair_following *self, const fair_witnesses *witnesses,
                        const fair_number *number, fair_target *wanted) {
    double least = INFINITY, most = 0;
    int seen = 0, counts = 0;
    *wanted = (fair_target){number};
    for (int run = 0; run < witnesses->count; run++) {
        const fair_number *same = fair_printed_in(self, number, witnesses->runs[run]);
        const bool usable = same && isfinite(same->value + same->above);
        const double unit = usable ? fair_unit_change(same, number) : 1;
        wanted->low[run] = usable ? unit * fmax(0, same->value - same->below) : (double)NAN;
        wanted->high[run] = usable ? unit * (same->value + same->above) : (double)NAN;
        least = usable ? fmin(least, unit * same->value) : least;
        most = usable ? fmax(most, unit * same->value) : most;
        seen += usable;
        counts += usable && is_round_count(same);
    }
    wanted->spread = seen > 1 ? fmin(1, log(most / least)) : 1;
    wanted->most_bits = fair_most_bits(witnesses, wanted);
    return most > 0 &&
           (seen == 1 ? witnesses->count < FAIR_THOROUGH_RUNS : most > least && counts < seen);
}

/* Summaries come last in a stream. The files may be full of results, so they get half the room. */
static void choose_targets(fair_following *self, search *hunt, const fair_numbers *numbers) {
    const fair_run *primary = self->tracks.primary;
    for (size_t i = numbers->count; i-- > 0;) {
        const fair_number *number = &numbers->numbers[i];
        const bool in_file = number->stream != primary->outputs[0].name &&
                             number->stream != primary->outputs[1].name;
        if (!fair_is_spread(number) &&
            hunt->target_count < (in_file ? MOST_TARGETS / 2 : MOST_TARGETS))
            hunt->target_count +=
                make_target(self, &hunt->witnesses, number, &hunt->targets[hunt->target_count]);
    }
}

/* A program may convert only short times, and the distorted ones are long. */
static double silent_unit_change(const fair_following *self, const fair_printed *time) {
    const fair_number *number = time->number;
    const double formula =
        time->factor * fair_served_seconds(&self->tracks, &time->top, self->tracks.primary);
    const double change = pow(1000, round(log10(number->value / formula) / 3));
    return number->value > 10 * number->above && fabs(number->value / formula / change - 1) < 0.1
               ? change
               : 1;
}

void fair_follow(fair_following *self, const fair_trace *trace, int program) {
    *self = (fair_following){fair_find_tracks(trace, program)};
    if (!self->tracks.primary)
        return;
    for (size_t i = 0; i < trace->run_count; i++)
        if (self->tracks.sites[i])
            self->numbers[i] =
                fair_find_numbers(trace->runs[i].outputs, trace->runs[i].output_count);

    search hunt = {{&self->tracks},
                   fair_allocate(MOST_TARGETS, sizeof(fair_target)),
                   .known = fair_allocate(MOST_PARTS, sizeof(fair_formula))};
    choose_witnesses(self, &hunt.witnesses);
    const fair_numbers *numbers = &self->numbers[self->tracks.primary - trace->runs];
    choose_targets(self, &hunt, numbers);
    hunt.threshold = least_surplus + log2((double)hunt.target_count + 1);
    for (size_t i = 0; i < hunt.target_count; i++) {
        hunt.targets[i].surplus = hunt.threshold;
        hunt.targets[i].fits_left = LEAST_FITS + MOST_FITS / (int64_t)hunt.target_count;
    }
    if (hunt.target_count)
        search_formulas(&hunt);

    self->printed = fair_allocate(hunt.target_count + 1, sizeof *self->printed);
    size_t left = 0;
    for (size_t i = 0; i < hunt.target_count; i++) {
        left += is_found(&hunt.targets[i]);
        self->lacks_digits |= !is_found(&hunt.targets[i]) && hunt.targets[i].most_bits < few_bits;
    }
    self->tracks.incomplete |= left > FAIR_MAX_PRINTED;
    for (fair_target *found = hunt.targets + hunt.target_count; found-- > hunt.targets;) {
        if (!is_found(found) || left-- > FAIR_MAX_PRINTED)
            continue;
        fair_printed *printed = &self->printed[self->count++];
        *printed = (fair_printed){found->number,
                                  !found->bottom.quantity.count ? FAIR_PRINTED_TIME
                                  : found->top.quantity.count   ? FAIR_PRINTED_RATIO
                                                                : FAIR_PRINTED_RATE,
                                  found->top.quantity, found->bottom.quantity, found->factor};
        if (printed->kind == FAIR_PRINTED_TIME) {
            found->factor = printed->factor *= silent_unit_change(self, printed);
            find_unit(found, printed);
        }
    }
    free(hunt.known);
    free(hunt.targets);
}

void fair_following_free(fair_following *self) {
    for (size_t i = 0; i < FAIR_MAX_RUNS; i++)
        fair_numbers_free(&self->numbers[i]);
    fair_tracks_free(&self->tracks);
    free(self->printed);
}
