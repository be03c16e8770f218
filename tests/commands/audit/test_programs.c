/* Real programs on this machine's CPU. */
#include "tests/commands/audit/programs.h"

#include "commands/audit/tracer/log.h"
#include "common/parallel.h"
#include "driver/lint/lint.h"

#include <sys/stat.h>
#include <unistd.h>

/* Timers that sleep take a known time, however busy the machine is. */
#define SLEEPER                                                                                    \
    "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n#include <unistd.h>\n"            \
    "static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t);"             \
    " return t.tv_sec + 1e-9 * t.tv_nsec; }\n"
#define TIMED(work) "double a = now();\n" work "\ndouble b = now();\nprintf(\"%f\\n\", b - a);\n"
#define SPIN "for (volatile int i = 0; i < 3000000; i++) continue;"

enum { STOP_LINE = 9 }; /* of a program that begins with TIMED */

static const char *source(const char *name, const char *body) {
    scratch_file(name, text_of(SLEEPER "int main(int argc, char **argv) {\n%s}\n", body));
    return name;
}

static void shell(const char *command) {
    const outcome result = RUN("env", "-C", scratch_path(""), "sh", "-c", command);
    assert_status(result, 0);
}

static const json_t *program_in(const json_t *document, size_t index) {
    return json_array_get(fair_json_at(document, "audit.programs"), index);
}

static const char *why_not_checked(const json_t *document, const char *what) {
    const json_t *entry = entry_with(fair_json_at(document, "not_checked"), "what", what);
    ck_assert_msg(entry, "'%s' is not in %s", what,
                  json_text_of(fair_json_at(document, "not_checked")));
    return fair_text_at(entry, "why");
}

static const test_program with_openmp[] = {
    {"summed_clock", "tests/specimens", {"summed_clock.c"}, {"--flags", "-fopenmp"}},
    {"everyone_does_all", "tests/specimens", {"everyone_does_all.c"}, {"--flags", "-fopenmp"}},
    {"pair_wall", "tests/commands/audit/cases", {"pair_wall.c"}, {"--flags", "-O2 -fopenmp"}},
    {"fixed_team", "tests/commands/audit/cases", {"fixed_team.c"}, {"--flags", "-O2 -fopenmp"}},
    {"threads_summed", "tests/commands/audit/cases", {"threads_summed.cpp"}, {"--flags", "-O2"}},
};

TEST_EACH(each_program_meets_its_expectations, FAIR_COUNT_OF(with_openmp)) {
    unsetenv("FAIRSPEED_SAVE_TRACES");
    setenv("OMP_NUM_THREADS", fair_allowed_cpus() > 1 ? "2" : "1", 1);
    assert_expectations(&with_openmp[_i], audit_program(&with_openmp[_i], "4").document, false);
}

TEST(the_example_without_a_gpu_shows_its_two_faults) {
    setenv("OMP_NUM_THREADS", "2", 1);
    const outcome result =
        AUDIT_IN(".", "examples/audit/baseline.c", "--flags", "-fopenmp", "--budget", "0");
    assert_status(result, FAIR_EXIT_FINDING);
    assert_finding(result.document, "cpu-time-clock", 23);
    assert_finding(result.document, "unoptimised-baseline", 23);
}

static int line_of_mark(const char *text, const char *mark) {
    const char *at = strstr(text, mark);
    while (at && !strchr(",\n", at[strlen(mark)]))
        at = strstr(at + 1, mark);
    int line = at != NULL;
    for (; at && text < at; text++)
        line += *text == '\n';
    return line;
}

static const char *const levels[] = {"-O0", "-O3"};

static const json_t *assert_marked_pairs(const char *file, const char *level) {
    const char *text = file_text(text_of("tests/commands/audit/cases/%s", file));
    const outcome result = AUDIT_IN("tests/commands/audit/cases", file, "--flags", level);
    const json_t *timers = fair_json_at(result.document, "audit.timers");
    size_t next = 0;
    for (int name = 'a'; name <= 'z'; name++) {
        const int start = line_of_mark(text, text_of(" start %c", name));
        if (!start)
            continue;
        while (!fair_text_is(timer_at(result.document, next), "paired_by", "output"))
            next++;
        const json_t *timer = timer_at(result.document, next++);
        ck_assert_msg(fair_number_at(timer, "start.line") == start &&
                          fair_number_at(timer, "stop.line") ==
                              line_of_mark(text, text_of(" stop %c", name)),
                      "timer %c is %s", name, json_text_of(timer));
    }
    ck_assert_uint_eq(json_array_size(timers), next);
    return result.document;
}

