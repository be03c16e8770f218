#include "tests/support/test.h"

#include "driver/report/formats/terminal.h"
#include "tests/commands/report/documents.h"

#include <math.h>

#define CLAIM(...) FAIRSPEED("claim", __VA_ARGS__, "--json", "-")
#define LEE_PAIR "--cpu", "Core i7-960", "--gpu", "GTX 280"

/* A compute ratio of 50 and a bandwidth ratio of 10. */
#define ROUND_PAIR                                                                                 \
    "--cpu-gflops", "100", "--cpu-gbps", "50", "--gpu-gflops", "5000", "--gpu-gbps", "500"

static void assert_near(outcome result, const char *path, double expected) {
    const double value = fair_number_at(result.document, path);
    ck_assert_msg(fabs(value / expected - 1) < 0.005, "%s is %g, not %g\n%s", path, value, expected,
                  result.errors);
}

static void assert_verdict(outcome result, const char *verdict) {
    assert_status(result, strcmp(verdict, "plausible") == 0 ? 0 : 1);
    ck_assert_str_eq(fair_text_at(result.document, "verdict"), verdict);
}

static bool left_unchecked(outcome result, const char *what) {
    return entry_with(fair_json_at(result.document, "not_checked"), "what", what);
}

TEST(the_forum_claim_needs_a_baseline_at_under_two_percent) {
    const outcome result = CLAIM("175", "--gpu-gflops", "300", "--cpu-gflops", "100");
    assert_verdict(result, "implausible");
    assert_near(result, "claim.cpu_share_at_most", 3.0 / 175);
    assert_near(result, "claim.compute_ratio", 3);
    ck_assert(
        json_is_null(json_object_get(fair_json_at(result.document, "claim"), "bandwidth_ratio")));
    ck_assert(finding_of(result.document, "claim-implausible"));
    ck_assert(left_unchecked(result, "the bandwidth ratio"));

    const outcome shown = FAIRSPEED("claim", "175x", "--gpu-gflops", "300", "--cpu-gflops", "100");
    assert_contains(shown.output, "175x is implausible");
    assert_contains(shown.output, "1.7%");
    assert_contains(shown.output, "Where the other 58x may come from");
    assert_contains(shown.output, "How many CPU cores");
}

TEST(the_pair_of_lee_et_al) {
    const outcome modest = CLAIM("2.5x", LEE_PAIR);
    assert_verdict(modest, "plausible");
    assert_near(modest, "ceilings.cpu.gflops", 102.4);
    assert_near(modest, "claim.cpu_share_at_most", 1);
    ck_assert_str_eq(fair_text_at(modest.document, "machine.gpu.name"), "GeForce GTX 280");
    ck_assert_uint_eq(json_array_size(fair_json_at(modest.document, "claim.causes")), 0);
    assert_verdict(CLAIM("100x", LEE_PAIR), "implausible");

    const outcome overridden = CLAIM("2.5", LEE_PAIR, "--cpu-gbps", "32");
    assert_near(overridden, "claim.bandwidth_ratio", 4.43);
    ck_assert_str_eq(fair_text_at(overridden.document, "ceilings.cpu.origin.gbps"), "given");
    ck_assert_str_eq(fair_text_at(overridden.document, "ceilings.cpu.origin.gflops"), "rated");
}

TEST(the_limit_is_three_times_the_larger_ratio) {
    assert_verdict(CLAIM("150", ROUND_PAIR), "plausible");
    assert_verdict(CLAIM("150.1", ROUND_PAIR), "implausible");
    assert_verdict(CLAIM("300", ROUND_PAIR, "--gpu-gbps", "5000"), "plausible");
    assert_verdict(CLAIM("2.1", "--cpu-gbps", "10", "--gpu-gbps", "7"), "plausible");
}

