/* Which runs to make next. Each rebuild runs once; then the copies of the best; and then what the
 * verdict rests on runs again, for as long as noise could change it. */
#include "commands/audit/follow/formulas.h"
#include "commands/audit/judge/analysis.h"

#include <fnmatch.h>
#include <math.h>

enum {
    MOST_ROUNDS = FAIR_LEAST_SAMPLES + 1,
    MOST_DOUBT_ROUNDS = 3,
    MOST_WITNESSES = 4,
    MOST_FAILED_REHEARSALS = 3,
    NAMED_LAUNCHES = 500
};

static const double least_timeout_s = 30;
static const double page_fault_s = 0.5e-6; /* about; it only decides whether to try without them */

typedef struct {
    const fair_analysis *analysis;
    fair_audit_plan *plan;
    const fair_comparison *headline; /* or NULL */
    unsigned tuned;                  /* the changes of the first rebuild, or 0 if there is none */
    fair_experiment ignored;         /* stands in for a run that is not made */
} planner;

static int count_runs(const planner *self, int program, unsigned changes, bool observed) {
    const fair_trace *trace = self->analysis->trace;
    int count = 0;
    for (const fair_run *run = trace->runs; run < trace->runs + trace->run_count; run++)
        count +=
            run->program == program && (observed ? run->observed : run->timed) &&
            (changes || !run->distorted) &&
            (run->changes == changes || (changes && run->changes == (changes | FAIR_WARM_START)));
    return count;
}

/* The longest run that came to its end; 0 if none did. */
static double longest_s(const planner *self, int program, unsigned without) {
    const fair_trace *trace = self->analysis->trace;
    double seconds = 0;
    for (const fair_run *run = trace->runs; run < trace->runs + trace->run_count; run++)
        if (run->program == program && run->ending.how != FAIR_TIMED_OUT &&
            !(run->changes & (without | FAIR_COPIED)))
            seconds = fmax(seconds, run->wall_s);
    return seconds;
}

static fair_experiment *add_run(planner *self, int program, unsigned changes, bool observed) {
    fair_audit_plan *plan = self->plan;
    for (size_t i = 0; i < plan->count; i++)
        if (plan->experiments[i].program == program && plan->experiments[i].changes == changes &&
            plan->experiments[i].observed == observed)
            return &self->ignored;
    if (changes & ~plan->possible || plan->count == FAIR_MAX_EXPERIMENTS)
        return &self->ignored;
    fair_experiment *run = &plan->experiments[plan->count++];
    *run = (fair_experiment){program, changes, observed,
                             .timeout_s = least_timeout_s + 4 * longest_s(self, program, 0)};
    fair_choose_spans(self->analysis, run);
    return run;
}

/* Asks for a run unless it has been made that often. */
static fair_experiment *want(planner *self, int program, unsigned changes, int times) {
    return count_runs(self, program, changes, false) < times
               ? add_run(self, program, changes, false)
               : &self->ignored;
}

/* ---- Once each */

/* A run that had to compile PTX is not the one to show. */
static int cold_runs(const planner *self, int program) {
    const fair_run *primary = self->analysis->all->following[program].tracks.primary;
    return self->plan->may_repeat && primary && !primary->changes && primary->compiled_ptx;
}

static bool times_both_sides(const fair_timers *all) {
    bool kinds[FAIR_OTHER_TIMER + 1] = {false};
    for (size_t i = 0; i < all->timing_count; i++)
        kinds[all->timings[i].kind] = true;
    return kinds[FAIR_CPU_TIMER] && kinds[FAIR_GPU_TIMER];
}

/* A figure of few digits may need more distorted runs. A floor lengthens the times, which helps a
 * costly program, that has had few, and one of which no figure is explained yet. But it also brings
 * a speedup near 1, where that has fewer digits still. */
