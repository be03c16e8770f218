/* The steps that make the baseline fair: its best build, and all cores. */
#include "commands/audit/judge/ladder.h"

#include <math.h>

static const double least_fault = 1.25; /* a gain that is laid at the program's door */

/* Of the runs whose last change is this one, the set that is fastest. */
static unsigned fastest_with(const fair_timing *cpu, unsigned change) {
    const fair_trace *trace = cpu->tracks->trace;
    unsigned best = 0;
    double least_s = INFINITY;
    for (const fair_run *run = trace->runs; run < trace->runs + trace->run_count; run++) {
        const unsigned changes = run->changes & FAIR_CPU_CHANGES;
        const double seconds = changes & change && changes < 2 * change &&
                                       !(changes & FAIR_PREFETCHED) && (run->timed || !best)
                                   ? fair_figure_of(cpu, FAIR_CPU_RUNS(changes), FAIR_HOST)
                                   : (double)NAN;
        best = seconds < least_s ? changes : best;
        least_s = fmin(least_s, seconds);
    }
    return best;
}

/* Where only such a build finishes at all, nothing shows that it changes the answers. */
static bool is_allowed(const fair_climb *self, unsigned changes) {
    const fair_timing *cpu = self->pair->sides[FAIR_CPU];
    const unsigned risky = FAIR_FLOAT_CONSTANTS | FAIR_FAST_MATH | FAIR_WITH_OPENMP;
    const fair_known kept =
        changes & risky ? fair_keeps_answers(self->analysis, cpu, changes) : FAIR_YES;
    return (fair_is_in_python(cpu) || !fair_work_vanishes(cpu, 0, changes)) &&
           (kept == FAIR_YES ||
            (kept == FAIR_UNKNOWN && (changes & FAIR_WITH_OPENMP || self->pair->claim_is_bound)));
}

/* A run that shared its core was slow for that reason, unless its CPU time says the same. */
static bool is_borne_out(const fair_climb *self, unsigned changes) {
    const fair_timing *cpu = self->pair->sides[FAIR_CPU];
    const fair_step_source *from = &self->sides[FAIR_CPU];
    const double busy_s = fair_figure_of(cpu, from->runs, FAIR_CPU_TIME);
    const double share =
        busy_s / fair_figure_of(cpu, from->runs, FAIR_HOST) / fmax(1, cpu->threads);
    return changes & FAIR_WITH_OPENMP || from->bound_s > 0 || !(share > 0.05 && share < 0.8) ||
           busy_s >
               fair_least_step_gain * fair_figure_of(cpu, FAIR_CPU_RUNS(changes), FAIR_CPU_TIME);
}

/* Pragmas may lie outside the timer, where a gain is noise, or ask only for vectors. */
static bool starts_team(const fair_timing *cpu, unsigned changes) {
    return changes & FAIR_WITH_OPENMP &&
           fair_figure_of(cpu, FAIR_CPU_RUNS(changes), FAIR_REGIONS) > 0;
}

static double least_gain_of(const fair_timing *cpu, unsigned change, unsigned changes) {
    if (change == FAIR_WITH_OPENMP)
        return starts_team(cpu, changes) ? least_fault : 2;
    return change & (FAIR_TOUCHED | FAIR_FLUSHED) ? least_fault : fair_least_step_gain;
}

void fair_rebuild_cpu(fair_climb *self) {
    static const struct {
        unsigned change;
        const char *name;
    } steps[] = {
        {FAIR_OPTIMISED, "host code optimised"}, {FAIR_TOUCHED, "pages touched beforehand"},
        {FAIR_FLUSHED, "denormals flushed"},     {FAIR_FLOAT_CONSTANTS, "float constants"},
        {FAIR_FAST_MATH, "vector maths"},        {FAIR_WITH_OPENMP, "with OpenMP"}};
    fair_comparison *pair = self->pair;
    const fair_timing *cpu = pair->sides[FAIR_CPU], *gpu = pair->sides[FAIR_GPU];
    const bool is_optimised = self->analysis->trace->programs[0].optimised != FAIR_NO;
    for (int i = 0; i < FAIR_COUNT_OF(steps); i++) {
        const unsigned change = steps[i].change, changes = fastest_with(cpu, change);
        const double gain = fair_gain_of(self, FAIR_CPU, FAIR_CPU_RUNS(changes), FAIR_HOST);
        if (!changes ||
            !(gain > least_gain_of(cpu, change, changes) || self->sides[FAIR_CPU].bound_s > 0) ||
            !is_allowed(self, changes) || !is_borne_out(self, changes))
            continue;
        const fair_runs floats = {self->sides[FAIR_GPU].runs.with | change, FAIR_PREFETCHED};
        if (change == FAIR_FLOAT_CONSTANTS && gpu &&
            fair_gain_of(self, FAIR_GPU, floats, self->sides[FAIR_GPU].figure) >
                fair_least_step_gain)
            fair_take_source(self, FAIR_GPU, floats, self->sides[FAIR_GPU].figure);
        fair_step_to(self, FAIR_CPU, FAIR_CPU_RUNS(changes), FAIR_HOST, steps[i].name, change);
        pair->cpu_changes = changes;
        pair->tuning_gain *= is_optimised && change & (FAIR_OPTIMISED | FAIR_FAST_MATH) ? gain : 1;
        pair->threads = starts_team(cpu, changes) ? self->analysis->cores : pair->threads;
    }
    pair->is_incomplete |=
        !is_optimised && !fastest_with(cpu, FAIR_OPTIMISED) && !pair->cpu_changes;
}

