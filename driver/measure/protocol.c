/* 1. Rungs that are too slow for the full size are given a slice of it.
 * 2. Each row tries its tunings and its teams, and is called until its time settles.
 * 3. In each round, the rows and the probes of the ceilings take their turns in random order.
 *    Whatever drifts then moves both sides of a round's ratio. A user's code never gives a sample
 *    on inputs that it has seen before. */
#include "driver/measure/protocol.h"

#include "driver/measure/host_gpu_link.h"
#include "driver/measure/trial.h"
#include "driver/text/progress.h"

#include <math.h>
#include <stdlib.h>

static const double longest_rung_call_s = 0.125;
static const double first_slice_work = 3e7; /* flops or bytes: 0.1 s for the worst of loops */
static const double settled_within = 0.05, most_warm_up_s = 0.5;
static const double long_call_s = 0.05; /* in which a first call's extra costs are lost */
static const double contender_within = 1.5;
static const double waking_s = 250e-6; /* a shorter wait for a core is no sign of other work */

enum { TUNING_CALLS = 3, CHECKED_CHUNKS = 3, MOST_WARM_UP_CALLS = 8, MOST_SAMPLE_CALLS = 3 };

static void show(const fair_measurement *measurement, const char *activity, const char *name) {
    char *title = fair_measurement_title(measurement);
    fair_progress("%s: %s %s", title, activity, name);
    free(title);
}

/* ---- 1. Slices. Level 0 is the whole problem, and each further level is a quarter of the last. */

static bool is_rung(const fair_row *row) {
    return row->info.role == FAIR_NAIVE || row->info.role == FAIR_STEP;
}

static int64_t extent_at(const fair_measurement *measurement, int level) {
    return ((measurement->instance->problem.size[0] - 1) >> (2 * level)) + 1;
}

static double share_at(const fair_measurement *measurement, int level) {
    return (double)extent_at(measurement, level) / (double)extent_at(measurement, 0);
}

double fair_row_scale(const fair_measurement *measurement, const fair_row *row) {
    return (double)extent_at(measurement, 0) / (double)row->instance->problem.size[0];
}

static const fair_instance *instance_at(fair_measurement *measurement, int level,
                                        fair_error *error) {
    if (level == 0)
        return measurement->instance;
    fair_instance *slice = &measurement->slices[level - 1];
    fair_problem smaller = measurement->instance->problem;
    smaller.size[0] = extent_at(measurement, level);
    const bool ready =
        slice->expected || (fair_instance_describe(slice, smaller.workload, smaller.size, error) &&
                            fair_instance_fill(slice, smaller.seed, error));
    return ready ? slice : NULL;
}

/* The largest slice on which something that costs `whole` at the full size costs at most `most`. */
static int level_within(const fair_measurement *measurement, double whole, double most) {
    int level = 0;
    while (level < FAIR_MOST_SLICES && extent_at(measurement, level) > 1 &&
           whole * share_at(measurement, level) > most)
        level++;
    return level;
}

/* Starts small and goes by the time taken. A small slice can overstate the whole, by leaving a GPU
 * half empty, so each larger one is timed again. */
static bool choose_slice(fair_measurement *measurement, fair_row *row, fair_error *error) {
    const fair_instance *whole = measurement->instance;
    int level = level_within(measurement, fmax(whole->flops, whole->bytes), first_slice_work);
    for (int tried = INT_MAX; level > 0 && level < tried;) {
        fair_timing first, second = {NAN};
        if (!(row->instance = instance_at(measurement, level, error)) ||
            !fair_trial(measurement, row, FAIR_RESIDENT, &first, error) ||
            (first.host_s < long_call_s &&
             !fair_trial(measurement, row, FAIR_RESIDENT, &second, error)))
            return false;
        if (row->status != FAIR_PASS)
            return true;
        tried = level;
        level = level_within(measurement,
                             fmin(first.host_s, second.host_s) / share_at(measurement, tried),
                             longest_rung_call_s);
    }
    return (row->instance = instance_at(measurement, level, error));
}

