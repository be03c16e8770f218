#include "commands/audit/trace/replay.h"

#include "commands/audit/trace/order.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_FAILED_SITES = 100,
    USUAL_LAUNCH_NS = 10000,
    SLOW_LAUNCH_NS = 3 * USUAL_LAUNCH_NS,
    LEAST_QUEUED_NS = 500000,
    LEAST_BLOCKING_NS = 100000, /* well above the error between the host's times and the device's */
    EVENT_STEPS_PER_NODE = 64,  /* keeps the judging of events linear */
};

/* Work that a pair of events misses matters from this share of the kernels between them. */
static const double least_missed_share = 0.1;

static const double longest_unpacking_s = 0.05; /* a longer gap is the program's own work */

/* What the device did for one call. */
typedef struct {
    int64_t end_ns;
    double seconds, bytes, blocks;
    double copy_s[FAIR_WITHIN_HOST + 1],
        copy_bytes[FAIR_WITHIN_HOST + 1]; /* a graph has copies too */
    const fair_record *first, *kernel;
    bool claimed; /* by its call */
    bool partial; /* some of its records were lost */
} activity;

typedef struct {
    fair_replay *replay;
    fair_order order;
    fair_totals totals;
    int64_t device_done_ns, kernels_done_ns;
    int64_t last_seen_ns; /* the end of the last record */
    int64_t dropped_ns;   /* when CUPTI last said that it had dropped records */
    bool driver_starting, library_starting, faulted;
    bool done_unknown; /* work whose record was lost may still be running */
    bool unseen_work;  /* since the last kernel or wait: a memset, say, whose end is not recorded */
    uint32_t launches_awaited; /* by the last wait that succeeded */
    size_t first_moment, first_interval;
    fair_interval last_pair; /* of events */
    uint32_t visits, offset;
    double loops;  /* of the next reading */
    bool in_loops; /* the next such reading is their stop */
    activity *activities;
    size_t activity_count;
    fair_lookup activity_of_id, mark_of_event, known_kernels;
} process_state;

static const activity no_activity;

static void add_activity(process_state *state, const fair_record *ran) {
    size_t *number = fair_lookup_at(&state->activity_of_id, (uint64_t)ran->call.id);
    if (!*number) {
        state->activities =
            fair_grow(state->activities, state->activity_count, sizeof *state->activities);
        *number = ++state->activity_count;
    }
    activity *sum = &state->activities[*number - 1];
    sum->partial |= ran->kind == FAIR_RECORD_OTHER_CALL;
    if (ran->kind == FAIR_RECORD_OTHER_CALL)
        return;
    sum->first = sum->first ? sum->first : ran;
    sum->end_ns = ran->end_ns > sum->end_ns ? ran->end_ns : sum->end_ns;
    sum->seconds += fair_ns_to_s(ran->end_ns - ran->start_ns);
    sum->bytes += (double)ran->call.value;
    if (ran->kind == FAIR_RECORD_KERNEL_RAN) {
        sum->kernel = sum->kernel ? sum->kernel : ran;
        sum->blocks += (double)ran->call.blocks;
    } else if (ran->detail <= FAIR_WITHIN_HOST) {
        sum->copy_s[ran->detail] += fair_ns_to_s(ran->end_ns - ran->start_ns);
        sum->copy_bytes[ran->detail] += (double)ran->call.value;
    }
}

static const activity *activity_of(process_state *state, const fair_record *call) {
    size_t number = *fair_lookup_at(&state->activity_of_id, (uint64_t)call->call.id);
    if (!number && call->call.inner_id)
        number = *fair_lookup_at(&state->activity_of_id, (uint64_t)call->call.inner_id);
    if (!number)
        return &no_activity;
    state->activities[number - 1].claimed = true;
    return &state->activities[number - 1];
}

static bool tells_of_loss(const fair_record *record) {
    return record->kind == FAIR_RECORD_OTHER_CALL && record->flags & FAIR_LOST;
}

/* A graph's launch has many records, so after a drop one that has some may not have all. */
static bool is_lost(const process_state *state, const fair_record *call, const activity *ran) {
    return !(call->flags & FAIR_HOST_ONLY) &&
           (!ran->first || ran->partial || call->start_ns < state->dropped_ns);
}

/* The part of a call that was not spent waiting for earlier work. */
static double own_seconds(const process_state *state, const fair_record *call) {
    const bool behind = state->device_done_ns > call->start_ns;
    const bool waited = behind && state->device_done_ns <= call->end_ns;
    return fair_ns_to_s(call->end_ns - (waited ? state->device_done_ns : call->start_ns));
}

