/* Building and running a program for `audit`. The outcome is a trace. */
#ifndef FAIR_AUDIT_SESSION_H
#define FAIR_AUDIT_SESSION_H

#include "commands/audit/judge/audit.h"
#include "driver/usercode/workspace.h"

#include <pthread.h>

/* The sources, or a script, or the arguments as a whole command, or the two commands, say what to
 * run. */
typedef struct {
    fair_strings sources, arguments;
    const char *script; /* in Python, or a notebook */
    const char *flags, *build_command;
    const char *cpu_command, *gpu_command;
    bool sanitize, counters, unconfined;
    double timeout_s; /* for each build and each run */
    double budget_s;  /* for repeating runs; with 0 the program runs once */
    bool spends_budget;
    fair_audit_options judging;
} fair_audit_request;

fair_trace *fair_audit_record(const fair_audit_request *request, fair_error *error);

typedef enum {
    FAIR_NO_SOURCE,
    FAIR_HEADER,
    FAIR_C_FAMILY,
    FAIR_FORTRAN,
    FAIR_SCRIPT,
    FAIR_NOTEBOOK
} fair_source_kind;
fair_source_kind fair_source_kind_of(const char *path);

/* The rest is shared by the files of this folder. */

enum { FAIR_MAX_BUILDS = 8, FAIR_BEST_PLAIN_BUILD = FAIR_OPTIMISED | FAIR_NO_DEVICE_DEBUG };

typedef struct {
    unsigned changes;
    char *tree;       /* that it was built in; for a program as it is, an empty one */
    char *executable; /* that stands in for the first word of the command, or NULL */
    char *commands;   /* the compiler hook's list; see tracer/compiler/hook.h */
} fair_build;

typedef struct {
    fair_snapshot *items;
    size_t count;
} fair_snapshots;

typedef struct fair_input fair_input;
typedef struct fair_symbols fair_symbols;

typedef struct {
    const fair_audit_request *request;
    fair_trace *trace;
    json_t *notes; /* the trace's */
    fair_workspace workspace;
    fair_input *input;
    fair_symbols *symbols;
    int64_t date_s;
    double memory_bytes;
    fair_error why_no_gpu;
    char *interpreter; /* of the request's script */
    json_t *notebook;  /* if it is one */

    fair_build builds[FAIR_MAX_BUILDS]; /* the author's first */
    int build_count;
    unsigned possible; /* the changes that can be made */
    unsigned repairs;  /* a bit for each that the build has needed */
    bool traps_counter, first_timed_out;
    fair_snapshots snapshots[FAIR_MAX_RUNS]; /* of each of the trace's runs */

    fair_strings compiled; /* the sources that the executables name */
    pthread_t linter;
    bool is_linting;
    json_t *lint;
} fair_audit_session;

static inline bool fair_is_built_here(const fair_audit_request *request) {
    return request->sources.count || request->build_command;
}

static inline int fair_program_count(const fair_audit_request *request) {
    return request->cpu_command ? 2 : 1;
}

/* build.c. Makes side by side those builds that these changes need and that are not there yet. One
 * that fails is noted and becomes impossible, unless it is the author's, which finds the repairs.
 */
bool fair_build_all(fair_audit_session *session, const unsigned changes[], size_t count,
                    fair_error *error);
bool fair_build_again(fair_audit_session *session, fair_error *error); /* after a new repair */
void fair_forget_builds(fair_audit_session *session);
const fair_build *fair_build_for(const fair_audit_session *session, unsigned changes);

/* A notebook compiles as it runs. These are the settings that give its compilers a run's flags, and
 * the repairs that their messages call for; that returns whether any is new. */
void fair_hook_compilers(const fair_audit_session *session, unsigned changes,
                         fair_strings *environment, fair_strings *lent);
bool fair_find_repairs(fair_audit_session *session, const char *log);
#define FAIR_UNFIT_CODE "no kernel image is available" /* CUDA's words */

bool fair_any_source_matches(const fair_strings *sources, const char *pattern);
bool fair_sources_use_cuda(const fair_strings *sources);