static void drop_unused_slices(fair_measurement *measurement) {
    for (fair_instance *slice = measurement->slices; slice < measurement->slices + FAIR_MOST_SLICES;
         slice++) {
        bool used = false;
        for (size_t i = 0; i < measurement->row_count; i++)
            used |= measurement->rows[i].instance == slice;
        if (slice->expected && !used) {
            fair_testbed_forget(measurement->testbed, slice);
            fair_instance_free(slice);
        }
    }
}

static bool choose_slices(fair_measurement *measurement, fair_error *error) {
    for (fair_row *row = measurement->rows; row < measurement->rows + measurement->row_count;
         row++) {
        show(measurement, "sizing", row->info.name);
        if (is_rung(row) && !measurement->settings->no_slices &&
            !choose_slice(measurement, row, error))
            return false;
    }
    drop_unused_slices(measurement);
    return true;
}

/* ---- 2. Tuning and warming up. These calls are checked like any other, but give no sample. */

/* A tuning is given up if it is far behind, or as slow as a rung. But its first call may have had
 * to load a kernel. A lone one has nothing to be compared with. */
static bool is_worth_another_call(const fair_row *row, int tuning, int best, int calls_made) {
    const double least_s = row->tuning_s[tuning], loading_s = calls_made == 1 ? long_call_s : 0;
    return row->info.tunings[1] && least_s <= longest_rung_call_s &&
           least_s <= fmax(loading_s, contender_within * row->tuning_s[best]);
}

static bool tune(fair_measurement *measurement, fair_row *row, int calls, fair_error *error) {
    const int *tunings = row->info.tunings;
    int best = 0;
    for (int call = 0; call < calls; call++) {
        for (int i = 0; i < FAIR_MAX_TUNINGS && tunings[i] && row->status == FAIR_PASS; i++) {
            if (call > 0 && !is_worth_another_call(row, i, best, call))
                continue;
            double seconds;
            row->tuning = tunings[i];
            if (!fair_kernel_trial(measurement, row, &seconds, error))
                return false;
            row->tuning_s[i] = fmin(row->tuning_s[i], seconds);
            best = row->tuning_s[i] < row->tuning_s[best] ? i : best;
        }
    }
    if (row->status == FAIR_PASS) /* otherwise, keep the one that failed */
        row->tuning = tunings[best];
    return true;
}

static bool settle(fair_measurement *measurement, fair_row *row, fair_transfer transfer,
                   double *settled_s, fair_error *error) {
    double previous_s = NAN, spent_s = 0;
    const double most_s = is_rung(row) ? long_call_s : most_warm_up_s;
    *settled_s = NAN;
    for (int call = 0; call < MOST_WARM_UP_CALLS && spent_s < most_s; call++) {
        fair_timing timing;
        if (!fair_trial(measurement, row, transfer, &timing, error))
            return false;
        *settled_s = fmin(*settled_s, timing.host_s);
        if (fabs(timing.host_s - previous_s) <= settled_within * previous_s)
            break;
        spent_s += previous_s = timing.host_s;
    }
    return true;
}

static void move_to(fair_row *row, fair_worker *worker) {
    row->worker = worker;
    row->worker_generation = 0; /* so that it is opened there */
}

/* With equal shares of work, a team waits for its weakest cores. So on a hybrid CPU the row is
 * tried without them too. A user's code that starts its own threads does not take the team's size.
 */
