/* What the parts of the judgement share. */
#ifndef FAIR_COMMANDS_AUDIT_JUDGE_ANALYSIS_H
#define FAIR_COMMANDS_AUDIT_JUDGE_ANALYSIS_H

#include "commands/audit/judge/audit.h"
#include "commands/audit/judge/timers.h"
#include "common/fairspeed.h"
#include "validate/findings.h"
#include "validate/ladder_step.h"
#include "validate/verdict.h"

enum { FAIR_MAX_COMPARISONS = 100, FAIR_MAX_STEPS = 32 };

/* A timer around nothing may read this much, since a clock's first call is slow. */
#define FAIR_EMPTY_TIMER_S 50e-6

/* The changes that bear on a CPU's time. */
enum { FAIR_CPU_CHANGES = FAIR_ANY_CHANGE & ~(FAIR_WARM_START | FAIR_NO_DEVICE_DEBUG) };

/* Some of the runs: those that have all of one set of changes and none of another. */
typedef struct {
    unsigned with, without;
} fair_runs;

#define FAIR_AS_BUILT ((fair_runs){0, FAIR_ANY_CHANGE})
#define FAIR_REHEARSED_RUNS                                                                        \
    ((fair_runs){FAIR_REHEARSED, FAIR_ANY_CHANGE & ~(unsigned)FAIR_REHEARSED})
#define FAIR_CPU_RUNS(changes)                                                                     \
    ((fair_runs){(changes)&FAIR_CPU_CHANGES, FAIR_CPU_CHANGES & ~(changes)})

typedef struct {
    const char *name;
    unsigned change; /* that it measures, or 0 */
    fair_ladder_step figures;
} fair_step;

/* One speedup: a job's timing on the CPU against its timing on the GPU. Where a program has no GPU
 * timer, its baseline stands alone, with no timing of the GPU. */
typedef struct {
    const fair_timing *sides[2];
    const fair_printed *speedup; /* if the program prints it */
    bool is_inverse;             /* that has the GPU's time on top */
    bool by_rates;               /* the claim is the ratio of two printed rates */
    bool is_aside;               /* another comparison has a fairer baseline, or the whole job */
    bool lacks_gpu_work;
    double timer_s; /* all that the program spends in the baseline's timer */

    /* From a timing to the time of one job: as the program has it, and as the trace allows. */
    double printed_scale[2], scale[2];
    const char *misreport; /* why they differ, or NULL */

    fair_match answers;
    double cpu_jobs; /* how much more the CPU's job holds, if it is more; otherwise 0 */

    /* From the ladder. */
    double claim;
    bool claim_is_printed, claim_is_bound;
    fair_step steps[FAIR_MAX_STEPS];
    int step_count;
    fair_estimate read, fair, resident, end_to_end;
    double cpu_s, gpu_s, resident_s, copies_s; /* the fair ones; the copies that the timing lacks */
    unsigned cpu_changes, gpu_changes;         /* of the runs that they come from */
    int threads;
    double copies_gain; /* 0 if there were none */
    double unmeasured;  /* the most by which a bound would lower the fair figure; otherwise 1 */
    double
        tuning_gain; /* the part of the gap that flags make for a baseline that is otherwise fair */
    int float_step;  /* the one that brings both sides to float, or 0 */
    bool is_incomplete; /* a fault's effect is unknown */

    fair_verdict verdict;
    const char *reason; /* or NULL */
} fair_comparison;

typedef struct {
    const fair_trace *trace;
    const fair_audit_options *options;
    fair_timers *all;
    int cores; /* that a fair baseline has */
    const fair_timer *named[2];
    const fair_run *shown[2]; /* of each program: the run whose output is judged */
    fair_comparison comparisons[FAIR_MAX_COMPARISONS]; /* the headline first */
    size_t count;
    json_t *document;
} fair_analysis;

/* analysis.c. Fails as bad input if the options name no timer. */
fair_analysis *fair_analyse(const fair_trace *trace, const fair_audit_options *options,
                            fair_error *error);
void fair_analysis_free(fair_analysis *analysis);

/* A figure of a timing from each of those runs. Timed runs go before the others. */
typedef struct {
    double values[FAIR_MAX_RUNS];
    size_t count;
} fair_samples;

fair_samples fair_samples_of(const fair_timing *timing, fair_runs runs, fair_figure figure);
double fair_lower_median(const fair_samples *samples); /* noise only ever adds time */
double fair_figure_of(const fair_timing *timing, fair_runs runs, fair_figure figure);
double fair_least_of(const fair_timing *timing, fair_runs runs, fair_figure figure);

/* The runs that show a timing as its author has it; if those were cut off before it, the nearest.
 */
fair_runs fair_own_runs(const fair_timing *timing);

/* Faults that both the findings and the ladder depend on. */
bool fair_sums_threads(const fair_timing *timing);
bool fair_is_padded(const fair_timing *timing);
bool fair_times_startup(const fair_timing *timing);
bool fair_work_vanishes(const fair_timing *timing, unsigned before, unsigned after);
bool fair_lacked_gpu(const fair_timing *timing, fair_runs runs); /* as on a shared card */

/* Whether a timing is what the program means as one, so that a finding may rest on it. */
bool fair_is_certain(const fair_analysis *analysis, const fair_timing *timing);

