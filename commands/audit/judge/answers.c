/* What the observed arrays show: which timing computes the answers, whether both sides get the
 * same, and whether a rebuild keeps them. */
#include "commands/audit/judge/analysis.h"

#include <math.h>

/* Printed results are the same if they are this close, or both too small to be more than an error.
 */
static const double printed_tolerance = 1e-3;

enum { LEAST_STEPS = 20 };

static bool has_build(const fair_run *run, unsigned changes) {
    return !((run->changes ^ changes) & FAIR_REBUILT & FAIR_CPU_CHANGES);
}

static const fair_run *observed_run(const fair_timing *timing, unsigned changes) {
    const fair_trace *trace = timing->tracks->trace;
    const fair_run *found = NULL;
    for (const fair_run *run = trace->runs; run < trace->runs + trace->run_count; run++)
        if (run->program == timing->program && run->array_count &&
            timing->tracks->aligned[run - trace->runs] &&
            (changes ? has_build(run, changes) : !found || run->changes < found->changes))
            found = run;
    return found;
}

static bool is_written_by(const fair_timing *timing, const fair_written_array *array) {
    const fair_term *term = timing->quantity.terms;
    const fair_interval *first =
        fair_intervals_of(timing->tracks, term->track, timing->tracks->primary)->intervals +
        term->first;
    const uint32_t offset = timing->start - fair_reading_number(timing, timing->start);
    if (array->until + offset <= timing->start || array->until + offset > timing->stop)
        return false;
    for (const fair_interval *interval = first;
         interval < first + (size_t)term->count * term->stride; interval += term->stride)
        if (interval->start <= array->since + offset && array->until + offset <= interval->stop)
            return true;
    return false;
}

static double largest_written(const fair_timing *timing, const fair_run *run) {
    double bytes = 0;
    for (size_t i = 0; i < run->array_count; i++)
        bytes = is_written_by(timing, &run->arrays[i]) ? fmax(bytes, run->arrays[i].bytes) : bytes;
    return bytes;
}

static bool agrees(fair_match match) {
    return match >= FAIR_AGREES_AS_DOUBLE;
}

bool fair_wrote_answers(const fair_timing *cpu, const fair_timing *gpu) {
    if (fair_is_in_python(cpu))
        return fair_results_agree(cpu, gpu);
    const fair_run *run = observed_run(cpu, 0);
    const uint32_t from = fair_reading_number(gpu, gpu->start),
                   to = fair_reading_number(gpu, gpu->stop);
    uint32_t next = UINT32_MAX; /* when the GPU's first results after its start were seen */
    for (size_t i = 0; run && i < run->array_count; i++)
        if (run->arrays[i].partner_until > from && run->arrays[i].partner_until < next &&
            agrees(run->arrays[i].match))
            next = run->arrays[i].partner_until;
    for (size_t i = 0; run && i < run->array_count; i++) {
        const fair_written_array *array = &run->arrays[i];
        if (agrees(array->match) && array->partner_until > from &&
            (array->partner_until <= to + 1 || array->partner_until == next) &&
            is_written_by(cpu, array))
            return true;
    }
    return false;
}

static bool wrote_any(const fair_timing *timing, bool inputs) {
    const fair_run *run = observed_run(timing, 0);
    for (size_t i = 0; run && i < run->array_count; i++)
        if ((inputs ? run->arrays[i].uploaded : agrees(run->arrays[i].match)) &&
            is_written_by(timing, &run->arrays[i]))
            return true;
    return false;
}

bool fair_wrote_any_answers(const fair_timing *timing) {
    return wrote_any(timing, false);
}

bool fair_wrote_inputs(const fair_timing *cpu) {
    return wrote_any(cpu, true) && !wrote_any(cpu, false);
}

bool fair_wrote_first_data(const fair_timing *cpu) {
    const fair_run *run = observed_run(cpu, 0);
    const double largest = fair_written_bytes(cpu);
    for (size_t i = 0; run && i < run->array_count; i++)
        if (run->arrays[i].is_source && run->arrays[i].bytes == largest &&
            is_written_by(cpu, &run->arrays[i]))
            return !wrote_any(cpu, false);
    return false;
}

double fair_written_bytes(const fair_timing *cpu) {
    const fair_run *run = observed_run(cpu, 0);
    return run ? largest_written(cpu, run) : 0;
}

bool fair_wrote_no_inputs(const fair_timing *cpu) {
    return observed_run(cpu, 0) && !fair_wrote_inputs(cpu);
}

/* ---- The two sides */

/* The GPU's results for a timing are those that are seen before its next, of another comparison. */
static uint32_t end_of_results(const fair_analysis *analysis, const fair_timing *gpu) {
    uint32_t end = UINT32_MAX;
    for (size_t i = 0; i < analysis->count; i++) {
        const fair_timing *other = analysis->comparisons[i].sides[FAIR_GPU];
        if (other && other->start >= gpu->stop && other->start < end)
            end = other->start;
    }
    return end == UINT32_MAX ? end : fair_reading_number(gpu, end);
}

/* Each of the CPU's regions is a step where each launch is. A few regions to a step are common, so
 * the counts say something only if the answers differ too. */
static double more_steps(const fair_comparison *pair) {
    const double regions = pair->sides[FAIR_CPU]->first[FAIR_REGIONS],
                 launches = pair->sides[FAIR_GPU]->first[FAIR_LAUNCHES];
    const double ratio = regions * pair->scale[FAIR_CPU] / (launches * pair->scale[FAIR_GPU]);
    const bool explained = ratio < 1.5 || (ratio < 4.5 && fabs(ratio - round(ratio)) < 0.05);
    return regions < LEAST_STEPS || launches < LEAST_STEPS || explained ||
                   pair->sides[FAIR_GPU]->kernels > 1
               ? 0
               : ratio;
}