static void add_moment(process_state *state, const fair_record *reading) {
    fair_replay *replay = state->replay;
    const bool continues = reading->flags & FAIR_SAME_VISIT && state->visits;
    state->visits += !continues;
    state->offset = continues ? state->offset + 1 : 0;
    state->totals.denormals += (reading->flags & FAIR_AFTER_DENORMALS) != 0;
    replay->moments = fair_grow(replay->moments, replay->moment_count, sizeof *replay->moments);
    replay->moments[replay->moment_count++] =
        (fair_moment){reading,
                      state->totals,
                      state->device_done_ns,
                      state->kernels_done_ns,
                      state->done_unknown,
                      state->order.count,
                      fair_order_unawaited(&state->order, reading->thread),
                      state->visits - 1,
                      state->offset,
                      state->loops};
    state->loops = 0;
}

static void play_note(process_state *state, const fair_record *note) {
    if (note->detail == FAIR_NOTE_LOOPS && (state->in_loops = !state->in_loops))
        state->loops = fmax(0, (double)note->call.value);
    state->totals.samples += note->detail == FAIR_NOTE_SAMPLE;
    state->totals.interpreted += note->detail == FAIR_NOTE_SAMPLE && note->call.value;
}

static void add_failure(fair_replay *replay, fair_failed_launch failure) {
    for (size_t i = 0; i < replay->failure_count; i++) {
        if (replay->failures[i].launch->text == failure.launch->text) {
            replay->failures[i].count++;
            return;
        }
    }
    if (replay->failure_count == MAX_FAILED_SITES)
        return;
    failure.count = 1;
    replay->failures = fair_grow(replay->failures, replay->failure_count, sizeof failure);
    replay->failures[replay->failure_count++] = failure;
}

/* These spoil the context, and every later call repeats them. */
static bool is_fault(int64_t result) {
    return result == 700 || result == 702 || result == 710 || (result >= 714 && result <= 719);
}

static void blame_fault(process_state *state, int64_t result) {
    const fair_replay *replay = state->replay;
    const uint32_t end = state->totals.launches;
    if (!state->faulted && end > state->launches_awaited) {
        const fair_record *last = replay->launches[end - 1].call;
        bool alone = true;
        for (uint32_t i = state->launches_awaited; i < end; i++)
            alone &= replay->launches[i].call->text == last->text;
        add_failure(state->replay, (fair_failed_launch){last, result, true, alone});
    }
    state->faulted = true;
}

static uint32_t submit(process_state *state, const fair_record *call, const activity *ran,
                       fair_work work) {
    const uint32_t node = fair_order_submit(&state->order, call, work, 0);
    const bool lost = call->kind != FAIR_RECORD_MARK && is_lost(state, call, ran);
    state->order.nodes[node].seconds = lost ? NAN : (float)ran->seconds;
    state->replay->lost_calls += lost;
    state->done_unknown |= lost;
    if (ran->end_ns > state->device_done_ns)
        state->device_done_ns = ran->end_ns;
    return node;
}

/* A kernel starts within microseconds of its launch and of the process's earlier work, unless the
 * card is serving another process. Launches that load code, or set up a graph, take longer. */
static double queued_seconds(const process_state *state, const fair_record *call,
                             const activity *ran) {
    const int64_t ready_ns =
        call->end_ns > state->device_done_ns ? call->end_ns : state->device_done_ns;
    const bool explained = state->unseen_work || state->done_unknown || call->flags ||
                           !ran->first || ran->first->end_ns != ran->end_ns;
    const int64_t late_ns = explained ? 0 : ran->first->start_ns - ready_ns;
    return late_ns > LEAST_QUEUED_NS ? fair_ns_to_s(late_ns) : 0;
}

static void append_copy(process_state *state, fair_copy copy) {
    fair_replay *replay = state->replay;
    copy.launches = state->totals.launches;
    replay->copies = fair_grow(replay->copies, replay->copy_count, sizeof *replay->copies);
    replay->copies[replay->copy_count++] = copy;
    state->totals.copies++;
    state->totals.untimed_copies += isnan(copy.seconds) ? 1 : 0;
    state->totals.uploaded_bytes += copy.direction == FAIR_UPLOAD ? copy.bytes : 0;
    state->totals.downloaded_bytes += copy.direction == FAIR_DOWNLOAD ? copy.bytes : 0;
    state->totals.copy_s += isnan(copy.seconds) ? 0 : copy.seconds;
}

