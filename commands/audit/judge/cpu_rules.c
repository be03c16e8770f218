/* The rules about the CPU's baseline, and about clocks. */
#include "commands/audit/judge/analysis.h"

#include <math.h>

static double host_s(const fair_timing *timing, unsigned changes) {
    return fair_figure_of(timing, FAIR_CPU_RUNS(changes), FAIR_HOST) /
           fmax(1, timing->first[FAIR_INTERVALS]);
}

static bool are_together(const fair_timing *timing, uint32_t a, uint32_t b) {
    const fair_moment *moments = timing->tracks->primary->replay.moments;
    const fair_record *first = moments[a < b ? a : b].reading,
                      *second = moments[a < b ? b : a].reading;
    return first->process == second->process &&
           fair_ns_to_s(second->start_ns - first->end_ns) <
               fmin(200e-6, 0.05 * timing->first[FAIR_AWAITED]);
}

/* A program that reads a wall clock at the same points wants the CPU time as such. */
static void judge_cpu_clock(const fair_analysis *analysis, const fair_timing *timing,
                            bool is_compared) {
    const fair_timers *all = analysis->all;
    if (!fair_sums_threads(timing))
        return;
    for (const fair_timing *other = all->timings;
         other < all->timings + all->timing_count && !is_compared; other++)
        if (other->program == timing->program && !fair_is_process_clock(other->timer->clock) &&
            are_together(timing, timing->start, other->start) &&
            are_together(timing, timing->stop, other->stop))
            return;
    const double read_s = fair_figure_of(timing, fair_own_runs(timing), FAIR_READ);
    const double wall_s = fair_figure_of(timing, fair_own_runs(timing), FAIR_AWAITED);
    fair_add_timer_finding(
        analysis, timing, NULL,
        (fair_finding){FAIR_RULE_CPU_TIME_CLOCK, .effect = fmax(1, read_s / wall_s)},
        "This clock adds up the time of %d threads. It read %s while %s passed%s.", timing->threads,
        fair_seconds(read_s).text, fair_seconds(wall_s).text,
        read_s < 1.1 * wall_s ? ", as they had no more than one core between them here" : "");
}

/* The program's own rounding counts as the clock's. */
static void judge_resolution(const fair_analysis *analysis, const fair_timing *timing) {
    static const double ticks_s[FAIR_CLOCK_COUNT] = {[FAIR_CLOCK_COARSE] = 4e-3,
                                                     [FAIR_CLOCK_CLOCK] = 1e-6,
                                                     [FAIR_CLOCK_GETTIMEOFDAY] = 1e-6,
                                                     [FAIR_CLOCK_TIME] = 1,
                                                     [FAIR_CLOCK_EVENT] = 0.5e-6};
    const double read_s = timing->first[FAIR_READ] / fmax(1, timing->first[FAIR_INTERVALS]);
    const double digit_s = timing->time ? 2 * timing->time->number->below / timing->time->factor /
                                              fmax(1, timing->first[FAIR_INTERVALS])
                                        : 0;
    const double tick_s = fmax(ticks_s[timing->timer->clock], digit_s / 3);
    if (read_s < 10 * tick_s && !timing->stops_early)
        fair_add_timer_finding(analysis, timing, NULL, (fair_finding){FAIR_RULE_TIMER_TOO_COARSE},
                               "The interval is %s, and it is %s %s.", fair_seconds(read_s).text,
                               digit_s / 3 < tick_s ? "read in ticks of" : "printed in steps of",
                               fair_seconds(digit_s / 3 < tick_s ? tick_s : digit_s).text);
}

static void judge_dead_work(const fair_analysis *analysis, const fair_timing *timing) {
    const bool already = fair_work_vanishes(timing, FAIR_UNOPTIMISED, 0);
    if (already || fair_work_vanishes(timing, 0, FAIR_OPTIMISED))
        fair_add_timer_finding(analysis, timing, NULL, (fair_finding){FAIR_RULE_DEAD_WORK},
                               "The work takes %s unoptimised and %s optimised, so the compiler %s "
                               "it or %s it out of the timer.",
                               fair_seconds(host_s(timing, already ? FAIR_UNOPTIMISED : 0)).text,
                               fair_seconds(host_s(timing, already ? 0 : FAIR_OPTIMISED)).text,
                               already ? "has removed" : "can remove", already ? "moved" : "move");
}

static const char *name_of_padding(double startup_s, double cuda_s, double printing_s) {
    if (startup_s > (cuda_s + printing_s) / 2)
        return "CUDA's start-up";
    if (cuda_s > 10 * printing_s)
        return "GPU copies and waits";
    return printing_s > 10 * cuda_s ? "printing" : "GPU copies, waits and printing";
}

