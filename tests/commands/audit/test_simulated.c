/* Unmodified CUDA programs, built by the real nvcc and traced by the real recorders, on the
 * simulated GPU of stand_in/. */
#include "tests/commands/audit/programs.h"
#include "tests/commands/machine/steady.h"
#include "tests/support/devices.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

SUITE_NEEDS(stand_in_missing)

static const char *build_specimen(const char *name, const char *flags) {
    const char *program = scratch_path(name);
    const outcome built =
        RUN("sh", "-c",
            text_of("PATH=$PATH:/usr/local/cuda/bin; nvcc tests/specimens/%s.cu %s -o \"$0\"", name,
                    flags),
            program);
    assert_status(built, 0);
    return program;
}

TEST_EACH(each_program_meets_its_expectations, CUDA_PROGRAM_COUNT) {
    use_stand_in();
    const outcome result = audit_program(&cuda_programs[_i], "0.1");
    ck_assert(json_is_true(fair_json_at(result.document, "machine.gpu.simulated")));
    assert_expectations(&cuda_programs[_i], result.document, true);
}

TEST(the_example_is_corrected_step_by_step) {
    use_stand_in();
    const outcome result = AUDIT_IN(".", "examples/audit/vecadd.cu", "--budget", "1");
    assert_status(result, FAIR_EXIT_FINDING);
    ck_assert_str_eq(fair_text_at(result.document, "verdict"), "overstated");
    assert_finding(result.document, "timer-before-sync", 35);
    assert_finding(result.document, "copies-excluded", 35);
    assert_finding(result.document, "unoptimised-baseline", 31);
    ck_assert_double_ge(fair_number_at(ladder_step(result.document, "GPU awaited"), "gpu_s"), 2e-3);
    ck_assert_str_eq(fair_text_at(ladder_step(result.document, "host code optimised"), "basis"),
                     "measured");
    ck_assert_double_ge(fair_number_at(ladder_step(result.document, "copies included"), "gpu_s"),
                        22e-3);
    ck_assert_str_eq(fair_text_at(timer_at(result.document, 1), "encloses.kernel"), "add");
}

TEST(a_rerun_moves_startup_out_of_the_timer) {
    use_stand_in();
    const outcome result = AUDIT_IN("tests/specimens", "cold_start.cu");
    assert_contains(fair_text_at(assert_finding(result.document, "startup-timed", 14), "message"),
                    "measured in a rerun");
    ck_assert_double_ge(fair_number_at(timer_at(result.document, 0), "encloses.context_s"), 40e-3);
    ck_assert_double_lt(fair_number_at(timer_at(result.document, 0), "should_read_s"), 40e-3);
}

TEST_EACH(the_hosts_work_is_told_from_the_start_of_cuda, FIRST_CALL_COUNT) {
    use_stand_in();
    assert_first_call(_i, audit_first_call(_i).document);
}

static const char job[] = "#include <cstdio>\n#include <ctime>\n#include <cmath>\n"
                          "enum { N = 1 << 20 };\n"
                          "__global__ void work(float *x) { *x = 1; }\n"
                          "void on_host(float *x) { for (int i = 0; i < N; i++) x[i] = sinf(i); }\n"
                          "float *host = new float[N](), *device;\n"
                          "void warm() { cudaMalloc(&device, 4), work<<<1, 1>>>(device); }\n";

/* The stand-in copies nothing, so a download into these seems to bring 1, 2, 3 and so on. */
#define COUNTS                                                                                     \
    "struct Counts {\n"                                                                            \
    "    int of[4096] = {};\n"                                                                     \
    "    constexpr Counts() { for (int i = 0; i < 4096; i++) of[i] = i + 1; }\n"                   \
    "} counts;\n"

static const json_t *audit_of_job(const char *rest) {
    use_stand_in();
    scratch_file("p.cu", text_of("%s%s", job, rest));
    return AUDIT_IN(scratch_path(""), "p.cu", "--flags", "-O2").document;
}