static void add_graph_copies(process_state *state, const fair_record *call, const activity *ran,
                             fair_direction direction) {
    if (ran->copy_bytes[direction] > 0)
        append_copy(state, (fair_copy){direction, call->process, 0, ran->copy_s[direction],
                                       ran->copy_bytes[direction]});
}

static void play_launch(process_state *state, const fair_record *call) {
    fair_replay *replay = state->replay;
    const activity *ran = call->call.result ? &no_activity : activity_of(state, call);
    const uint32_t name = ran->kernel ? ran->kernel->text : 0;
    add_graph_copies(state, call, ran, FAIR_UPLOAD);
    replay->launches = fair_grow(replay->launches, replay->launch_count, sizeof *replay->launches);
    replay->launches[replay->launch_count++] = (fair_kernel_launch){call, name};
    state->totals.launches++;
    state->totals.recording_s += fmax(0, fair_ns_to_s(call->call.value));
    if (is_fault(call->call.result) && call->flags & FAIR_BLOCKS)
        blame_fault(state, call->call.result);
    if (call->call.result && !is_fault(call->call.result))
        add_failure(replay, (fair_failed_launch){call, call->call.result, false, true});
    if (call->call.result)
        return;

    /* A kernel is loaded by its first launch, even where its module already is. */
    const bool first = !(*fair_lookup_at(&state->known_kernels, name))++;
    const double own_s = own_seconds(state, call) - (call->flags & FAIR_BLOCKS ? ran->seconds : 0);
    const bool loads = first && name && own_s > fair_ns_to_s(SLOW_LAUNCH_NS) &&
                       !(call->flags & (FAIR_CREATES_CONTEXT | FAIR_LOADS_MODULE));
    const bool may_be_known = *fair_lookup_at(&state->known_kernels, 0); /* from a lost record */
    if (loads && !may_be_known)
        state->totals.module_s += own_s - fair_ns_to_s(USUAL_LAUNCH_NS);
    add_graph_copies(state, call, ran, FAIR_DOWNLOAD);
    state->totals.kernel_s += ran->seconds - ran->copy_s[FAIR_UPLOAD] - ran->copy_s[FAIR_DOWNLOAD];
    state->totals.blocks += ran->blocks;
    state->kernels_done_ns =
        ran->end_ns > state->kernels_done_ns ? ran->end_ns : state->kernels_done_ns;
    state->totals.untimed_launches += is_lost(state, call, ran) || (loads && may_be_known);
    state->totals.queued_s += queued_seconds(state, call, ran);
    state->unseen_work = false;
    const uint32_t node = submit(state, call, ran, FAIR_KERNEL_WORK);
    if (call->flags & FAIR_BLOCKS)
        fair_order_await(&state->order, node);
}

static void add_copy(process_state *state, const fair_record *call, const activity *ran,
                     bool blocks) {
    const fair_direction direction = ran->first ? ran->first->detail : FAIR_WITHIN_HOST;
    const bool lost = is_lost(state, call, ran);
    const bool untimed = lost || (blocks && state->done_unknown); /* its wait is not its own time */
    const bool starts_up = call->flags & (FAIR_CREATES_CONTEXT | FAIR_LOADS_MODULE);
    const double seconds = fmax(ran->seconds, blocks && !starts_up ? own_seconds(state, call) : 0);
    append_copy(state, (fair_copy){direction, call->process, 0, untimed ? (double)NAN : seconds,
                                   ran->first ? ran->bytes : (double)NAN});
}

/* A copy within the device never blocks. One to pageable memory always does, and one from it is
 * staged and needs no wait of its own. A copy of which nothing is known is taken to block. */
static void play_copy(process_state *state, const fair_record *call) {
    const activity *ran = activity_of(state, call);
    const fair_direction direction = ran->first ? ran->first->detail : FAIR_WITHIN_HOST;
    const bool pageable = ran->first && ran->first->flags & FAIR_PAGEABLE;
    const bool blocks = direction != FAIR_WITHIN_DEVICE &&
                        (call->kind == FAIR_RECORD_COPY || direction == FAIR_WITHIN_HOST ||
                         (pageable && direction == FAIR_DOWNLOAD));
    if (direction == FAIR_UPLOAD || direction == FAIR_DOWNLOAD ||
        (!ran->first && is_lost(state, call, ran)))
        add_copy(state, call, ran, blocks);
    const bool needs_wait = !pageable && call->kind == FAIR_RECORD_ASYNC_COPY;
    const uint32_t node = submit(state, call, ran, needs_wait ? FAIR_COPY_WORK : FAIR_NO_WORK);
    if (blocks && call->call.stream == FAIR_UNKNOWN_STREAM)
        fair_order_await_all(&state->order);
    else if (blocks)
        fair_order_await(&state->order, node);
}