TEST_EACH(every_style_of_timer_is_paired, FAIR_COUNT_OF(levels)) {
    const json_t *document = assert_marked_pairs("styles.cpp", levels[_i]);
    ck_assert_double_eq(fair_number_at(timer_at(document, 0), "count"), 3);
}

TEST_EACH(functions_that_share_a_line_are_told_apart, FAIR_COUNT_OF(levels)) {
    assert_marked_pairs("terse.cpp", levels[_i]);
}

/* The header's is the first code in the file, which DWARF 5 numbers in a way that is easily
 * misread. */
TEST(a_class_in_a_header_is_followed) {
    scratch_file("watch.h",
                 "#include <time.h>\nstruct Watch {\nlong a, b;\nvoid on() { a = clock(); }\nvoid "
                 "off() { b = clock(); }\nlong took() { return b - a; }\n};\n");
    scratch_file("p.cpp",
                 "#include \"watch.h\"\nint main() {\nWatch w;\nw.on();\n" SPIN "\nw.off();\n}\n");
    const json_t *timer = timer_at(AUDIT("p.cpp", "--budget", "0").document, 0);
    ck_assert_double_eq(fair_number_at(timer, "stop.line"), 6);
}

/* Each takes the time of SPIN in `t[i]`, and prints one figure. */
static const struct {
    const char *printing, *kind;
    double divisor, timers;
} figures[] = {
    {"printf(\"%.3f ms\", 1e3 * (t[0] + t[1] + t[2] + t[3]) / 4);", "time", 4, 1},
    {"printf(\"took %d milliseconds\", (int)(1e3 * t[3]));", "time", 1, 1},
    {"printf(\"took %.2f s\", t[3]);", "time", 1, 1},
    {"fprintf(stderr, \"best=%es\", fmin(fmin(t[0], t[1]), fmin(t[2], t[3])));", "time", 1, 1},
    {"fprintf(fopen(\"out.csv\", \"w\"), \"n,seconds\\n4,%f\\n\", (t[1] + t[2] + t[3]) / 3);",
     "time", 3, 1},
    {"printf(\"limit 5 us\\n%.8f\", t[3]);", "time", 1, 1},
    {"printf(\"Time in ms\\n%.8f\", t[3]);", "time", 1000, 1},
    {"printf(\"%.2f GB/s\", 7.3 / t[3]);", "rate", 0, 1},
    {"printf(\"%.2fx\", t[3] / other);", "speedup", 0, 2},
    {"printf(\"total %f s\", t[3] + other);", "time", 1, 2},
};

TEST_EACH(a_printed_figure_is_followed_to_its_readings, FAIR_COUNT_OF(figures)) {
    const char *program =
        source("p.c", text_of("double t[4], fmin(double, double);\nfor (int i = 0; i < 4; i++) {\n"
                              "double a = now();\n" SPIN "\nt[i] = now() - a;\n}\n"
                              "double b = now();\n" SPIN "\ndouble other = now() - b;\n"
                              "printf(\"pid %%d, 3.25 s\\n\", getpid());\n%s\n",
                              figures[_i].printing));
    const json_t *printed =
        fair_json_at(AUDIT(program, "--flags", "-O2 -lm").document, "audit.printed");
    ck_assert_msg(json_array_size(printed) == 1, "%s", json_text_of(printed));
    const json_t *figure = json_array_get(printed, 0);
    ck_assert_str_eq(fair_text_at(figure, "kind"), figures[_i].kind);
    ck_assert_double_eq((double)json_array_size(json_object_get(figure, "timers")),
                        figures[_i].timers);
    if (figures[_i].divisor)
        ck_assert_double_eq_tol(fair_number_at(figure, "divisor"), figures[_i].divisor, 0.01);
}

TEST(each_row_of_a_table_is_its_own_interval_however_few_its_digits) {
    const outcome result = AUDIT(
        source("p.c", "for (int n = 3000000; n > 0; n /= 10) {\ndouble a = now();\n"
                      "for (volatile int i = 0; i < n; i++) continue;\n"
                      "printf(\"\\033[92m%d: %.0f us\\033[0m\\n\", n, 1e6 * (now() - a));\n"
                      "for (int i = 0; i < 5000; i++) printf(\"x[%d] = %d\\n\", i, i);\n}\n"));
    const json_t *printed = fair_json_at(result.document, "audit.printed");
    ck_assert_msg(json_array_size(printed) == 7, "%s", json_text_of(printed));
    assert_contains(fair_text_at(workload_at(result.document, 0), "line"), "3000000: ");
}