static void plan_witness(planner *self, int program) {
    const fair_trace *trace = self->analysis->trace;
    const fair_following *following = &self->analysis->all->following[program];
    const fair_run *first = NULL, *primary = following->tracks.primary;
    int distorted = 0;
    for (const fair_run *run = trace->runs + trace->run_count; run-- > trace->runs;) {
        first = run->program == program ? run : first;
        distorted += run->program == program && run->distorted && !(run->changes & FAIR_COPIED);
    }
    if (!first || !first->replay.moment_count ||
        (self->headline && self->headline->claim_is_printed))
        return;
    const bool is_sparse =
        !following->is_thorough && distorted < MOST_WITNESSES && first->wall_s < least_timeout_s;
    const bool lacks_times = following->lacks_digits && following->count == 0 &&
                             distorted < 2 * MOST_WITNESSES &&
                             first->wall_s * distorted < least_timeout_s;
    if (!is_sparse && following->lacks_digits && times_both_sides(self->analysis->all) &&
        distorted < FAIR_MAX_WITNESSES && primary->wall_s * distorted < 2 * least_timeout_s)
        add_run(self, program, primary->changes, false)->floor_s = 1e-6;
    else if (is_sparse || lacks_times)
        add_run(self, program, first->changes, false)->floor_s = 0.4;
}

/* A build without optimisation may take hours. A part of that already shows the gap, and where
 * copies will show one, it need only be no faster than the rebuild. */
static void plan_as_built(planner *self, int times) {
    const fair_trace *trace = self->analysis->trace;
    for (int program = 0; program < trace->program_count; program++) {
        const double rebuilt_s = longest_s(self, program, 0);
        fair_experiment *run =
            want(self, program, 0, times > 1 ? times : 1 + cold_runs(self, program));
        if (self->tuned && program == 0 && trace->programs[0].optimised == FAIR_NO && times == 1)
            run->timeout_s = fmax(least_timeout_s,
                                  self->headline && self->headline->unmeasured > FAIR_CLAIM_MARGIN
                                      ? 0
                                      : 3 * rebuilt_s);
    }
}

static void plan_gpu(planner *self) {
    const fair_analysis *analysis = self->analysis;
    const int program = analysis->trace->program_count - 1;
    const bool debug = analysis->trace->programs[program].device_debug;
    const fair_run *primary = analysis->all->following[program].tracks.primary;
    unsigned warm = 0;
    bool needs_rebuild = debug || program == 0;
    for (const fair_timing *timing = analysis->all->timings;
         timing < analysis->all->timings + analysis->all->timing_count; timing++) {
        if (timing->kind != FAIR_GPU_TIMER || !fair_is_certain(analysis, timing))
            continue;
        warm |= fair_times_startup(timing) && !fair_is_in_python(timing) ? FAIR_WARM_START : 0;
        needs_rebuild |= timing->first[FAIR_HOST] > fmax(1e-3, 0.25 * timing->first[FAIR_AWAITED]);
    }
    const unsigned build = needs_rebuild ? self->tuned : 0;
    if (program == 0 && self->tuned && !longest_s(self, 0, FAIR_FAST_MATH))
        return; /* the baseline is too long to sit through for this */
    if (warm | build)
        want(self, program, warm | build, 1);
    if (warm && debug)
        want(self, program, warm, 1);
    if (primary && primary->replay.has_managed_memory && primary->replay.launch_count)
        want(self, program, warm | build | FAIR_PREFETCHED, 1);
}

/* Statements that cannot run twice may end the run, which is then made without them. */
static void plan_rehearsals(planner *self) {
    const fair_timers *all = self->analysis->all;
    const fair_trace *trace = self->analysis->trace;
    for (const fair_timer *timer = all->timers; timer < all->timers + all->timer_count; timer++) {
        int failures = 0;
        for (const fair_run *run = trace->runs; run < trace->runs + trace->run_count; run++)
            failures += run->program == timer->program && run->changes == FAIR_REHEARSED &&
                        !fair_ran_alike(run, timer->median->tracks->primary);
        if (timer->stop->in_python && failures <= MOST_FAILED_REHEARSALS)
            want(self, timer->program, FAIR_REHEARSED, 1 + failures);
    }
}