TEST(a_claim_near_its_limit_is_not_rounded_onto_it) {
    assert_contains(FAIRSPEED("claim", "18.4", LEE_PAIR).output,
                    "18.4x is above the limit of 18.2x");
    assert_contains(FAIRSPEED("claim", "1250", LEE_PAIR).output, "1,250x is implausible");
}

TEST(double_precision_uses_its_own_peaks) {
    assert_near(CLAIM("5", LEE_PAIR, "--precision", "double"), "claim.compute_ratio", 77.76 / 51.2);
    assert_refused(CLAIM("5", "--cpu", "i7-960", "--gpu", "8800 GT", "--precision", "fp64"),
                   "no FP64 peak is known for 'GeForce 8800 GT'");
}

/* The A100s have 1,555 to 2,039 GB/s, so the limits are 93x to 122x. */
#define ANY_A100 "--cpu-gbps", "50", "--gpu", "A100"

TEST(variants_are_asked_about_only_if_their_verdicts_differ) {
    const outcome low = CLAIM("90", ANY_A100), high = CLAIM("125", ANY_A100);
    assert_verdict(low, "plausible");
    assert_near(low, "ceilings.gpu.gbps", 1555);
    assert_near(low, "machine.gpu.stands_for.variants", 4);
    assert_verdict(high, "implausible");
    assert_near(high, "ceilings.gpu.gbps", 2039);
    assert_refused(CLAIM("120", ANY_A100), "plausible with 'A100 SXM4 80GB'");
    assert_contains(FAIRSPEED("claim", "90", ANY_A100).output, "'A100' may mean 4 chips");
}

TEST(a_claim_that_no_chip_could_meet_needs_no_known_chip) {
    const outcome result = FAIRSPEED("claim", "5000", "--cpu", "POWER9", "--gpu", "GTX 280");
    assert_status(result, 1);
    assert_contains(result.output, "'POWER9' is no row's name");
    assert_refused(CLAIM("10", "--cpu", "POWER9", "--gpu", "GTX 280"), "--cpu-isa");
    assert_refused(CLAIM("500", "--cpu", "i7-960", "--gpu", "RTX 4099"), "GeForce RTX 4090");
}

TEST(cores_clock_and_instruction_set_describe_a_chip) {
    const outcome result = CLAIM("5", "--cpu", "Mine 1", "--cpu-cores", "8", "--cpu-ghz", "2.5",
                                 "--cpu-isa", "AVX2", "--gpu-cores", "3200", "--gpu-ghz", "1");
    assert_verdict(result, "plausible");
    assert_near(result, "ceilings.cpu.gflops", 640);
    assert_near(result, "claim.compute_ratio", 10);
    ck_assert_str_eq(fair_text_at(result.document, "machine.cpu.name"), "Mine 1");
    ck_assert(left_unchecked(result, "the bandwidth ratio"));
}

TEST(each_instruction_set_has_its_flops_per_cycle) {
    static const struct {
        const char *name;
        double flops;
    } sets[] = {{"sse", 8}, {"avx", 16}, {"neon", 16}, {"avx2", 32}, {"sve", 32}, {"avx512", 64}};
    for (int i = 0; i < FAIR_COUNT_OF(sets); i++)
        assert_near(
            CLAIM("5", "--cpu-cores=1", "--cpu-ghz=1", "--cpu-isa", sets[i].name, "--gpu=K80"),
            "ceilings.cpu.gflops", sets[i].flops);
}

TEST(a_gpu_without_a_row_has_the_fastest_link) {
    assert_near(CLAIM("2", ROUND_PAIR, "--like", "gemv", "--end-to-end"), "claim.test.ratio",
                63.0 / 50);
}

TEST(an_old_card_has_its_own_slow_link) {
    const outcome result =
        CLAIM("2", "--cpu", "i7-960", "--gpu", "Tesla C1060", "--like", "gemv", "--end-to-end");
    assert_verdict(result, "implausible");
    assert_near(result, "claim.test.ratio", 8 / 25.6);
}