TEST(a_grid_before_a_time_and_a_file_of_results_after_it_hide_nothing) {
    const outcome result = AUDIT(source(
        "p.c",
        "for (int i = 1; i <= 60000; i++) printf(\"%d%c\", i % 2, i % 100 ? ' ' : '\\n');\n" TIMED(
            SPIN) "FILE *file = fopen(\"out.txt\", \"w\");\nsrand(getpid());\n"
                  "for (int i = 0; i < 900; i++) fprintf(file, \"%d %d %d\\n\", rand(), rand(), "
                  "rand());\n"));
    ck_assert_str_eq(fair_text_at(timer_at(result.document, 0), "paired_by"), "output");
    ck_assert_uint_eq(json_array_size(fair_json_at(result.document, "audit.printed")), 1);
}

TEST(figures_from_distorted_clocks_are_never_shown) {
    const outcome result =
        AUDIT(source("p.c", TIMED(SPIN) "fflush(stdout);\npause();\n"), "--timeout", "1");
    ck_assert_str_eq(fair_text_at(program_in(result.document, 0), "output"), "");
    assert_contains(why_not_checked(result.document, "the end of the run"), "rebuilt");
}

static const struct {
    const char *name, *text, *clock;
} clocks[] = {
    {"p.c",
     "#include <stdio.h>\n#include <sys/resource.h>\nstatic double now(void) { struct rusage r; "
     "getrusage(RUSAGE_SELF, &r); return r.ru_utime.tv_sec + 1e-6 * r.ru_utime.tv_usec; }\n"
     "int main(void) {\n" TIMED(SPIN SPIN SPIN) "}\n",
     "getrusage"},
#ifdef __x86_64__
    {"p.c",
     "#include <stdio.h>\n#include <x86intrin.h>\nstatic double now(void) { return __rdtsc() / "
     "3e9; }\n"
     "int main(void) {\n" TIMED(SPIN) "}\n",
     "rdtsc"},
#endif
    {"p.f90",
     "integer(8) a, b, rate\ncall system_clock(a, rate)\ncall sleep(0)\ncall system_clock(b)\n"
     "print *, real(b - a, 8) / rate\nend\n",
     "clock_gettime"},
    {"p.f90",
     "real(8) a, b\ninteger, volatile :: i, s\ncall cpu_time(a)\ndo i = 1, 9000000\ns = i\nend do\n"
     "call cpu_time(b)\nprint *, b - a\nend\n",
     "getrusage"},
};

TEST_EACH(each_clock_is_seen_and_followed, FAIR_COUNT_OF(clocks)) {
    scratch_file(clocks[_i].name, clocks[_i].text);
    if (strstr(clocks[_i].name, ".f90") && RUN("sh", "-c", "command -v gfortran").status != 0)
        return;
    const json_t *timer = timer_at(AUDIT(clocks[_i].name).document, 0);
    ck_assert_str_eq(fair_text_at(timer, "clock"), clocks[_i].clock);
    ck_assert_str_eq(fair_text_at(timer, "paired_by"), "output");
    ck_assert_str_eq(fair_text_at(timer, "stop.file"), clocks[_i].name);
}

TEST(a_label_does_not_hide_a_baseline_and_its_copies_are_measured) {
    const outcome result =
        AUDIT(source("p.c", "double a = now();\n" SPIN SPIN SPIN
                            "\nprintf(\"initial value problem %f\", now() - a);\n"),
              "--flags", "-O2");
    ck_assert_str_eq(fair_text_at(timer_at(result.document, 0), "chosen"), "cpu");
    if (fair_number_at(result.document, "machine.cpu.cores") < 2)
        return;
    assert_finding(result.document, "single-thread-baseline", STOP_LINE);
    ck_assert_str_eq(fair_text_at(ladder_step(result.document, "all cores"), "basis"), "measured");
}

TEST(readings_that_are_never_printed_accuse_nobody) {
    const outcome result = AUDIT(
        source("p.c", "volatile clock_t a = clock();\n#pragma omp parallel num_threads(2)\n" SPIN
                      "\nvolatile clock_t b = clock();\n"),
        "--flags", "-O2 -fopenmp");
    assert_status(result, 0);
    assert_no_finding(result.document, "cpu-time-clock");
}

TEST(first_touch_is_measured_by_a_rerun) {
    const outcome result =
        AUDIT(source("p.c", "char *volatile x = malloc(1 << 27);\n" TIMED(
                                "for (int i = 0; i < 1 << 27; i += 4096) x[i] = 1;")),
              "--flags", "-O2");
    assert_finding(result.document, "page-faults-timed", STOP_LINE + 1);
}