TEST(differences_of_one_running_pair_of_events_are_timers) {
    const json_t *document = audit_of_job(
        "cudaEvent_t from, to; float ms;\n"
        "float now() { cudaEventRecord(to), cudaEventSynchronize(to);\n"
        "              cudaEventElapsedTime(&ms, from, to); return ms; }\n"
        "int main() {\n"
        "    warm(), cudaEventCreate(&from), cudaEventCreate(&to), cudaEventRecord(from);\n"
        "    float before = now();\n"
        "    on_host(host);\n"
        "    printf(\"CPU %f ms\\n\", now() - before);\n"
        "    before = now();\n"
        "    work<<<1, 1>>>(device);\n"
        "    printf(\"GPU %f ms\\n\", now() - before);\n"
        "}\n");
    ck_assert_uint_eq(json_array_size(fair_json_at(document, "audit.printed")), 2);
    ck_assert_uint_eq(json_array_size(fair_json_at(document, "workloads")), 1);
    const json_t *printed = ladder_step(document, "as printed");
    ck_assert_double_eq_tol(fair_number_at(printed, "gpu_s"),
                            1e-3 * fair_number_at(item_at(document, "audit.printed", 1), "value"),
                            1e-6);
    ck_assert(fair_number_at(printed, "speedup") > 0);
    assert_no_finding(document, "wrong-stream");
}

#define CONVERTED                                                                                  \
    "float *raw = host; host = new float[N / 2];"                                                  \
    "for (int i = 0; i < N / 2; i++) host[i] = 3 * raw[i] + 1;"
#define FILLED "for (int i = 0; i < N; i++) host[i] = i;"

static const struct {
    const char *before, *within, *after, *label;
    bool is_baseline;
} fillings[] = {{"", "cudaFree(0);", "", "Initialisation"},
                {"cudaFree(0);", "", "", "Initialisation"},
                {"cudaFree(0);", "", "", "Step one"},
                {"cudaFree(0);", "", "", "Host"},
                {"cudaFree(0);", "", "", "CPU initialisation"},
                {"cudaFree(0);", "", CONVERTED, "Step one"},
                {"", "cudaFree(0);", CONVERTED, "Host"},
                {FILLED, "", "", "Step two"},
                {FILLED, "", "", "Host", true},
                {FILLED, "", CONVERTED, "Scalar", true},
                {"cudaFree(0);", "", "", "CPU", true},
                {"cudaFree(0);", "", "", "Host time", true},
                {"cudaFree(0);", "", "", "Host init time"},
                {"cudaFree(0);", "", CONVERTED, "CPU time (generate and count)", true},
                {FILLED, "", "", "CPU, without initialisation", true}};

/* The host's timer writes the array that is then uploaded. */
TEST_EACH(the_making_of_inputs_is_no_baseline, FAIR_COUNT_OF(fillings)) {
    const json_t *document = audit_of_job(
        text_of("int main() {\n"
                "    %s clock_t start = clock();\n"
                "    on_host(host); %s\n"
                "    printf(\"%s: %%ld us\\n\", clock() - start), warm(); %s\n"
                "    cudaMemcpy(device, host, 2 * N, cudaMemcpyHostToDevice), start = clock();\n"
                "    work<<<1, 1>>>(device), cudaDeviceSynchronize();\n"
                "    printf(\"Device time: %%ld us\\n\", clock() - start);\n"
                "}\n",
                fillings[_i].before, fillings[_i].within, fillings[_i].label, fillings[_i].after));
    ck_assert_int_eq(fair_text_is(timer_at(document, 0), "chosen", "cpu"),
                     fillings[_i].is_baseline);
}

static const char *const endings[] = {"Checksum", "Serial"};

TEST_EACH(what_follows_the_gpu_is_no_baseline_where_chores_are_timed, FAIR_COUNT_OF(endings)) {
    const json_t *document = audit_of_job(
        text_of("int main() {\n"
                "    warm(); clock_t start = clock();\n"
                "    on_host(host), printf(\"Inputs: %%ld us\\n\", clock() - start);\n"
                "    cudaMemcpy(device, host, 4 * N, cudaMemcpyHostToDevice), start = clock();\n"
                "    work<<<1, 1>>>(device), cudaDeviceSynchronize();\n"
                "    printf(\"Kernel: %%ld us\\n\", clock() - start), start = clock();\n"
                "    float sum = 0; for (int i = 0; i < N; i++) sum += host[i];\n"
                "    printf(\"%s: %%ld us\\n\", clock() - start), printf(\"%%g\\n\", sum);\n"
                "}\n",
                endings[_i]));
    ck_assert_int_eq(fair_text_is(timer_at(document, 2), "chosen", "cpu"), _i);
}