/* A finding at a frame, or with NULL at the timing's stop, unless that line has one of the rule. */
void fair_add_timer_finding(const fair_analysis *analysis, const fair_timing *timing,
                            const fair_frame *frame, fair_finding finding, const char *message, ...)
    FAIR_PRINTF(5);

int fair_timer_number(const fair_analysis *analysis, const fair_timer *timer);

/* comparisons.c */
void fair_find_comparisons(fair_analysis *analysis);

/* baselines.c. Without a timing of the GPU's, the best is the longest. NULL if there is none. */
typedef struct {
    const fair_timing **items;
    size_t count;
} fair_candidates;

const fair_timing *fair_best_baseline(const fair_analysis *analysis, fair_candidates cpus,
                                      fair_candidates gpus, const fair_timing *gpu);
bool fair_is_in_a_speedup(const fair_analysis *analysis, const fair_timing *timing);

/* claims.c */
double fair_runs_of_job(const fair_timing *timing);
void fair_find_scales(const fair_analysis *analysis, fair_comparison *pair);
void fair_read_claims(fair_analysis *analysis);

/* A side's time for one job, to the digits that are printed; NaN if it is not printed. */
double fair_printed_seconds(const fair_analysis *analysis, const fair_comparison *pair,
                            fair_side side);

/* labels.c */
const fair_printed *fair_printed_of(const fair_timing *timing); /* its time, its rate or NULL */
fair_strings fair_words_before(const fair_analysis *analysis, const fair_timing *timing);
bool fair_is_called_gpu(const fair_analysis *analysis, const fair_timing *timing);
uint32_t fair_start_of_late_chores(const fair_analysis *analysis); /* a moment, or UINT32_MAX */
bool fair_is_a_chore(const fair_analysis *analysis, const fair_timing *cpu, uint32_t late_start);

/* answers.c */
bool fair_wrote_answers(const fair_timing *cpu, const fair_timing *gpu);
bool fair_wrote_any_answers(const fair_timing *timing);
bool fair_wrote_inputs(const fair_timing *cpu);
bool fair_wrote_no_inputs(const fair_timing *cpu);  /* false also where no run looked */
bool fair_wrote_first_data(const fair_timing *cpu); /* and no answers */
double fair_written_bytes(const fair_timing *cpu);  /* of the largest array; 0 if none was seen */
void fair_compare_answers(const fair_analysis *analysis, fair_comparison *pair);
fair_known fair_keeps_answers(const fair_analysis *analysis, const fair_timing *cpu,
                              unsigned changes);

/* rehearsals.c. All of this is empty, false or 0 for a timing that is not in Python. */
bool fair_is_in_python(const fair_timing *timing);
const fair_rehearsal *fair_rehearsal_of(const fair_timing *timing) FAIR_NEVER_NULL;
bool fair_times_first_call(const fair_timing *timing, fair_side side);
bool fair_hides_first_call(const fair_timing *gpu); /* that no rehearsal could measure */
bool fair_spoils_runs(const fair_timing *timing,
                      uint32_t visit); /* its rehearsal was the last of a run that failed */
bool fair_cpu_runs_ahead(const fair_timing *cpu);
double fair_interpreter_share(const fair_timing *cpu);
bool fair_is_interpreted(const fair_timing *cpu);
double fair_making_share(const fair_timing *timing); /* of its time, for its inputs */
bool fair_makes_inputs_alone(const fair_comparison *pair, fair_side side);
bool fair_gpu_has_fewer_bits(const fair_comparison *pair);
bool fair_results_agree(const fair_timing *cpu, const fair_timing *gpu);

/* spans.c. For a run that has its changes and its timeout. */
void fair_choose_spans(const fair_analysis *analysis, fair_experiment *run);

/* ladder.c, verdict.c */
void fair_climb_ladder(const fair_analysis *analysis, fair_comparison *pair);
const fair_step *fair_step_for(const fair_comparison *pair, unsigned change); /* or NULL */
void fair_give_verdict(const fair_analysis *analysis, fair_comparison *pair);
double fair_overstatement_limit(const fair_comparison *pair);
double fair_ceiling_ratio(const fair_analysis *analysis);

/* The rules. */
void fair_judge_gpu_side(const fair_analysis *analysis);
void fair_judge_cpu_side(const fair_analysis *analysis);
void fair_judge_claims(const fair_analysis *analysis);
void fair_judge_python(const fair_analysis *analysis);
void fair_judge_first_call(const fair_analysis *analysis, const fair_timing *timing, fair_side side,
                           bool minor);
const char *fair_python_fix(const fair_timing *timing, fair_rule_id rule); /* or NULL */
const char *fair_tf32_fix(const fair_timing *gpu);
unsigned fair_team_experiments(const fair_analysis *analysis, const fair_timing *timing);
bool fair_team_gains_nothing(const fair_analysis *analysis, const fair_timing *timing);
void fair_judge_team(const fair_analysis *analysis, const fair_timing *timing);

/* listing.c, results.c */
json_t *fair_timers_json(const fair_analysis *analysis);
json_t *fair_timeline_json(const fair_analysis *analysis);
void fair_write_results(const fair_analysis *analysis);

#endif