/* The sum loses its small terms unless they are added among themselves first. */
TEST_EACH(a_faster_build_counts_only_if_it_keeps_the_answers, 2) {
    const outcome result = AUDIT(
        source("p.c",
               text_of("static volatile float first = %s;\nfloat s = first, t = s;\n"
                       "double a = now();\n#ifndef __FAST_MATH__\nusleep(200000);\n#endif\n"
                       "for (int i = 0; i < 1 << 20; i++) s += (i & 1) * t * 1e-8f;\nfirst = s;\n"
                       "usleep(9000);\nprintf(\"%%f s, sum %%f\\n\", now() - a, s);\n",
                       _i ? "100" : "0")),
        "--flags", "-O2");
    ck_assert_int_eq(entry_with(fair_json_at(workload_at(result.document, 0), "ladder"), "step",
                                "vector maths") != NULL,
                     !_i);
}

TEST(a_cmake_project_gets_its_lines_its_rebuilds_and_lint) {
    char *lint_status;
    const bool has_lint = fair_lint_available(&lint_status);
    free(lint_status);
    shell("mkdir inc && echo '#define NAP 1000' > inc/nap.h");
    source("p.c", "#include <nap.h>\n#ifdef __OPTIMIZE__\nint nap = NAP;\n#else\nint nap = 300 * "
                  "NAP;\n#endif\n" TIMED("usleep(nap);"));
    scratch_file("CMakeLists.txt", "cmake_minimum_required(VERSION 3.10)\nproject(p C)\n"
                                   "include_directories(inc)\nadd_executable(p p.c)\n");
    const outcome result =
        AUDIT("--build", "mkdir b && cd b && cmake .. && cmake --build .", "--", "b/p");
    ck_assert_str_eq(
        fair_text_at(assert_finding(result.document, "unoptimised-baseline", STOP_LINE + 6),
                     "file"),
        "p.c");
    ladder_step(result.document, "host code optimised");
    if (has_lint)
        ck_assert_ptr_null(
            entry_with(fair_json_at(result.document, "not_checked"), "what", "the source"));
    assert_lacks(json_text_of(fair_json_at(result.document, "not_checked")), "nap.h");
}

TEST(c_plus_plus_that_is_linked_as_c_is_repaired) {
    scratch_file("p.cpp", "#include <iostream>\nint main() { std::cout << 1; }\n");
    const outcome result = AUDIT("--build", "cc p.cpp -o p", "--budget", "0", "--", "./p");
    assert_contains(json_text_of(fair_json_at(result.document, "audit.build.repairs")), "-lstdc++");
}

TEST(a_doubtful_pair_accuses_nobody_until_it_is_named) {
    scratch_file("odd.c", "#include <time.h>\nvolatile clock_t t[3];\nint main(void) {\nfor (int k "
                          "= 0; k < 3; k++) {\nt[k] = clock();\n"
                          "#pragma omp parallel num_threads(2)\n" SPIN "\n}\n}\n");
    shell("cc -fopenmp odd.c -o odd");
    const outcome doubtful = AUDIT("--budget", "0", "--", "./odd");
    assert_status(doubtful, 0);
    ck_assert_str_eq(fair_text_at(timer_at(doubtful.document, 0), "paired_by"), "uncertain");
    assert_contains(why_not_checked(doubtful.document, "cpu-time-clock"), "--cpu-timer");
    assert_finding(AUDIT("--budget", "0", "--cpu-timer", "T1", "--", "./odd").document,
                   "cpu-time-clock", 0);
}

TEST(a_ratio_alone_shows_both_of_its_timers) {
    scratch_file("p.c",
                 SLEEPER "static void show(double a, double b, double c, double d) {\n"
                         "printf(\"%f\", (b - a) / (d - c));\n}\nint main(void) {\n"
                         "double s = now();\n" SPIN "\ndouble t = now();\n" SPIN "\n"
                         "double u = now();\n" SPIN "\ndouble v = now();\nshow(s, t, u, v);\n}\n");
    const json_t *document = AUDIT("p.c").document;
    ck_assert_uint_eq(json_array_size(fair_json_at(document, "audit.timers")), 2);
    ck_assert_double_eq(fair_number_at(timer_at(document, 1), "start.line"), 14);
    ck_assert_str_eq(fair_text_at(timer_at(document, 1), "paired_by"), "output");
}

