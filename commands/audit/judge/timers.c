#include "commands/audit/judge/timers.h"

#include "commands/audit/trace/format_one.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Less than this beside copies or waits is the cost of the calls, and no computation. */
static const double least_host_work_s = 200e-6;

typedef struct {
    fair_timers *all;
    int program;
    fair_tracks *tracks;
    bool used[FAIR_NO_SITE + 1];
    bool wants_doubtful;
} finder;

static const fair_interval *first_interval(const fair_tracks *tracks, uint32_t track) {
    return fair_intervals_of(tracks, track, tracks->primary)->intervals;
}

static const fair_stack *stack_at(const fair_run *run, uint32_t moment) {
    return &run->stacks[run->replay.moments[moment].reading->text];
}

/* ---- Timers */

static fair_timer *timer_on(fair_timers *all, int program, uint32_t track) {
    for (fair_timer *timer = all->timers; timer < all->timers + all->timer_count; timer++)
        if (timer->program == program && timer->track == track)
            return timer;
    return NULL;
}

/* The function that holds the timed work is where the two stacks part. */
static void add_timer(finder *self, uint32_t track, fair_pairing pairing) {
    fair_timers *all = self->all;
    const fair_interval *interval =
        track < FAIR_MAX_TRACKS ? first_interval(self->tracks, track) : NULL;
    if (!interval || timer_on(all, self->program, track))
        return;
    all->incomplete |= all->timer_count == FAIR_MAX_TIMERS;
    if (all->timer_count == FAIR_MAX_TIMERS)
        return;
    const fair_stack *start = stack_at(self->tracks->primary, interval->start);
    const fair_stack *stop = stack_at(self->tracks->primary, interval->stop);
    const fair_track *route = &self->tracks->tracks[track];
    int from = start->depth - 1, to = stop->depth - 1;
    while (from > 0 && to > 0 && fair_same_frame(&start->frames[from], &stop->frames[to]))
        from--, to--;
    if (from + 1 < start->depth && to + 1 < stop->depth &&
        fair_same_frame(&start->frames[from], &stop->frames[to]) &&
        strcmp(start->frames[from].function, stop->frames[to].function) != 0)
        from++, to++; /* of a class that is written on one line */
    all->timers[all->timer_count++] =
        (fair_timer){self->program,
                     track,
                     &start->frames[from],
                     &stop->frames[to],
                     to + 1 < stop->depth ? &stop->frames[to + 1] : NULL,
                     route->clock,
                     route->clock == FAIR_CLOCK_EVENT ? FAIR_BY_EVENTS : pairing};
    self->used[route->start] = self->used[route->stop] = true;
}

static void add_timer_between(void *context, uint32_t start, uint32_t stop, fair_pairing pairing) {
    finder *self = context;
    if (pairing != FAIR_UNCERTAIN || self->wants_doubtful)
        add_timer(self, fair_track_between(self->tracks, start, stop), pairing);
}

static bool is_in_old_reruns(const finder *self, uint32_t track) {
    const fair_trace *trace = self->tracks->trace;
    for (const fair_run *run = trace->runs; run < trace->runs + trace->run_count; run++) {
        const fair_interval *interval = run->summaries ? first_interval(self->tracks, track) : NULL;
        if (interval && fair_summary_of(run, stack_at(self->tracks->primary, interval->start),
                                        stack_at(self->tracks->primary, interval->stop)))
            return true;
    }
    return false;
}

/* What else a harness reads in the same visit only chooses its loops. */
static void use_whole_visits(finder *self) {
    const fair_run *run = self->tracks->primary;
    const uint16_t *sites = self->tracks->sites[run - self->tracks->trace->runs];
    for (size_t first = 0, end = 0; first < run->replay.moment_count; first = end) {
        bool is_used = false;
        do
            is_used |= self->used[sites[end++]];
        while (end < run->replay.moment_count && run->replay.moments[end].offset);
        for (size_t i = first; i < end && is_used; i++)
            self->used[sites[i]] = true;
    }
}

