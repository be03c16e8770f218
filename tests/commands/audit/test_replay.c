/* The analysis on traces that were recorded on an H200 or an H100: those of cuda_programs in format
 * 1, and the others in format 2. It needs neither a GPU nor a compiler. */
#include "tests/commands/audit/programs.h"

#include "commands/audit/judge/audit.h"

#include <math.h>

static const char *trace_path(const char *name) {
    return text_of("tests/commands/audit/traces/recorded/%s.trace", name);
}

static const json_t *replay(const char *name) {
    const outcome result = AUDIT_IN(".", trace_path(name));
    ck_assert_msg(result.document, "%s", result.errors);
    return result.document;
}

TEST_EACH(each_trace_meets_its_expectations, CUDA_PROGRAM_COUNT) {
    const test_program *program = &cuda_programs[_i];
    assert_expectations(program, replay(program->name), false);
}

TEST_EACH(unequal_jobs_are_told_from_equal_ones, JOB_COUNT) {
    assert_job(_i, replay(job_name(_i)));
}

TEST_EACH(the_hosts_work_is_told_from_the_start_of_cuda, FIRST_CALL_COUNT) {
    const json_t *document = replay(first_call_name(_i));
    assert_first_call(_i, document);
    ck_assert_int_eq(fair_text_is(timer_at(document, 0), "chosen", "cpu"), _i > 0);
    if (_i > 0)
        assert_contains(fair_text_at(finding_of(document, "baseline-padded"), "message"),
                        "of CUDA's start-up.");
}

/* In the run that prefetches, another process held the card for 2 ms of the timer. Its kernel took
 * 4.5 us there, and 753 us of the 797 in the author's run. */
TEST(migration_is_measured_on_a_shared_card) {
    const json_t *document = replay("managed_shared_card");
    assert_finding(document, "page-faults-timed", 33);
    ck_assert_double_eq_tol(fair_number_at(ladder_step(document, "copies left out"), "gpu_s"),
                            49e-6, 5e-6);
}

TEST(the_example_is_overstated_on_a_real_card_and_its_short_timer_is_doubted) {
    const outcome result = FAIRSPEED("audit", trace_path("vecadd"));
    assert_status(result, FAIR_EXIT_FINDING);
    assert_contains(
        result.output,
        "Overstated. Its timers give 1,200x. Against the same code, optimised and on one core");
    assert_contains(result.output, "the cost of tracing");
    assert_lacks(FAIRSPEED("audit", trace_path("done_right")).output, "the cost of tracing");
}

static const struct {
    const char *name, *cpu, *gpu;
} pairs[] = {
    {"class_early", "T2", "T3"},  {"class_scoped", "T2", "T3"}, {"template_early", "T1", "T3"},
    {"events_class", "T1", "T3"}, {"files_sound", "T1", "T2"},  {"files_padded", "T2", "T1"},
    {"pair_sound", "T1", "T3"},   {"done_right", "T1", "T2"},   {"phases", "T1", "T3"}};

TEST_EACH(the_pair_is_chosen, FAIR_COUNT_OF(pairs)) {
    const json_t *timers = fair_json_at(replay(pairs[_i].name), "audit.timers");
    ck_assert_str_eq(fair_text_at(entry_with(timers, "chosen", "cpu"), "name"), pairs[_i].cpu);
    ck_assert_str_eq(fair_text_at(entry_with(timers, "chosen", "gpu"), "name"), pairs[_i].gpu);
}

TEST(a_job_that_is_timed_with_and_without_copies_gives_both_speedups) {
    const json_t *document = replay("best_of_lambda");
    const json_t *workload = json_array_get(fair_json_at(document, "workloads"), 0);
    const double cpu_s =
        fair_number_at(ladder_step(document, "as printed"), "cpu_s"); /* its best */
    const double whole = cpu_s / fair_number_at(timer_at(document, 0), "read_s");
    const double bare = cpu_s / fair_number_at(timer_at(document, 1), "read_s");
    ck_assert_double_eq_tol(fair_number_at(workload_at(document, 1), "speedup.resident.value"),
                            bare, 0.1 * bare);
    ck_assert_double_eq_tol(fair_number_at(workload, "speedup.end_to_end.value"), whole,
                            0.1 * whole);
    ck_assert_ptr_null(
        entry_with(fair_json_at(replay("through_helpers"), "audit.timers"), "chosen", "gpu"));
}

TEST(an_audit_has_a_paragraph_to_paste_and_a_checklist) {
    const char *path = scratch_path("audit.md");
    FAIRSPEED("audit", trace_path("vecadd"), "--report", path);
    assert_contains(file_text(path), "the CPU baseline takes 27 ms with 1 thread, and the speedup "
                                     "is 127x (95% interval 116 to 146)");
    assert_contains(file_text(path), "| Threads of the baseline | **yes** | 1 |");
    assert_contains(file_text(path), "no result was compared with a reference");
}

