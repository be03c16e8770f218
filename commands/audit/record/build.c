#include "commands/audit/record/session.h"

#include "commands/audit/tracer/compiler/hook.h"
#include "common/interrupt.h"
#include "common/parallel.h"
#include "driver/lint/fix.h"
#include "driver/text/progress.h"
#include "driver/usercode/compiling.h"

#include <libgen.h>
#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { LOG_LIMIT_BYTES = 4 << 20, SOURCE_LIMIT_BYTES = 16 << 20, LEAST_BUILD_TIMEOUT_S = 600 };

#define UNDEFINED(names) "undefined (reference to( symbol)?|symbol:?) .?(" names ")"
#define MATH_FUNCTIONS                                                                             \
    "a?(sin|cos|tan)h?|sincos|atan2|exp(2|m1)?|log(2|10|1p)?|pow|sqrt|cbrt|hypot|erfc?|"           \
    "[lt]gamma|floor|ceil|l*round|l*rint|trunc|fmod|fmin|fmax|fma|c(abs|exp|sqrt|pow)"
#define LIBRARY(name)                                                                              \
    { "-l" name, "-l" name }
#define OPENMP                                                                                     \
    { "-fopenmp", "-Xcompiler=-fopenmp" }

#define NATIVE_GPU                                                                                 \
    {                                                                                              \
        NULL, "-arch=native",                                                                      \
            "-arch=* -code=* -gencode=* --gpu-architecture=* --gpu-code=* --generate-code=*"       \
    }

/* See tracer/compiler/hook.h. */
typedef struct {
    const char *host_flags, *nvcc_flags, *dropped;
} flag_change;

/* None changes what the program computes. */
static const struct {
    const char *symptom, *description;
    flag_change change;
} repairs[] = {
    {"Unsupported gpu architecture|not defined for option 'gpu-(architecture|code|name)'",
     "replaced an architecture that this CUDA has dropped with -arch=native", NATIVE_GPU},
    {FAIR_UNFIT_CODE,
     "built for this GPU with -arch=native, since it refused the kernels as they were built",
     NATIVE_GPU},
    {"error.*cudaThreadSynchronize",
     "mapped cudaThreadSynchronize to cudaDeviceSynchronize",
     {NULL, "-DcudaThreadSynchronize=cudaDeviceSynchronize"}},
    {"error.*cudaThreadExit",
     "mapped cudaThreadExit to cudaDeviceReset",
     {NULL, "-DcudaThreadExit=cudaDeviceReset"}},
    {"requires at least C\\+\\+ ?17|not defined for option 'std'",
     "raised the language standard to C++17",
     {NULL, "-std=c++17", "-std=* --std=*"}},
    {UNDEFINED("omp_|GOMP_|__kmpc_"), "added OpenMP (-fopenmp)", OPENMP},
    {UNDEFINED("(" MATH_FUNCTIONS ")[fl]?('|@|$)"), "added the math library (-lm)", LIBRARY("m")},
    {UNDEFINED("pthread_"), "added the thread library (-lpthread)", LIBRARY("pthread")},
    {UNDEFINED("std::|operator (new|delete)|__cxa_|__gxx_personality"),
     "added the C++ library (-lstdc++)", LIBRARY("stdc++")},
    {UNDEFINED("cublas"), "added cuBLAS (-lcublas)", {NULL, "-lcublas"}},
    {UNDEFINED("curand"), "added cuRAND (-lcurand)", {NULL, "-lcurand"}},
    {UNDEFINED("cufft"), "added cuFFT (-lcufft)", {NULL, "-lcufft"}},
    {UNDEFINED("cusparse"), "added cuSPARSE (-lcusparse)", {NULL, "-lcusparse"}},
    {UNDEFINED("cu[A-Z]"), "added the CUDA driver library (-lcuda)", {NULL, "-lcuda"}},
};

/* Debug information changes no code, and records each file's flags. Fused multiply-adds round
 * otherwise, so they belong with the changes that must keep the answers. */
static const struct {
    unsigned change; /* 0 for every build */
    flag_change flags;
} build_changes[] = {
    {0, {"-gdwarf-4 -grecord-gcc-switches", "-g -Xcompiler=-gdwarf-4,-grecord-gcc-switches"}},
    {FAIR_NO_DEVICE_DEBUG, {.dropped = "-G --device-debug"}},
    {FAIR_OPTIMISED,
     {"-O3 -march=native -ffp-contract=off", "-O3 -Xcompiler=-O3,-march=native,-ffp-contract=off"}},
    {FAIR_FAST_MATH,
     {"-ffast-math -ffp-contract=fast", "-Xcompiler=-ffast-math,-ffp-contract=fast"}},
    {FAIR_WITH_OPENMP, OPENMP},
    {FAIR_UNOPTIMISED, {"-O0", "-O0 -Xcompiler=-O0"}},
};