static void find_timers(finder *self, const fair_following *following) {
    for (uint32_t track = 0; track < self->tracks->track_count; track++) {
        const fair_track *route = &self->tracks->tracks[track];
        if (route->clock == FAIR_CLOCK_EVENT ? !route->distance : is_in_old_reruns(self, track))
            add_timer(self, track, FAIR_BY_SOURCE);
    }
    const fair_trace *trace = self->tracks->trace;
    const bool is_old = trace->runs[trace->run_count - 1].summaries; /* it has all of its timers */
    self->wants_doubtful = !following->is_thorough || following->count == 0;
    for (size_t i = 0; i < 2 * following->count && !is_old; i++) {
        const fair_quantity *side =
            i % 2 ? &following->printed[i / 2].bottom : &following->printed[i / 2].top;
        for (int term = 0; term < side->count; term++)
            add_timer(self, side->terms[term].track, FAIR_BY_OUTPUT);
    }
    use_whole_visits(self);
    fair_pair_by_order(self->tracks, self->used, add_timer_between, self);
}

static int compare_by_start(const void *left, const void *right, void *following) {
    const fair_timer *a = left, *b = right;
    if (a->program != b->program)
        return a->program - b->program;
    const fair_tracks *tracks = &((const fair_following *)following)[a->program].tracks;
    const fair_interval *first = first_interval(tracks, a->track),
                        *second = first_interval(tracks, b->track);
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return (first->stop < second->stop) - (first->stop > second->stop);
}

/* ---- Timings */

fair_timing *fair_timing_of(const fair_timers *all, int program, const fair_quantity *quantity) {
    for (fair_timing *timing = all->timings; timing < all->timings + all->timing_count; timing++)
        if (timing->program == program && fair_same_quantity(&timing->quantity, quantity))
            return timing;
    return NULL;
}

/* Of a sum, the main term is the longest of those that hold launches, or else the longest. */
static const fair_timer *main_timer(fair_timers *all, int program, const fair_quantity *quantity) {
    const fair_tracks *tracks = &all->following[program].tracks;
    const fair_moment *moments = tracks->primary->replay.moments;
    const fair_timer *timer = NULL;
    double most = -INFINITY;
    for (const fair_term *term = quantity->terms; term < quantity->terms + quantity->count;
         term++) {
        const fair_interval *first = first_interval(tracks, term->track) + term->first;
        const double size =
            term->weight * (first->served_s + 1e6 * (moments[first->stop].totals.launches >
                                                     moments[first->start].totals.launches));
        if (!timer_on(all, program, term->track))
            return NULL;
        timer = size > most ? timer_on(all, program, term->track) : timer;
        most = fmax(most, size);
    }
    return timer;
}

/* NULL for a side that a number lacks, or past the limits. */
static fair_timing *add_timing(fair_timers *all, int program, const fair_quantity *quantity) {
    fair_timing *timing = fair_timing_of(all, program, quantity);
    const fair_timer *timer = timing ? NULL : main_timer(all, program, quantity);
    if (!timer || all->timing_count == FAIR_MAX_TIMINGS)
        return timing;
    const fair_tracks *tracks = &all->following[program].tracks;
    timing = &all->timings[all->timing_count++];
    *timing =
        (fair_timing){tracks, program, *quantity, timer,
                      .by_run = fair_allocate(tracks->trace->run_count, sizeof(fair_figures))};
    fair_describe_timing(timing);
    return timing;
}

/* A site that keeps measuring from one start, such as a loop's deadline, counts once. */
static void add_median(fair_timers *all, fair_timer *timer) {
    const fair_tracks *tracks = &all->following[timer->program].tracks;
    const fair_intervals *list = fair_intervals_of(tracks, timer->track, tracks->primary);
    const bool runs_on = list->intervals->start == list->intervals[list->count - 1].start;
    const fair_term term = runs_on ? (fair_term){timer->track, list->count - 1, 1, 1, FAIR_SUM, 1}
                                   : (fair_term){timer->track, 0, list->count, 1, FAIR_MEDIAN, 1};
    timer->median = add_timing(all, timer->program, &(fair_quantity){{term}, 1});
}