/* Only the first run as built stalls: shared memory outlasts a run. */
TEST(one_stalled_run_does_not_make_a_claim_understated) {
    const char *mark = text_of("/fairspeed-test-stall-%d", (int)getpid());
    use_stand_in();
    scratch_file(
        "p.cu",
        text_of("%s#include <fcntl.h>\n#include <sys/mman.h>\n"
                "double now() { timespec t; clock_gettime(CLOCK_MONOTONIC, &t);\n"
                "               return t.tv_sec + 1e-9 * t.tv_nsec; }\n"
                "int main() {\n"
                "#ifndef __OPTIMIZE__\n"
                "    if (shm_open(\"%s\", O_CREAT | O_EXCL, 0600) >= 0) "
                "setenv(\"STAND_IN_SLOW_MALLOC\", \"1\", 1);\n"
                "#endif\n"
                "    warm(), cudaDeviceSynchronize();\n"
                "    const double a = now(); on_host(host); const double b = now();\n"
                "    cudaMalloc(&device, 4), work<<<1, 1>>>(device), cudaDeviceSynchronize();\n"
                "    printf(\"speedup %%f, %%g\\n\", (b - a) / (now() - b), host[9]);\n"
                "}\n",
                job, mark));
    const json_t *document = AUDIT_IN(scratch_path(""), "p.cu").document;
    ck_assert_int_eq(shm_unlink(mark), 0);
    ck_assert_double_lt(fair_number_at(ladder_step(document, "as printed"), "gpu_s"), 0.1);
}

TEST(a_set_up_that_starts_cuda_does_not_displace_the_baseline) {
    const json_t *document = audit_of_job(
        "int main() {\n"
        "    clock_t start = clock();\n"
        "    on_host(host), on_host(host), cudaFree(0);\n"
        "    printf(\"Set-up time: %ld us\\n\", clock() - start), warm(), start = clock();\n"
        "    work<<<1, 1>>>(device), cudaDeviceSynchronize();\n"
        "    printf(\"GPU time: %ld us\\n\", clock() - start), start = clock();\n"
        "    on_host(host);\n"
        "    printf(\"CPU time: %ld us\\n\", clock() - start);\n"
        "}\n");
    ck_assert_str_eq(fair_text_at(timer_at(document, 2), "chosen"), "cpu");
}

TEST(a_speedup_shows_that_a_timer_which_starts_cuda_is_the_baseline) {
    const json_t *document = audit_of_job(
        "int main() {\n"
        "    clock_t start = clock();\n"
        "    on_host(host), cudaDeviceSynchronize();\n"
        "    const double cpu = clock() - start;\n"
        "    start = clock(), on_host(host), printf(\"Other %ld\\n\", clock() - start);\n"
        "    warm(), start = clock();\n"
        "    work<<<1, 1>>>(device), cudaDeviceSynchronize();\n"
        "    printf(\"%f times, %g\\n\", cpu / (clock() - start), host[9]);\n"
        "}\n");
    ck_assert_str_eq(fair_text_at(workload_at(document, 0), "claim_from"), "speedup");
    ck_assert_ptr_nonnull(finding_of(document, "baseline-padded"));
}

static const char *const refusals[] = {"setenv(\"STAND_IN_REFUSAL\", \"209\", 1);",
                                       "setenv(\"STAND_IN_REFUSAL\", \"222\", 1);",
                                       "fputs(\"failed: no kernel image is available for execution "
                                       "on the device\", stderr), abort();"};