TEST(without_an_interval_each_step_is_the_ratio_of_its_two_times) {
    const json_t *step = ladder_step(replay("class_early"), "GPU awaited");
    const double ratio = fair_number_at(step, "cpu_s") / fair_number_at(step, "gpu_s");
    ck_assert_double_eq_tol(fair_number_at(step, "speedup"), ratio, 1e-6 * ratio);
}

TEST(the_cost_of_device_debugging_is_that_of_its_step) {
    const json_t *pair = replay("pair_faulty");
    assert_contains(fair_text_at(finding_of(pair, "device-debug"), "message"),
                    "1.08 ms with it and 948 us without");
}

TEST(each_correction_has_its_step) {
    ladder_step(replay("files_padded"), "CPU padding removed");
    const json_t *pair = replay("pair_faulty");
    ladder_step(pair, "CPU by the wall clock");
    ladder_step(pair, "device code without -G");
    ck_assert_str_eq(fair_text_at(ladder_step(pair, "start-up removed"), "basis"), "measured");
    assert_contains(json_text_of(fair_json_at(pair, "audit.build.repairs")), "-arch=native");
    ck_assert_str_eq(fair_text_at(replay("refused_launch"), "verdict"), "invalid");
}

TEST(the_report_shows_timers_ladder_verdict_and_limits) {
    const outcome result =
        FAIRSPEED("audit", trace_path("early_stop"), "--claim", "3x", "--timers");
    assert_status(result, FAIR_EXIT_FINDING);
    static const char *const parts[] = {
        "early_stop.cu:26-28", "20 launches",
        "GPU awaited",         "bound",
        "Overstated",          "Its timers give",
        "The claim of 3.0x",   "early_stop.cu:28: error: timer-before-sync",
        "fairspeed compare",   "--gpu-repeats"};
    for (int i = 0; i < FAIR_COUNT_OF(parts); i++)
        assert_contains(result.output, parts[i]);
}

static const json_t *simulated(const char *name) {
    return AUDIT_IN(".", text_of("tests/commands/audit/traces/simulated/%s.trace", name)).document;
}

/* The recorded traces hold none of lint's findings. */
TEST(a_fault_that_lint_finds_too_is_listed_once) {
    const json_t *findings = fair_json_at(simulated("through_helpers"), "findings");
    int count = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        count += fair_text_is(json_array_get(findings, i), "rule", "timer-before-sync");
    ck_assert_int_eq(count, 1);
    assert_finding(simulated("copies_left_out"), "nan-blind-compare", 30);
}

TEST(timers_can_be_named_by_number_or_line) {
    const char *trace = trace_path("events_class");
    const json_t *timers = fair_json_at(
        AUDIT_IN(".", trace, "--gpu-timer", "events_class.cu:32", "--cpu-timer", "t1").document,
        "audit.timers");
    ck_assert_str_eq(fair_text_at(entry_with(timers, "chosen", "gpu"), "name"), "T2");
    assert_refused(AUDIT_IN(".", trace, "--gpu-timer", "T9"), "fits 0 of the program's 3 timers");
    assert_refused(AUDIT_IN(".", trace, "--cpu-timer", "fast"), "T2, LINE or FILE:LINE");
    assert_refused(AUDIT_IN(".", trace, "--cpu-timer", "T2", "--gpu-timer", "T2"),
                   "cannot be both");
}

TEST(a_trace_with_windows_line_ends_gives_the_same_findings) {
    const char *copy = scratch_path("crlf.trace");
    assert_status(RUN("sh", "-c", "sed 's/$/\\r/' \"$0\" >\"$1\"", trace_path("side_stream"), copy),
                  0);
    ck_assert(json_equal(fair_json_at(AUDIT(copy).document, "findings"),
                         fair_json_at(replay("side_stream"), "findings")));
}

/* A recorded trace without the records that an awk condition picks, and with no reruns. */
static const json_t *without(const char *name, const char *lost) {
    const char *path = scratch_path("lossy.trace");
    const char *script =
        text_of("NR == 2 {sub(/\"reruns\"/, \"\\\"unused\\\"\")} "
                "NR > 2 && (%s) {gone++; next} /^end / {$2 -= gone} {print >\"%s\"}",
                lost, path);
    assert_status(RUN("awk", script, trace_path(name)), 0);
    return AUDIT(path).document;
}

static bool tells_of_loss(const json_t *document) {
    return entry_with(fair_json_at(document, "not_checked"), "what", "some of the GPU's times");
}

static void assert_same_or_absent(const json_t *lossy, const json_t *whole, const char *key) {
    const double given = fair_number_at(lossy, key), right = fair_number_at(whole, key);
    ck_assert_msg(isnan(given) || fabs(given - right) <= 1e-6 * right, "%s is %g, not %g", key,
                  given, right);
}