/* run.c. One run under the recorders. Several may be made at once. */
typedef struct {
    fair_experiment experiment;
    bool distorted, is_alone, traps_counter, is_first;

    /* What it gives. */
    json_t *notes; /* NULL if it could not be made */
    fair_error failure;
    fair_ending ending;
    double wall_s;
    fair_record *records;
    size_t record_count;
    fair_snapshots snapshots;
    char *executable; /* the one that matters, of those that ran; or NULL */
    bool ran_python;
    char *tree; /* that a first run leaves, until the recording is freed */
} fair_recording;

void fair_record_run(fair_audit_session *session, fair_recording *run);
const fair_record *fair_first_recorded(const fair_recording *run, fair_record_kind kind);
void fair_recording_free(fair_recording *run);
fair_strings fair_program_words(const fair_audit_session *session, const fair_build *build,
                                int program);

/* cupti.c. If not, the run's `failure` has the cause and the cure. */
bool fair_gpu_was_watched(fair_audit_session *session, fair_recording *run,
                          const fair_transcript *transcript);

/* script.c */
bool fair_open_script(fair_audit_session *session, fair_error *error);
void fair_add_script_words(const fair_audit_session *session, fair_strings *words);

/* Moves what a first run has cached to where later ones find it, as the user's would. Returns
 * whether that is more than bytecode. */
bool fair_keep_caches(const fair_audit_session *session, const char *tree);

/* The text and the name of the notebook's cell that code of that path is from; or NULL. */
char *fair_cell_source(const fair_audit_session *session, const char *path, char **shown);

/* From what Python wrote to standard error: the user's line and the exception, in one line. */
char *fair_python_failure(const fair_audit_session *session, const char *errors);

/* outputs.c. The two streams, and the small text files that were written in the tree. */
json_t *fair_outputs_json(const fair_audit_session *session, const char *tree,
                          const fair_transcript *transcript, bool *truncated);

/* input.c. Runs a program with our standard input, which every run reads from its start. */
fair_input *fair_input_new(const char *scratch);
void fair_input_free(fair_input *input);
bool fair_run_with_input(const fair_audit_session *session, const char *tree, fair_launch launch,
                         char *const *lent, double timeout_s, fair_transcript *transcript,
                         fair_error *error);

/* The author's build of the program that uses the GPU, behind the words of a tool. */
bool fair_run_under(const fair_audit_session *session, const fair_strings *tool,
                    fair_ending *ending, fair_error *error);

/* symbols.c. Turns the texts of a log into those of a trace, and renumbers the records. */
fair_symbols *fair_symbols_new(void);
void fair_symbols_free(fair_symbols *symbols);
json_t *fair_resolve_texts(const fair_audit_session *session, const fair_trace_log *log,
                           fair_record records[], size_t count);

/* A source file of any build, named as the user would. */
char *fair_shown_path(const fair_audit_session *session, const char *path);

/* arrays.c. Compares the snapshots of the trace's runs, and sets their arrays. */
void fair_compare_snapshots(fair_audit_session *session);

/* code.c. Notes what the executable of a first run shows. Returns whether it needs a GPU. */
bool fair_describe_code(fair_audit_session *session, fair_recording *first);

/* source.c. lint reads the sources while untimed runs are made. */
void fair_start_lint(fair_audit_session *session);
void fair_finish_lint(fair_audit_session *session);

/* experiments.c. The first run of a program; the untimed runs that follow its output, which add
 * the first to the trace too; and all that the judgement then asks for. */
bool fair_run_first(fair_audit_session *session, int program, fair_recording *first,
                    fair_error *error);
bool fair_run_witnesses(fair_audit_session *session, fair_recording *first, fair_error *error);
bool fair_run_experiments(fair_audit_session *session, fair_error *error);

/* counters.c. What cannot be counted is noted; only an interrupt fails this. */
bool fair_count_kernels(fair_audit_session *session, bool has_kernels, fair_error *error);

/* sanitize.c */
bool fair_sanitize(fair_audit_session *session, fair_error *error);

#endif
