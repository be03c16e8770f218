/* Which timings are compared. A printed speedup says so itself. Otherwise each of the GPU's timings
 * gets the CPU's that has the most evidence for it. */
#include "commands/audit/judge/analysis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WARM_UPS = 3, LEAST_STEPS = 32 };

/* ---- Candidates */

static bool may_be(const fair_analysis *analysis, const fair_timing *timing, fair_side side) {
    if (analysis->named[side])
        return timing->timer == analysis->named[side];
    const int last = analysis->trace->program_count - 1;
    if (timing->program != (side == FAIR_CPU ? 0 : last) ||
        timing->timer == analysis->named[!side] || timing->timer->pairing == FAIR_UNCERTAIN)
        return false;

    /* A --gpu command that launches nothing is still the side that is claimed to be fast. */
    const bool stands_in = last && timing->tracks->primary->replay.launch_count == 0;
    return timing->kind == (side == FAIR_CPU || stands_in ? FAIR_CPU_TIMER : FAIR_GPU_TIMER);
}

static bool is_over_a_gpu_time(const fair_timers *all, const fair_timing *timing) {
    const fair_following *following = &all->following[0];
    for (const fair_printed *ratio = following->printed;
         ratio < following->printed + following->count; ratio++) {
        const fair_timing *bottom = fair_timing_of(all, 0, &ratio->bottom);
        if (fair_timing_of(all, 0, &ratio->top) == timing && bottom &&
            bottom->kind == FAIR_GPU_TIMER && !fair_timing_encloses(bottom, timing))
            return true;
    }
    return false;
}

static bool has_rival(const fair_timers *all, const fair_timing *timing) {
    for (const fair_timing *other = all->timings; other < all->timings + all->timing_count; other++)
        if (other->kind == FAIR_CPU_TIMER && other->timer != timing->timer &&
            !fair_wrote_inputs(other))
            return true;
    return false;
}

/* CUDA starts in whatever call comes first, which may be the wait of a baseline's stopwatch. */
static bool computes_beside_startup(const fair_timers *all, const fair_timing *timing) {
    const double *first = timing->first;
    return first[FAIR_IN_CONTEXT] > 0 && first[FAIR_ALLOCATIONS] + first[FAIR_COPIES] == 0 &&
           first[FAIR_HOST] > first[FAIR_IN_CUDA] / 100 &&
           ((fair_wrote_no_inputs(timing) && !has_rival(all, timing)) ||
            is_over_a_gpu_time(all, timing));
}

/* A timer that also starts CUDA, allocates or uploads prepares the GPU's job, unless it writes the
 * answers. */
static void admit_padded_baselines(fair_timers *all) {
    for (fair_timing *timing = all->timings; timing < all->timings + all->timing_count; timing++)
        if (timing->first[FAIR_LAUNCHES] == 0 && timing->first[FAIR_DOWNLOADED_BYTES] == 0 &&
            timing->program == 0 &&
            (fair_wrote_any_answers(timing) || computes_beside_startup(all, timing)))
            timing->kind = FAIR_CPU_TIMER;
}

/* The least of one size's rounds is also the least of all from there on, so it shows no extent. */
static double merit_of(const fair_analysis *analysis, const fair_timing *timing) {
    const fair_term *term = timing->quantity.terms;
    const double extent = term->how == FAIR_LEAST && !timing->rate ? 2
                          : term->count < 8                        ? 4 * log2(term->count + 0.0)
                                                                   : 100;
    return 1e9 * fair_is_in_a_speedup(analysis, timing) + 1e8 * (term->how != FAIR_MOST) + extent +
           (timing->rate != NULL);
}

/* Of the least, the mean and each round of the same intervals, one figure stands for all, and
 * for the first few rounds if it leaves those out. */
static bool is_summed_up_elsewhere(const fair_analysis *analysis, fair_candidates list,
                                   const fair_timing *timing) {
    const fair_term *own = timing->quantity.terms;
    for (size_t i = 0; i < list.count && timing->quantity.count == 1; i++) {
        const fair_timing *other = list.items[i];
        const fair_term *term = other->quantity.terms;
        const double lead = merit_of(analysis, other) - merit_of(analysis, timing);
        const bool warms_up =
            own->count == 1 && own->first < term->first && term->first < term->count &&
            term->first + term->count == other->tracks->tracks[term->track].stops &&
            term->first <= MOST_WARM_UPS;
        if (other->quantity.count == 1 && other->timer == timing->timer &&
            (warms_up || (other->start < timing->stop && timing->start < other->stop)) &&
            (term->stride != own->stride ||
             term->first % term->stride == own->first % own->stride) &&
            (lead > 0 || (lead == 0 && other < timing)))
            return true;
    }
    return false;
}

static bool may_be_printed(const fair_analysis *analysis, const fair_timing *timing) {
    return timing->is_printed || (!analysis->all->following[timing->program].is_thorough &&
                                  !fair_has_printed_timing(analysis->all, timing->timer));
}