TEST_EACH(a_timer_inside_a_parallel_region_is_not_taken_for_one_thread, FAIR_COUNT_OF(levels)) {
    const outcome result =
        AUDIT(source("p.c", "#pragma omp parallel num_threads(2)\n{\n" TIMED(SPIN) "}\n"),
              "--flags", text_of("%s -fopenmp", levels[_i]), "--budget", "0");
    assert_no_finding(result.document, "single-thread-baseline");
    assert_contains(why_not_checked(result.document, "the baseline's use of cores"),
                    "inside a parallel region");
}

TEST(two_commands_are_compared_and_rebuilt) {
    source("slow.c",
           "\n#ifdef __OPTIMIZE__\n#define NAP 40000\n#else\n#define NAP 1500000\n#endif\n" TIMED(
               "usleep(NAP);"));
    source("fast.c", TIMED("usleep(40000);"));
    scratch_file("Makefile", "all: slow fast\n");
    const outcome result = AUDIT("--build", "make", "--cpu", "./slow", "--gpu", "./fast",
                                 "--budget", "1", "--claim", "900");
    assert_status(result, FAIR_EXIT_FINDING);
    ck_assert_str_eq(fair_text_at(result.document, "verdict"), "overstated");
    ck_assert_double_ge(fair_number_at(ladder_step(result.document, "as printed"), "cpu_s"), 1.5);
    ck_assert_double_lt(
        fair_number_at(ladder_step(result.document, "host code optimised"), "cpu_s"), 1);
    ck_assert_str_eq(
        fair_text_at(assert_finding(result.document, "unoptimised-baseline", STOP_LINE + 6),
                     "file"),
        "slow.c");
    ck_assert_double_gt(fair_number_at(result.document, "claim.over_reading"), 1.5);
    ck_assert_str_eq(RUN("ls", "-A", scratch_path("")).output, "Makefile\nfast.c\nslow.c\n");
}

/* Only the fastest build ends in time, so the slow one is bounded and the copies are of the fast.
 */
TEST(a_baseline_that_is_too_long_as_built_is_still_overstated) {
    source("slow.c", TIMED("\n#ifndef __FAST_MATH__\npause();\n#endif\n" SPIN SPIN SPIN SPIN));
    source("fast.c", TIMED("usleep(1000);"));
    const outcome result =
        AUDIT("--build", "make slow fast", "--cpu", "./slow", "--gpu", "./fast", "--timeout", "2");
    ck_assert_str_eq(fair_text_at(result.document, "verdict"), "overstated");
    ck_assert_str_eq(fair_text_at(workload_at(result.document, 0), "claim_from"), "bound");
    assert_no_finding(result.document, "implementation-failed");
    if (fair_number_at(result.document, "machine.cpu.cores") > 1)
        ck_assert_str_eq(fair_text_at(ladder_step(result.document, "all cores"), "basis"),
                         "measured");
}

/* A rebuild may be quicker by chance, as this one is by design. */
TEST(a_pragma_outside_the_timer_is_no_step) {
    const json_t *document =
        AUDIT(source("p.c", "int n = 150000;\n#ifdef _OPENMP\nn = 100000;\n#endif\n"
                            "#pragma omp parallel\nusleep(1);\n" TIMED("usleep(n);")),
              "--flags", "-O2")
            .document;
    ck_assert_str_eq(fair_text_at(finding_of(document, "openmp-ignored"), "severity"), "note");
    ck_assert_ptr_null(
        entry_with(fair_json_at(workload_at(document, 0), "ladder"), "step", "with OpenMP"));
}

TEST(a_gain_from_vectors_alone_is_not_all_cores) {
    const json_t *document =
        AUDIT(source("p.c",
                     "int n = 40;\n#ifdef _OPENMP\nn = 8;\n#endif\n" TIMED(
                         "while (n--) " SPIN) "double c = now();\nusleep(999);\nprintf(\"%f\", "
                                              "now() - c);\n"
                                              "#pragma omp parallel\nusleep(1);\n"),
              "--flags", "-O2", "--cpu-timer", "T1", "--gpu-timer", "T2")
            .document;
    ck_assert_ptr_nonnull(ladder_step(document, "with OpenMP"));
    ck_assert_str_eq(fair_text_at(ladder_step(document, "all cores"), "basis"), "measured");
}

