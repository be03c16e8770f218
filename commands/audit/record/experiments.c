/* Which runs are made, and in what order. The fastest build runs first, alone. Untimed runs with
 * distorted clocks follow side by side. Then the judgement asks for timed runs until it is settled.
 */
#include "commands/audit/record/session.h"

#include "commands/audit/record/machine.h"
#include "common/clock.h"
#include "common/interrupt.h"
#include "common/parallel.h"
#include "driver/text/progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Added to each gap, so that even a time that is printed in whole milliseconds or seconds moves. */
static const double floors_s[] = {1e-3, 60e-3, 400e-3};

/* A costly run is followed by one more, and a long one by none. */
static const double costly_run_s = 2, long_run_s = 30;

typedef struct {
    fair_audit_session *session;
    fair_recording runs[FAIR_MAX_EXPERIMENTS];
    size_t count;
} batch;

static void record_some(int64_t begin, int64_t end, void *context) {
    batch *self = context;
    for (int64_t i = begin; i < end; i++)
        fair_record_run(self->session, &self->runs[i]);
}

static bool was_made(const fair_recording *run, fair_error *error) {
    if (!run->notes)
        *error = run->failure;
    return run->notes;
}

static size_t records_in(const fair_trace *trace) {
    size_t count = 0;
    for (size_t i = 0; i < trace->run_count; i++)
        count += trace->runs[i].record_count;
    return count;
}

/* Returns false if the trace is full. */
static bool keep(fair_audit_session *session, fair_recording *run) {
    fair_trace *trace = session->trace;
    const bool fits = trace->run_count < FAIR_MAX_RUNS &&
                      records_in(trace) + run->record_count <= FAIR_MAX_TRACE_RECORDS;
    if (fits && run->notes) {
        json_object_set_new(run->notes, "changes", fair_changes_json(run->experiment.changes));
        session->snapshots[trace->run_count] = run->snapshots;
        fair_trace_add_run(trace, run->notes, run->records, run->record_count);
        *run = (fair_recording){.executable = run->executable, .tree = run->tree};
    }
    fair_recording_free(run);
    return fits;
}

/* ---- Untimed */

static fair_recording untimed(const fair_audit_session *session, int program, unsigned changes,
                              double timeout_s) {
    return (fair_recording){{program, changes, .observed = true, .timeout_s = timeout_s},
                            .distorted = true,
                            .traps_counter = session->traps_counter};
}

/* A notebook builds as it runs. And only a run shows that code was built for another GPU or driver:
 * by the result of a launch, or by the last words of a library that checked beforehand. */
static bool needs_repairs(fair_audit_session *session, const fair_recording *run) {
    enum { NO_KERNEL_IMAGE = 209, UNSUPPORTED_PTX = 222 };
    bool found = false, refused = false;
    FAIR_EACH (output, json_object_get(run->notes, "outputs")) {
        const char *text = fair_text_at(output, "text");
        found |= session->notebook && fair_find_repairs(session, text);
        refused |= !fair_ended_well(run->ending) &&
                   (strstr(text, FAIR_UNFIT_CODE) ||
                    strstr(text, "compiled with an unsupported toolchain"));
    }
    for (const fair_record *call = run->records; call < run->records + run->record_count; call++)
        refused |= fair_is_call(call) &&
                   (call->call.result == NO_KERNEL_IMAGE || call->call.result == UNSUPPORTED_PTX);
    const bool has_compiled = access(session->builds->commands, F_OK) == 0;
    return (refused && has_compiled && fair_find_repairs(session, FAIR_UNFIT_CODE)) || found;
}

/* One that spins on a plain variable, say, ends only as its author builds it. */
static void try_as_built(fair_audit_session *session, fair_recording *first) {
    fair_recording own = untimed(session, first->experiment.program, 0,
                                 fmin(session->request->timeout_s, long_run_s));
    own.is_alone = own.is_first = true;
    fair_record_run(session, &own);
    if (own.notes && own.ending.how != FAIR_TIMED_OUT) {
        fair_document_not_checked(session->notes, "rebuilds",
                                  "with optimisation the program does not end");
        session->possible &= ~(unsigned)FAIR_REBUILT;
        fair_recording_free(first);
        *first = own;
    } else {
        fair_recording_free(&own);
    }
}