TEST(a_claim_over_one_core_is_allowed_its_idle_cores) {
    assert_verdict(CLAIM("60", LEE_PAIR), "implausible");
    const outcome result = CLAIM("60", LEE_PAIR, "--threads", "1");
    assert_verdict(result, "plausible");
    assert_near(result, "claim.test.limit", 3 * 4 * 622.08 / 102.4);
    ck_assert(
        fair_text_is(finding_of(result.document, "single-thread-baseline"), "severity", "warning"));
    assert_status(CLAIM("60", LEE_PAIR, "--threads", "1", "--strict"), 1);

    const outcome all_threads = CLAIM("5", LEE_PAIR, "--threads", "8");
    assert_near(all_threads, "claim.test.idle_factor", 1);
    ck_assert(!finding_of(all_threads.document, "single-thread-baseline"));
}

TEST(a_low_claim_is_said_to_be_low) {
    assert_near(CLAIM("2", ROUND_PAIR), "claim.gpu_share_at_most", 0.2);
    assert_contains(FAIRSPEED("claim", "2", ROUND_PAIR).output,
                    "at least 10x, so 2x may understate the GPU");
    ck_assert(!fair_json_at(CLAIM("5", ROUND_PAIR).document, "claim.gpu_share_at_most"));
}

TEST(the_roofline_picks_the_ratio) {
    const outcome streaming = CLAIM("100", ROUND_PAIR, "--flops", "1G", "--bytes", "4GB");
    assert_verdict(streaming, "implausible");
    assert_near(streaming, "claim.roofline.ratio", 10);
    assert_near(streaming, "claim.cpu_share_at_most", 0.1);

    /* 40 ms of arithmetic on the CPU, and 2 ms of traffic on the GPU. */
    const outcome mixed = CLAIM("5", ROUND_PAIR, "--flops", "4e9", "--bytes", "1e9");
    assert_near(mixed, "claim.roofline.ratio", 20);
    ck_assert_str_eq(fair_text_at(mixed.document, "claim.roofline.cpu.bound"), "compute");
    ck_assert_str_eq(fair_text_at(mixed.document, "claim.roofline.gpu.bound"), "memory");
    assert_verdict(CLAIM("100", ROUND_PAIR, "--flops", "1T", "--bytes", "1GB"), "plausible");
}

#define COPIED_WORK "--flops", "1G", "--bytes", "1GB", "--copy-bytes", "900MB", "--link-gbps", "10"

TEST(copies_count_against_an_end_to_end_claim_only) {
    const outcome resident = CLAIM("10", ROUND_PAIR, COPIED_WORK);
    assert_verdict(resident, "plausible");
    assert_near(resident, "claim.roofline.end_to_end_ratio", 20.0 / 90);
    assert_near(resident, "claim.roofline.break_even_calls", 5);
    assert_verdict(CLAIM("10", ROUND_PAIR, COPIED_WORK, "--end-to-end"), "implausible");
}

TEST(copies_are_not_weighed_at_a_size_that_nobody_gave) {
    assert_refused(CLAIM("40", ROUND_PAIR, "--like", "sgemm", "--end-to-end"), "needs --size");
    assert_verdict(CLAIM("40", ROUND_PAIR, "--like", "gemv", "--end-to-end"), "implausible");
    assert_verdict(CLAIM("40", ROUND_PAIR, "--like", "sgemm", "--size", "16384", "--end-to-end"),
                   "plausible");
}