/* A mark is its node above its moment. */
static uint32_t node_of_event(process_state *state, int64_t event) {
    return (uint32_t)(*fair_lookup_at(&state->mark_of_event, (uint64_t)event) >> 32);
}

static void play_mark(process_state *state, const fair_record *call) {
    fair_replay *replay = state->replay;
    size_t moment = replay->moment_count; /* another thread's reading may have come between */
    while (moment > state->first_moment && replay->moment_count - moment < 256 &&
           replay->moments[moment - 1].reading->thread != call->thread)
        moment--;
    const uint32_t node = submit(state, call, &no_activity, FAIR_NO_WORK);
    size_t *mark = fair_lookup_at(&state->mark_of_event, (uint64_t)call->call.event);
    *mark = (size_t)node << 32;
    if (!(call->flags & FAIR_NO_READING) && moment > state->first_moment &&
        replay->moments[moment - 1].reading->thread == call->thread &&
        replay->moments[moment - 1].reading->detail == FAIR_CLOCK_EVENT) {
        replay->moments[moment - 1].work = node;
        *mark |= moment;
    }
}

static void add_interval(fair_replay *replay, fair_interval pair) {
    replay->intervals = fair_grow(replay->intervals, replay->interval_count, sizeof pair);
    replay->intervals[replay->interval_count++] = pair;
}

static void play_elapsed(process_state *state, const fair_record *call) {
    const uint32_t start =
        (uint32_t)*fair_lookup_at(&state->mark_of_event, (uint64_t)call->call.stream);
    const uint32_t stop =
        (uint32_t)*fair_lookup_at(&state->mark_of_event, (uint64_t)call->call.event);
    fair_order_await(&state->order, node_of_event(state, call->call.event));
    if (!start || stop <= start || call->call.value < 0)
        return;
    const fair_interval whole = {
        start - 1, stop - 1, fair_ns_to_s(call->call.value),
        fair_ns_to_s(call->call.served_ns > 0 ? call->call.served_ns : call->call.value)};
    const fair_interval last = state->last_pair;
    if (last.stop && last.start == whole.start && last.stop < whole.stop &&
        last.elapsed_s < whole.elapsed_s)
        add_interval(state->replay,
                     (fair_interval){last.stop, whole.stop, whole.elapsed_s - last.elapsed_s,
                                     whole.served_s - last.served_s, .is_lap = true});
    add_interval(state->replay, state->last_pair = whole);
}

static void play_wait(process_state *state, const fair_record *call) {
    const uint32_t mark =
        call->kind == FAIR_RECORD_WAIT_EVENT ? node_of_event(state, call->call.event) : 0;
    state->totals.waits++;
    state->unseen_work = call->detail == FAIR_CALLBACK_CALL;
    if (mark)
        fair_order_await(&state->order, mark);
    else if (call->kind == FAIR_RECORD_WAIT_STREAM && call->call.stream != FAIR_UNKNOWN_STREAM)
        fair_order_await(&state->order, fair_order_submit(&state->order, call, FAIR_NO_WORK, 0));
    else
        fair_order_await_all(&state->order); /* or an event that was recorded out of sight */
}

static void play_success(process_state *state, const fair_record *call) {
    switch (call->kind) {
    case FAIR_RECORD_COPY:
    case FAIR_RECORD_ASYNC_COPY:
        play_copy(state, call);
        break;
    case FAIR_RECORD_WAIT_DEVICE:
    case FAIR_RECORD_WAIT_STREAM:
    case FAIR_RECORD_WAIT_EVENT:
        play_wait(state, call);
        break;
    case FAIR_RECORD_ENQUEUE:
        state->unseen_work = true;
        fair_order_submit(&state->order, call, FAIR_NO_WORK, 0);
        break;
    case FAIR_RECORD_FOLLOW:
        fair_order_submit(&state->order, call, FAIR_NO_WORK,
                          node_of_event(state, call->call.event));
        break;
    case FAIR_RECORD_MARK:
        play_mark(state, call);
        break;
    case FAIR_RECORD_ELAPSED:
        play_elapsed(state, call);
        break;
    case FAIR_RECORD_NEW_STREAM:
        fair_order_new_stream(&state->order, call);
        break;
    default:
        state->totals.allocations += call->kind == FAIR_RECORD_ALLOCATE;
        state->replay->has_managed_memory |= call->detail == FAIR_MANAGED_CALL;
        state->unseen_work = true;
    }
    if (!fair_order_unawaited(&state->order, call->thread)) {
        state->launches_awaited = state->totals.launches;
        state->done_unknown = false;
    }
}

