#include "commands/audit/record/session.h"

#include "commands/audit/record/binary.h"
#include "commands/audit/record/machine.h"
#include "common/clock.h"
#include "cpu/runtime/topology.h"
#include "driver/text/progress.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char *name_of(const fair_audit_request *request) {
    if (request->cpu_command)
        return request->gpu_command;
    return basename(request->script          ? request->script
                    : request->sources.count ? request->sources.items[0]
                                             : request->arguments.items[0]);
}

static json_t *command_json(const fair_audit_request *request, int program) {
    if (request->cpu_command)
        return fair_json_text(program ? request->gpu_command : request->cpu_command);
    const char *file = request->sources.count ? request->sources.items[0] : request->script;
    if (file && !request->arguments.count)
        return fair_json_text(file);
    char *words = fair_shell_quote(request->arguments.items);
    json_t *text = file ? fair_json_format("%s %s", file, words) : fair_json_text(words);
    free(words);
    return text;
}

static bool open_session(fair_audit_session *session, fair_error *error) {
    const fair_audit_request *request = session->request;
    fair_topology topology;
    if (!fair_topology_load(&topology, error))
        return false;
    json_t *programs = json_array();
    for (int program = 0; program < fair_program_count(request); program++)
        json_array_append_new(programs,
                              json_pack("{s:o}", "command", command_json(request, program)));
    json_object_update_new(session->notes,
                           json_pack("{s:o, s:{s:o, s:n}, s:o, s:[], s:[]}", "name",
                                     fair_json_text(name_of(request)), "machine", "cpu",
                                     fair_topology_json(&topology), "gpu", "programs", programs,
                                     "findings", "not_checked"));
    session->memory_bytes = (double)topology.memory_bytes / 2;
    session->date_s = time(NULL);
    session->possible =
        request->budget_s == 0
            ? 0
            : FAIR_ANY_CHANGE & ~(fair_is_built_here(request) ? 0 : (unsigned)FAIR_REBUILT);
    fair_topology_free(&topology);

    if (!fair_open_script(session, error) ||
        !fair_workspace_open(&session->workspace, request->unconfined, error))
        return false;
    session->input = fair_input_new(session->workspace.scratch);
    session->symbols = fair_symbols_new();
    return true;
}

static void close_session(fair_audit_session *session) {
    fair_finish_lint(session);
    fair_forget_builds(session);
    for (size_t i = 0; i < FAIR_MAX_RUNS; i++)
        free(session->snapshots[i].items);
    fair_strings_free(&session->compiled);
    free(session->interpreter);
    json_decref(session->notebook);
    fair_symbols_free(session->symbols);
    fair_input_free(session->input);
    fair_workspace_close(&session->workspace);
}

static void *find_gpu(void *why_not) {
    return fair_traceable_gpu(why_not);
}

/* The driver takes a second to answer, and the optimised builds are the first to run. */
static bool build_and_find_gpu(fair_audit_session *session, fair_error *error) {
    const unsigned builds[] = {0, FAIR_BEST_PLAIN_BUILD | FAIR_FAST_MATH, FAIR_BEST_PLAIN_BUILD};
    pthread_t finder;
    void *gpu = NULL;
    if (pthread_create(&finder, NULL, find_gpu, &session->why_no_gpu) != 0)
        return fair_cannot(error, "cannot start a thread");
    const bool ok = fair_build_all(session, builds, FAIR_COUNT_OF(builds), error);
    pthread_join(finder, &gpu);
    if (gpu)
        json_object_set_new(json_object_get(session->notes, "machine"), "gpu", gpu);
    fair_trace_read_notes(session->trace);
    return ok;
}

static bool need_gpu(const fair_audit_session *session, fair_error *error) {
    return session->trace->has_gpu || fair_cannot(error, "%s", session->why_no_gpu.message);
}

/* Says at once what a run would only show at its end. */
static bool check_program(const fair_audit_session *session, int program, fair_error *error) {
    const fair_audit_request *request = session->request;
    fair_strings words = fair_program_words(session, session->builds, program);
    const char *word = words.items[request->cpu_command ? 2 : 0];
    const int length = (int)(request->cpu_command ? strcspn(word, " ") : strlen(word));
    char *name = fair_format("%.*s", length, word);
    char *path =
        fair_workspace_path(&session->workspace, session->builds->tree, name, FAIR_TO_LOOK);
    const fair_binary binary = path && strchr(name, '/') && !request->script
                                   ? fair_inspect_binary(path)
                                   : (fair_binary){0};
    bool ok =
        !binary.is_static ||
        fair_cannot(
            error,
            "%s is linked statically, so its clocks cannot be watched; link it without -static",
            request->sources.count ? "the program" : word);
    if (ok && binary.uses_cuda && program + 1 == fair_program_count(request) &&
        (request->sources.count == 0 || fair_sources_use_cuda(&request->sources)))
        ok = need_gpu(session, error);
    free(path);
    free(name);
    fair_strings_free(&words);
    return ok;
}