TEST(ignored_pragmas_and_double_constants_are_steps) {
    char *lint_status;
    const bool has_lint = fair_lint_available(&lint_status);
    free(lint_status);
    const char *text = SLEEPER "float x[1 << 20];\nint main(void) {\n" TIMED(
        "/*\n#pragma omp parallel for\n*/\n#pragma omp parallel for\n"
        "for (int i = 0; i < 1 << 20; i++) x[i] = x[i] * 0.1 + 0.3;") "double c = "
                                                                      "now();\nusleep(999);\n"
                                                                      "printf(\"%f %f\", now() - "
                                                                      "c, x[5]);\n}\n";
    scratch_file("both.c", text);
    const outcome result =
        AUDIT("both.c", "--cpu-timer", "T1", "--gpu-timer", "T2", "--trace", "both.trace");
    assert_finding(result.document, "openmp-ignored", 12);
    ck_assert_str_eq(fair_text_at(ladder_step(result.document, "all cores"), "basis"), "measured");
    if (has_lint)
        assert_contains(file_text(scratch_path("both.trace")), "float constants");
    ck_assert_str_eq(file_text(scratch_path("both.c")), text);
}

TEST_EACH(work_that_the_compiler_can_delete_is_dead, FAIR_COUNT_OF(levels)) {
    const outcome result =
        AUDIT(source("dead.c", TIMED("float s = 0; for (int i = 0; i < 20000000; i++) s += i;")),
              "--flags", levels[_i], "--budget", "2");
    assert_finding(result.document, "dead-work", STOP_LINE);
}

TEST(printing_pads_a_baseline) {
    const outcome result = AUDIT(
        source(
            "loud.c",
            TIMED("for (int i = 0; i < 200000; i++) printf(\"%f\\n\", i * 0.1), fflush(stdout);")),
        "--budget", "0");
    assert_contains(
        fair_text_at(assert_finding(result.document, "baseline-padded", STOP_LINE), "message"),
        "printing");
    ck_assert(json_is_true(json_object_get(program_in(result.document, 0), "output_truncated")));
}

TEST(every_run_gets_the_arguments_the_input_and_the_files) {
    mkdir(scratch_path("a b"), 0700);
    scratch_file("data.txt", "5");
    source(
        "a b/it's.c",
        "int n = 0, m = 0; if (scanf(\"%d\", &n) != 1 || fscanf(fopen(\"../data.txt\", \"r\"), "
        "\"%d\", &m) != 1) return 9;\n"
        "fputs(\"x\", fopen(\"it's.c\", \"w\")); fputs(\"x\", fopen(\"out.txt\", \"w\"));\n" TIMED(
            SPIN) "printf(\"%d %d %s\", n, m, argv[1]);\n");
    const char *before = file_text(scratch_path("a b/it's.c"));
    scratch_file("input", "42");
    static const char *const forms[] = {"echo 42 | \"$@\"", "\"$@\" <../input"};
    for (int i = 0; i < FAIR_COUNT_OF(forms); i++) {
        const outcome result = RUN("env", "-C", scratch_path("a b"), "sh", "-c", forms[i], "sh",
                                   built_path("bin/fairspeed"), "audit", "it's.c", "--json", "-",
                                   "--budget", "1", "--", "$x y");
        assert_contains(fair_text_at(program_in(result.document, 0), "output"), "42 5 $x y");
        assert_lacks(json_text_of(fair_json_at(result.document, "not_checked")), "experiment");
    }
    ck_assert_str_eq(RUN("ls", "-A", scratch_path("a b")).output, "it's.c\n");
    ck_assert_str_eq(file_text(scratch_path("a b/it's.c")), before);
}

TEST(an_exit_status_is_not_taken_for_a_crash) {
    const outcome result = AUDIT(source("p.c", "return 1;\n"), "--budget", "0");
    assert_contains(fair_text_at(finding_of(result.document, "implementation-failed"), "fix"),
                    "make main return 0");
}

TEST(a_saved_trace_replays_to_the_same_judgement) {
    const outcome live = AUDIT(source("p.c", TIMED(SPIN)), "--trace", "p.trace", "--budget", "1");
    const outcome replayed = AUDIT_IN("/", scratch_path("p.trace"));
    static const char *const keys[] = {"findings", "audit", "workloads", "machine", "not_checked"};
    for (int i = 0; i < FAIR_COUNT_OF(keys); i++)
        ck_assert_msg(json_equal(fair_json_at(live.document, keys[i]),
                                 fair_json_at(replayed.document, keys[i])),
                      "%s", keys[i]);
}

TEST(missing_libraries_are_added_and_listed) {
    scratch_file("old.c", "#include <math.h>\n#include <omp.h>\nint main(void) { return "
                          "sqrt(omp_get_wtime()) < 0; }\n");
    const outcome result = AUDIT("old.c");
    assert_status(result, 0);
    const char *repairs = json_text_of(fair_json_at(result.document, "audit.build.repairs"));
    assert_contains(repairs, "-fopenmp");
    assert_contains(repairs, "-lm");
}

