#include "commands/audit/trace/trace.h"

#include "common/fairspeed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const fair_change_names[FAIR_CHANGE_COUNT] = {"warm start",
                                                          "device optimised",
                                                          "rehearsed",
                                                          "same precision",
                                                          "prefetched",
                                                          "host optimised",
                                                          "pages touched",
                                                          "denormals flushed",
                                                          "float constants",
                                                          "fast maths",
                                                          "with OpenMP",
                                                          "unoptimised",
                                                          "one thread",
                                                          "without spinning",
                                                          "four threads on one core",
                                                          "forked copies",
                                                          "copies"};

static int small_number(const json_t *value) {
    const json_int_t number = json_integer_value(value);
    return number > 0 && number < INT32_MAX ? (int)number : 0;
}

static int count_at(const json_t *object, const char *path) {
    return small_number(fair_json_at(object, path));
}

static bool is_set(const json_t *object, const char *path) {
    return json_is_true(fair_json_at(object, path));
}

static fair_known known_of(const json_t *value) {
    return json_is_true(value) ? FAIR_YES : json_is_false(value) ? FAIR_NO : FAIR_UNKNOWN;
}

static fair_frame frame_of(const json_t *frame) {
    return (fair_frame){fair_text_at(frame, "function"), fair_text_at(frame, "file"),
                        fair_text_at(frame, "text"),     fair_text_at(frame, "address"),
                        count_at(frame, "line"),         count_at(frame, "ordinal"),
                        is_set(frame, "python")};
}

bool fair_same_frame(const fair_frame *a, const fair_frame *b) {
    return a->line == b->line && strcmp(a->file, b->file) == 0 &&
           strcmp(a->address, b->address) == 0;
}

/* ---- Runs */

static size_t depth_of(const json_t *frames) {
    const size_t given = json_array_size(frames);
    return given == 0 ? 1 : given < FAIR_MAX_FRAMES ? given : FAIR_MAX_FRAMES;
}

static void read_stacks(fair_run *run) {
    const json_t *texts = json_object_get(run->notes, "texts");
    size_t used = 0;
    run->text_count = json_array_size(texts);
    for (size_t i = 0; i < run->text_count; i++)
        used += depth_of(json_array_get(texts, i));
    run->stacks = fair_allocate(run->text_count + 1, sizeof *run->stacks);
    run->frames = fair_allocate(used + 1, sizeof *run->frames);
    for (size_t i = used = 0; i < run->text_count; i++) {
        const json_t *frames = json_array_get(texts, i);
        run->stacks[i] = (fair_stack){run->frames + used, (int)depth_of(frames)};
        for (size_t level = 0; level < depth_of(frames); level++)
            run->frames[used++] = frame_of(json_array_get(frames, level));
    }
}

json_t *fair_written_array_json(const fair_written_array *array) {
    return json_pack("[I, I, I, f, f, b, i, i, b]", (json_int_t)array->since,
                     (json_int_t)array->until, (json_int_t)array->partner_until, array->bytes,
                     array->partner_bytes, array->uploaded, array->kept, array->match,
                     array->is_source);
}

static void read_arrays(fair_run *run) {
    const json_t *rows = json_object_get(run->notes, "arrays");
    run->array_count = json_array_size(rows) < FAIR_MAX_WRITTEN_ARRAYS ? json_array_size(rows)
                                                                       : FAIR_MAX_WRITTEN_ARRAYS;
    run->arrays = fair_allocate(run->array_count + 1, sizeof *run->arrays);
    for (size_t i = 0; i < run->array_count; i++) {
        const json_t *row = json_array_get(rows, i);
        run->arrays[i] = (fair_written_array){
            (uint32_t)small_number(json_array_get(row, 0)),
            (uint32_t)small_number(json_array_get(row, 1)),
            (uint32_t)small_number(json_array_get(row, 2)),
            json_number_value(json_array_get(row, 3)),
            json_number_value(json_array_get(row, 4)),
            json_is_true(json_array_get(row, 5)),
            (fair_known)(small_number(json_array_get(row, 6)) % (FAIR_YES + 1)),
            (fair_match)(small_number(json_array_get(row, 7)) % FAIR_MATCH_COUNT),
            json_is_true(json_array_get(row, 8))};
    }
}