/* A name only decides whether to try without TF32. Python's compilers take theirs from the code. */
static bool may_use_tf32(const fair_timing *gpu) {
    const fair_run *run = gpu->tracks->primary;
    const fair_moment *moments = run->replay.moments;
    const int flags = FNM_EXTMATCH | FNM_CASEFOLD, bits = fair_rehearsal_of(gpu)->bits;
    const char *pattern = fair_is_in_python(gpu)
                              ? "*@(tf32|nvjet_s|mm|dot|conv|matmul|attn|attention|cudnn)*"
                              : "*@(tf32|nvjet_s|tensorop_s1688)*";
    const uint32_t end = moments[gpu->stop].totals.launches,
                   first = moments[gpu->start].totals.launches;
    for (uint32_t i = end; i > first && end - i < NAMED_LAUNCHES && (!bits || bits == 32); i--) {
        const char *name = fair_run_name(run, run->replay.launches[i - 1].name);
        if (fnmatch(pattern, name, flags) == 0 &&
            fnmatch("*@(ffma|simt|_sgemm)*", name, flags) != 0)
            return true;
    }
    return false;
}

static void plan_precision(planner *self) {
    const fair_comparison *pair = self->headline;
    const fair_timing *gpu = pair->sides[FAIR_GPU];
    const unsigned rehearsed = gpu && fair_is_in_python(gpu) ? FAIR_REHEARSED : 0;
    if (fair_gpu_has_fewer_bits(pair))
        want(self, 0, FAIR_REHEARSED | FAIR_SAME_PRECISION, 1);
    if (gpu && (may_use_tf32(gpu) || fair_gpu_has_fewer_bits(pair)))
        want(self, gpu->program, pair->gpu_changes | rehearsed | FAIR_SAME_PRECISION, 1);
}

/* Its answers are looked at first, and it is timed only if they are kept and it may be faster. */
static void plan_rebuild(planner *self, unsigned build, unsigned settings) {
    const fair_timing *cpu = self->headline->sides[FAIR_CPU];
    const double untimed_s = fair_figure_of(cpu, FAIR_CPU_RUNS(build), FAIR_HOST);
    if (!count_runs(self, 0, build, true))
        add_run(self, 0, build, true);
    else if (fair_keeps_answers(self->analysis, cpu, build) != FAIR_NO &&
             !(untimed_s > 0.95 * fair_least_of(cpu, FAIR_CPU_RUNS(self->tuned), FAIR_HOST) &&
               cpu->threads == 1 && !(build & FAIR_WITH_OPENMP)))
        want(self, 0, build | settings, 1);
    if (build & FAIR_FLOAT_CONSTANTS && self->analysis->trace->program_count == 2)
        want(self, 1, build | self->headline->gpu_changes, 1);
}

static void plan_cpu(planner *self) {
    const fair_trace *trace = self->analysis->trace;
    const fair_timing *cpu = self->headline->sides[FAIR_CPU];
    const double tuned_s = fair_figure_of(cpu, FAIR_CPU_RUNS(self->tuned), FAIR_HOST);
    unsigned settings = 0;
    if (fair_is_in_python(cpu) ||
        (isnan(tuned_s) && self->tuned && !longest_s(self, 0, FAIR_FAST_MATH)))
        return;
    if (self->tuned && trace->program_count == 2)
        want(self, 0, self->tuned, 1);
    if (cpu->first[FAIR_PAGE_FAULTS] * page_fault_s >
            0.05 * tuned_s * fmax(1, cpu->threads / 4.0) &&
        cpu->first[FAIR_PAGE_FAULTS] > 256)
        want(self, 0, self->tuned | (settings |= FAIR_TOUCHED), 1);
    if (cpu->first[FAIR_DENORMALS] > 0)
        want(self, 0, self->tuned | (settings |= FAIR_FLUSHED), 1);
    if (!self->tuned)
        return;
    plan_rebuild(self, self->tuned | FAIR_FAST_MATH, settings);
    if (trace->has_double_literals)
        plan_rebuild(self, self->tuned | FAIR_FLOAT_CONSTANTS, settings);
    if (trace->programs[0].ignored_pragma.line)
        plan_rebuild(self, self->tuned | FAIR_WITH_OPENMP, settings);
    if (trace->programs[0].optimised != FAIR_NO &&
        cpu->first[FAIR_HOST] < FAIR_EMPTY_TIMER_S * cpu->first[FAIR_INTERVALS])
        want(self, 0, FAIR_UNOPTIMISED, 1);
}