TEST(like_takes_a_workloads_intensity_and_copies) {
    const outcome gemv = CLAIM("100", ROUND_PAIR, "--like", "gemv", "--link-gbps", "10");
    assert_verdict(gemv, "implausible");
    assert_near(gemv, "claim.roofline.flops_per_byte", 0.5);
    assert_near(gemv, "claim.roofline.end_to_end_ratio", 0.2);
    assert_near(CLAIM("5", ROUND_PAIR, "--like", "gemv", "--precision", "fp64"),
                "claim.roofline.flops_per_byte", 0.25);

    /* 2 n^3 flops on three matrices of floats. */
    const outcome sgemm = CLAIM("100", ROUND_PAIR, "--like", "sgemm", "--size", "600");
    assert_verdict(sgemm, "plausible");
    assert_near(sgemm, "claim.roofline.flops_per_byte", 100);
}

#define H200_PAIR "--cpu-gflops", "1820", "--cpu-gbps", "95", "--gpu", "H200"

TEST_EACH(no_speedup_that_run_measured_is_implausible_for_its_machine, 2) {
    const char *path = _i ? "results/h200.others.json" : "results/h200.run.json";
    json_t *document = json_load_file(path, 0, NULL);
    const json_t *workloads = fair_json_at(document, "workloads");
    ck_assert(entry_with(workloads, "name", _i ? "stencil" : "sgemm"));
    for (size_t i = 0; i < json_array_size(workloads); i++) {
        const json_t *workload = json_array_get(workloads, i);
        assert_verdict(CLAIM(text_of("%g", fair_number_at(workload, "speedup.resident.value")),
                             "--machine", path, "--like", fair_text_at(workload, "name")),
                       "plausible");
    }
    json_decref(document);
}

TEST(tensor_cores_count_only_for_matrix_products) {
    const outcome matrices = CLAIM("122", H200_PAIR, "--like", "sgemm");
    assert_verdict(matrices, "plausible");
    assert_near(matrices, "ceilings.gpu.gflops_applied", 989400.0 / 3);
    assert_near(matrices, "ceilings.gpu.gflops", 66900);
    assert_verdict(CLAIM("600", H200_PAIR, "--like", "sgemm"), "implausible");
    assert_verdict(CLAIM("200", H200_PAIR, "--tensor-cores"), "plausible");
    assert_verdict(CLAIM("122", H200_PAIR, "--like", "nbody"), "implausible");

    const outcome plain = FAIRSPEED("claim", "200", H200_PAIR);
    assert_status(plain, 1);
    assert_contains(plain.output, "without its tensor cores");
}

/* Dense rates as published, or the ordinary peak where tensor cores do not beat it. */
static const struct {
    const char *gpu, *precision;
    double gflops;
} matrix_peaks[] = {
    {"T4", "half", 65000},
    {"A100 80GB", "fp64", 19500},
    {"2x A100 80GB", "tf32", 312000},
    {"A100 80GB", "bf16", 312000},
    {"A10", "tf32", 62500},
    {"RTX 4090", "fp16", 330300},
    {"RTX 4090", "fp32", 330300.0 / 3},
    {"L40", "fp32", 90500},
    {"H100 PCIe", "fp16", 756000},
    {"H100 SXM", "tf32", 494700},
    {"B200", "fp16", 2250000},
    {"GTX 280", "fp32", 622},
    {"RTX 4090", "tf32", 82600},
    {"RTX 3090", "tf32", 35600},
    {"L40", "tf32", 90500},
    {"L40", "fp16", 181050},
    {"L40S", "tf32", 183000},
    {"GTX 1660", "fp32", 5027},
    {"RTX PRO 6000 Blackwell", "tf32", 251900},
};

TEST_EACH(matrix_products_get_the_published_peak, FAIR_COUNT_OF(matrix_peaks)) {
    const outcome result = CLAIM("5", "--cpu", "i7-960", "--gpu", matrix_peaks[_i].gpu,
                                 "--precision", matrix_peaks[_i].precision, "--tensor-cores");
    assert_near(result, "ceilings.gpu.gflops_applied", matrix_peaks[_i].gflops);
}