TEST_EACH(code_for_another_gpu_is_built_again_for_this_one, FAIR_COUNT_OF(refusals)) {
    use_stand_in();
    scratch_file("p.cu", text_of("%sint main() {\n"
                                 "#if __CUDA_ARCH_LIST__ == 870\n%s\n#endif\n"
                                 "    warm();\n"
                                 "    clock_t start = clock();\n"
                                 "    on_host(host);\n"
                                 "    printf(\"%%ld us\\n\", clock() - start), start = clock();\n"
                                 "    work<<<1, 1>>>(device), cudaDeviceSynchronize();\n"
                                 "    printf(\"%%ld us\\n\", clock() - start);\n"
                                 "}\n",
                                 job, refusals[_i]));
    const json_t *document = AUDIT("--build", "nvcc -gencode arch=compute_87,code=sm_87 p.cu -o p",
                                   "--budget", "0.1", "--", "./p")
                                 .document;
    assert_no_finding(document, "launch-failed");
    assert_no_finding(document, "implementation-failed");
    assert_contains(json_text_of(fair_json_at(document, "audit.build.repairs")),
                    "built for this GPU");
    ck_assert_double_gt(fair_number_at(timer_at(document, 1), "encloses.kernels_s"), 0);
}

TEST(a_kernel_that_no_build_can_run_is_still_a_failed_launch) {
    setenv("STAND_IN_REFUSAL", "209", 1);
    assert_finding(audit_of_job("int main() { work<<<1, 1>>>(device); }\n"), "launch-failed", 9);
}

TEST(a_host_step_within_the_gpus_total_is_not_its_baseline) {
    const json_t *document = audit_of_job(
        "#include <chrono>\n"
        "#define NOW std::chrono::steady_clock::now()\n"
        "#define SHOW(label, start) printf(label \" %ld ns\\n\", (NOW - start).count())\n"
        "int main() {\n"
        "    warm();\n"
        "    auto total = NOW;\n"
        "    auto step = NOW;\n"
        "    host[0] = 1;\n"
        "    SHOW(\"GPU side, preparing\", step);\n"
        "    work<<<1, 1>>>(device), cudaDeviceSynchronize();\n"
        "    SHOW(\"GPU side, all\", total);\n"
        "    total = NOW;\n"
        "    on_host(host);\n"
        "    SHOW(\"Serial\", total);\n"
        "}\n");
    const json_t *baseline = entry_with(fair_json_at(document, "audit.timers"), "chosen", "cpu");
    ck_assert_str_eq(fair_text_at(baseline, "name"), "T3");
}

/* What the host writes is the answer, or a filling of the buffer for it. */
TEST_EACH(a_baseline_may_share_its_timer_with_the_gpus_set_up, 2) {
    const json_t *document = audit_of_job(text_of(
        COUNTS
        "int main() {\n"
        "    warm();\n"
        "    int *own = new int[4096]();\n"
        "    clock_t start = clock();\n"
        "    cudaMalloc(&device, 4 * N), cudaMemcpy(device, host, 4 * N, cudaMemcpyHostToDevice);\n"
        "    on_host(host);\n"
        "    for (int i = 0; i < 4096; i++) own[i] = %s;\n"
        "    printf(\"%%ld us\\n\", clock() - start), start = clock();\n"
        "    work<<<1, 1>>>(device), cudaMemcpy(&counts, device, 4 * 4096, "
        "cudaMemcpyDeviceToHost);\n"
        "    printf(\"%%ld us %%d\\n\", clock() - start, own[start %% 4096] > 9999);\n"
        "}\n",
        _i ? "-1" : "i + 1"));
    ck_assert_int_eq(fair_text_is(document, "verdict", "inconclusive"), _i);
    ck_assert_int_eq(finding_of(document, "baseline-padded") != NULL, !_i);
}

/* Small integers read as tiny floats, and a buffer with a little text as zeros and a few giants. */
TEST(counts_do_not_agree_with_an_array_that_is_nearly_empty) {
    const json_t *document =
        audit_of_job(COUNTS "int main() {\n"
                            "    warm();\n"
                            "    double *text = new double[4096]();\n"
                            "    clock_t start = clock();\n"
                            "    on_host(host);\n"
                            "    for (int i = 0; i < 4096; i += 32) text[i] = 1e200;\n"
                            "    printf(\"%ld us\\n\", clock() - start), start = clock();\n"
                            "    work<<<1, 1>>>(device), cudaMemcpy(&counts, device, 4 * 4096, "
                            "cudaMemcpyDeviceToHost);\n"
                            "    printf(\"%ld us %g\\n\", clock() - start, text[start % 4096]);\n"
                            "}\n");
    ck_assert_str_eq(fair_text_at(item_at(document, "workloads", 0), "answers"), "not-compared");
    assert_no_finding(document, "unequal-precision");
}