/* One try at a build. */
typedef struct {
    fair_build *build;
    fair_transcript log;
    fair_error failure;
    bool ran;
} attempt;

typedef struct {
    const fair_audit_session *session;
    attempt attempts[FAIR_MAX_BUILDS];
    int count;
} batch;

static bool matches(const char *text, const char *pattern) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        abort();
    const bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static bool has_extension(const fair_strings *paths, const char *pattern) {
    for (size_t i = 0; i < paths->count; i++)
        if (matches(paths->items[i], pattern))
            return true;
    return false;
}

bool fair_any_source_matches(const fair_strings *sources, const char *pattern) {
    bool found = false;
    for (size_t i = 0; i < sources->count && !found; i++) {
        fair_contents source = {0};
        fair_error ignored;
        found = fair_read_file(sources->items[i], SOURCE_LIMIT_BYTES, &source, &ignored) &&
                matches(source.bytes, pattern);
        free(source.bytes);
    }
    return found;
}

#define CUDA_INCLUDE "^[ \t]*#[ \t]*include *[<\"](cuda|cublas|cufft|curand|cusparse|cub/|thrust/)"

bool fair_sources_use_cuda(const fair_strings *sources) {
    return fair_any_source_matches(sources,
                                   "<<<.*>>>|cuda[A-Z][A-Za-z]* *\\(|thrust::device|cublas[A-Z]");
}

static const char *compiler_for(const fair_audit_request *request) {
    for (size_t i = 0; i < request->sources.count; i++)
        if (fair_source_kind_of(request->sources.items[i]) == FAIR_FORTRAN)
            return "gfortran";
    if (has_extension(&request->sources, "\\.cu$") ||
        fair_any_source_matches(&request->sources, CUDA_INCLUDE) ||
        (request->flags && matches(request->flags, "(^| )-(Xcompiler|arch|gencode|x cu)")))
        return "nvcc";
    return has_extension(&request->sources, "\\.c$") ? "cc" : "c++";
}

/* The user's compiler and flags are words of a shell, as they are in a Makefile. */
static char *compile_command(const fair_audit_request *request) {
    fair_strings words = {0};
    const char *compiler = compiler_for(request);
    for (size_t i = 0; i < request->sources.count; i++)
        if (fair_source_kind_of(request->sources.items[i]) != FAIR_HEADER)
            fair_strings_add(&words, "%s%s", *request->sources.items[i] == '-' ? "./" : "",
                             request->sources.items[i]);
    char *start = fair_shell_quote(words.items);
    char *command = fair_format("%s %s%s%s", fair_tool_name(compiler), start,
                                request->flags ? " " : "", request->flags ? request->flags : "");
    free(start);
    fair_strings_free(&words);
    return command;
}

static bool move_into_tree(const fair_audit_session *session, json_t *list, const char *key,
                           const char *root, fair_error *error) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *entry = json_array_get(list, i);
        char *copy = fair_workspace_path(&session->workspace, root, fair_text_at(entry, key),
                                         FAIR_TO_CHANGE);
        const bool ok = copy && json_object_set_new(entry, key, json_string_nocheck(copy)) == 0;
        free(copy);
        if (!ok)
            return fair_cannot(error, "cannot make a copy of %s", fair_text_at(entry, key));
    }
    return true;
}

/* Makes lint's corrections, on both sides alike, in the tree's copies. */
static bool correct_doubles(const fair_audit_session *session, const char *root,
                            fair_error *error) {
    json_t *lint = json_deep_copy(json_object_get(session->notes, "source"));
    int corrected = 0;
    const bool ok =
        move_into_tree(session, fair_json_at(lint, "findings"), "file", root, error) &&
        move_into_tree(session, fair_json_at(lint, "lint.files"), "path", root, error) &&
        fair_lint_fix(lint, FAIR_ALL_CORRECTIONS, &corrected, error) &&
        (corrected > 0 || fair_cannot(error, "lint has no correction for them"));
    json_decref(lint);
    return ok;
}

static void add_setting(fair_strings *environment, const char *variable, fair_strings *words) {
    char *value = fair_strings_join(words, " ");
    fair_strings_add(environment, "%s=%s", variable, value);
    free(value);
    fair_strings_free(words);
}