void fair_run_set_arrays(fair_run *run, json_t *rows) {
    json_object_set_new(run->notes, "arrays", rows);
    free(run->arrays);
    read_arrays(run);
}

static fair_rehearsal rehearsal_of(const fair_record *note, const json_t *learnt) {
    static const char *const frameworks[] = {"", "torch", "cupy", "jax", "numba"};
    const double making = json_number_value(json_object_get(learnt, "making"));
    fair_rehearsal rehearsal = {(uint32_t)note->call.id,
                                is_set(learnt, "ran"),
                                is_set(learnt, "has_jax"),
                                .compiles = is_set(learnt, "compiles"),
                                .size = json_number_value(json_object_get(learnt, "size")),
                                .bits = count_at(learnt, "bits"),
                                .float_gain =
                                    json_number_value(json_object_get(learnt, "float_gain")),
                                .making = making > 0 && making < 1 ? making : 0,
                                .making_line = count_at(learnt, "making_line"),
                                .makes_on_gpu = is_set(learnt, "makes_on_gpu"),
                                .values = json_number_value(json_object_get(learnt, "values"))};
    for (int i = 0; i < FAIR_COUNT_OF(frameworks); i++)
        if (strncmp(fair_text_at(learnt, "framework"), frameworks[i], strlen(frameworks[i])) == 0)
            rehearsal.framework = (fair_framework)i;
    for (size_t i = 0; i < FAIR_RESULT_SAMPLES; i++)
        rehearsal.samples[i] =
            json_number_value(json_array_get(json_object_get(learnt, "samples"), i));
    return rehearsal;
}

static void read_rehearsals(fair_run *run) {
    for (const fair_record *note = run->records; note < run->records + run->record_count; note++) {
        if (note->kind != FAIR_RECORD_NOTE || note->detail != FAIR_NOTE_REHEARSAL ||
            run->rehearsal_count == 2 * (size_t)FAIR_MAX_SPANS)
            continue;
        json_t *learnt = json_loads(fair_run_name(run, note->text), 0, NULL);
        run->rehearsals = fair_grow(run->rehearsals, run->rehearsal_count, sizeof(fair_rehearsal));
        run->rehearsals[run->rehearsal_count++] = rehearsal_of(note, learnt);
        json_decref(learnt);
    }
}

json_t *fair_changes_json(unsigned changes) {
    json_t *names = json_array();
    for (int bit = 0; bit < FAIR_CHANGE_COUNT; bit++)
        if (changes >> bit & 1)
            json_array_append_new(names, json_string(fair_change_names[bit]));
    return names;
}

static unsigned changes_of(const json_t *names) {
    unsigned changes = 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        for (int bit = 0; name && bit < FAIR_CHANGE_COUNT; bit++)
            changes |= (unsigned)(strcmp(name, fair_change_names[bit]) == 0) << bit;
    }
    return changes;
}

fair_run *fair_trace_add_run(fair_trace *trace, json_t *notes, fair_record *records, size_t count) {
    fair_run *run = &trace->runs[trace->run_count++];
    *run = (fair_run){
        notes,
        records,
        count,
        .program = count_at(notes, "program") > 0,
        .changes = changes_of(json_object_get(notes, "changes")),
        .distorted = is_set(notes, "distorted"),
        .observed = is_set(notes, "observed"),
        .timed = is_set(notes, "timed"),
        .copies = count_at(notes, "copies"),
        .ending = {is_set(notes, "timed_out") ? FAIR_TIMED_OUT
                   : is_set(notes, "killed")  ? FAIR_KILLED
                                              : FAIR_EXITED,
                   count_at(notes, "code"),
                   .peak_bytes = (size_t)json_integer_value(json_object_get(notes, "peak_bytes"))},
        .wall_s = fair_number_at(notes, "wall_s"),
        .failure = fair_text_at(notes, "failure"),
        .full = is_set(notes, "full"),
        .has_served_values = !is_set(notes, "format_one"),
        .summaries = json_object_get(notes, "summaries"),
    };
    const json_t *outputs = json_object_get(notes, "outputs"), *output;
    for (size_t i = 0; i < FAIR_MAX_OUTPUTS && (output = json_array_get(outputs, i)); i++)
        run->outputs[run->output_count++] =
            (fair_output){fair_text_at(output, "name"), fair_text_at(output, "text")};
    read_stacks(run);
    read_arrays(run);
    read_rehearsals(run);
    run->compiled_ptx =
        is_set(notes, "compiled_ptx") || fair_first_record(run, FAIR_RECORD_JIT_RAN);
    run->replay = fair_replay_records(records, count);
    return run;
}