static void judge_padding(const fair_analysis *analysis, const fair_timing *timing) {
    const fair_runs own = fair_own_runs(timing);
    const double cuda_s = fair_figure_of(timing, own, FAIR_IN_CUDA),
                 printing_s = fair_figure_of(timing, own, FAIR_IN_PRINTING);
    const double work_s = fair_figure_of(timing, own, FAIR_HOST);
    if (fair_is_padded(timing))
        fair_add_timer_finding(
            analysis, timing, NULL,
            (fair_finding){FAIR_RULE_BASELINE_PADDED, .effect = 1 + (cuda_s + printing_s) / work_s},
            "Beside %s of computing, the CPU's timer holds %s of %s.", fair_seconds(work_s).text,
            fair_seconds(cuda_s + printing_s).text,
            name_of_padding(fair_figure_of(timing, own, FAIR_IN_CONTEXT), cuda_s, printing_s));
}

/* ---- Faults whose effect is a step of the ladder */

/* From the first of those changes' steps to the last. Returns false if there is none. */
static bool add_step_finding(const fair_analysis *analysis, const fair_comparison *pair,
                             const fair_frame *frame, fair_finding finding, unsigned changes,
                             const char *cause, const char *remedy) {
    const fair_step *step = fair_step_for(pair, changes);
    if (!step)
        return false;
    const fair_step *last = fair_step_for(pair, changes & ~step->change);
    last = last ? last : step;
    const double before_s = step[-1].figures.cpu_s;
    const double gain = before_s / step->figures.cpu_s *
                        (last == step ? 1 : last[-1].figures.cpu_s / last->figures.cpu_s);
    finding.effect = fmax(1, gain);
    fair_add_timer_finding(analysis, pair->sides[FAIR_CPU], frame, finding,
                           "%s It takes %s%s, and %s %s.", cause,
                           step[-1].figures.basis == FAIR_BOUND ? "over " : "",
                           fair_seconds(before_s).text, fair_seconds(before_s / gain).text, remedy);
    return true;
}

static void judge_build(const fair_analysis *analysis, const fair_comparison *pair) {
    const fair_timing *cpu = pair->sides[FAIR_CPU];
    const fair_program *program = &analysis->trace->programs[cpu->program];
    const bool plain = program->optimised == FAIR_NO, fast = fair_step_for(pair, FAIR_FAST_MATH);
    const fair_finding unoptimised = {FAIR_RULE_UNOPTIMISED_BASELINE},
                       ignored = {FAIR_RULE_OPENMP_IGNORED};
    const char *flags =
        !fast ? "with -O3 -march=native"
        : fair_keeps_answers(analysis, cpu, FAIR_OPTIMISED | FAIR_FAST_MATH) == FAIR_YES
            ? "with -O3 -march=native -ffast-math, to the same answers"
            : "with -O3 -march=native -ffast-math, whose answers were not checked";
    const double tuned_s = host_s(cpu, FAIR_OPTIMISED);
    const double openmp_s = fair_figure_of(cpu, (fair_runs){FAIR_WITH_OPENMP, 0}, FAIR_HOST);
    if (plain &&
        !add_step_finding(analysis, pair, NULL, unoptimised, FAIR_OPTIMISED | FAIR_FAST_MATH,
                          "The host code is built without -O.", flags))
        fair_add_timer_finding(
            analysis, cpu, NULL,
            (fair_finding){unoptimised.rule, .minor = tuned_s > FAIR_EMPTY_TIMER_S},
            "The host code is built without -O. %s",
            tuned_s > FAIR_EMPTY_TIMER_S ? "Here that costs little."
                                         : "What that costs was not measured.");
    if (!plain && pair->tuning_gain > 1.25)
        add_step_finding(analysis, pair, NULL,
                         (fair_finding){FAIR_RULE_UNTUNED_BASELINE,
                                        .minor = pair->tuning_gain < FAIR_CLAIM_MARGIN},
                         FAIR_OPTIMISED | FAIR_FAST_MATH,
                         "The host code is optimised, but not for this processor.", flags);
    if (program->optimised == FAIR_UNKNOWN && isnan(tuned_s) && !fair_is_in_python(cpu))
        fair_document_not_checked(analysis->document, "optimisation of the baseline",
                                  "the program does not show one level for all of its code; give "
                                  "audit the sources, or --build");
    if (program->ignored_pragma.line &&
        !add_step_finding(analysis, pair, &program->ignored_pragma, ignored, FAIR_WITH_OPENMP,
                          "This file is built without -fopenmp.", "with it"))
        fair_add_timer_finding(
            analysis, NULL, &program->ignored_pragma,
            (fair_finding){ignored.rule, .minor = openmp_s > FAIR_EMPTY_TIMER_S},
            "This file is built without -fopenmp.%s",
            openmp_s > FAIR_EMPTY_TIMER_S ? " Here the baseline gains little from it." : "");
    add_step_finding(analysis, pair, NULL, (fair_finding){FAIR_RULE_PAGE_FAULTS_TIMED},
                     FAIR_TOUCHED, "The baseline is the first to touch its memory.",
                     "with the pages in place");
    add_step_finding(analysis, pair, NULL, (fair_finding){FAIR_RULE_DENORMALS}, FAIR_FLUSHED,
                     "The baseline computes with subnormal numbers.", "with them flushed to zero");
}

