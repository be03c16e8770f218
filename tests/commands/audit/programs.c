#include "tests/commands/audit/programs.h"

#include "common/process.h"
#include "driver/usercode/compiling.h"

#include "tests/support/devices.h"

#include <unistd.h>

#define SPECIMEN(name, ...)                                                                        \
    {                                                                                              \
        name, "tests/specimens", {name ".cu"}, {                                                   \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define CASE(name, ...)                                                                            \
    {                                                                                              \
        name, "tests/commands/audit/cases", {name ".cu"}, {                                        \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define TUNED "--flags", "-O3 -Xcompiler -fopenmp"

const test_program cuda_programs[CUDA_PROGRAM_COUNT] = {
    SPECIMEN("cold_start", NULL),
    SPECIMEN("copies_left_out", NULL),
    SPECIMEN("done_right", TUNED),
    SPECIMEN("early_stop", NULL),
    SPECIMEN("old_toolkit", NULL),
    SPECIMEN("refused_launch", NULL),
    SPECIMEN("side_stream", NULL),
    SPECIMEN("through_helpers", NULL),
    CASE("class_early", NULL),
    CASE("class_scoped", TUNED),
    CASE("template_early", TUNED),
    CASE("events_class", TUNED),
    CASE("thrust_early", NULL),
    CASE("thrust_waits", "--flags", "-O2"),
    CASE("cublas_early", NULL),
    CASE("cublas_waits", "--flags", "-O2 -lcublas"),
    CASE("streams_one_wait", NULL),
    CASE("streams_joined", NULL),
    CASE("phases", TUNED),
    CASE("best_of_lambda", TUNED),
    CASE("macro_stencil", TUNED),
    CASE("loop_average", TUNED),
    {"files_padded",
     "tests/commands/audit/cases",
     {"files_padded.cu", "files_clock.cpp", "files_baseline.cpp"},
     {TUNED}},
    {"files_sound",
     "tests/commands/audit/cases",
     {"files_sound.cu", "files_clock.cpp", "files_baseline.cpp"},
     {TUNED}},
    {"pair_faulty",
     "tests/commands/audit/cases",
     {"pair_summed.c", "pair_cold.cu"},
     {"--build", "gcc -O2 -fopenmp pair_summed.c -o cpu && nvcc -G -arch sm_30 pair_cold.cu -o gpu",
      "--cpu", "./cpu", "--gpu", "./gpu"}},
    {"pair_sound",
     "tests/commands/audit/cases",
     {"pair_wall.c", "pair_warm.cu"},
     {"--build", "gcc -O2 -fopenmp pair_wall.c -o cpu && nvcc -O2 pair_warm.cu -o gpu", "--cpu",
      "./cpu", "--gpu", "./gpu"}},
};

outcome audit_in(const char *folder, const char *const words[]) {
    const char *argv[40] = {"env",   "-C",     folder, built_path("bin/fairspeed"),
                            "audit", "--json", "-"};
    for (int count = 7; *words; words++)
        argv[count++] = *words;
    return run_program(argv);
}

outcome audit_program(const test_program *program, const char *budget) {
    const char *words[20] = {"--budget", budget}, *traces = getenv("FAIRSPEED_SAVE_TRACES");
    const bool has_build = program->options[0] && strcmp(program->options[0], "--build") == 0;
    int count = budget ? 2 : 0;
    words[count] = NULL;
    for (int i = 0; program->files[i] && !has_build; i++)
        words[count++] = program->files[i];
    if (traces) {
        char *folder = realpath(traces, NULL);
        ck_assert_msg(folder, "there is no folder %s", traces);
        words[count++] = text_of("--trace=%s/%s.trace", folder, program->name);
        free(folder);
    }
    for (int i = 0; program->options[i]; i++)
        words[count++] = program->options[i];
    const outcome result = audit_in(program->folder, words);
    ck_assert_msg(result.document, "%s: %.2000s", program->name, result.errors);
    return result;
}

const char *json_text_of(const json_t *value) {
    char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(3));
    const char *text = text_of("%.6000s", dumped ? dumped : "nothing");
    free(dumped);
    return text;
}

static bool is_reported(const json_t *findings, const char *rule, const char *file, int line) {
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (fair_text_is(finding, "rule", rule) && fair_text_is(finding, "file", file) &&
            fair_number_at(finding, "line") == line)
            return true;
    }
    return false;
}

/* Adds "FILE LINE RULE" for each mark, and returns whether the file is marked clean. */
static bool check_marks(const test_program *program, const char *file, const json_t *document,
                        fair_strings *marked) {
    const json_t *findings = fair_json_at(document, "findings");
    char *rest = (char *)file_text(text_of("%s/%s", program->folder, file));
    const bool clean = strstr(rest, "// expect clean") != NULL;
    const bool one_core = fair_number_at(document, "machine.cpu.cores") < 2;
    int line = 1;
    for (char *text; (text = strsep(&rest, "\n")); line++) {
        char *commands = strstr(text, "// expect "),
             *rules = commands ? strstr(commands, ": ") : NULL;
        if (!rules)
            continue;
        *rules = '\0';
        rules += 2;
        for (const char *rule; (rule = strsep(&rules, " "));) {
            fair_strings_add(marked, "%s %d %s", file, line, rule);
            const bool needs_cores =
                strstr("single-thread-baseline threads-gain-nothing cpu-time-clock", rule);
            ck_assert_msg(!strstr(commands, "audit") || (one_core && needs_cores) ||
                              is_reported(findings, rule, file, line),
                          "%s:%d: no %s in %s\n%s", file, line, rule, json_text_of(findings),
                          json_text_of(fair_json_at(document, "audit.timers")));
        }
    }
    return clean;
}

void assert_expectations(const test_program *program, const json_t *document, bool simulated) {
    const json_t *findings = fair_json_at(document, "findings"),
                 *timers = fair_json_at(document, "audit.timers");
    fair_strings marked = {0};
    bool clean = false;
    for (int i = 0; program->files[i]; i++)
        clean |= check_marks(program, program->files[i], document, &marked);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        const char *rule = fair_text_at(finding, "rule");
        const bool alarm = fair_text_is(finding, "severity", "error") ||
                           (fair_text_is(finding, "severity", "warning") &&
                            (clean || strcmp(rule, "double-in-float") == 0));
        const bool allowed =
            strstr("noisy-machine throttled claim-overstated claim-implausible untuned-baseline",
                   rule) ||
            (simulated && strstr(fair_text_at(finding, "message"), "exited with status 1 ")) ||
            fair_strings_contain(&marked, text_of("%s %.0f %s", fair_text_at(finding, "file"),
                                                  fair_number_at(finding, "line"), rule));
        ck_assert_msg(!alarm || allowed, "%s: false alarm: %s\n%s", program->name,
                      json_text_of(finding), json_text_of(timers));
    }
    const bool gave_up = simulated && finding_of(document, "implementation-failed");
    ck_assert_msg(json_array_size(timers) > 0 &&
                      (gave_up || !entry_with(timers, "paired_by", "uncertain")),
                  "%s: %s", program->name, json_text_of(timers));
    fair_strings_free(&marked);
}

const json_t *timer_at(const json_t *document, size_t index) {
    const json_t *timers = fair_json_at(document, "audit.timers");
    ck_assert_msg(index < json_array_size(timers), "no timer %zu in %s", index,
                  json_text_of(timers));
    return json_array_get(timers, index);
}

const json_t *ladder_step(const json_t *document, const char *step) {
    const json_t *ladder =
        fair_json_at(json_array_get(fair_json_at(document, "workloads"), 0), "ladder");
    ck_assert_msg(entry_with(ladder, "step", step), "no step '%s' in %s\n%s", step,
                  json_text_of(ladder), json_text_of(fair_json_at(document, "not_checked")));
    return entry_with(ladder, "step", step);
}

const json_t *assert_finding(const json_t *document, const char *rule, int line) {
    const json_t *finding = finding_of(document, rule);
    ck_assert_msg(finding, "no %s in %s\n%s", rule,
                  json_text_of(fair_json_at(document, "findings")),
                  json_text_of(fair_json_at(document, "audit.timers")));
    ck_assert_int_eq(json_integer_value(json_object_get(finding, "line")), line);
    return finding;
}

void assert_no_finding(const json_t *document, const char *rule) {
    ck_assert_ptr_nonnull(document);
    ck_assert_msg(!finding_of(document, rule), "%s", json_text_of(finding_of(document, rule)));
}

static const struct {
    const char *name, *rule, *answers, *verdict;
} jobs[JOB_COUNT] = {
    {"sound", NULL, "agree"},
    {"sizes", NULL, "agree"},
    {"divided", "misreported", "agree", "overstated"},
    {"double", "unequal-precision", "agree"},
    {"steps", "unequal-work", "differ", "overstated"},
    {"larger", "unequal-work", "differ", "overstated"},
    {"wrong", "answers-differ", "differ"},
    {"managed", "page-faults-timed", "agree", "understated"},
    {"captured", "no-gpu-work", "not-compared", "invalid"},
};

const char *job_name(int job) {
    return text_of("job_%s", jobs[job].name);
}

outcome audit_job(int job) {
    const test_program program = {
        job_name(job),
        "tests/commands/audit/cases",
        {"unequal_jobs.cu"},
        {"--flags", "-O3 -arch=native -Xcompiler=-fopenmp,-march=native", "--", jobs[job].name}};
    return audit_program(&program, NULL);
}

void assert_job(int job, const json_t *document) {
    const char *findings = json_text_of(fair_json_at(document, "findings"));
    for (int other = 0; other < JOB_COUNT; other++) {
        const char *rule = jobs[other].rule;
        const bool wanted = rule && jobs[job].rule && strcmp(rule, jobs[job].rule) == 0;
        ck_assert_msg(!rule || wanted == (finding_of(document, rule) != NULL), "%s, %s: %s",
                      jobs[job].name, rule, findings);
    }
    ck_assert_str_eq(fair_text_at(workload_at(document, 0), "answers"), jobs[job].answers);
    if (jobs[job].verdict)
        ck_assert_str_eq(fair_text_at(document, "verdict"), jobs[job].verdict);

    /* Each size is a comparison of its own, and the headline is what the largest prints. */
    const json_t *headline = workload_at(document, 0);
    const char *line = fair_text_at(headline, "line");
    ck_assert_uint_eq(json_array_size(fair_json_at(document, "workloads")), job == 1 ? 3 : 1);
    assert_contains(line, "n = 4194304:");
    const double printed = strtod(strrchr(line, ' '), NULL);
    ck_assert_double_eq_tol(fair_number_at(ladder_step(document, "as printed"), "speedup"), printed,
                            1e-6 * printed);
}

static const char *const first_calls[FIRST_CALL_COUNT] = {"alone", "after", "before"};

const char *first_call_name(int place) {
    return text_of("first_call_%s", first_calls[place]);
}

/* The static runtime reads a clock as it starts, which would show where that ends. */
outcome audit_first_call(int place) {
    const test_program program = {first_call_name(place),
                                  "tests/commands/audit/cases",
                                  {"first_call.cu"},
                                  {"--flags", "-O2 -cudart shared", "--", first_calls[place]}};
    return audit_program(&program, "0.1");
}

void assert_first_call(int place, const json_t *document) {
    const json_t *timer = timer_at(document, 0);
    const double host_s = fair_number_at(timer, "encloses.host_s"),
                 startup_s = fair_number_at(timer, "encloses.context_s");
    ck_assert_msg(startup_s > 15e-3, "%s", json_text_of(timer));
    if (place == 0) {
        ck_assert_msg(host_s < startup_s / 10, "%s", json_text_of(timer));
        return;
    }
    ck_assert_msg(fair_text_is(timer, "chosen", "cpu"), "%s", json_text_of(timer));
    ck_assert_ptr_nonnull(finding_of(document, "baseline-padded"));
    ck_assert_str_eq(fair_text_at(document, "verdict"), "overstated");
    ck_assert_double_lt(fair_number_at(ladder_step(document, "CPU padding removed"), "cpu_s"),
                        fair_number_at(ladder_step(document, "as printed"), "cpu_s") - 15e-3);
}

const char *stand_in_missing(void) {
    return access(built_path("tests/stand_in/libcuda.so.1"), R_OK) == 0
               ? nvcc_missing()
               : "built without CUDA or CUPTI";
}

void use_stand_in(void) {
    const char *before = getenv("LD_LIBRARY_PATH");
    setenv("LD_LIBRARY_PATH",
           text_of("%s%s%s", built_path("tests/stand_in"), before ? ":" : "", before ? before : ""),
           1);
    setenv("NVCC_PREPEND_FLAGS", "-cudart shared", 1);
    unsetenv("CUDA_MODULE_LOADING");
}

const char *python_missing(const char *modules) {
    static char why[100];
    char *statement = fair_format("import %s", modules);
    fair_transcript ran = {0};
    const bool found = fair_process_run(&(fair_launch){(char *[]){(char *)fair_tool_name("python3"),
                                                                  "-c", statement, NULL}},
                                        60, 1 << 16, &ran, &(fair_error){0}) &&
                       fair_ended_well(ran.ending);
    fair_transcript_free(&ran);
    free(statement);
    snprintf(why, sizeof why, "python3 cannot import %s", modules);
    return found ? NULL : why;
}
