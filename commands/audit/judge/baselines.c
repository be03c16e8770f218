/* Which of the CPU's timings is of the same job as one of the GPU's, where no speedup says so. */
#include "commands/audit/judge/analysis.h"

#include <math.h>

bool fair_is_in_a_speedup(const fair_analysis *analysis, const fair_timing *timing) {
    for (size_t i = 0; i < analysis->count; i++)
        if (analysis->comparisons[i].speedup && (analysis->comparisons[i].sides[0] == timing ||
                                                 analysis->comparisons[i].sides[1] == timing))
            return true;
    return false;
}

/* ---- Evidence that two timings are of one job */

static double likeness(const fair_strings *a, const fair_strings *b) {
    size_t shared = 0;
    for (size_t i = 0; i < a->count; i++)
        shared += fair_strings_contain(b, a->items[i]);
    return a->count && b->count
               ? (double)shared / (double)(a->count > b->count ? a->count : b->count)
               : 0;
}

/* The timings of one line of code, as for several sizes: how many there are, and this one's place.
 */
typedef struct {
    size_t place, count;
} series;

static series series_of(fair_candidates list, const fair_timing *timing) {
    series found = {0};
    for (size_t i = 0; i < list.count; i++) {
        const fair_timing *other = list.items[i];
        const bool same = fair_same_frame(other->timer->stop, timing->timer->stop) &&
                          other->quantity.count == timing->quantity.count &&
                          (timing->kind != FAIR_CPU_TIMER || fair_is_in_python(timing) ||
                           (other->threads > 1) == (timing->threads > 1));
        found.count += same;
        found.place += same && other->start < timing->start;
    }
    return found;
}

/* A program that begins with the CPU goes on so: a job's CPU timings are those since the GPU's
 * last. */
static bool is_in_same_turn(fair_candidates cpus, fair_candidates gpus, const fair_timing *cpu,
                            const fair_timing *gpu) {
    uint32_t first[2] = {UINT32_MAX, UINT32_MAX};
    for (size_t i = 0; i < cpus.count + gpus.count; i++) {
        const fair_timing *timing = i < cpus.count ? cpus.items[i] : gpus.items[i - cpus.count];
        if (timing->start < first[i >= cpus.count] &&
            (i >= cpus.count || !fair_wrote_inputs(timing)))
            first[i >= cpus.count] = timing->start;
    }
    const bool cpu_leads = first[0] < first[1];
    const fair_timing *early = cpu_leads ? cpu : gpu, *late = cpu_leads ? gpu : cpu;
    const fair_candidates earlies = cpu_leads ? cpus : gpus, lates = cpu_leads ? gpus : cpus;
    uint32_t turn_end = late->start;
    for (size_t i = 0; i < lates.count; i++)
        if (lates.items[i]->start > early->start && lates.items[i]->start < turn_end)
            turn_end = lates.items[i]->start;
    for (size_t i = 0; i < earlies.count; i++)
        if (earlies.items[i]->start > turn_end && earlies.items[i]->start < late->start)
            return false;
    return early->start < late->start;
}

static bool is_a_part(fair_candidates list, const fair_timing *timing) {
    for (size_t i = 0; i < list.count; i++)
        if (fair_timing_encloses(list.items[i], timing))
            return true;
    return false;
}

/* A small job that lost its core in the primary run is still a small one. */
static double undisturbed_s(const fair_timing *cpu) {
    const double wall_s = cpu->first[FAIR_HOST], cpu_s = cpu->first[FAIR_CPU_TIME];
    return wall_s <= cpu_s ? wall_s : fmax(cpu_s, fair_least_of(cpu, (fair_runs){0}, FAIR_HOST));
}

static double evidence_for(const fair_analysis *analysis, fair_candidates cpus,
                           fair_candidates gpus, const fair_timing *cpu, const fair_timing *gpu) {
    const bool apart = cpu->program != gpu->program;
    const fair_printed *one = fair_printed_of(cpu), *other = fair_printed_of(gpu);
    const series own = series_of(cpus, cpu), theirs = series_of(gpus, gpu);
    fair_strings cpu_words = fair_words_before(analysis, cpu),
                 gpu_words = fair_words_before(analysis, gpu);
    const double alike = likeness(&cpu_words, &gpu_words);
    fair_strings_free(&cpu_words);
    fair_strings_free(&gpu_words);
    const double size = fair_rehearsal_of(cpu)->size, other_size = fair_rehearsal_of(gpu)->size;
    return (size && other_size ? size == other_size ? 70 : -30 : 0) +
           50 * fair_wrote_answers(cpu, gpu) - 60 * fair_wrote_inputs(cpu) +
           40 * fair_is_in_a_speedup(analysis, cpu) +
           (apart ? 60 * alike * alike : 20 * alike + 30 * is_in_same_turn(cpus, gpus, cpu, gpu)) +
           60 * (own.count > 1 && own.count == theirs.count && own.place == theirs.place) +
           40 * (one && other && one->number->line == other->number->line) +
           3 * (is_a_part(cpus, cpu) == is_a_part(gpus, gpu)) +
           2 * (cpu->quantity.terms->how == gpu->quantity.terms->how) +
           2 * log10(fmax(undisturbed_s(cpu), 1e-9));
}