static bool choose_team(fair_measurement *measurement, fair_row *row, fair_error *error) {
    if (row->side != FAIR_CPU || !row->info.all_cores ||
        (fair_row_is_users(row) && row->worker->start.worker_kind == FAIR_LIBRARY_WORKER))
        return true;
    for (fair_worker *team = row->worker;
         row->status == FAIR_PASS &&
         (team = fair_testbed_smaller_team(measurement->testbed, team));) {
        fair_worker *best = row->worker;
        double settled_s;
        move_to(row, team);
        if (!settle(measurement, row, FAIR_RESIDENT, &settled_s, error))
            return false;
        if (settled_s < (1 - settled_within) * row->settled_s) {
            row->settled_s = settled_s;
        } else if (row->status == FAIR_PASS) { /* otherwise, keep the one that failed */
            fair_worker_stop(team);
            move_to(row, best);
        }
    }
    return true;
}

static bool warm_up(fair_measurement *measurement, fair_row *row, fair_error *error) {
    show(measurement, "warming up", row->info.name);
    const bool never_called = row->worker_generation == 0;
    fair_timing first = {NAN, NAN, NAN};
    if (never_called && !fair_trial(measurement, row, fair_row_transfer(row), &first, error))
        return false;
    row->first_call_s = first.host_s;
    if (!tune(measurement, row, TUNING_CALLS, error))
        return false;
    return row->instance != measurement->instance || /* choosing its slice has warmed it */
           (settle(measurement, row, fair_row_transfer(row), &row->settled_s, error) &&
            choose_team(measurement, row, error));
}

/* At small sizes one thread beats all cores, so a rung may turn out to be the one to beat. */
static void choose_contenders(fair_measurement *measurement) {
    double best_s[2] = {INFINITY, INFINITY};
    fair_row *const end = measurement->rows + measurement->row_count;
    for (const fair_row *row = measurement->rows; row < end; row++)
        if (row->instance == measurement->instance)
            best_s[row->side] = fmin(best_s[row->side], row->settled_s);
    for (fair_row *row = measurement->rows; row < end; row++)
        row->contender = row->status == FAIR_PASS && row->instance == measurement->instance &&
                         (!is_rung(row) || row->settled_s <= contender_within * best_s[row->side]);
}

/* Each layout that is copied holds two more sets of the arrays on the host, and a rung that is
 * slower resident has next to nothing to gain end to end. */
static bool is_timed_with_copies(const fair_measurement *measurement, const fair_row *row) {
    bool beaten = false;
    for (const fair_row *other = measurement->rows;
         other < measurement->rows + measurement->row_count; other++)
        beaten |= other->contender && other->side == FAIR_GPU && other->settled_s < row->settled_s;
    return row->contender && row->side == FAIR_GPU && !(is_rung(row) && beaten) &&
           !measurement->settings->no_copies;
}

/* More chunks hide more of the work behind the copies, and cost more launches. */
static bool choose_chunks(fair_measurement *measurement, fair_row *row, fair_error *error) {
    static const int choices[] = {1, 4, 8, 16, 32, 64};
    if (!is_timed_with_copies(measurement, row) || !fair_can_overlap(row, choices[1]))
        return true;
    double best_s = INFINITY;
    int best = 1;
    for (int i = 0; i < FAIR_COUNT_OF(choices) && fair_can_overlap(row, choices[i]); i++) {
        double settled_s;
        row->chunks = choices[i];
        if (!settle(measurement, row, FAIR_PINNED_COPIES, &settled_s, error))
            return false;
        best = settled_s < best_s ? choices[i] : best;
        best_s = fmin(best_s, settled_s);
    }
    row->chunks = best;
    return true;
}

/* ---- 3. Rounds */

typedef struct {
    fair_row *row; /* NULL to probe the ceilings */
    fair_transfer transfer;
    fair_side side;
} turn;

/* Six of the rounds, evenly spread. */
static bool is_sparse_round(int round, int rounds) {
    return round * FAIR_LEAST_SAMPLES / rounds != (round + 1) * FAIR_LEAST_SAMPLES / rounds;
}