static void add_printed_timings(fair_timers *all, int program) {
    const fair_following *following = &all->following[program];
    for (size_t i = 0; i < 2 * following->count; i++) {
        const fair_printed *printed = &following->printed[i / 2];
        fair_timing *timing = add_timing(all, program, i % 2 ? &printed->bottom : &printed->top);
        if (!timing)
            continue;
        timing->is_printed = true;
        if (printed->kind == FAIR_PRINTED_TIME && !timing->time)
            timing->time = printed;
        if (printed->kind == FAIR_PRINTED_RATE && !timing->rate)
            timing->rate = printed;
    }
}

bool fair_has_printed_timing(const fair_timers *all, const fair_timer *timer) {
    for (const fair_timing *timing = all->timings; timing < all->timings + all->timing_count;
         timing++)
        for (int i = 0;
             timing->is_printed && timing->program == timer->program && i < timing->quantity.count;
             i++)
            if (timing->quantity.terms[i].track == timer->track)
                return true;
    return false;
}

static bool has_term_of(const fair_timing *sum, const fair_timing *part) {
    for (const fair_term *term = sum->quantity.terms;
         term < sum->quantity.terms + sum->quantity.count; term++)
        if (term->track == part->timer->track && term->first == part->quantity.terms->first &&
            term->weight > 0)
            return true;
    return false;
}

/* The intervals of a repeated timer may lie between those of another, so the first ones decide. */
bool fair_timing_encloses(const fair_timing *outer, const fair_timing *inner) {
    if (outer == inner || outer->program != inner->program)
        return false;
    if (outer->quantity.count > 1 && inner->quantity.count == 1 && has_term_of(outer, inner))
        return true;
    bool encloses = false;
    for (const fair_term *term = outer->quantity.terms;
         term < outer->quantity.terms + outer->quantity.count; term++) {
        const fair_interval *around = first_interval(outer->tracks, term->track) + term->first;
        const fair_interval *within = first_interval(inner->tracks, inner->quantity.terms->track) +
                                      inner->quantity.terms->first;
        encloses |= term->weight > 0 && term->track != inner->quantity.terms->track &&
                    around->start <= within->start && around->stop >= within->stop;
    }
    return encloses;
}

/* Past the first, which may be cold. Where a harness chooses its loops, only its first interval is
 * sure to be there, and stands for the others. */
fair_quantity fair_copied_interval(const fair_timing *timing, fair_span *span) {
    const fair_term *term = timing->quantity.terms;
    const uint32_t index = term->first + (term->count > 2 ? 2 : term->count - 1) * term->stride;
    const fair_interval *interval = first_interval(timing->tracks, term->track) + index;
    const fair_moment *start = &timing->tracks->primary->replay.moments[interval->start];
    *span = (fair_span){start->visit, start->offset, interval->stop - interval->start};
    for (uint32_t back = 1; start->loops > 0 && back <= start->offset; back++)
        span->offset = (start - back)->loops > 0 ? start->offset - back : span->offset;
    return (fair_quantity){{{term->track, index, 1, 1, FAIR_SUM, 1}}, 1};
}

/* ---- Kinds */

static fair_timer_kind kind_without_launches(const double figures[FAIR_FIGURE_COUNT]) {
    const double host_s = figures[FAIR_HOST], cuda_s = figures[FAIR_IN_CUDA];
    const bool copies = figures[FAIR_COPIES] > 0;
    const bool prepares =
        figures[FAIR_ALLOCATIONS] > 0 || figures[FAIR_IN_CONTEXT] + figures[FAIR_IN_MODULES] > 0;
    const bool computes = host_s >= cuda_s || host_s >= fmax(least_host_work_s, cuda_s / 20);
    if (computes && !prepares)
        return copies && host_s < least_host_work_s ? FAIR_COPY_TIMER : FAIR_CPU_TIMER;
    return copies ? FAIR_COPY_TIMER : FAIR_OTHER_TIMER;
}