const char *fair_run_name(const fair_run *run, uint32_t text) {
    const char *name =
        json_string_value(json_array_get(json_object_get(run->notes, "texts"), text));
    return name ? name : "";
}

const fair_record *fair_first_record(const fair_run *run, fair_record_kind kind) {
    for (size_t i = 0; i < run->record_count; i++)
        if (run->records[i].kind == kind)
            return &run->records[i];
    return NULL;
}

/* So that no difference of two of them overflows. */
static bool is_amount(int64_t value) {
    return value >= 0 && value < INT64_C(1) << 62;
}

bool fair_record_is_valid(const fair_record *record) {
    if (record->kind == FAIR_RECORD_UNFINISHED || record->kind >= FAIR_RECORD_KIND_COUNT ||
        record->detail >= FAIR_CLOCK_COUNT || !is_amount(record->start_ns) ||
        !is_amount(record->end_ns) || record->end_ns < record->start_ns)
        return false;
    for (int i = 0; i < FAIR_RECORD_WORDS && record->kind == FAIR_RECORD_READING; i++)
        if (!is_amount(record->words[i]))
            return false;
    return true;
}

/* ---- The whole */

static bool has_double_warning(const json_t *findings) {
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (fair_text_is(json_array_get(findings, i), "rule", "double-in-float") &&
            fair_text_is(json_array_get(findings, i), "severity", "warning"))
            return true;
    return false;
}

void fair_trace_read_notes(fair_trace *trace) {
    const json_t *notes = trace->notes, *programs = json_object_get(notes, "programs");
    trace->name = fair_text_at(notes, "name");
    trace->program_count = json_array_size(programs) > 1 ? 2 : 1;
    trace->cores = count_at(notes, "machine.cpu.cores") ? count_at(notes, "machine.cpu.cores") : 1;
    trace->has_gpu = json_is_object(fair_json_at(notes, "machine.gpu"));
    trace->has_double_literals = has_double_warning(fair_json_at(notes, "source.findings"));
    trace->memory_gain = fair_number_at(notes, "memory_gain");
    trace->region_s = fair_number_at(notes, "region_s");
    for (size_t i = 0; i < 2; i++) {
        const json_t *program = json_array_get(programs, i);
        const json_t *side = fair_json_at(notes, i ? "ceilings.gpu" : "ceilings.cpu");
        trace->programs[i] = (fair_program){fair_text_at(program, "command"),
                                            known_of(fair_json_at(program, "code.optimised")),
                                            is_set(program, "code.device_debug"),
                                            is_set(program, "code.names_counter"),
                                            is_set(program, "code.may_use_unseen_gpu"),
                                            frame_of(fair_json_at(program, "code.ignored_pragma"))};
        trace->ceilings[i] = (fair_audit_ceilings){fair_number_at(side, "gflops"),

                                                   fair_number_at(side, "gbps")};
    }
}

fair_trace *fair_trace_new(json_t *notes) {
    fair_trace *trace = fair_allocate(1, sizeof *trace);
    trace->notes = notes;
    fair_trace_read_notes(trace);
    return trace;
}

void fair_trace_free(fair_trace *trace) {
    if (!trace)
        return;
    for (fair_run *run = trace->runs; run < trace->runs + trace->run_count; run++) {
        json_decref(run->notes);
        free(run->records);
        free(run->arrays);
        free(run->rehearsals);
        free(run->stacks);
        free(run->frames);
        fair_replay_free(&run->replay);
    }
    json_decref(trace->notes);
    free(trace);
}