static bool takes_part(const fair_measurement *measurement, const fair_row *row,
                       fair_transfer transfer, int round) {
    const bool sparse = is_sparse_round(round, measurement->settings->rounds);
    if (transfer < fair_row_transfer(row))
        return false;
    if (transfer == FAIR_RESIDENT)
        return row->contender || (sparse && !measurement->settings->best_only);
    return is_timed_with_copies(measurement, row) && (transfer == FAIR_PINNED_COPIES || sparse);
}

static size_t list_turns(const fair_measurement *measurement, int round, turn turns[]) {
    size_t count = 0;
    bool has_side[2] = {false, false};
    for (fair_row *row = measurement->rows; row < measurement->rows + measurement->row_count;
         row++) {
        for (fair_transfer transfer = 0; transfer < FAIR_TRANSFERS; transfer++)
            if (row->status == FAIR_PASS && takes_part(measurement, row, transfer, round))
                turns[count++] = (turn){row, transfer, row->side};
        has_side[row->side] |= row->status == FAIR_PASS;
    }
    for (fair_side side = FAIR_CPU; side <= FAIR_GPU; side++)
        if (has_side[side] && !measurement->settings->best_only)
            turns[count++] = (turn){.side = side};
    return count;
}

static void shuffle(turn turns[], size_t count, fair_random *random) {
    for (; count > 1; count--) {
        turn *chosen = &turns[fair_random_bits(random) % count];
        const turn last = turns[count - 1];
        turns[count - 1] = *chosen;
        *chosen = last;
    }
}

/* Whether the workload's arithmetic, or else its traffic, may be what limits a side. */
static bool may_limit(const fair_measurement *measurement, fair_side side, bool arithmetic) {
    const fair_instance *instance = measurement->instance;
    const double gflops = fmin(measurement->gflops[side][0], measurement->gflops_fp64[side][0]);
    const double arithmetic_s = instance->flops / gflops,
                 traffic_s = instance->bytes / measurement->gbps[side][0];
    return 4 * (arithmetic ? arithmetic_s : traffic_s) > (arithmetic ? traffic_s : arithmetic_s);
}

/* A shared CPU's ceilings drift, so one that may limit the workload is probed in every round. Any
 * other stands from one sparse round to the next. */
static bool probe_ceiling(fair_measurement *measurement, fair_side side, fair_probe_kind kind,
                          double series[FAIR_FULL_ROUNDS], int round, fair_error *error) {
    const bool arithmetic = (int)kind >= FAIR_STREAM_KINDS;
    if (round == 0 || is_sparse_round(round, measurement->settings->rounds) ||
        (side == FAIR_CPU && may_limit(measurement, side, arithmetic)))
        return fair_testbed_probe(measurement->testbed, side, kind,
                                  arithmetic ? 0 : FAIR_FROM_MEMORY, &series[round], error);
    series[round] = series[round - 1];
    return true;
}

static bool probe_ceilings(fair_measurement *measurement, fair_side side, int round,
                           fair_error *error) {
    const fair_probe_kind like = fair_probe_like(measurement->instance);
    const bool in_doubles = fair_instance_has_type(measurement->instance, FAIR_F64) &&
                            !fair_instance_has_type(measurement->instance, FAIR_F32);
    const bool links = side == FAIR_GPU && round == measurement->settings->rounds / 2;
    return (!links || fair_probe_link(measurement, error)) &&
           (!in_doubles || probe_ceiling(measurement, side, FAIR_PROBE_FP64,
                                         measurement->gflops_fp64[side], round, error)) &&
           probe_ceiling(measurement, side, FAIR_PROBE_READ, measurement->gbps[side], round,
                         error) &&
           (like == FAIR_PROBE_READ ||
            probe_ceiling(measurement, side, like, measurement->writing_gbps[side], round,
                          error)) &&
           probe_ceiling(measurement, side, FAIR_PROBE_FP32, measurement->gflops[side], round,
                         error);
}