static void add_hook(const fair_audit_session *session, const fair_build *build,
                     fair_strings *environment, fair_strings *lent) {
    fair_strings host = {0}, nvcc = {0}, dropped = {0};
    for (int i = 0; i < FAIR_COUNT_OF(repairs) + FAIR_COUNT_OF(build_changes); i++) {
        const int part = i - FAIR_COUNT_OF(repairs);
        const flag_change *change = part < 0 ? &repairs[i].change : &build_changes[part].flags;
        if (part < 0 ? session->repairs >> i & 1
                     : !(build_changes[part].change & ~build->changes)) {
            FAIR_ADD(&host, change->host_flags);
            FAIR_ADD(&nvcc, change->nvcc_flags);
            FAIR_ADD(&dropped, change->dropped);
        }
    }
    if (session->request
            ->sanitize) /* it puts each tree's path in the PTX, which is then compiled anew */
        FAIR_ADD(&nvcc, "-lineinfo");
    add_setting(environment, FAIR_HOST_FLAGS_VARIABLE, &host);
    add_setting(environment, FAIR_NVCC_FLAGS_VARIABLE, &nvcc);
    add_setting(environment, FAIR_DROPPED_VARIABLE, &dropped);
    fair_strings_add(environment, FAIR_COMMANDS_VARIABLE "=%s", build->commands);

    /* Objects of another build must not be reused. */
    FAIR_ADD(environment, "MAKEFLAGS=-B", "CCACHE_DISABLE=1");
    char *nvcc_path = fair_find_tool("nvcc");
    if (nvcc_path && getenv("PATH"))
        fair_strings_add(environment, "PATH=%s:%s", getenv("PATH"), dirname(nvcc_path));
    char *hook = fair_installed_path("lib/fairspeed/fairspeed-compile.so");
    fair_strings_add(lent, "LD_PRELOAD=%s", hook);
    free(hook);
    free(nvcc_path);
}

void fair_hook_compilers(const fair_audit_session *session, unsigned changes,
                         fair_strings *environment, fair_strings *lent) {
    add_hook(session, &(fair_build){changes, .commands = session->builds->commands}, environment,
             lent);
}

/* Our -o comes last, and so wins over one among the author's flags. */
static char *script_for(const fair_audit_request *request, const fair_build *build) {
    if (request->build_command)
        return fair_format("exec 2>&1; %s", request->build_command);
    char *compile = compile_command(request);
    char *output = fair_shell_quote((char *[]){"-o", build->executable, NULL});
    char *script = fair_format("exec 2>&1; %s %s", compile, output);
    free(output);
    free(compile);
    return script;
}

/* Each try starts afresh, or a step such as mkdir would fail the second time. */
static void try_build(const fair_audit_session *session, attempt *self) {
    fair_build *build = self->build;
    char *script = script_for(session->request, build);
    fair_strings environment = {0}, lent = {0};
    add_hook(session, build, &environment, &lent);
    FAIR_ADD(&environment, "LC_ALL=C"); /* the repairs read the messages */
    fair_transcript_free(&self->log);
    free(build->tree);
    self->ran =
        (build->tree = fair_workspace_tree(&session->workspace, NULL, &self->failure)) &&
        (!(build->changes & FAIR_FLOAT_CONSTANTS) ||
         correct_doubles(session, build->tree, &self->failure)) &&
        fair_workspace_run(&session->workspace, build->tree,
                           (fair_launch){(char *[]){"sh", "-c", script, NULL}, environment.items},
                           lent.items, fmax(session->request->timeout_s, LEAST_BUILD_TIMEOUT_S),
                           LOG_LIMIT_BYTES, &self->log, &self->failure);
    fair_strings_free(&environment);
    free(script);
    fair_strings_free(&lent);
}

static void try_builds(int64_t begin, int64_t end, void *context) {
    batch *self = context;
    for (int64_t i = begin; i < end; i++)
        try_build(self->session, &self->attempts[i]);
}

bool fair_find_repairs(fair_audit_session *session, const char *log) {
    const unsigned before = session->repairs;
    for (int i = 0; i < FAIR_COUNT_OF(repairs); i++) {
        if (session->repairs >> i & 1 || !matches(log, repairs[i].symptom))
            continue;
        session->repairs |= 1U << i;
        json_array_append_new(fair_json_at(session->notes, "build.repairs"),
                              json_string(repairs[i].description));
    }
    return session->repairs != before;
}

static void remove_each(char *text, const char *part) {
    for (char *at; (at = strstr(text, part));)
        memmove(at, at + strlen(part), strlen(at + strlen(part)) + 1);
}

static bool fail_with_first_error(const fair_audit_session *session, const fair_build *build,
                                  const fair_transcript *log, fair_error *error) {
    const char *text = log->output.size ? log->output.bytes : log->errors.bytes;
    char *first = fair_first_compiler_error(text);
    char *here = fair_format("%s%s/", build->tree, session->workspace.home);
    remove_each(first, here);
    remove_each(first, build->tree);
    fair_strings tried = {0};
    for (int i = 0; i < FAIR_COUNT_OF(repairs); i++)
        if (session->repairs >> i & 1)
            fair_strings_add(&tried, "\n  repair tried: %s", repairs[i].description);
    char *list = fair_strings_join(&tried, "");
    fair_cannot(error, "the build %s%s%s%s",
                log->ending.how == FAIR_EXITED ? "failed" : fair_ending_label(log->ending).text,
                *first ? ": " : "", first, list);
    free(list);
    fair_strings_free(&tried);
    free(here);
    free(first);
    return false;
}