/* Timers that are not printed count only where none is. */
static fair_candidates candidates_for(const fair_analysis *analysis, fair_side side) {
    const fair_timers *all = analysis->all;
    fair_candidates list = {fair_allocate(2 * all->timing_count + 1, sizeof(const fair_timing *))};
    for (int printed = 1; printed >= 0 && list.count == 0; printed--)
        for (const fair_timing *timing = all->timings; timing < all->timings + all->timing_count;
             timing++)
            if (may_be_printed(analysis, timing) == printed && may_be(analysis, timing, side))
                list.items[list.count++] = timing;
    const bool drops_chores =
        side == FAIR_CPU && analysis->trace->program_count == 1 && !analysis->named[FAIR_CPU];
    const uint32_t late_start = drops_chores ? fair_start_of_late_chores(analysis) : UINT32_MAX;
    fair_candidates kept = {list.items + list.count};
    for (size_t i = 0; i < list.count; i++)
        if (fair_is_in_a_speedup(analysis, list.items[i]) ||
            !(is_summed_up_elsewhere(analysis, list, list.items[i]) ||
              (drops_chores && fair_is_a_chore(analysis, list.items[i], late_start))))
            kept.items[kept.count++] = list.items[i];
    return (fair_candidates){
        memmove(list.items, kept.items, kept.count * sizeof(const fair_timing *)), kept.count};
}

/* ---- The list */

static fair_comparison *add_comparison(fair_analysis *analysis, const fair_timing *cpu,
                                       const fair_timing *gpu) {
    for (fair_comparison *pair = analysis->comparisons;
         pair < analysis->comparisons + analysis->count; pair++)
        if (pair->sides[FAIR_CPU] == cpu && pair->sides[FAIR_GPU] == gpu)
            return pair;
    analysis->all->incomplete |= analysis->count == FAIR_MAX_COMPARISONS;
    analysis->count -= analysis->count == FAIR_MAX_COMPARISONS; /* the last are often the largest */
    analysis->comparisons[analysis->count] = (fair_comparison){{cpu, gpu}};
    return &analysis->comparisons[analysis->count++];
}

/* Of two ratios of the same timings, one may be an efficiency or a percentage. */
static void add_printed_speedups(fair_analysis *analysis) {
    const fair_following *following = &analysis->all->following[0];
    for (const fair_printed *ratio = following->printed;
         ratio < following->printed + following->count; ratio++) {
        const fair_timing *sides[] = {fair_timing_of(analysis->all, 0, &ratio->top),
                                      fair_timing_of(analysis->all, 0, &ratio->bottom)};
        for (int inverse = 0; inverse < 2 && sides[0] && sides[1]; inverse++) {
            const fair_timing *cpu = sides[inverse], *gpu = sides[!inverse];
            const bool idle = !may_be(analysis, gpu, FAIR_GPU) && !analysis->named[FAIR_GPU] &&
                              gpu->first[FAIR_COPIES] == 0 && fair_is_called_gpu(analysis, gpu);
            const bool encloses = gpu->kind == FAIR_WHOLE_TIMER &&
                                  !fair_timing_encloses(gpu, cpu) && !analysis->named[FAIR_GPU];
            if (!may_be(analysis, cpu, FAIR_CPU) ||
                !(idle || encloses || may_be(analysis, gpu, FAIR_GPU)) ||
                fair_timing_encloses(gpu, cpu))
                continue;
            fair_comparison *pair = add_comparison(analysis, cpu, gpu);
            if (!pair->speedup ||
                ((pair->is_inverse || fair_is_percentage(pair->speedup->number)) && !inverse))
                *pair = (fair_comparison){{cpu, gpu}, ratio, inverse, .lacks_gpu_work = idle};
            break;
        }
    }
}

static void add_other_pairs(fair_analysis *analysis, fair_candidates cpus, fair_candidates gpus) {
    const bool stands_in = analysis->trace->program_count == 2 && analysis->trace->has_gpu &&
                           !analysis->named[FAIR_GPU] &&
                           !analysis->trace->programs[1].may_use_unseen_gpu;
    for (size_t i = gpus.count > FAIR_MAX_COMPARISONS ? gpus.count - FAIR_MAX_COMPARISONS : 0;
         i < gpus.count; i++) {
        const fair_timing *gpu = gpus.items[i];
        const fair_timing *cpu = fair_is_in_a_speedup(analysis, gpu)
                                     ? NULL
                                     : fair_best_baseline(analysis, cpus, gpus, gpu);
        if (cpu && analysis->count < FAIR_MAX_COMPARISONS)
            add_comparison(analysis, cpu, gpu)->lacks_gpu_work =
                stands_in && gpu->first[FAIR_LAUNCHES] == 0 &&
                !gpu->tracks->primary->replay.unseen_launches;
    }
    for (size_t i = 0; i < cpus.count && analysis->count == 0; i++) {
        const fair_timing *idle = cpus.items[i];
        const fair_timing *cpu =
            idle->tracks->primary->replay.launch_count == 0 && fair_is_called_gpu(analysis, idle)
                ? fair_best_baseline(analysis, cpus, gpus, idle)
                : NULL;
        if (cpu)
            add_comparison(analysis, cpu, idle)->lacks_gpu_work = true;
    }
    const fair_timing *alone =
        analysis->count == 0 ? fair_best_baseline(analysis, cpus, gpus, NULL) : NULL;
    if (alone)
        add_comparison(analysis, alone, NULL);
}