/* A warm-up may have written the answers before the timer did, and the GPU's may have been fetched
 * after its warm-up. So agreement counts from anywhere before, and a difference only from within.
 */
void fair_compare_answers(const fair_analysis *analysis, fair_comparison *pair) {
    const fair_timing *cpu = pair->sides[FAIR_CPU], *gpu = pair->sides[FAIR_GPU];
    const fair_run *run = gpu ? observed_run(cpu, 0) : NULL;
    if (gpu && !pair->lacks_gpu_work && fair_results_agree(cpu, gpu))
        pair->answers = FAIR_AGREES;
    if (!run || pair->lacks_gpu_work || fair_is_in_python(cpu))
        return;
    const uint32_t from = fair_reading_number(gpu, gpu->start), end = end_of_results(analysis, gpu);
    const uint32_t cpu_stop = fair_reading_number(cpu, cpu->stop);
    const fair_written_array none = {0}, *own = &none, *earlier = &none, *anywhere = &none;
    for (const fair_written_array *array = run->arrays; array < run->arrays + run->array_count;
         array++) {
        const bool fresh = array->partner_until > from && array->partner_until <= end,
                   written = is_written_by(cpu, array);
        const fair_written_array **best = written && fresh ? &own
                                          : fresh          ? &earlier
                                          : written        ? &anywhere
                                                           : NULL;
        if (best && !array->uploaded && array->until <= cpu_stop && array->match > (*best)->match)
            *best = array;
    }
    pair->answers = agrees(own->match)                                       ? own->match
                    : agrees(earlier->match)                                 ? earlier->match
                    : own->match >= FAIR_DIFFERS || !agrees(anywhere->match) ? own->match
                                                                             : anywhere->match;
    if (cpu->program != gpu->program && !agrees(pair->answers)) /* their inputs may differ */
        pair->answers = FAIR_NO_PARTNER;
    const double counted = pair->scale[FAIR_CPU] * cpu->first[FAIR_INTERVALS] /
                           (pair->scale[FAIR_GPU] * gpu->first[FAIR_INTERVALS]);
    if (pair->answers == FAIR_AGREES_IN_PART &&
        own->bytes * fmin(1, counted) > FAIR_CLAIM_MARGIN * own->partner_bytes)
        pair->cpu_jobs = own->bytes * fmin(1, counted) / own->partner_bytes;
    if (pair->answers == FAIR_DIFFERS || pair->answers == FAIR_DIFFERS_ON_DEVICE)
        pair->cpu_jobs = more_steps(pair);
}

/* ---- A rebuild */

static fair_known keeps_arrays(const fair_timing *cpu, const fair_run *run) {
    const double largest = largest_written(cpu, run);
    bool changed = false, kept = false, agreeing = false;
    for (const fair_written_array *array = run->arrays; array < run->arrays + run->array_count;
         array++) {
        const bool counts = 4 * array->bytes >= largest && is_written_by(cpu, array);
        agreeing |= agrees(array->match) && (counts || largest == 0);
        changed |= counts && array->kept == FAIR_NO;
        kept |= counts && array->kept == FAIR_YES;
    }
    return agreeing || (kept && !changed) ? FAIR_YES : changed ? FAIR_NO : FAIR_UNKNOWN;
}

/* The fractions that are printed, come from no clock, and are the same in all plainer runs. */
static fair_known keeps_printed(fair_following *following, const fair_run *run) {
    const fair_trace *trace = following->tracks.trace;
    const fair_numbers *numbers = &following->numbers[following->tracks.primary - trace->runs];
    fair_known kept = FAIR_UNKNOWN;
    for (const fair_number *number = numbers->numbers;
         number < numbers->numbers + numbers->count && kept != FAIR_NO; number++) {
        int witnesses = 0;
        bool steady = number->above < 1 && isfinite(number->value);
        for (const fair_run *other = trace->runs; steady && other < trace->runs + trace->run_count;
             other++) {
            const bool plainer =
                other->program == run->program &&
                !(other->changes &
                  ~(unsigned)(FAIR_OPTIMISED | FAIR_NO_DEVICE_DEBUG | FAIR_WARM_START));
            const fair_number *same = plainer ? fair_printed_in(following, number, other) : NULL;
            steady = !same || same->value == number->value;
            witnesses += same != NULL;
        }
        if (!steady || witnesses < 2)
            continue;
        const fair_number *rebuilt = fair_printed_in(following, number, run);
        kept = rebuilt && fabs(rebuilt->value - number->value) <=
                              printed_tolerance * fmax(1, number->value) + 2 * number->above
                   ? FAIR_YES
                   : FAIR_NO;
    }
    return kept;
}

fair_known fair_keeps_answers(const fair_analysis *analysis, const fair_timing *cpu,
                              unsigned changes) {
    const fair_trace *trace = analysis->trace;
    const fair_run *observed = observed_run(cpu, changes), *run = observed;
    for (size_t i = 0; i < trace->run_count && !run; i++)
        if (trace->runs[i].program == cpu->program && has_build(&trace->runs[i], changes) &&
            !(trace->runs[i].changes & FAIR_COPIED))
            run = &trace->runs[i];
    if (!run || run->summaries || run == cpu->tracks->primary)
        return FAIR_UNKNOWN;
    if (!fair_ran_alike(run, cpu->tracks->primary))
        return FAIR_NO;
    const fair_known arrays = observed ? keeps_arrays(cpu, observed) : FAIR_UNKNOWN;
    const fair_known printed = keeps_printed(&analysis->all->following[cpu->program], run);
    return arrays == FAIR_NO || printed == FAIR_NO ? FAIR_NO
           : arrays == FAIR_YES                    ? arrays
                                                   : printed;
}