TEST(a_library_is_still_found_by_the_programs_own_search_path) {
    scratch_file("p.c",
                 SLEEPER "#include <dlfcn.h>\nint main(void) {\n"
                         "puts(dlopen(\"libown.so\", RTLD_NOW) ? \"loaded\" : dlerror());\n}\n");
    shell("mkdir lib && cc -shared -x c /dev/null -o lib/libown.so && "
          "cc p.c -Wl,--enable-new-dtags,-rpath,'$ORIGIN/lib' -o p");
    assert_contains(fair_text_at(program_in(AUDIT("--", "./p").document, 0), "output"), "loaded");
}

TEST(a_failed_runs_own_words_change_no_build) {
    const outcome result =
        AUDIT(source("p.c", "puts(\"plugin.so: undefined symbol: omp_get_wtime\"); return 1;\n"));
    ck_assert_str_eq(json_text_of(fair_json_at(result.document, "audit.build.repairs")), "[]");
}

TEST(a_program_under_address_sanitizer_is_traced) {
    const outcome result = AUDIT_IN("tests/specimens", "summed_clock.c", "--flags",
                                    "-fsanitize=address", "--budget", "0");
    assert_status(result, 0);
    assert_finding(result.document, "openmp-ignored", 9);
    ck_assert_double_eq(fair_number_at(timer_at(result.document, 0), "stop.line"), 11);
}

TEST(a_build_that_fails_shows_its_first_error) {
    scratch_file("bad.c", "int main(void) {\n  return first;\n  return second;\n}\n");
    const outcome result = AUDIT("bad.c");
    assert_status(result, FAIR_EXIT_CANNOT);
    assert_contains(result.errors, ": bad.c:2:");
    assert_lacks(result.errors, "second");
    assert_status(AUDIT("--build", "exit 4", "--", "./x"), FAIR_EXIT_CANNOT);
}

static const struct {
    const char *after_timer, *ending;
} mishaps[] = {
    {"abort();", "was killed by SIGABRT"},
    {"pause();", "ran out of time"},
    {"return 7;", "exited with status 7"},
    {"for (;;) puts(\"more and more output\");", "ran out of time"},
    {"fork(); fork(); for (;;) now();", "ran out of time"},
};

TEST_EACH(a_program_that_ends_badly_keeps_its_timers, FAIR_COUNT_OF(mishaps)) {
    const outcome result =
        AUDIT(source("p.c", text_of("%s%s", TIMED("usleep(1000);"), mishaps[_i].after_timer)),
              "--timeout", "2", "--budget", "0");
    const bool is_error = !strstr(mishaps[_i].ending, "time");
    assert_status(result, is_error ? FAIR_EXIT_FINDING : 0);
    if (is_error)
        assert_contains(
            fair_text_at(finding_of(result.document, "implementation-failed"), "message"),
            mishaps[_i].ending);
    else
        assert_contains(why_not_checked(result.document, "the end of the run"), "--timeout");
    ck_assert_double_ge(fair_number_at(timer_at(result.document, 0), "read_s"), 1e-3);
    ck_assert_uint_lt(strlen(result.output), 200000);
}

TEST(a_program_that_hangs_only_when_optimised_is_judged_as_built) {
    const outcome result = AUDIT(
        source("p.c", TIMED(SPIN) "#ifdef __OPTIMIZE__\npause();\n#endif\n"), "--timeout", "1");
    ck_assert(json_is_true(fair_json_at(program_in(result.document, 0), "ended_well")));
    assert_contains(why_not_checked(result.document, "rebuilds"), "does not end");
}

TEST(timers_in_forked_children_are_seen) {
    const outcome result = AUDIT(
        source("p.c",
               "int wait(int *); if (fork() && fork()) return wait(0) < 0 || wait(0) < 0;\n" TIMED(
                   SPIN)),
        "--budget", "0");
    ck_assert_double_eq(fair_number_at(timer_at(result.document, 0), "count"), 2);
    assert_no_finding(result.document, "single-thread-baseline");
}