/* Whatever the model says of a call, one that lasted until the device had finished has waited. */
static bool is_seen_to_block(const process_state *state, const fair_record *call) {
    return call->kind != FAIR_RECORD_LAUNCH && !state->done_unknown &&
           state->device_done_ns > call->start_ns + LEAST_BLOCKING_NS &&
           state->device_done_ns <= call->end_ns;
}

static void play_call(process_state *state, const fair_record *call) {
    if (is_seen_to_block(state, call))
        fair_order_await_all(&state->order);
    if ((call->kind == FAIR_RECORD_ALLOCATE || call->detail == FAIR_RELEASE_CALL) && !call->flags)
        state->totals.setup_s += own_seconds(state, call);
    if (call->kind != FAIR_RECORD_MARK)
        state->totals.cuda_s += fair_ns_to_s(call->end_ns - call->start_ns);
    if (call->flags & (FAIR_CREATES_CONTEXT | FAIR_LOADS_MODULE)) {
        const bool includes_work = call->kind == FAIR_RECORD_COPY || call->flags & FAIR_BLOCKS;
        const double work_s = includes_work ? activity_of(state, call)->seconds : 0;
        *(call->flags & FAIR_CREATES_CONTEXT ? &state->totals.context_s
                                             : &state->totals.module_s) +=
            fmax(0, own_seconds(state, call) - work_s);
    }
    if (is_fault(call->call.result)) {
        if (call->kind != FAIR_RECORD_LAUNCH || !(call->flags & FAIR_BLOCKS))
            blame_fault(state, call->call.result);
        fair_order_await_all(&state->order);
    }
    if (call->kind == FAIR_RECORD_LAUNCH)
        play_launch(state, call);
    else if (call->call.result == 0)
        play_success(state, call);
    else if (call->kind == FAIR_RECORD_COPY ||
             (call->kind >= FAIR_RECORD_WAIT_DEVICE && call->kind <= FAIR_RECORD_WAIT_EVENT))
        fair_order_await_all(&state->order); /* the program did try to wait */
}

/* The driver goes on starting after it has loaded the recorder, in a call whose entry is not seen.
 * So the time until the next record counts as start-up too. A library such as cuBLAS unpacks its
 * kernels and then loads them itself, from its first call until it launches. */
static void add_unseen_startup(process_state *state, const fair_record *record) {
    const bool driver = record->kind == FAIR_RECORD_DRIVER;
    const bool is_plain =
        record->kind == FAIR_RECORD_OTHER_CALL || record->kind == FAIR_RECORD_NEW_STREAM;
    const bool loads = is_plain && record->flags == FAIR_LOADS_MODULE;
    const bool goes_on =
        state->library_starting && (is_plain || record->kind == FAIR_RECORD_LAUNCH);
    const int64_t since_ns =
        driver && record->start_ns > state->last_seen_ns ? record->start_ns : state->last_seen_ns;
    const int64_t until_ns = driver ? record->end_ns : record->start_ns;
    const double unseen_s = since_ns ? fmax(0, fair_ns_to_s(until_ns - since_ns)) : 0;
    if (driver || state->driver_starting) {
        state->totals.context_s += unseen_s;
        state->totals.cuda_s += unseen_s;
    } else if ((loads || goes_on) && unseen_s < longest_unpacking_s) {
        const bool is_counted =
            record->flags & (FAIR_CREATES_CONTEXT | FAIR_LOADS_MODULE) || !is_plain;
        state->totals.module_s += unseen_s + (is_counted ? 0 : own_seconds(state, record));
        state->totals.cuda_s += unseen_s;
    }
    state->library_starting = loads || (goes_on && is_plain);
}