TEST(a_narrow_format_runs_on_tensor_cores_against_the_cpus_floats) {
    assert_near(CLAIM("5", H200_PAIR, "--precision", "tf32", "--gpu-gflops", "18200"),
                "claim.compute_ratio", 10);
    assert_near(CLAIM("5", H200_PAIR, "--precision", "fp16", "--like", "gemv"),
                "claim.roofline.flops_per_byte", 1);
    assert_refused(CLAIM("5", LEE_PAIR, "--precision", "fp16"), "no FP16 peak is known");
    assert_refused(CLAIM("5", "--cpu", "i7-960", "--gpu", "GTX 1660", "--precision", "fp16"),
                   "no FP16 peak is known");

    /* 600 TFLOP/s on the GPU, and 20 on a CPU with matrix units. */
    const outcome timed = CLAIM("--cpu", "Xeon 8480+", "--gpu", "H200", "--precision", "bf16",
                                "--flops", "6T", "--cpu-time", "0.3s", "--gpu-time", "10ms");
    assert_verdict(timed, "plausible");
    assert_near(timed, "claim.compute_ratio", 989400.0 / (16 * 7168));
}

#define AMX_PAIR "--cpu", "Xeon 8480+", "--gpu", "H200"

TEST(amx_counts_where_tensor_cores_do) {
    assert_near(CLAIM("5", AMX_PAIR, "--like", "sgemm"), "ceilings.cpu.gflops_applied",
                7168 * 16.0 / 6);
    assert_near(CLAIM("5", AMX_PAIR, "--precision", "tf32"), "ceilings.cpu.gflops_applied",
                7168 * 16.0 / 3);
    assert_near(CLAIM("5", AMX_PAIR, "--like", "nbody"), "ceilings.cpu.gflops_applied", 7168);
    assert_near(CLAIM("5", AMX_PAIR, "--tensor-cores", "--precision", "fp64"),
                "ceilings.cpu.gflops_applied", 7168 / 2.0);
    assert_near(CLAIM("5", AMX_PAIR, "--tensor-cores", "--cpu-gflops", "900"),
                "ceilings.cpu.gflops_applied", 900);
    assert_contains(FAIRSPEED("claim", "5", AMX_PAIR, "--like", "sgemm").output, "CPU: on AMX");
    assert_lacks(
        FAIRSPEED("claim", "5", "--cpu", "Xeon 8380", "--gpu", "H200", "--like", "sgemm").output,
        "AMX");
}

TEST(times_give_the_claim_and_the_rates) {
    const outcome result =
        CLAIM(ROUND_PAIR, "--flops", "1e9", "--cpu-time", "0.1 s", "--gpu-time", "1ms");
    assert_verdict(result, "plausible");
    assert_near(result, "claim.speedup", 100);
    assert_near(result, "claim.reported.cpu.compute_share", 0.1);
    assert_near(result, "claim.reported.gpu.gflops", 1000);
    assert_contains(
        FAIRSPEED("claim", "50", ROUND_PAIR, "--cpu-time", "1s", "--gpu-time", "0.1s").output,
        "The reported times give 10x");
}

static const struct {
    const char *count_option, *count, *gpu_time, *rule;
} rates[] = {
    {"--flops", "5G", "100us", "dead-work"},
    {"--bytes", "1GB", "1ms", "dead-work"},
    {"--bytes", "10MB", "10us", "cache-resident"},
    {"--flops", "5G", "0.9ms", NULL},
    {"--bytes", "10MB", "1ms", NULL},
};

TEST_EACH(a_time_is_held_against_the_peaks, FAIR_COUNT_OF(rates)) {
    const outcome result = CLAIM("10", ROUND_PAIR, rates[_i].count_option, rates[_i].count,
                                 "--gpu-time", rates[_i].gpu_time);
    const char *rule = rates[_i].rule;
    assert_verdict(result, rule && strcmp(rule, "dead-work") == 0 ? "implausible" : "plausible");
    ck_assert_uint_eq(json_array_size(fair_json_at(result.document, "findings")), rule ? 1 : 0);
    ck_assert(!rule || finding_of(result.document, rule));
}