/* A one-thread timing beside one that uses more is only a note. */
static void judge_single_thread(const fair_analysis *analysis, const fair_comparison *pair) {
    const fair_timers *all = analysis->all;
    const fair_timing *cpu = pair->sides[FAIR_CPU];
    fair_finding finding = {FAIR_RULE_SINGLE_THREAD_BASELINE};
    if (cpu->threads < 1 || 2 * cpu->threads > analysis->cores || cpu->first[FAIR_HOST] < 10e-6 ||
        fair_work_vanishes(cpu, FAIR_UNOPTIMISED, 0))
        return;
    for (const fair_timing *other = all->timings; other < all->timings + all->timing_count; other++)
        finding.minor |= other->kind == FAIR_CPU_TIMER && other->program == cpu->program &&
                         other->is_printed && other->threads > cpu->threads;
    fair_label cause;
    snprintf(cause.text, sizeof cause.text, "The baseline uses %d of %d cores.", cpu->threads,
             analysis->cores);
    if (!add_step_finding(analysis, pair, NULL, finding, FAIR_WITH_OPENMP | FAIR_COPIED, cause.text,
                          "on all of them"))
        fair_add_timer_finding(analysis, cpu, NULL, finding,
                               "%s On all of them it could be up to %s as fast.", cause.text,
                               fair_factor((double)analysis->cores / cpu->threads).text);
}

/* ---- The machine */

static void judge_scatter(const fair_analysis *analysis, const fair_timing *timing) {
    const fair_samples runs = fair_samples_of(timing, FAIR_AS_BUILT, FAIR_READ);
    const double low_s = fair_quantile(runs.values, runs.count, 0.25);
    const double high_s = fair_quantile(runs.values, runs.count, 0.75);
    if (runs.count >= FAIR_LEAST_SAMPLES - 1 && low_s > 1e-3 && high_s > 1.25 * low_s)
        fair_add_timer_finding(
            analysis, timing, NULL, (fair_finding){FAIR_RULE_NOISY_MACHINE},
            "Over %zu runs, the middle half of this timer's readings lie from %s to %s.",
            runs.count, fair_seconds(low_s).text, fair_seconds(high_s).text);
}

/* The rules about threads hold back on such a timer, and their silence is no pass. */
static void note_unseen_threads(const fair_analysis *analysis, const fair_timing *timing) {
    const double wall_s = timing->first[FAIR_HOST], cpu_s = timing->first[FAIR_CPU_TIME];
    const int number = fair_timer_number(analysis, timing->timer);
    if (timing->in_region)
        fair_document_not_checked(analysis->document, "the baseline's use of cores",
                                  "T%d is read inside a parallel region, where threads that work "
                                  "cannot be told from threads that wait",
                                  number);
    else if (wall_s >= 0.01 && cpu_s < wall_s / 2)
        fair_document_not_checked(
            analysis->document, "the baseline's use of cores",
            "T%d took %s but only %s of CPU time: the machine was busy, or the program waits. Its "
            "times may mislead, and faults of threading may be missed",
            number, fair_seconds(wall_s).text, fair_seconds(cpu_s).text);
}

void fair_judge_cpu_side(const fair_analysis *analysis) {
    const fair_timers *all = analysis->all;
    for (const fair_comparison *pair = analysis->comparisons;
         pair < analysis->comparisons + analysis->count; pair++) {
        const fair_timing *cpu = pair->sides[FAIR_CPU];
        judge_cpu_clock(analysis, cpu, pair->sides[FAIR_GPU]);
        if (pair->is_aside && pair > analysis->comparisons)
            continue;
        judge_dead_work(analysis, cpu);
        judge_padding(analysis, cpu);
    }
    for (const fair_timing *timing = all->timings; timing < all->timings + all->timing_count;
         timing++)
        if (timing->kind == FAIR_CPU_TIMER && !fair_wrote_inputs(timing))
            judge_cpu_clock(analysis, timing, false);
    if (analysis->count == 0)
        return;
    const fair_comparison *headline = analysis->comparisons;
    judge_resolution(analysis, headline->sides[FAIR_CPU]);
    if (headline->sides[FAIR_GPU])
        judge_resolution(analysis, headline->sides[FAIR_GPU]);
    judge_build(analysis, headline);
    judge_single_thread(analysis, headline);
    fair_judge_team(analysis, headline->sides[FAIR_CPU]);
    judge_scatter(analysis, headline->sides[FAIR_CPU]);
    note_unseen_threads(analysis, headline->sides[FAIR_CPU]);
}