TEST_EACH(no_figure_or_finding_rests_on_lost_records, CUDA_PROGRAM_COUNT) {
    static const char *const losses[] = {"/^(kernel|copy)-ran/",
                                         "/^kernel-ran/",
                                         "/^copy-ran/",
                                         "/^kernel-ran/ && !seen++",
                                         "/^copy-ran/ && !seen++",
                                         "/^(kernel|copy)-ran/ && ++seen % 2 == 0"};
    const json_t *whole = without(cuda_programs[_i].name, "0");
    ck_assert(!tells_of_loss(whole));
    for (int i = 0; i < FAIR_COUNT_OF(losses); i++) {
        const json_t *lossy = without(cuda_programs[_i].name, losses[i]);
        const json_t *findings = fair_json_at(lossy, "findings");
        assert_same_or_absent(workload_at(lossy, 0), workload_at(whole, 0),
                              "speedup.end_to_end.value");
        assert_same_or_absent(workload_at(lossy, 0), workload_at(whole, 0),
                              "speedup.resident.value");
        for (size_t f = 0; f < json_array_size(findings); f++) {
            const char *rule = fair_text_at(json_array_get(findings, f), "rule");
            ck_assert_msg(finding_of(whole, rule), "%s without %s", rule, losses[i]);
        }
    }
}

TEST(lost_records_are_listed_and_their_figures_are_null) {
    const json_t *none = without("vecadd", "/^(kernel|copy)-ran/");
    const json_t *kernels = without("vecadd", "/^copy-ran/");
    ck_assert(tells_of_loss(none) && tells_of_loss(kernels));
    ck_assert_str_eq(fair_text_at(none, "verdict"), "inconclusive");
    ck_assert_double_nan(fair_number_at(timer_at(none, 1), "encloses.kernels_s"));
    ck_assert_double_gt(fair_number_at(timer_at(kernels, 1), "encloses.kernels_s"), 0);
    ck_assert_double_gt(fair_number_at(workload_at(kernels, 0), "speedup.resident.value"), 0);
    ck_assert_double_nan(fair_number_at(workload_at(kernels, 0), "speedup.end_to_end.value"));
}

static bool is_read(const char *bytes, size_t size) {
    FILE *stream = fmemopen((void *)bytes, size, "r");
    fair_error error = {0};
    fair_trace *trace = fair_trace_read(stream, "t", &error);
    fclose(stream);
    if (!trace) {
        ck_assert_int_eq(error.code, FAIR_EXIT_BAD_INPUT);
        return false;
    }
    json_t *document = fair_document_new("audit", "");
    ck_assert(fair_audit_judge(trace, &(fair_audit_options){0}, document, &error));
    json_decref(document);
    fair_trace_free(trace);
    return true;
}

TEST(a_trace_that_is_cut_anywhere_is_refused) {
    const char *text = file_text(trace_path("side_stream"));
    ck_assert(is_read(text, strlen(text)));
    for (size_t size = 1; size + 1 < strlen(text); size++)
        ck_assert_msg(!is_read(text, size), "cut at %zu", size);
    assert_refused(AUDIT(scratch_file("cut.trace", text_of("%.*s", (int)strlen(text) - 30, text))),
                   "cut short");
    assert_refused(AUDIT(scratch_file("empty.trace", "")), "is not a trace");
    assert_refused(AUDIT(scratch_file("new.trace", "fairspeed-trace 3\n")), "format 3");
    assert_refused(AUDIT("absent.trace"), "cannot read");
}

/* Digits are changed, so that most copies get past the reader and into the analysis. */
TEST_EACH(a_corrupt_trace_is_refused_or_judged, CUDA_PROGRAM_COUNT) {
    const char *text = file_text(trace_path(cuda_programs[_i].name));
    const size_t size = strlen(text);
    unsigned seed = (unsigned)_i;
    int judged = 0;
    for (int round = 0; round < 40; round++) {
        char *copy = fair_format("%s", text);
        for (int change = 0; change <= round / 4; change++) {
            char *digit = strpbrk(copy + (size_t)rand_r(&seed) % size, "0123456789");
            if (digit)
                *digit = (char)('0' + rand_r(&seed) % 3);
        }
        judged += is_read(copy, size);
        free(copy);
    }
    ck_assert_int_gt(judged, 0);
}

/* A table of ever smaller jobs, from two crowded cores with no GPU. In one trace a row is by chance
 * the least of each distorted run. In the other the smallest job is held up for longest. */
TEST_EACH(chance_does_not_hide_the_largest_job_of_a_table, 2) {
    const outcome result = AUDIT_IN(".", text_of("tests/commands/audit/traces/crowded/%s.trace",
                                                 _i ? "row_lost_its_core" : "row_is_least"));
    assert_contains(fair_text_at(workload_at(result.document, 0), "line"), "3000000: ");
}

/* The program's doubles, of seconds since 1970, put a short interval more than a tick out. */
TEST(a_rate_is_followed_through_the_rounding_of_its_readings) {
    assert_finding(simulated("rounded_twice"), "timer-before-sync", 22);
}