/* The CPU's seconds are called milliseconds; or they are the mean of a thousand runs, or slices. */
static const struct {
    const char *loop;
    int blocks;
} thousands[] = {
    {"for (int i = 0; i < N; i++) host[i] += i", 1024},
    {"for (int r = 0; r < 1000; r++) for (int i = 0; i < N; i++) host[i] += r", 1024},
    {"for (int r = 0; r < 1000; r++) for (int i = 0; i < 1024; i++) host[1024 * r + i] += i", 4},
};

TEST_EACH(a_unit_that_no_core_could_keep_up_with_is_misreported, FAIR_COUNT_OF(thousands)) {
    setenv("STAND_IN_KERNEL_NS", "20000", 1);
    const json_t *document = audit_of_job(
        text_of("int main() {\n"
                "    warm();\n"
                "    clock_t start = clock(), sum = 0;\n"
                "    %s;\n"
                "    printf(\"CPU %%f ms\\n\", (double)(clock() - start) / CLOCKS_PER_SEC);\n"
                "    for (int i = 0; i < 1000; i++) {\n"
                "        start = clock();\n"
                "        work<<<%d, 256>>>(device), cudaDeviceSynchronize();\n"
                "        sum += clock() - start;\n"
                "    }\n"
                "    printf(\"GPU %%f ms\\n\", (double)sum / CLOCKS_PER_SEC);\n"
                "}\n",
                thousands[_i].loop, thousands[_i].blocks));
    ck_assert_uint_eq(json_array_size(fair_json_at(document, "audit.printed")), 2);
    ck_assert_int_eq(finding_of(document, "misreported") != NULL, !_i);
}

TEST(a_binary_without_lines_names_the_function) {
    use_stand_in();
    const outcome result = AUDIT("--budget", "0", "--", build_specimen("through_helpers", ""));
    ck_assert_uint_eq(json_array_size(fair_json_at(result.document, "audit.timers")), 2);
    const json_t *finding = assert_finding(result.document, "timer-before-sync", 0);
    ck_assert_str_eq(fair_text_at(finding, "function"), "main");
    ck_assert_str_eq(fair_text_at(finding, "timer"), "T1");
    assert_contains(
        fair_text_at(entry_with(fair_json_at(result.document, "not_checked"), "what", "lines"),
                     "why"),
        "-g");
}

TEST(the_state_of_the_device_changes_the_judgement) {
    use_stand_in();
    const char *program = build_specimen("through_helpers", "-g -O1");
    setenv("STAND_IN_KERNEL_NS", "1", 1);
    assert_contains(fair_text_at(assert_finding(AUDIT("--budget", "0", "--", program).document,
                                                "timer-before-sync", 25),
                                 "message"),
                    "happened to end");

    setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
    assert_no_finding(AUDIT("--budget", "0", "--", program).document, "timer-before-sync");
    unsetenv("CUDA_LAUNCH_BLOCKING");

    setenv("STAND_IN_FAULT", "700", 1);
    const outcome faulted = AUDIT("--", program);
    assert_contains(fair_text_at(assert_finding(faulted.document, "launch-failed", 15), "message"),
                    "illegal memory access");
    ck_assert_str_eq(fair_text_at(faulted.document, "verdict"), "invalid");

    setenv("STAND_IN_BUSY", "1", 1);
    const outcome busy = AUDIT("--", program);
    assert_status(busy, FAIR_EXIT_CANNOT);
    assert_contains(busy.errors, "MULTIPLE_SUBSCRIBERS");
}