/* A program may check its own results to the last bit, or hold a fault that optimisation exposes.
 */
bool fair_run_first(fair_audit_session *session, int program, fair_recording *first,
                    fair_error *error) {
    const unsigned builds[] = {FAIR_BEST_PLAIN_BUILD | FAIR_FAST_MATH, FAIR_BEST_PLAIN_BUILD, 0};
    for (int i = 0; i < FAIR_COUNT_OF(builds); i++) {
        if (builds[i] & ~session->possible)
            continue;
        for (bool again = true; again;) {
            fair_recording_free(first);
            *first = untimed(session, program, builds[i], session->request->timeout_s);
            first->is_alone = first->is_first = true;
            first->distorted = first->experiment.observed = session->request->budget_s > 0;
            fair_record_run(session, first);
            again = needs_repairs(session, first);
            if (again && !session->notebook && !fair_build_again(session, error))
                return false;
        }
        if (!first->notes || fair_ended_well(first->ending) || first->ending.how == FAIR_TIMED_OUT)
            break;
    }
    if (first->ending.how == FAIR_TIMED_OUT && first->experiment.changes)
        try_as_built(session, first);
    session->first_timed_out |= first->ending.how == FAIR_TIMED_OUT;
    return was_made(first, error);
}

static bool reads(const fair_recording *run, bool cycles) {
    for (const fair_record *record = run->records; record < run->records + run->record_count;
         record++)
        if (record->kind == FAIR_RECORD_READING && record->detail != FAIR_CLOCK_EVENT &&
            record->detail != FAIR_CLOCK_TIME && (record->detail == FAIR_CLOCK_CYCLES) == cycles)
            return true;
    return false;
}

/* The answers are observed once more, with the author's arithmetic. For a costly program that run
 * is the only one, and also gives the times of a warm start. */
static void plan_witnesses(batch *self, const fair_recording *first) {
    const fair_audit_session *session = self->session;
    const int program = first->experiment.program;
    const unsigned fastest = first->experiment.changes, plain = fastest & ~(unsigned)FAIR_FAST_MATH;
    const double timeout_s = fmin(session->request->timeout_s, long_run_s + 4 * first->wall_s);
    const bool starts_cuda = fair_first_recorded(first, FAIR_RECORD_DRIVER) && !first->ran_python;

    /* A script spends seconds on its imports, which runs side by side do in the same time. */
    const double together_s = 3 * first->ending.cpu_s / session->trace->cores;
    const bool costly = (first->ran_python ? together_s > 0.9 * first->wall_s
                                           : fmax(first->wall_s, together_s) > costly_run_s) ||
                        first->record_count > FAIR_MAX_TRACE_RECORDS / 16;
    if (plain != fastest || costly)
        self->runs[self->count++] = untimed(session, program, plain, timeout_s);
    if (costly) {
        self->runs->is_alone = true;
        self->runs->experiment.floor_s = floors_s[1];
        self->runs->experiment.changes |= starts_cuda ? FAIR_WARM_START : 0;
    }
    for (int i = 0; i < FAIR_COUNT_OF(floors_s) && !costly; i++) {
        fair_recording *run = &self->runs[self->count++];
        *run = untimed(session, program, fastest, timeout_s);
        run->experiment.observed = false;
        run->experiment.floor_s = floors_s[i];
    }
    if (!session->traps_counter && !first->ran_python && !reads(first, false) &&
        (!costly || !starts_cuda)) {
        self->runs[self->count] = untimed(session, program, fastest, timeout_s);
        self->runs[self->count++].traps_counter = true;
    }
}