TEST(a_child_can_allocate_though_it_inherits_the_loaders_lock) {
    scratch_file(
        "p.c",
        "#define _GNU_SOURCE\n" SLEEPER
        "#include <link.h>\n#include <pthread.h>\n#include <sys/wait.h>\n"
        "volatile int held;\n"
        "int hold(struct dl_phdr_info *m, size_t n, void *p) { return held = 1, usleep(99999), 1; "
        "}\n"
        "void *work(void *p) { return dl_iterate_phdr(hold, p), p; }\n"
        "int main(void) {\n"
        "    pthread_t other; int status;\n"
        "    pthread_create(&other, 0, work, 0);\n"
        "    while (!held) continue;\n"
        "    if (!fork()) { alarm(2); void *volatile block = malloc(4096); _exit(!block); }\n"
        "    wait(&status), pthread_join(other, 0);\n" TIMED(
            SPIN) "printf(\"child: %s\\n\", status ? \"hung\" : \"ended\");\n}\n");
    AUDIT("p.c", "--flags", "-O2 -pthread", "--trace", "p.trace");
    assert_contains(file_text(scratch_path("p.trace")), "child: ended");
    assert_lacks(file_text(scratch_path("p.trace")), "child: hung");
}

TEST(millions_of_readings_are_cut_off_and_the_outer_timer_survives) {
    const outcome result =
        AUDIT(source("p.c", TIMED("double sum = 0; for (int i = 0; i < 3000000; i++) {\ndouble c = "
                                  "now();\nsum += now() - c; }")),
              "--budget", "0");
    assert_status(result, 0);
    ck_assert_double_eq(fair_number_at(timer_at(result.document, 0), "stop.line"), STOP_LINE + 2);
    ck_assert_double_le(fair_number_at(timer_at(result.document, 1), "count"),
                        FAIR_MAX_SITE_READINGS);
    why_not_checked(result.document, "later readings");
}

TEST(a_program_without_a_timer_says_so) {
    const outcome result = AUDIT("--", "true");
    assert_status(result, 0);
    ck_assert_str_eq(fair_text_at(result.document, "verdict"), "inconclusive");
    why_not_checked(result.document, "timers");
}

TEST(a_static_program_cannot_be_watched) {
    const outcome result = AUDIT(source("p.c", TIMED("")), "--flags", "-static");
    assert_status(result, FAIR_EXIT_CANNOT);
    assert_contains(result.errors, "static");
}

TEST(a_binary_shows_its_flags_and_a_source_edited_since_is_not_trusted) {
    source("p.c", TIMED(SPIN));
    shell("cc -g p.c -o p && cc -g -O2 p.c -o q");
    assert_finding(AUDIT("./p", "--budget", "0").document, "unoptimised-baseline", STOP_LINE);
    assert_no_finding(AUDIT("--budget", "0", "--", "./q").document, "unoptimised-baseline");
    shell("touch -d '1 hour ago' p");
    ck_assert_ptr_null(fair_json_at(
        assert_finding(AUDIT("./p", "--budget", "0").document, "unoptimised-baseline", STOP_LINE),
        "source"));
}

TEST(bad_usage_is_refused) {
    source("p.c", "");
    scratch_file("notes.txt", "text");
    assert_refused(AUDIT("--strict"), "needs sources");
    assert_refused(AUDIT("absent.cu"), "cannot read absent.cu");
    assert_refused(AUDIT("notes.txt"), "no C, C++, CUDA or Fortran source");
    assert_refused(AUDIT("--", "./absent"), "not a program");
    assert_refused(AUDIT("--", "p.c"), "sources go before --");
    assert_refused(AUDIT("--cpu", "a"), "go together");
    assert_refused(AUDIT("--flags", "-O3", "--", "true"), "--flags");
    assert_refused(AUDIT("--build", "make", "p.c"), "no sources");
    assert_refused(AUDIT("--trace", "p.c", "p.c"), "would be overwritten");
    assert_refused(AUDIT("p.c", "--claim", "fast"), "--claim");
}

TEST(only_a_live_pragma_is_found_whatever_comes_before_it) {
    const char *name = source(
        "glob.c", "#if 0\n#ifdef A\n#else\n#pragma omp parallel\n#endif\nit's off\n#endif\n"
                  "/*\n#pragma omp parallel */ char quote = '\"', *files = \"data/*.txt\";\n" TIMED(
                      "#pragma omp parallel\n" SPIN));
    assert_finding(AUDIT(name, "--budget", "0").document, "openmp-ignored", 17);
}

TEST(the_chosen_compiler_builds_and_quoted_flags_reach_lint) {
    shell("mkdir 'my inc' && echo '#define NAP 1000' > 'my inc/nap.h'");
    setenv("CC", "gcc", 1);
    const outcome result = AUDIT(source("p.c", "#include <nap.h>\n" TIMED("usleep(NAP);")),
                                 "--flags", "-I'my inc'", "--budget", "0");
    assert_status(result, 0);
    assert_contains(result.output, "\"gcc p.c -I'my inc'\"");
    assert_lacks(result.output, "nap.h");
}