/* A team that gains is much slower on one thread, and such a run need not be sat through. */
static void plan_team(planner *self) {
    const fair_timing *cpu = self->headline->sides[FAIR_CPU];
    const unsigned wanted = fair_team_experiments(self->analysis, cpu);
    const bool doubts = wanted & ~(unsigned)FAIR_ONE_THREAD;
    const double wall_s = self->analysis->shown[0]->wall_s;
    self->plan->needs_memory_gain = doubts || fair_team_gains_nothing(self->analysis, cpu);
    for (unsigned change = FAIR_ONE_THREAD; change <= FAIR_SHARED_CORE; change *= 2)
        if (wanted & change)
            want(self, 0, change, doubts && self->plan->may_repeat ? MOST_DOUBT_ROUNDS : 1)
                ->timeout_s =
                change == FAIR_ONE_THREAD && !doubts
                    ? 0.3 + 1.1 * wall_s + 0.7 * fair_figure_of(cpu, FAIR_AS_BUILT, FAIR_HOST)
                    : least_timeout_s + 8 * wall_s;
}

/* A fork carries no threads. Where one fails, whole processes take its place. */
static void plan_copies(planner *self, int times) {
    const fair_comparison *pair = self->headline;
    const fair_timing *cpu = pair->sides[FAIR_CPU];
    const bool one_suffices =
        fair_team_gains_nothing(self->analysis, cpu) &&
        fair_figure_of(cpu, FAIR_CPU_RUNS(FAIR_ONE_THREAD), FAIR_REGIONS) == 0;
    const unsigned build =
        one_suffices ? FAIR_ONE_THREAD : pair->cpu_changes & ~(unsigned)FAIR_COPIED;
    const unsigned changes = build | (build & FAIR_OPTIMISED ? self->tuned : 0) |
                             (fair_is_in_python(cpu) ? FAIR_REHEARSED : 0);
    const int threads = one_suffices ? 1 : cpu->threads;
    const bool forks = threads == 1 && (!count_runs(self, 0, changes | FAIR_FORKED, false) ||
                                        pair->cpu_changes & FAIR_FORKED);
    const double room =
        self->plan->memory_bytes / fmax(1, (double)cpu->tracks->primary->ending.peak_bytes);
    const int copies = threads ? (int)fmin((double)self->analysis->cores / threads, room) : 0;
    if ((pair->unmeasured > 1 || (times > 1 && pair->cpu_changes & FAIR_COPIED)) && copies > 1)
        want(self, 0, changes | (forks ? FAIR_FORKED : FAIR_MET), times)->copies = copies;
}

/* ---- Again */

/* One stalled call, such as an allocation on a shared card, lowers the claim of a whole run. Any
 * other cold run, timed or not, shows by how much at most. */
static double most_stall(const fair_analysis *analysis, const fair_timing *gpu) {
    const fair_trace *trace = gpu->tracks->trace;
    const double own_s = fair_figures_in(gpu, analysis->shown[gpu->program])->of[FAIR_READ];
    double least_s = own_s;
    for (const fair_run *run = trace->runs; run < trace->runs + trace->run_count; run++)
        if (run->program == gpu->program && fair_ran_alike(run, gpu->tracks->primary) &&
            !(run->changes & (FAIR_WARM_START | FAIR_COPIED | FAIR_REHEARSED)))
            least_s = fmin(least_s, fair_figures_in(gpu, run)->of[FAIR_READ]);
    return own_s / least_s;
}