/* Just within each margin and cache, and just beyond. */
static const struct {
    const char *time, *option, *within, *beyond;
} margins[] = {
    {"--gpu-time=1s", "--flops", "7.49T", "7.51T"},
    {"--cpu-time=1s", "--flops", "199G", "201G"},
    {"--gpu-time=1us", "--bytes", "134MB", "136MB"},
    {"--cpu-time=1us", "--bytes", "1.49GB", "1.51GB"},
};

TEST_EACH(a_rate_may_pass_its_peak_by_a_margin, FAIR_COUNT_OF(margins)) {
    assert_verdict(
        CLAIM("10", ROUND_PAIR, margins[_i].time, margins[_i].option, margins[_i].within),
        "plausible");
    assert_verdict(
        CLAIM("10", ROUND_PAIR, margins[_i].time, margins[_i].option, margins[_i].beyond),
        "implausible");
}

TEST(a_time_is_not_held_against_a_size_that_nobody_gave) {
    const outcome result = CLAIM("10", ROUND_PAIR, "--like", "sgemm", "--gpu-time", "1us");
    assert_verdict(result, "plausible");
    ck_assert(left_unchecked(result, "the reported times against the peaks"));
    assert_verdict(
        CLAIM("10", ROUND_PAIR, "--like", "sgemm", "--size", "4096", "--gpu-time", "1us"),
        "implausible");
}

TEST(amdahls_law_binds_only_a_claim_for_the_whole_program) {
    const outcome part = CLAIM("90", ROUND_PAIR, "--share", "90%");
    assert_verdict(part, "plausible");
    assert_near(part, "claim.amdahl.whole_program_speedup", 1 / 0.11);
    assert_near(part, "claim.amdahl.limit", 10);

    const outcome whole = CLAIM("8", ROUND_PAIR, "--share", "0.9", "--whole-program");
    assert_verdict(whole, "plausible");
    assert_near(whole, "claim.test.speedup", 36);
    assert_verdict(CLAIM("9.9", ROUND_PAIR, "--share", "0.9", "--whole-program"), "implausible");
    const outcome beyond =
        FAIRSPEED("claim", "10", ROUND_PAIR, "--share", "0.9", "--whole-program");
    assert_status(beyond, 1);
    assert_contains(beyond.output, "stays below 10x on any GPU");
    assert_verdict(CLAIM("90", ROUND_PAIR, "--share", "100%", "--whole-program"), "plausible");
}

static const char *probe_file(const char *gpu, const char *gpu_ceilings) {
    return scratch_file(
        "probe.json",
        text_of("{\"format\": 1, \"command\": \"probe\", \"machine\": {\"cpu\": {\"name\": \"C\", "
                "\"cores\": 16}, \"gpu\": %s}, \"ceilings\": {\"cpu\": {\"gflops\": 100, "
                "\"gflops_fp64\": 50, \"gbps\": 20}, \"gpu\": %s}}",
                gpu, gpu_ceilings));
}

TEST(a_document_gives_the_machine) {
    const char *path = probe_file("{\"name\": \"G\"}", "{\"gflops\": 900, \"gbps\": 400}");
    const outcome result = CLAIM("5", "--machine", path, "--threads", "2");
    assert_near(result, "claim.compute_ratio", 9);
    assert_near(result, "claim.test.limit", 3 * 20 * 8);
    ck_assert_str_eq(fair_text_at(result.document, "machine.gpu.name"), "G");
    ck_assert_str_eq(fair_text_at(result.document, "ceilings.gpu.origin.gbps"), "measured");
    assert_refused(CLAIM("5", "--machine", path, "--precision", "fp64"), "no FP64 peak");
}