/* Two timers that are read equally often go through the same jobs, such as sizes, in step. */
static fair_known are_in_step(const fair_timing *a, const fair_timing *b) {
    const fair_term *ours = a->quantity.terms, *theirs = b->quantity.terms;
    if (a->program != b->program || ours->track == theirs->track ||
        a->tracks->tracks[ours->track].stops != b->tracks->tracks[theirs->track].stops)
        return FAIR_UNKNOWN;
    return ours->first < theirs->first + theirs->count * theirs->stride &&
                   theirs->first < ours->first + ours->count * ours->stride
               ? FAIR_YES
               : FAIR_NO;
}

/* A function that times both sides is called for each job, and has a baseline in the same call. */
static bool is_of_another_call(const fair_timers *all, const fair_timer *cpu,
                               const fair_timer *gpu) {
    for (const fair_timer *other = all->timers; other < all->timers + all->timer_count; other++)
        if (cpu->caller && gpu->caller && other->caller && other != gpu &&
            other->program == gpu->program && cpu->program == gpu->program &&
            !fair_same_frame(cpu->caller, gpu->caller) && fair_same_frame(other->stop, cpu->stop) &&
            fair_same_frame(other->caller, gpu->caller))
            return true;
    return false;
}

/* Whether only this GPU timing, and no other, comes between two of the CPU's. */
static bool are_neighbours(fair_candidates gpus, const fair_timing *gpu, const fair_timing *a,
                           const fair_timing *b) {
    for (size_t i = 0; i < gpus.count; i++) {
        const fair_timing *other = gpus.items[i];
        if (other != gpu && other->program == a->program &&
            (other->start > a->start) != (other->start > b->start))
            return false;
    }
    return true;
}

/* Starting a team may cost a small job more than it takes, but not ten milliseconds. */
static bool is_like(const fair_timing *parallel, const fair_timing *serial) {
    return fair_rehearsal_of(parallel)->size == fair_rehearsal_of(serial)->size &&
           parallel->first[FAIR_HOST] / fair_runs_of_job(parallel) <
               10 * serial->first[FAIR_HOST] / fair_runs_of_job(serial) + 10e-3;
}

/* The same job on threads may write what the serial code has written already, and so leave no trace
 * of its answers. It is timed next to the serial code, and is no slower. */
static const fair_timing *parallel_twin(const fair_timers *all, fair_candidates cpus,
                                        fair_candidates gpus, const fair_timing *gpu,
                                        const fair_timing *serial) {
    const fair_timing *twin = NULL;
    const series own = series_of(cpus, serial);
    for (size_t i = 0; i < cpus.count && serial->threads == 1; i++) {
        const fair_timing *other = cpus.items[i];
        const series theirs = series_of(cpus, other);
        const fair_known in_step = are_in_step(other, serial);
        if (other->timer == serial->timer || is_of_another_call(all, other->timer, serial->timer))
            continue;
        if (other->threads > 1 && !fair_wrote_inputs(other) &&
            (in_step ? in_step == FAIR_YES
                     : own.place == theirs.place && own.count == theirs.count) &&
            is_like(other, serial) &&
            (!fair_is_in_python(serial) || are_neighbours(gpus, gpu, other, serial)) &&
            !fair_timing_encloses(other, serial) && (!twin || other->threads > twin->threads))
            twin = other;
    }
    return twin;
}

/* Where a baseline's timer serves several jobs, each belongs to one of the GPU's. A job whose own
 * was not found must go without. */
static bool is_taken(const fair_analysis *analysis, fair_candidates cpus, fair_candidates gpus,
                     const fair_timing *cpu, const fair_timing *gpu) {
    const double own = evidence_for(analysis, cpus, gpus, cpu, gpu);
    for (size_t i = 0; i < gpus.count && series_of(cpus, cpu).count > 1; i++)
        if (gpus.items[i]->timer == gpu->timer &&
            evidence_for(analysis, cpus, gpus, cpu, gpus.items[i]) > own + 65)
            return true;
    return false;
}

const fair_timing *fair_best_baseline(const fair_analysis *analysis, fair_candidates cpus,
                                      fair_candidates gpus, const fair_timing *gpu) {
    const fair_timing *best = NULL;
    double most = -INFINITY;
    for (size_t i = 0; i < cpus.count; i++) {
        const fair_timing *cpu = cpus.items[i];
        if (gpu && (are_in_step(cpu, gpu) == FAIR_NO || fair_timing_encloses(gpu, cpu) ||
                    is_of_another_call(analysis->all, cpu->timer, gpu->timer)))
            continue;
        const double evidence = gpu ? evidence_for(analysis, cpus, gpus, cpu, gpu)
                                    : log10(undisturbed_s(cpu)) - 6 * fair_wrote_inputs(cpu);
        best = cpu != gpu && evidence > most ? cpu : best;
        most = cpu != gpu ? fmax(most, evidence) : most;
    }
    if (best && gpu && is_taken(analysis, cpus, gpus, best, gpu))
        return NULL;
    const fair_timing *twin = best ? parallel_twin(analysis->all, cpus, gpus, gpu, best) : NULL;
    return twin ? twin : best;
}