static bool note_build(const fair_audit_session *session, fair_error *error) {
    const fair_audit_request *request = session->request;
    char *command = request->build_command ? fair_format("%s", request->build_command)
                                           : compile_command(request);
    json_object_set_new(session->notes, "build",
                        json_pack("{s:o, s:[]}", "command", fair_json_text(command), "repairs"));
    free(command);
    if (request->build_command || strcmp(compiler_for(request), "nvcc") != 0)
        return true;
    char *nvcc = fair_find_tool("nvcc");
    const bool found = nvcc != NULL;
    free(nvcc);
    return found ||
           fair_cannot(error,
                       "building %s needs nvcc, which is not on PATH; `fairspeed lint` needs none",
                       request->sources.items[0]);
}

static const fair_build *find_build(const fair_audit_session *session, unsigned changes) {
    for (int i = 0; i < session->build_count; i++)
        if (session->builds[i].changes == (changes & FAIR_REBUILT))
            return &session->builds[i];
    return NULL;
}

const fair_build *fair_build_for(const fair_audit_session *session, unsigned changes) {
    const fair_build *build = find_build(session, changes);
    return build ? build : session->builds;
}

static fair_build *add_build(fair_audit_session *session, unsigned changes) {
    const char *scratch = session->workspace.scratch;
    fair_build *build = &session->builds[session->build_count++];
    *build = (fair_build){
        changes, NULL,
        session->request->sources.count ? fair_format("%s/program-%u", scratch, changes) : NULL,
        fair_format("%s/commands-%u", scratch, changes)};
    return build;
}

/* The change that is to blame is the last. */
static void give_up(fair_audit_session *session, unsigned changes, const char *why) {
    const int last = fair_last_change(changes);
    char *what = fair_format("the experiment '%s'", fair_change_names[last]);
    if (!(changes & ~session->possible))
        fair_document_not_checked(session->notes, what, "%.*s", (int)strcspn(why, "\n"), why);
    session->possible &= ~(1U << last);
    free(what);
}

bool fair_build_all(fair_audit_session *session, const unsigned changes[], size_t count,
                    fair_error *error) {
    const bool is_first = session->build_count == 0;
    batch all = {session};
    if (!fair_is_built_here(session->request)) {
        if (is_first && session->notebook)
            json_object_set_new(session->notes, "build", json_pack("{s:[]}", "repairs"));
        return !is_first || (add_build(session, 0)->tree =
                                 fair_workspace_tree(&session->workspace, NULL, error));
    }
    if (!json_object_get(session->notes, "build") && !note_build(session, error))
        return false;
    for (size_t i = 0; i < count && session->build_count < FAIR_MAX_BUILDS; i++)
        if (!(changes[i] & ~session->possible) && !find_build(session, changes[i]))
            all.attempts[all.count++].build = add_build(session, changes[i] & FAIR_REBUILT);
    if (all.count)
        fair_progress("Building");
    do
        fair_parallel_for(all.count, try_builds, &all);
    while (is_first && all.attempts->ran && !fair_ended_well(all.attempts->log.ending) &&
           fair_find_repairs(session, all.attempts->log.output.bytes));

    if (is_first)
        json_object_set_new(json_object_get(session->notes, "build"), "wall_s",
                            json_real(all.attempts->log.wall_s));
    bool ok = true;
    for (attempt *one = all.attempts + all.count; one-- > all.attempts;) {
        const bool built =
            one->ran && (fair_ended_well(one->log.ending) ||
                         fail_with_first_error(session, one->build, &one->log, &one->failure));
        if (!built && one->build->changes) {
            give_up(session, one->build->changes, one->failure.message);
        } else if (!built) {
            *error = one->failure;
            ok = false;
        }
        fair_transcript_free(&one->log);
    }
    return ok && fair_keep_going(error);
}

void fair_forget_builds(fair_audit_session *session) {
    while (session->build_count > 0) {
        fair_build *build = &session->builds[--session->build_count];
        free(build->tree);
        free(build->executable);
        free(build->commands);
    }
}

bool fair_build_again(fair_audit_session *session, fair_error *error) {
    unsigned changes[FAIR_MAX_BUILDS];
    const int count = session->build_count;
    for (int i = 0; i < count; i++)
        changes[i] = session->builds[i].changes;
    fair_forget_builds(session);
    fair_symbols_free(session->symbols); /* the executables keep their paths */
    session->symbols = fair_symbols_new();
    return fair_build_all(session, changes, (size_t)count, error);
}