static bool take_sample(fair_measurement *measurement, fair_row *row, fair_transfer transfer,
                        int round, fair_error *error) {
    fair_series *series = &row->series[transfer];
    const bool first_copy =
        transfer != FAIR_RESIDENT && isnan(fair_median(series->host_s, FAIR_FULL_ROUNDS));

    /* A warm sample follows a call of its own, not whichever row came before. */
    const bool rehearse = measurement->settings->warm || first_copy || fair_row_needs_opening(row);
    fair_timing timing;
    if (rehearse && !fair_trial(measurement, row, transfer, &timing, error))
        return false;

    /* GPU events around a plain call would also time the host's launch, which in a library whose
     * code has left the caches takes as long as a short kernel. */
    const bool held = transfer == FAIR_RESIDENT && fair_has_device_time(measurement, row);
    double held_s = NAN;
    if (held && !fair_kernel_trial(measurement, row, &held_s, error))
        return false;

    /* The two clocks also disagree when the parent is kept waiting for a core, but not for long. */
    int calls = 0;
    do {
        if (!fair_renew_inputs(measurement, row, error) ||
            !fair_trial(measurement, row, transfer, &timing, error))
            return false;
    } while (row->overruled && ++calls < MOST_SAMPLE_CALLS);
    row->overruled_samples += row->overruled;
    series->round_trip_s += row->round_trip_s;
    series->off_core_s += row->off_core_s < waking_s ? 0 : row->off_core_s;
    series->host_s[round] = timing.host_s;
    series->launch_s[round] = timing.launch_s;
    series->device_s[round] = held ? held_s : timing.device_s;
    series->telemetry[round] = timing.telemetry;
    return true;
}

static bool run_rounds(fair_measurement *measurement, fair_error *error) {
    fair_random random = fair_random_at(measurement->settings->seed, -1, 0);
    turn *turns = fair_allocate(measurement->row_count * FAIR_TRANSFERS + 2, sizeof *turns);
    bool ok = true;
    for (int round = 0; round < measurement->settings->rounds && ok; round++) {
        char position[32];
        snprintf(position, sizeof position, "%d of %d", round + 1, measurement->settings->rounds);
        show(measurement, "round", position);

        const size_t count = list_turns(measurement, round, turns);
        shuffle(turns, count, &random);
        for (const turn *next = turns; next < turns + count && ok; next++)
            ok = next->row ? take_sample(measurement, next->row, next->transfer, round, error)
                           : probe_ceilings(measurement, next->side, round, error);
    }
    free(turns);
    return ok;
}

/* ---- The whole */

static bool check_once(fair_measurement *measurement, fair_row *row, fair_error *error) {
    show(measurement, "checking", row->info.name);
    fair_timing timing;
    const bool ok = row->info.tunings[0]
                        ? tune(measurement, row, 1, error)
                        : fair_trial(measurement, row, fair_row_transfer(row), &timing, error);
    const bool with_copies = row->side == FAIR_GPU && !is_rung(row);
    row->chunks = fair_can_overlap(row, CHECKED_CHUNKS) ? CHECKED_CHUNKS : 1;
    if (!ok || !(with_copies || row->info.role == FAIR_USER))
        return ok;
    return fair_renew_inputs(measurement, row, error) &&
           fair_trial(measurement, row, with_copies ? FAIR_PINNED_COPIES : FAIR_RESIDENT, &timing,
                      error);
}

bool fair_run_protocol(fair_measurement *measurement, fair_error *error) {
    const bool timed = !measurement->settings->check_only;
    if (timed && !choose_slices(measurement, error))
        return false;
    for (size_t i = 0; i < measurement->row_count; i++)
        if (!(timed ? warm_up : check_once)(measurement, &measurement->rows[i], error))
            return false;
    if (measurement->check_more &&
        !measurement->check_more(measurement, measurement->context, error))
        return false;
    choose_contenders(measurement);
    for (size_t i = 0; timed && i < measurement->row_count; i++)
        if (!choose_chunks(measurement, &measurement->rows[i], error))
            return false;
    return !timed || measurement->row_count == 0 || run_rounds(measurement, error);
}