bool fair_run_witnesses(fair_audit_session *session, fair_recording *first, fair_error *error) {
    batch runs = {session};
    if (first->distorted && first->ending.how != FAIR_TIMED_OUT && first->wall_s < long_run_s)
        plan_witnesses(&runs, first);
    fair_progress("Following its output");
    if (runs.runs->is_alone)
        fair_finish_lint(session);
    if (!runs.runs->is_alone &&
        (double)(first->ending.peak_bytes * runs.count) < session->memory_bytes)
        fair_parallel_for((int64_t)runs.count, record_some, &runs);
    else
        record_some(0, (int64_t)runs.count, &runs);

    /* The processor's counter is trapped only where that shows a timer. All is then run again. */
    fair_recording *trapped = runs.count ? &runs.runs[runs.count - 1] : NULL;
    if (trapped && trapped->traps_counter && !session->traps_counter) {
        runs.count--;
        if (reads(trapped, true) && trapped->ending.how == first->ending.how) {
            session->traps_counter = true;
            fair_recording_free(first);
            *first = *trapped;
            while (runs.count)
                fair_recording_free(&runs.runs[--runs.count]);
            return fair_run_witnesses(session, first, error);
        }
        fair_recording_free(trapped);
    }
    keep(session, first);
    for (size_t i = 0; i < runs.count; i++)
        keep(session, &runs.runs[i]);
    return fair_keep_going(error);
}

/* ---- Timed */

static void show_progress(const fair_audit_session *session, unsigned changes) {
    fair_progress("Run %zu: %s", session->trace->run_count + 1,
                  changes ? fair_change_names[fair_last_change(changes)] : "as built");
}

/* Only the author's own build keeps its true clocks, since its output is the one that is shown. */
static bool carry_out(fair_audit_session *session, const fair_audit_plan *plan, bool *has_room,
                      fair_error *error) {
    const fair_audit_request *request = session->request;
    unsigned changes[FAIR_MAX_EXPERIMENTS];
    for (size_t i = 0; i < plan->count; i++)
        changes[i] = plan->experiments[i].changes;
    bool ok = fair_build_all(session, changes, plan->count, error);
    for (size_t i = 0; ok && *has_room && i < plan->count; i++) {
        if (changes[i] & ~session->possible)
            continue;
        fair_recording run = {plan->experiments[i],
                              .distorted = changes[i] || plan->experiments[i].floor_s > 0,
                              .is_alone = true, .traps_counter = session->traps_counter};
        run.experiment.timeout_s = fmin(
            request->timeout_s, fmax(run.experiment.timeout_s, changes[i] ? 0 : request->budget_s));
        show_progress(session, changes[i]);
        fair_record_run(session, &run);
        ok = was_made(&run, error);
        *has_room = keep(session, &run);
    }
    return ok;
}

static void measure_machine(fair_audit_session *session, const fair_audit_plan *plan) {
    if (plan->needs_ceilings && !json_object_get(session->notes, "ceilings")) {
        fair_progress("Probing the chips");
        fair_note_ceilings(session->notes);
    }
    if (plan->needs_memory_gain && !json_object_get(session->notes, "memory_gain"))
        json_object_set_new(session->notes, "memory_gain",
                            fair_json_number(fair_memory_gain(session->trace->cores)));
    fair_trace_read_notes(session->trace);
}

bool fair_run_experiments(fair_audit_session *session, fair_error *error) {
    const fair_audit_request *request = session->request;
    const double deadline_s = fair_now_s() + request->budget_s;
    fair_audit_plan plan = {.wants_intervals = request->spends_budget,
                            .memory_bytes = session->memory_bytes};
    if (request->budget_s == 0) {
        fair_document_not_checked(session->notes, "rebuilds and reruns", "--budget is 0");
        return true;
    }
    if (session->first_timed_out)
        return true;
    bool has_room = true;
    double step_s = 0;
    do {
        const double start_s = fair_now_s();
        plan.possible = session->possible;
        plan.may_repeat = start_s + step_s < deadline_s;
        fair_compare_snapshots(session);
        if (!fair_plan_audit(session->trace, &request->judging, &plan, error) ||
            !carry_out(session, &plan, &has_room, error))
            return false;
        step_s = fair_now_s() - start_s;
        measure_machine(session, &plan);
    } while (plan.count && has_room);
    if (!has_room)
        fair_document_not_checked(session->notes, "further runs", "the trace is full");
    return fair_keep_going(error);
}