/* The further the gap is from any limit, the fewer rounds it takes. What flags gain is noisier than
 * what threads or a wait do, and is left out where it would only widen the gap. */
static int rounds_needed(const planner *self) {
    const fair_comparison *pair = self->headline;
    const double gap = pair->claim / pair->fair.value;
    const double nearest =
        fmin(fabs(log(gap / fair_overstatement_limit(pair))), fabs(log(gap * FAIR_CLAIM_MARGIN)));
    if (self->plan->wants_intervals)
        return MOST_ROUNDS;
    if (gap < 1 / FAIR_CLAIM_MARGIN && nearest > log(1.5) &&
        gap * most_stall(self->analysis, pair->sides[FAIR_GPU]) > 1 / FAIR_CLAIM_MARGIN)
        return MOST_DOUBT_ROUNDS;
    if (!(gap > 0) || pair->claim_is_bound || gap / pair->tuning_gain > 2 * FAIR_CLAIM_MARGIN ||
        gap < 0.5 / FAIR_CLAIM_MARGIN || fabs(log(gap)) < log(1.1))
        return 1;
    return nearest > log(1.8) ? 1 : nearest > log(1.5) ? 2 : nearest > log(1.2) ? 3 : 5;
}

static void plan_round(planner *self) {
    const fair_comparison *pair = self->headline;
    const fair_trace *trace = self->analysis->trace;
    const int round = count_runs(self, 0, 0, false) + 1, last = trace->program_count - 1;
    if (round > rounds_needed(self))
        return;
    plan_as_built(self, round);
    for (const fair_run *run = trace->runs; run < trace->runs + trace->run_count; run++) {
        const unsigned cpu = pair->cpu_changes & ~(unsigned)FAIR_COPIED, gpu = pair->gpu_changes;
        if (run->timed && ((run->program == 0 && cpu && (run->changes & FAIR_CPU_CHANGES) == cpu) ||
                           (run->program == last && gpu &&
                            (run->changes & ~self->tuned) == (gpu & ~self->tuned) &&
                            (run->changes & gpu) == gpu)))
            want(self, run->program, run->changes, round);
    }
    plan_copies(self, round);
}

bool fair_plan_audit(const fair_trace *trace, const fair_audit_options *options,
                     fair_audit_plan *plan, fair_error *error) {
    fair_analysis *analysis = fair_analyse(trace, options, error);
    if (!analysis)
        return false;
    const unsigned tuned = FAIR_OPTIMISED | FAIR_NO_DEVICE_DEBUG;
    planner self = {analysis, plan, analysis->count ? analysis->comparisons : NULL,
                    plan->possible & FAIR_OPTIMISED ? tuned : 0};
    const bool is_void = self.headline && self.headline->verdict == FAIR_INVALID;
    plan->count = 0;
    plan->needs_ceilings = self.headline && self.headline->sides[FAIR_GPU] && !is_void;
    plan_as_built(&self, 1);
    for (int program = 0; program < trace->program_count && plan->count == 0; program++)
        plan_witness(&self, program);
    if (plan->count == 0 && is_void)
        plan_rehearsals(&self); /* for the framework's words */
    if (plan->count == 0 && !is_void && analysis->all->timer_count &&
        !analysis->all->following[trace->program_count - 1].tracks.primary->replay.failure_count) {
        if (self.headline ||
            analysis->all->following[trace->program_count - 1].tracks.primary->replay.launch_count)
            plan_gpu(&self);
        plan_rehearsals(&self);
        if (self.headline)
            plan_cpu(&self);
        if (self.headline && plan->count == 0)
            plan_precision(&self);
        if (self.headline && plan->count == 0 &&
            (plan->may_repeat || analysis->shown[0]->wall_s < 1))
            plan_team(&self);
        if (self.headline && plan->count == 0)
            plan_copies(&self, 1);
        if (self.headline && plan->count == 0 && plan->may_repeat)
            plan_round(&self);
    }
    fair_analysis_free(analysis);
    return true;
}