static void play(process_state *state, const fair_record *record) {
    const bool driver = record->kind == FAIR_RECORD_DRIVER;
    if (record->kind == FAIR_RECORD_NOTE)
        play_note(state, record);
    if (tells_of_loss(record) ||
        (!driver && !fair_is_call(record) && record->kind != FAIR_RECORD_READING))
        return;
    add_unseen_startup(state, record);
    state->driver_starting = driver;
    state->last_seen_ns = record->end_ns;
    if (record->kind == FAIR_RECORD_READING)
        add_moment(state, record);
    else if (!driver)
        play_call(state, record);
}

/* With several streams, each may have its own pair, so work that another pair times is no miss
 * unless this pair times nothing. */
static bool misses_work(const fair_order *order, const fair_moment *start,
                        const fair_moment *stop) {
    double seconds[2] = {0}; /* of kernels: timed, and missed by every pair */
    bool times_any = false, misses_any = false;
    for (uint32_t i = start->work; i < stop->work; i++) {
        const fair_node *node = &order->nodes[i];
        const bool timed =
            node->visit == order->visits || (node->awaited_at && node->awaited_at <= stop->work);
        if (!node->work || (!timed && node->thread != stop->reading->thread))
            continue;
        times_any |= timed;
        misses_any |= !timed;
        if (node->work == FAIR_KERNEL_WORK && (timed || !node->timed))
            seconds[!timed] += (double)node->seconds;
    }
    if (!times_any)
        return misses_any && stop->totals.copies - start->totals.copies + stop->totals.launches -
                                     start->totals.launches >
                                 0;
    return seconds[1] > least_missed_share * (seconds[0] + seconds[1]);
}

static void judge_events(process_state *state) {
    fair_replay *replay = state->replay;
    for (int pass = 0; pass < 2; pass++) {
        int64_t steps_left = (int64_t)state->order.count * EVENT_STEPS_PER_NODE + 1000000;
        for (size_t i = state->first_interval; i < replay->interval_count; i++) {
            fair_interval *pair = &replay->intervals[i];
            const fair_moment *start = &replay->moments[pair->start];
            const fair_moment *stop = &replay->moments[pair->stop];
            steps_left -= stop->work > start->work ? stop->work - start->work : 0;
            if (steps_left < 0) {
                replay->events_unjudged = true;
                return;
            }
            fair_order_visit(&state->order, stop->work, start->work);
            pair->misses_work = pass == 1 && misses_work(&state->order, start, stop);
        }
    }
}

static void play_process(fair_replay *replay, const fair_record *const *records, size_t count) {
    process_state state = {
        .replay = replay,
        .order = fair_order_new(),
        .totals = {(uint32_t)replay->launch_count, (uint32_t)replay->copy_count},
        .launches_awaited = (uint32_t)replay->launch_count,
        .first_moment = replay->moment_count,
        .first_interval = replay->interval_count,
    };
    for (size_t i = 0; i < count; i++) {
        const fair_record *record = records[i];
        if (tells_of_loss(record) && record->call.value > 0)
            state.dropped_ns = record->end_ns;
        else if (tells_of_loss(record) || record->kind == FAIR_RECORD_KERNEL_RAN ||
                 record->kind == FAIR_RECORD_COPY_RAN)
            add_activity(&state, record);
    }
    for (size_t i = 0; i < count; i++)
        play(&state, records[i]);
    judge_events(&state);
    for (size_t i = 0; i < state.activity_count; i++)
        replay->unseen_launches += !state.activities[i].claimed && state.activities[i].first &&
                                   state.activities[i].first->kind == FAIR_RECORD_KERNEL_RAN;
    fair_order_free(&state.order);
    fair_lookup_free(&state.activity_of_id);
    fair_lookup_free(&state.mark_of_event);
    fair_lookup_free(&state.known_kernels);
    free(state.activities);
}

static int compare_by_process(const void *left, const void *right) {
    const fair_record *a = *(const fair_record *const *)left,
                      *b = *(const fair_record *const *)right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    return (a > b) - (a < b);
}

fair_replay fair_replay_records(const fair_record *records, size_t count) {
    fair_replay replay = {0};
    const fair_record **sorted = fair_allocate(count, sizeof(const fair_record *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = &records[i];
    qsort(sorted, count, sizeof(const fair_record *), compare_by_process);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end]->process == sorted[first]->process)
            end++;
        play_process(&replay, sorted + first, end - first);
    }
    free(sorted);
    return replay;
}

void fair_replay_free(fair_replay *replay) {
    free(replay->moments);
    free(replay->launches);
    free(replay->copies);
    free(replay->intervals);
    free(replay->failures);
    *replay = (fair_replay){0};
}