/* Whether the kernels within a timing are versions of the job and not its stages: one that is not
 * the last already has the answers. */
static bool holds_versions(const fair_analysis *analysis, const fair_comparison *whole) {
    const fair_timing *outer = whole->sides[FAIR_GPU];
    uint32_t answered = UINT32_MAX, last = 0;
    for (size_t i = 0; i < analysis->count; i++) {
        const fair_timing *inner = analysis->comparisons[i].sides[FAIR_GPU];
        if (!inner || inner->kernels >= outer->kernels || !fair_timing_encloses(outer, inner))
            continue;
        last = inner->start > last ? inner->start : last;
        if (inner->stop < answered && fair_wrote_answers(whole->sides[FAIR_CPU], inner))
            answered = inner->stop;
    }
    return answered <= last;
}

/* Whether one comparison is a part of each of the other's many steps, whose GPU also does more. */
static bool is_stage_of(const fair_comparison *part, const fair_comparison *whole) {
    const fair_timing *inner = part->sides[FAIR_CPU], *outer = whole->sides[FAIR_CPU];
    return fair_timing_encloses(outer, inner) && inner->first[FAIR_INTERVALS] >= LEAST_STEPS &&
           inner->stop - inner->start > 0.9 * (outer->stop - outer->start) &&
           whole->sides[FAIR_GPU]->kernels > part->sides[FAIR_GPU]->kernels &&
           fair_timing_encloses(whole->sides[FAIR_GPU], part->sides[FAIR_GPU]) &&
           !fair_wrote_inputs(outer);
}

/* A cold round beside warm ones; a serial baseline beside a parallel one; a job that the GPU shares
 * with the CPU's threads; a total around another pair, or around versions; one stage of the GPU's
 * job; and the making of inputs. */
static bool is_aside(const fair_analysis *analysis, const fair_comparison *pair) {
    const fair_timing *cpu = pair->sides[FAIR_CPU], *gpu = pair->sides[FAIR_GPU];
    for (const fair_comparison *other = analysis->comparisons;
         gpu && other < analysis->comparisons + analysis->count; other++) {
        const fair_timing *other_cpu = other->sides[FAIR_CPU], *other_gpu = other->sides[FAIR_GPU];
        if (pair->speedup && !other->speedup)
            continue;
        if (other_gpu->timer == gpu->timer && fair_times_startup(gpu) &&
            !fair_times_startup(other_gpu) &&
            other_gpu->first[FAIR_BLOCKS_RUN] == gpu->first[FAIR_BLOCKS_RUN] &&
            other_gpu->first[FAIR_UPLOADED_BYTES] == gpu->first[FAIR_UPLOADED_BYTES])
            return true;
        if ((other_gpu == gpu && cpu->threads == 1 && other_cpu->threads > 1) ||
            (other_cpu == cpu && gpu->first[FAIR_REGIONS] > 0 &&
             other_gpu->first[FAIR_REGIONS] == 0) ||
            (!pair->speedup &&
             ((fair_timing_encloses(cpu, other_cpu) && !is_stage_of(other, pair)) ||
              is_stage_of(pair, other) ||
              (other_cpu == cpu && other_gpu->kernels > gpu->kernels &&
               fair_timing_encloses(other_gpu, gpu) && !holds_versions(analysis, other)) ||
              (fair_wrote_inputs(cpu) && !fair_wrote_inputs(other_cpu)))))
            return true;
    }
    return gpu && !pair->speedup && holds_versions(analysis, pair);
}

void fair_find_comparisons(fair_analysis *analysis) {
    admit_padded_baselines(analysis->all);
    if (analysis->trace->program_count == 1)
        add_printed_speedups(analysis);
    const fair_candidates cpus = candidates_for(analysis, FAIR_CPU),
                          gpus = candidates_for(analysis, FAIR_GPU);
    add_other_pairs(analysis, cpus, gpus);
    for (fair_comparison *pair = analysis->comparisons;
         pair < analysis->comparisons + analysis->count; pair++) {
        pair->is_aside = is_aside(analysis, pair);
        fair_find_scales(analysis, pair);
    }
    free(cpus.items);
    free(gpus.items);
}