TEST(lost_records_give_no_figure_and_calls_without_any_are_no_loss) {
    use_stand_in();
    scratch_file("p.cu",
                 "#include <chrono>\n#include <cstdio>\n#include <unistd.h>\n"
                 "__global__ void work(int *x) { *x = 1; }\n"
                 "int main(int count, char **) {\n"
                 "    int *x, *pinned, host = 0;\n"
                 "    cudaMalloc(&x, 4), cudaHostAlloc(&pinned, 8, 0);\n"
                 "    cudaMemcpy(x, &host, 0, cudaMemcpyHostToDevice);\n"
                 "    cudaMemcpy(pinned, &host, 4, cudaMemcpyHostToHost);\n"
                 "    const auto start = std::chrono::steady_clock::now();\n"
                 "    work<<<1, 1>>>(x);\n"
                 "    cudaMemset(pinned + 1, 0, 4);\n"
                 "    printf(\"%ld\\n\", (std::chrono::steady_clock::now() - start).count());\n"
                 "    if (count > 1) _exit(0);\n"
                 "}\n");
    const char *program = scratch_path("p");
    assert_status(
        RUN("sh", "-c", "PATH=$PATH:/usr/local/cuda/bin; nvcc -g \"$0.cu\" -o \"$0\"", program), 0);
    const json_t *whole = AUDIT("--budget", "0", "--", program).document;
    assert_no_finding(whole, "timer-before-sync");
    assert_lacks(json_text_of(fair_json_at(whole, "not_checked")), "CUPTI");
    ck_assert_double_gt(fair_number_at(timer_at(whole, 0), "encloses.kernels_s"), 0);

    setenv("STAND_IN_TWICE", "1", 1);
    setenv("STAND_IN_DROP", "2", 1);
    const json_t *halved = AUDIT("--budget", "0", "--", program).document;
    assert_contains(json_text_of(fair_json_at(halved, "not_checked")), "missing for 1 of");
    ck_assert_double_nan(fair_number_at(timer_at(halved, 0), "encloses.kernels_s"));

    unsetenv("STAND_IN_DROP");
    setenv("STAND_IN_NO_FLUSH", "1", 1);
    const json_t *cut = AUDIT("--budget", "0", "--", program, "abruptly").document;
    assert_contains(json_text_of(fair_json_at(cut, "not_checked")), "missing for 1 of");
    ck_assert_double_nan(fair_number_at(timer_at(cut, 0), "encloses.kernels_s"));
}

TEST(the_sanitizer_is_run_and_read) {
    use_stand_in();
    const char *tool = scratch_file(
        "compute-sanitizer",
        "#!/bin/sh\n"
        "tool=$2; while [ $1 != --log-file ]; do shift; done; log=$2; shift 2\n"
        "\"$@\" || exit\n"
        "if [ $tool = memcheck ]; then echo '========= ERROR SUMMARY: 0 errors'; else cat <<END\n"
        "========= Error: Race reported between Write access at total()+0x90 in no_barrier.cu:6\n"
        "=========     and Read access at total()+0x120 in no_barrier.cu:8 [4096 hazards]\n"
        "========= RACECHECK SUMMARY: 1 hazard displayed (1 error, 0 warnings)\n"
        "END\nfi >\"$log\"\n");
    chmod(tool, 0700);
    setenv("PATH", text_of("%s:%s", scratch_path(""), getenv("PATH")), 1);
    const outcome result = AUDIT_IN(".", "tests/specimens/no_barrier.cu", "--sanitize");
    assert_status(result, FAIR_EXIT_FINDING);
    ck_assert_str_eq(fair_text_at(assert_finding(result.document, "data-race", 8), "file"),
                     "tests/specimens/no_barrier.cu");
    ck_assert_ptr_null(
        entry_with(fair_json_at(result.document, "not_checked"), "what", "memcheck"));
}

TEST(counters_are_given_for_each_kernel_and_kept_in_the_trace) {
    use_stand_in();
    use_stand_in_ncu("");
    const char *trace = scratch_path("counted.trace");
    const outcome result = AUDIT_IN(".", "tests/specimens/cold_start.cu", "--counters",
                                    "--budget=0", "--trace", trace);
    const json_t *kernel = item_at(result.document, "audit.counters.kernels", 0);
    assert_near(kernel, "launches", 2);
    assert_near(kernel, "dram_bytes", 2 * 1000);
    ck_assert(finding_of(result.document, "cache-resident"));
    assert_contains(FAIRSPEED("audit", trace).output, "20,000,000,003");
}

TEST(without_a_gpu_a_cuda_program_cannot_be_audited) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    const outcome result = AUDIT_IN("tests/specimens", "cold_start.cu");
    assert_status(result, FAIR_EXIT_CANNOT);
    assert_contains(result.errors, "needs a GPU");
}