TEST(a_measured_card_has_the_link_and_tensor_cores_of_its_row) {
    const char *path =
        probe_file("{\"name\": \"NVIDIA GeForce RTX 3090\", \"compute_capability\": \"8.6\"}",
                   "{\"gflops\": 30000, \"gbps\": 800}");
    const outcome result = CLAIM("5", "--machine", path, "--precision", "tf32", "--like", "gemv");
    assert_near(result, "ceilings.gpu.gflops_applied", 30000);
    assert_near(result, "claim.roofline.link_gbps", 31.5);
}

TEST(a_document_without_a_gpu_gives_the_cpu) {
    const char *path = probe_file("null", "null");
    assert_refused(CLAIM("5", "--machine", path), "holds no peaks of a GPU");
    assert_near(CLAIM("5", "--machine", path, "--gpu", "C2070"), "claim.bandwidth_ratio", 7.2);
    const outcome result = CLAIM("5", "--cpu", path, "--gpu", "C2070");
    assert_near(result, "claim.bandwidth_ratio", 7.2);
    ck_assert(left_unchecked(result, "like against like"));
}

static const struct {
    const char *option, *value, *cause;
} misuses[] = {
    {"--cpu-ghz", "2.4", "--cpu-cores, --cpu-ghz and --cpu-isa together"},
    {"--gpu-cores", "512", "--gpu-ghz together"},
    {"--precision", "int8", "not one of fp32, fp64, tf32 and fp16"},
    {"--cpu-time", "354", "with its unit"},
    {"--gpu-time", "0s", "with its unit"},
    {"--flops", "nan", "a number of operations"},
    {"--bytes", "1,5GB", "a number of bytes"},
    {"--share", "90", "such as 0.9 or 90%"},
    {"--cpu-gflops", "0", "outside"},
    {"--threads", "1", "--cpu-cores"},
    {"--size", "100", "needs --like"},
    {"--like", "nothing", "gemv"},
    {"--like=gemv", "--flops=5", "not both"},
    {"--end-to-end", "--flops=5", "--copy-bytes"},
    {"--whole-program", "--flops=5", "needs --share"},
    {"--machine", "tests/commands/claim/samples/hardware.json", "not a fairspeed result"},
    {"--gpu=GTX", "280", "in quotes"},
};

TEST_EACH(misuse_is_named, FAIR_COUNT_OF(misuses)) {
    assert_refused(CLAIM("5", ROUND_PAIR, misuses[_i].option, misuses[_i].value),
                   misuses[_i].cause);
}

TEST(a_claim_needs_a_speedup_and_two_comparable_sides) {
    assert_refused(CLAIM(ROUND_PAIR), "give the claimed speedup");
    assert_refused(CLAIM("fast", ROUND_PAIR), "not a speedup");
    assert_refused(CLAIM("5", "--cpu", "i7-960"), "the GPU is missing");
    assert_refused(CLAIM("5", "--cpu-gflops", "1", "--gpu-gbps", "1"), "for both");
}

static char *shown(const json_t *document) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    fair_page page = fair_terminal_page(stream);
    fair_page_show(&page, view_of(document), document);
    fclose(stream);
    return text;
}

#define EVERYTHING                                                                                 \
    "400", LEE_PAIR, "--like", "gemv", "--size", "2000", "--share", "0.9", "--gpu-time", "1ms"

TEST(the_view_is_a_function_of_the_saved_document) {
    char *text = shown(CLAIM(EVERYTHING).document);
    ck_assert_str_eq(text, FAIRSPEED("claim", EVERYTHING).output);
    free(text);
}

TEST(the_view_survives_a_damaged_document) {
    json_t *document = CLAIM(EVERYTHING).document, *claim = fair_json_at(document, "claim");
    for (void *at = json_object_iter(claim); at; at = json_object_iter_next(claim, at)) {
        json_object_iter_set_new(claim, at, json_pack("[i, n]", 7));
        char *text = shown(document);
        assert_contains(text, "Not checked");
        free(text);
    }
}
