/* The verdict on one comparison, and the findings that are about the comparison as a whole. */
#include "commands/audit/judge/analysis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For a baseline that is optimised and on all cores, where only tuning flags make the gap. */
static const double tuning_margin = 3;

double fair_overstatement_limit(const fair_comparison *pair) {
    const bool only_tuning =
        pair->tuning_gain > 1 && !fair_step_for(pair, FAIR_COPIED | FAIR_WITH_OPENMP) &&
        pair->claim / pair->fair.value / pair->tuning_gain <= FAIR_CLAIM_MARGIN;
    return only_tuning ? tuning_margin : FAIR_CLAIM_MARGIN;
}

/* As in `claim`, the cores that a stated baseline leaves idle widen what is plausible. */
double fair_ceiling_ratio(const fair_analysis *analysis) {
    const fair_audit_ceilings *cpu = &analysis->trace->ceilings[FAIR_CPU],
                              *gpu = &analysis->trace->ceilings[FAIR_GPU];
    const double compute = gpu->gflops / cpu->gflops, bandwidth = gpu->gbps / cpu->gbps;
    return compute > 0 && bandwidth > 0
               ? fmax(compute, bandwidth) * analysis->trace->cores / analysis->cores
               : (double)NAN;
}

static fair_verdict verdict_at(const fair_analysis *analysis, const fair_comparison *pair,
                               double lowered_by) {
    const double gap = pair->claim / pair->fair.value * lowered_by;
    const bool is_implausible =
        pair->fair.value / lowered_by > FAIR_PAPER_MARGIN * fair_ceiling_ratio(analysis);

    /* More cores are the least of what an interpreter's loop lacks, and no rebuild shows the rest.
     */
    if (is_implausible && fair_is_interpreted(pair->sides[FAIR_CPU]))
        return FAIR_IMPLAUSIBLE;
    if (gap > (lowered_by > 1 ? FAIR_CLAIM_MARGIN : fair_overstatement_limit(pair)))
        return FAIR_OVERSTATED;
    if (is_implausible)
        return FAIR_IMPLAUSIBLE;
    return gap < 1 / FAIR_CLAIM_MARGIN ? FAIR_UNDERSTATED : FAIR_SUPPORTED;
}

/* Why a verdict from the measured steps cannot stand; or NULL. */
static const char *doubt_about(const fair_analysis *analysis, const fair_comparison *pair,
                               fair_verdict verdict) {
    const fair_timing *cpu = pair->sides[FAIR_CPU], *gpu = pair->sides[FAIR_GPU];
    if (isnan(fair_figure_of(gpu, fair_own_runs(gpu), FAIR_WARM)))
        return "Records of the GPU's work were lost, or the program ended first, so its time is "
               "not known.";
    if (!(pair->claim > 0 && pair->fair.value > 0 && isfinite(pair->claim + pair->fair.value)))
        return "One of the timers read no time at all.";
    if (fair_work_vanishes(cpu, FAIR_UNOPTIMISED, 0))
        return "The CPU's timer holds none of its work; make the program use the result.";
    if (fair_hides_first_call(gpu))
        return "The GPU's timer holds a first call, whose statements were not rehearsed. Run them "
               "once before it, and audit it again.";
    if (verdict == FAIR_OVERSTATED)
        return NULL;
    if (analysis->trace->programs[0].optimised == FAIR_NO &&
        fair_work_vanishes(cpu, 0, FAIR_OPTIMISED))
        return "Once optimised, the CPU's timer holds none of its work, so its fair time is not "
               "known; make the program use the result.";
    if (pair->claim_is_bound)
        return "As built, the baseline did not finish, and what it took until then proves no gap; "
               "raise --budget.";
    if (verdict == FAIR_UNDERSTATED && fair_lacked_gpu(gpu, fair_own_runs(gpu)))
        return "The kernels had to wait for the card, so the GPU's times are too long; use one "
               "that nothing else is using.";
    if (verdict_at(analysis, pair, pair->unmeasured) != verdict)
        return "The baseline was not measured on all cores, which could change the verdict; audit "
               "the program again with a --budget above 0.";
    if (pair->is_incomplete)
        return "A fault was found whose effect needs a rebuild; give audit the sources, or "
               "--build, with a --budget above 0.";
    if (verdict == FAIR_SUPPORTED && pair->answers == FAIR_AGREES_AS_DOUBLE)
        return "The CPU computes in double and the GPU in float, which may make up to half of the "
               "speedup. Give both one type, and audit it again.";
    if (verdict == FAIR_SUPPORTED && fair_gpu_has_fewer_bits(pair) && !pair->float_step)
        return "The GPU computes with fewer bits than the CPU, which may make half of the speedup "
               "or more. Give both one dtype, and audit it again.";
    return NULL;
}

void fair_give_verdict(const fair_analysis *analysis, fair_comparison *pair) {
    const fair_timing *gpu = pair->sides[FAIR_GPU];
    pair->verdict = FAIR_INCONCLUSIVE;
    if (!gpu)
        return;
    if (gpu->tracks->primary->replay.failure_count || pair->lacks_gpu_work) {
        pair->verdict = FAIR_INVALID;
        pair->reason = pair->lacks_gpu_work
                           ? "The figure for the GPU holds no work on a GPU."
                           : "A kernel did not run to its end, so the times mean nothing.";
        return;
    }
    const fair_verdict verdict = verdict_at(analysis, pair, 1);
    pair->reason = doubt_about(analysis, pair, verdict);
    pair->verdict = pair->reason ? FAIR_INCONCLUSIVE : verdict;
    if (pair->verdict == FAIR_IMPLAUSIBLE)
        pair->reason =
            fair_is_interpreted(pair->sides[FAIR_CPU])
                ? "The chips do not allow such a gap. The rest is the cost of Python's interpreter."
                : "That fair figure is more than the chips allow. The rest lies in the baseline's "
                  "code.";
}