/* In `a; launch; b; wait; c`, a program that also takes c - a or c - b means b - a as the cost of
 * the launch. So does a harness that prints the time of its events beside it. */
static bool times_launch_on_purpose(const fair_timers *all, const fair_timing *timing) {
    const fair_moment *moments = timing->tracks->primary->replay.moments;
    const fair_term *term = timing->quantity.terms;
    const fair_interval *own = first_interval(timing->tracks, term->track) + term->first;
    for (const fair_timer *timer = all->timers; timer < all->timers + all->timer_count; timer++) {
        const fair_intervals *list =
            timer->program == timing->program && timer->pairing < FAIR_BY_ORDER
                ? fair_intervals_of(timing->tracks, timer->track, timing->tracks->primary)
                : NULL;
        const fair_interval *other =
            list && term->first < list->count ? &list->intervals[term->first] : NULL;
        if (other && timer->clock == FAIR_CLOCK_EVENT && moments[own->start].offset &&
            moments[other->start].visit == moments[own->start].visit &&
            fair_has_printed_timing(all, timer))
            return true;
        if (other && other->stop > own->stop &&
            (other->start == own->start || other->start == own->stop) &&
            moments[other->stop].totals.launches == moments[own->stop].totals.launches &&
            moments[other->stop].totals.copies == moments[own->stop].totals.copies &&
            moments[other->stop].unawaited < moments[own->start].work)
            return true;
    }
    return false;
}

static void classify(fair_timers *all) {
    fair_timing *const end = all->timings + all->timing_count;
    for (fair_timing *timing = all->timings; timing < end; timing++) {
        timing->kind = timing->first[FAIR_LAUNCHES] > 0 ? FAIR_GPU_TIMER
                                                        : kind_without_launches(timing->first);
        if (timing->stops_early && timing->timer->clock != FAIR_CLOCK_EVENT &&
            times_launch_on_purpose(all, timing))
            timing->kind = FAIR_OTHER_TIMER;
    }
    for (fair_timing *outer = all->timings; outer < end; outer++)
        for (const fair_timing *inner = all->timings; inner < end && outer->kind == FAIR_GPU_TIMER;
             inner++)
            if (inner->kind == FAIR_CPU_TIMER && inner->program == 0 &&
                inner->timer->pairing < FAIR_BY_ORDER &&
                inner->first[FAIR_HOST] >= least_host_work_s && fair_timing_encloses(outer, inner))
                outer->kind = FAIR_WHOLE_TIMER;
}

fair_timers *fair_find_timers(const fair_trace *trace) {
    fair_timers *all = fair_allocate(1, sizeof *all);
    all->timings = fair_allocate(FAIR_MAX_TIMINGS, sizeof *all->timings);
    for (int program = 0; program < trace->program_count; program++) {
        fair_following *following = &all->following[program];
        fair_follow(following, trace, program);
        if (following->tracks.primary)
            find_timers(&(finder){all, program, &following->tracks}, following);
        all->incomplete |= following->tracks.incomplete;
    }
    qsort_r(all->timers, all->timer_count, sizeof *all->timers, compare_by_start, all->following);
    for (size_t i = 0; i < all->timer_count; i++)
        add_median(all, &all->timers[i]);
    for (int program = 0; program < trace->program_count; program++)
        add_printed_timings(all, program);
    classify(all);
    return all;
}

void fair_timers_free(fair_timers *all) {
    for (size_t i = 0; i < all->timing_count; i++)
        free(all->timings[i].by_run);
    free(all->timings);
    fair_following_free(&all->following[0]);
    fair_following_free(&all->following[1]);
    free(all);
}