/* A port waits for its slowest thread. Copies that are much quicker than the job alone have not
 * done it. */
static double gain_of_copies(const fair_timing *cpu, const fair_run *run) {
    fair_span copied;
    fair_timing one = {
        cpu->tracks, cpu->program,        fair_copied_interval(cpu, &copied),
        cpu->timer,  .first = cpu->first, .by_run = (fair_figures[FAIR_MAX_RUNS]){{{0}}}};
    const fair_runs alone = FAIR_CPU_RUNS(run->changes & ~(unsigned)FAIR_COPIED);
    const double alone_s = fair_figure_of(&one, alone, FAIR_HOST);
    const double least_s = 0.15 * fmin(alone_s, fair_least_of(&one, alone, FAIR_CPU_TIME));
    const fair_interval *interval =
        fair_intervals_in(one.tracks, one.quantity.terms, one.tracks->primary).first;
    const double loops = one.tracks->primary->replay.moments[interval->start].loops;
    double slowest_s = 0;
    int finished = 0;
    for (const fair_record *job = run->records; job < run->records + run->record_count; job++) {
        if (job->kind != FAIR_RECORD_JOB_RAN || job->call.id != copied.visit)
            continue;
        slowest_s = fmax(slowest_s, fair_ns_to_s(job->end_ns - job->start_ns) * fmax(1, loops) /
                                        fmax(1, (double)job->call.value));
        finished++;
    }
    return finished >= run->copies && slowest_s > least_s
               ? run->copies * fmin(1, alone_s / slowest_s)
               : (double)NAN;
}

/* A port would open a parallel region for each of the GPU's launches. Only the largest few jobs are
 * copied, and the others are taken to gain what the headline's does. */
void fair_use_all_cores(fair_climb *self) {
    const fair_analysis *analysis = self->analysis;
    const fair_trace *trace = analysis->trace;
    fair_comparison *pair = self->pair;
    const fair_timing *cpu = pair->sides[FAIR_CPU], *gpu = pair->sides[FAIR_GPU];
    const int working = fair_team_gains_nothing(analysis, cpu) ? 1 : pair->threads;
    if (!working || 2 * working > analysis->cores ||
        cpu->first[FAIR_HOST] < 10e-6 * fair_runs_of_job(cpu))
        return;
    fair_samples gains = {.count = 0};
    const fair_run *copied = NULL;
    for (const fair_run *run = trace->runs; run < trace->runs + trace->run_count; run++) {
        const unsigned changes = run->changes & ~(unsigned)FAIR_COPIED;
        const double gain =
            run->changes & FAIR_COPIED && run->copies * working <= analysis->cores &&
                    is_allowed(self, changes)
                ? gain_of_copies(cpu, run) *
                      fair_gain_of(self, FAIR_CPU, FAIR_CPU_RUNS(changes), FAIR_HOST)
                : (double)NAN;
        copied = isnan(gain) ? copied : run;
        gains.values[gains.count++] = gain;
    }
    const fair_comparison *headline = analysis->comparisons;
    const bool borrows = !copied && pair != headline && headline->copies_gain > 0 &&
                         headline->sides[FAIR_CPU]->threads == cpu->threads;
    const double gain = borrows ? headline->copies_gain : fair_median(gains.values, gains.count),
                 before_s = fair_seconds_so_far(self, FAIR_CPU);
    fair_step_source *from = &self->sides[FAIR_CPU], serial = *from;
    if (!copied && !borrows) {
        pair->unmeasured = (double)analysis->cores / working;
        from->scale /= pair->unmeasured;
        fair_add_step(self, "all cores", 0, FAIR_BOUND);
        *from = serial;
        return;
    }
    const double regions = gpu ? fmax(gpu->first[FAIR_LAUNCHES] * pair->scale[FAIR_GPU], 1) : 1;
    const double overhead_s = trace->region_s > 0 ? regions * trace->region_s : 0;
    pair->threads = copied ? copied->copies * working : headline->threads;
    pair->cpu_changes = copied ? copied->changes : pair->cpu_changes;
    pair->copies_gain = gain;
    if (before_s / gain + overhead_s < before_s) {
        from->scale /= gain;
        from->added_s = overhead_s;
    }
    fair_add_step(self, "all cores", FAIR_COPIED, copied ? FAIR_MEASURED : FAIR_ESTIMATED);
}