/* A script that raises after it has timed something is judged on that, unless all that it needs is
 * a package or a GPU. */
static bool check_script(const fair_audit_session *session, const fair_recording *run,
                         fair_error *error) {
    const char *failure = fair_text_at(run->notes, "failure");
    const fair_record *note = fair_first_recorded(run, FAIR_RECORD_NOTE);
    size_t readings = 0;
    for (size_t i = 0; i < run->record_count; i++)
        readings += run->records[i].kind == FAIR_RECORD_READING;
    if (note && note->detail == FAIR_NOTE_OLD_PYTHON && (session->request->script || readings == 0))
        return fair_cannot(
            error, "this Python's clocks cannot be watched; audit needs CPython 3.9 or later");
    const bool lacks_gpu =
        !session->trace->has_gpu && (strcasestr(failure, "cuda") || strcasestr(failure, "gpu") ||
                                     strcasestr(failure, "nvidia"));
    if (*failure && (readings < 2 || lacks_gpu || strstr(failure, "ModuleNotFoundError")))
        return fair_cannot(error, "%s", failure);
    return true;
}

/* Without a GPU to watch, a timer around one would pass for a CPU baseline. */
static bool check_first_run(fair_audit_session *session, fair_recording *run, fair_error *error) {
    const bool needs_gpu = fair_describe_code(session, run);
    if (!check_script(session, run, error))
        return false;
    if (!fair_first_recorded(run, FAIR_RECORD_PROCESS))
        return fair_cannot(error, "the recorder was not loaded into the program, which may be "
                                  "static, 32-bit or set-user-ID");
    return !(needs_gpu || fair_first_recorded(run, FAIR_RECORD_DRIVER)) || need_gpu(session, error);
}

static bool discover(fair_audit_session *session, fair_error *error) {
    const int count = fair_program_count(session->request);
    fair_recording first[2] = {0};
    bool ok = true;
    fair_progress("Running%s", isatty(STDIN_FILENO) ? " (what you type goes to the program)" : "");
    for (int program = 0; ok && program < count; program++)
        ok = fair_run_first(session, program, &first[program], error) &&
             check_first_run(session, &first[program], error);
    if (ok)
        fair_start_lint(session);
    for (int program = 0; program < count; program++) {
        ok = ok && fair_run_witnesses(session, &first[program], error);
        fair_recording_free(&first[program]);
    }
    fair_finish_lint(session);
    return ok;
}

static bool use_tools(fair_audit_session *session, fair_error *error) {
    const fair_audit_request *request = session->request;
    const fair_trace *trace = session->trace;
    bool has_kernels = false;
    for (const fair_run *run = trace->runs; run < trace->runs + trace->run_count; run++)
        has_kernels |= run->replay.launch_count > 0;
    if (has_kernels && !request->sanitize)
        fair_document_not_checked(session->notes, "races and stray accesses in kernels",
                                  "--sanitize looks for them");
    if (!has_kernels && request->sanitize)
        fair_document_not_checked(session->notes, "races and stray accesses",
                                  "--sanitize looks in kernels only, and the program has none");
    return (!request->sanitize || !has_kernels || fair_sanitize(session, error)) &&
           (!request->counters || fair_count_kernels(session, has_kernels, error));
}

static bool conduct(fair_audit_session *session, fair_error *error) {
    if (!open_session(session, error) || !build_and_find_gpu(session, error))
        return false;
    for (int program = 0; program < fair_program_count(session->request); program++)
        if (!check_program(session, program, error))
            return false;
    return discover(session, error) && fair_run_experiments(session, error) &&
           use_tools(session, error);
}

fair_trace *fair_audit_record(const fair_audit_request *request, fair_error *error) {
    fair_trace *trace = fair_trace_new(json_object());
    fair_audit_session session = {request, trace, trace->notes};
    const double start_s = fair_now_s();
    const bool ok = conduct(&session, error);
    close_session(&session);
    json_object_set_new(trace->notes, "wall_s", json_real(fair_now_s() - start_s));

    /* A trace is for sharing, so it drops the paths that only the rebuilds had a use for. */
    json_object_del(json_object_get(trace->notes, "source"), "lint");
    if (!ok)
        fair_trace_free(trace);
    return ok ? trace : NULL;
}