/* ---- Findings */

static void judge_idle_gpu(const fair_analysis *analysis, const fair_comparison *pair) {
    const fair_timing *gpu = pair->sides[FAIR_GPU];
    const fair_printed *printed = fair_printed_of(gpu);
    const fair_number *number =
        printed ? fair_printed_in(&analysis->all->following[gpu->program], printed->number,
                                  analysis->shown[gpu->program])
                : NULL;
    const char *line = number ? number->line + strspn(number->line, " \t") : "";
    const int length = (int)fmin((double)strcspn(line, "\r\n"), 120);
    fair_add_timer_finding(analysis, gpu, NULL, (fair_finding){FAIR_RULE_NO_GPU_WORK},
                           "%s%.*s%s, and no kernel is launched within this timer%s.",
                           length ? "The program prints \"" : "This is the --gpu program", length,
                           line, length ? "\"" : "",
                           gpu->tracks->primary->replay.launch_count ? "" : ", or anywhere else");
}

static void judge_answers(const fair_analysis *analysis, const fair_comparison *pair) {
    const fair_timing *cpu = pair->sides[FAIR_CPU], *gpu = pair->sides[FAIR_GPU];
    const fair_finding unequal = {FAIR_RULE_UNEQUAL_WORK, .effect = pair->cpu_jobs};
    if (pair->cpu_jobs > 0 && pair->answers == FAIR_AGREES_IN_PART)
        fair_add_timer_finding(analysis, cpu, NULL, unequal,
                               "The two results begin alike, but the CPU's is %s as large.",
                               fair_factor(pair->cpu_jobs).text);
    else if (pair->cpu_jobs > 0)
        fair_add_timer_finding(
            analysis, cpu, NULL, unequal,
            "The CPU takes %s parallel steps and the GPU %s, and they end with different results.",
            fair_whole(cpu->first[FAIR_REGIONS]).text, fair_whole(gpu->first[FAIR_LAUNCHES]).text);
    else if (pair->answers == FAIR_DIFFERS)
        fair_add_timer_finding(analysis, gpu, NULL, (fair_finding){FAIR_RULE_ANSWERS_DIFFER},
                               "What is downloaded after this work matches none of the arrays of "
                               "its size that the baseline wrote.");
    if (pair->answers == FAIR_AGREES_AS_DOUBLE || pair->answers == FAIR_AGREES_AS_FLOAT) {
        const bool favours_gpu = pair->answers == FAIR_AGREES_AS_DOUBLE;
        fair_add_timer_finding(
            analysis, cpu, NULL, (fair_finding){FAIR_RULE_UNEQUAL_PRECISION, .minor = !favours_gpu},
            "The CPU's result is in %s and the GPU's in %s. They agree after conversion.",
            favours_gpu ? "double" : "float", favours_gpu ? "float" : "double");
    }
}

static void judge_headline(const fair_analysis *analysis, const fair_comparison *pair) {
    const fair_timing *gpu = pair->sides[FAIR_GPU];
    if (pair->verdict == FAIR_OVERSTATED)
        fair_add_timer_finding(
            analysis, gpu, NULL,
            (fair_finding){FAIR_RULE_CLAIM_OVERSTATED, .effect = pair->claim / pair->fair.value},
            "The program gives %s%s here. Measured fairly, the same timers give %s.",
            pair->claim_is_bound ? "at least " : "", fair_factor(pair->claim).text,
            fair_factor(pair->fair.value).text);
    if (pair->resident.value > FAIR_PAPER_MARGIN * fair_ceiling_ratio(analysis))
        fair_add_timer_finding(
            analysis, pair->sides[FAIR_CPU], NULL,
            (fair_finding){pair->verdict == FAIR_IMPLAUSIBLE ? FAIR_RULE_CLAIM_IMPLAUSIBLE
                                                             : FAIR_RULE_SLOW_BASELINE,
                           .effect = pair->resident.value / fair_ceiling_ratio(analysis)},
            "Even at its best, on all cores, it is %s slower than the GPU, while the chips' "
            "ceilings "
            "differ by at most %s.",
            fair_factor(pair->resident.value).text, fair_factor(fair_ceiling_ratio(analysis)).text);
}

void fair_judge_claims(const fair_analysis *analysis) {
    for (const fair_comparison *pair = analysis->comparisons;
         pair < analysis->comparisons + analysis->count && pair->sides[FAIR_GPU]; pair++) {
        const double effect = pair->printed_scale[FAIR_CPU] / pair->printed_scale[FAIR_GPU] *
                              pair->scale[FAIR_GPU] / pair->scale[FAIR_CPU];
        if (pair == analysis->comparisons)
            judge_headline(analysis, pair);
        if (pair->lacks_gpu_work)
            judge_idle_gpu(analysis, pair);
        if (pair->misreport && (pair->speedup || pair == analysis->comparisons))
            fair_add_timer_finding(
                analysis, pair->sides[FAIR_GPU], NULL,
                (fair_finding){FAIR_RULE_MISREPORTED, .effect = effect},
                "What is printed makes the speedup %s as %s as the timers read: %s.",
                fair_factor(fmax(effect, 1 / effect)).text, effect > 1 ? "high" : "low",
                pair->misreport);
        if (!pair->is_aside)
            judge_answers(analysis, pair);
    }
}
