/* On the device double's virtual clock, every GPU figure can be worked out beforehand. */
#include "driver/measure/ranking.h"
#include "tests/commands/report/documents.h"
#include "tests/double/double.h"
#include "tests/support/devices.h"
#include "tests/support/test.h"

#include <math.h>

#define assert_close(got, expected) ck_assert_double_eq_tol(got, expected, 1e-4 * (expected))

static const double kernel_s = 20e-6, call_s = kernel_s + FAIR_DOUBLE_LAUNCH_S;

static void use_timed_module(void) {
    use_device_double();
    setenv("FAIRSPEED_WORKLOADS", built_path("tests/timed"), 1);
}

static double sample(const json_t *row, const char *key, size_t round) {
    const json_t *value = json_array_get(fair_json_at(row, key), round);
    return json_is_number(value) ? json_number_value(value) : (double)NAN;
}

static int samples_taken(const json_t *row) {
    int taken = 0;
    for (size_t round = 0; round < FAIR_FULL_ROUNDS; round++)
        taken += !isnan(sample(row, "samples_s", round));
    return taken;
}

TEST(gpu_times_include_the_wait_and_leave_out_the_first_call) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=256x128", "--only=slow", "--only=fast",
                                     "--only=library", "--json=-");
    assert_status(result, 0);
    const json_t *fast = row_of(workload_at(result.document, 0), "gpu", "fast");
    const double bytes = 4 * (256 * 128 + 256 + 128);

    assert_close(fair_number_at(fast, "median_s"), call_s);
    assert_close(fair_number_at(fast, "launch_s"), FAIR_DOUBLE_LAUNCH_S);
    assert_close(fair_number_at(fast, "first_call_s"), 1 + FAIR_DOUBLE_LAUNCH_S);
    assert_close(fair_number_at(fast, "gbps"), 1e-9 * bytes / call_s);
    assert_close(fair_number_at(fast, "roofline_share.value"),
                 1e-9 * bytes / FAIR_DOUBLE_GBPS / kernel_s);
    assert_close(fair_number_at(fast, "versus_vendor.value"), 45e-6 / kernel_s);
    assert_close(fair_number_at(fast, "pageable_s"),
                 kernel_s + 1e-9 * bytes / FAIR_DOUBLE_PAGEABLE_GBPS);
    ck_assert_double_eq(fair_number_at(fast, "tuning.value"), 256);
    ck_assert_int_eq(samples_taken(fast), 31);
    ck_assert_int_eq(samples_taken(row_of(workload_at(result.document, 0), "gpu", "slow")), 6);
    ck_assert(json_is_true(fair_json_at(result.document, "machine.gpu.simulated")));
}

TEST(a_slow_launch_is_in_the_hosts_time_and_not_in_the_devices) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=64", "--quick", "--only=hesitant",
                                     "--only=library", "--json=-");
    assert_status(result, 0);
    const json_t *row = row_of(workload_at(result.document, 0), "gpu", "hesitant");
    assert_close(fair_number_at(row, "median_s"), 20 * FAIR_DOUBLE_LAUNCH_S + kernel_s);
    assert_close(fair_number_at(row, "device_s"), kernel_s);
    ck_assert_ptr_null(fair_json_at(row, "roofline_share")); /* it claims the tensor cores */
}

TEST(a_row_on_tensor_cores_is_held_against_their_ceiling) {
    use_timed_module();
    const outcome result =
        FAIRSPEED("run", "gemv", "--size=64", "--quick", "--only=split", "--json=-");
    const json_t *workload = workload_at(result.document, 0),
                 *row = row_of(workload, "gpu", "split");
    assert_close(fair_number_at(row, "matrix_ceiling_gflops"),
                 14.8 / 3 * fair_number_at(workload, "ceilings.gpu.gflops"));
    ck_assert_double_gt(fair_number_at(row, "roofline_share.value"), 0);
}

static const char *with_cpu_row_on_amx(json_t *document, const char *name) {
    json_object_set_new((json_t *)row_of(workload_at(document, 0), "cpu", name), "tensor_cores",
                        json_true());
    return rendered(document, "markdown");
}

TEST(a_headline_from_matrix_units_says_which_sides_have_them) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=4096x8", "--quick", "--only=hesitant",
                                     "--only=by-rows", "--only=simd", "--only=naive", "--json=-");
    assert_status(result, 0);
    json_t *document = json_deep_copy(result.document);
    json_array_remove(fair_json_at(document, "workloads"), 1);
    json_object_set_new(fair_json_at(workload_at(document, 0), "speedup"), "cpu",
                        json_string("simd"));
    const char *one_side = rendered(document, "markdown");
    assert_contains(one_side, "tensor cores on the GPU and no matrix unit on the CPU, within");
    assert_contains(one_side, "With matrix units on neither side: ");
    assert_lacks(one_side, "on both sides");

    const char *both = with_cpu_row_on_amx(document, "simd");
    assert_contains(both, "That is with matrix units on both sides");
    assert_contains(both, "for by-rows against naive");
    json_decref(document);
}

TEST(beside_a_users_code_the_peer_is_met_by_the_hosts_clock) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=64", "--quick", "--only=hesitant",
                                     "--only=library", "--only=users", "--json=-");
    assert_status(result, 0);
    const json_t *row = row_of(workload_at(result.document, 0), "gpu", "hesitant");
    assert_close(fair_number_at(row, "versus_vendor.value"),
                 (FAIR_DOUBLE_LAUNCH_S + 45e-6) / (20 * FAIR_DOUBLE_LAUNCH_S + kernel_s));
}

TEST(the_headline_is_the_median_ratio_of_the_fastest_rows) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=512x1024", "--only=cpu", "--only=fast",
                                     "--only=library", "--json=-");
    assert_status(result, 0);
    const json_t *workload = workload_at(result.document, 0);
    const json_t *cpu = row_of(workload, "cpu", fair_text_at(workload, "speedup.cpu"));
    ck_assert_str_eq(fair_text_at(workload, "speedup.gpu"), "fast");

    const fair_estimate resident = fair_estimate_at(workload, "speedup.resident");
    int below = 0, above = 0;
    for (size_t round = 0; round < 31; round++) {
        below += sample(cpu, "samples_s", round) / call_s < resident.low * (1 - 1e-7);
        above += sample(cpu, "samples_s", round) / call_s > resident.high * (1 + 1e-7);
    }
    ck_assert(below >= 8 && below <= 9 && above >= 8 && above <= 9); /* 8 if two samples tie */

    const double cpu_s = fair_number_at(cpu, "median_s");
    const double copies_s = 4e-9 * (512 * 1024 + 512 + 1024) / FAIR_DOUBLE_PINNED_GBPS;
    assert_close(resident.value, cpu_s / call_s);
    assert_close(fair_number_at(workload, "speedup.end_to_end.value"),
                 cpu_s / (kernel_s + copies_s));

    const json_t *ladder = fair_json_at(workload, "ladder");
    const json_t *careless = json_array_get(ladder, 0), *awaited = json_array_get(ladder, 1);
    assert_close(fair_number_at(careless, "speedup") / fair_number_at(awaited, "speedup"),
                 call_s / FAIR_DOUBLE_LAUNCH_S);
    assert_close(fair_number_at(entry_with(ladder, "headline", "resident"), "speedup"),
                 resident.value);
    ck_assert_ptr_eq(entry_with(ladder, "headline", "end_to_end"),
                     json_array_get(ladder, json_array_size(ladder) - 1));
}

TEST(overlapped_copies_hide_all_but_one_chunk_of_the_work) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=8192x1024", "--quick", "--only=by-rows",
                                     "--only=simd", "--json=-");
    assert_status(result, 0);
    const json_t *workload = workload_at(result.document, 0);
    const double in_s = 4e-9 * (8192 + 1) * 1024 / FAIR_DOUBLE_PINNED_GBPS;
    const double out_s = 4e-9 * 8192 / FAIR_DOUBLE_PINNED_GBPS, work_s = 8192 * 50e-9;
    ck_assert_double_eq(fair_number_at(workload, "speedup.link.chunks"), 32);
    assert_close(fair_number_at(row_of(workload, "gpu", "by-rows"), "pinned_s"),
                 in_s + (work_s + out_s) / 32);
    ck_assert_double_eq_tol(fair_number_at(workload, "speedup.link.share"), 0.99, 0.01);
}

TEST(a_modules_own_code_does_not_sleep_just_before_its_clock_starts) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=64", "--only=drowsy", "--json=-");
    assert_status(result, 0);
    assert_close(
        fair_number_at(row_of(workload_at(result.document, 0), "gpu", "drowsy"), "median_s"),
        call_s);
}

TEST(users_code_is_launched_only_once_its_inputs_have_arrived) {
    use_timed_module();
    const outcome result =
        FAIRSPEED("run", "gemv", "--size=256", "--quick", "--only=users", "--json=-");
    assert_status(result, 0);
    const json_t *row = row_of(workload_at(result.document, 0), "gpu", "users");
    const double copies_s = 4e-9 * (256 * 256 + 256 + 256) / FAIR_DOUBLE_PINNED_GBPS;
    assert_close(fair_number_at(row, "pinned_s"), copies_s + FAIR_DOUBLE_LAUNCH_S + 45e-6);
}

TEST(a_rung_close_behind_takes_every_round_but_no_copies) {
    use_timed_module();
    const outcome result =
        FAIRSPEED("run", "gemv", "--size=512x64", "--only=by-rows", "--only=fast", "--json=-");
    assert_status(result, 0);
    const json_t *rung = row_of(workload_at(result.document, 0), "gpu", "by-rows");
    ck_assert_int_eq(samples_taken(rung), 31);
    ck_assert_ptr_null(fair_json_at(rung, "pinned_s"));
}

TEST(the_fastest_row_makes_the_headline_even_after_a_bad_warm_up) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=64", "--only=late", "--only=library",
                                     "--only=simd", "--json=-");
    assert_status(result, 0);
    const json_t *workload = workload_at(result.document, 0);
    ck_assert_int_eq(samples_taken(row_of(workload, "gpu", "late")), 6);
    ck_assert_str_eq(fair_text_at(workload, "speedup.gpu"), "late");
    ck_assert(fair_number_at(workload, "speedup.resident.low") > 0);
    ck_assert_double_eq(fair_number_at(row_of(workload, "gpu", "late"), "speedup.resident.value"),
                        fair_number_at(workload, "speedup.resident.value"));
}

TEST(contenders_take_the_rounds_that_are_asked_for_and_rungs_six) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=64", "--rounds=9", "--only=slow",
                                     "--only=fast", "--json=-");
    assert_status(result, 0);
    ck_assert_int_eq(samples_taken(row_of(workload_at(result.document, 0), "gpu", "fast")), 9);
    ck_assert_int_eq(samples_taken(row_of(workload_at(result.document, 0), "gpu", "slow")), 6);
    assert_refused(FAIRSPEED("run", "--rounds=5"), "--rounds");
}

TEST(a_slow_rung_is_estimated_from_a_slice) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=9600x2048", "--quick", "--only=slow",
                                     "--only=simd", "--json=-");
    assert_status(result, 0);
    const json_t *workload = workload_at(result.document, 0);
    const json_t *slow = row_of(workload, "gpu", "slow");
    ck_assert_str_eq(fair_text_at(slow, "basis"), "estimated");
    ck_assert_double_eq(fair_number_at(slow, "slice.m"), 38); /* 150 rows would take 0.15 s */
    assert_close(fair_number_at(slow, "median_s"), (38e-3 + FAIR_DOUBLE_LAUNCH_S) * 9600 / 38);
    ck_assert_msg(!fair_json_at(workload, "speedup"), "an estimate entered a headline");
}

TEST(the_sweep_names_the_size_from_which_the_gpu_always_wins) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=2048", "--quick", "--sweep",
                                     "--threads=1", "--only=fast", "--only=simd", "--json=-");
    assert_status(result, 0);
    const json_t *sweep = fair_json_at(workload_at(result.document, 0), "sweep");
    const json_t *points = fair_json_at(sweep, "points");
    const double from = fair_number_at(sweep, "resident_from.m");
    ck_assert_uint_eq(json_array_size(points), 7);
    ck_assert(from <= 2048); /* no core reads 16 MB in 25 us */
    for (size_t i = 0; i < 7; i++) {
        const json_t *point = json_array_get(points, i);
        const double m = fair_number_at(point, "size.m");
        ck_assert_double_eq(m, 32 << i);
        if (m >= from / 2)
            ck_assert((fair_number_at(point, "resident.value") > 1) == (m >= from));
    }
}

TEST(repeats_run_in_fresh_processes_and_the_middle_one_is_reported) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=64", "--quick", "--repeat=3",
                                     "--only=fast", "--only=simd", "--json=-");
    assert_status(result, 0);
    const json_t *workload = workload_at(result.document, 0);
    double speedups[3];
    for (size_t i = 0; i < 3; i++)
        speedups[i] =
            fair_number_at(json_array_get(fair_json_at(workload, "repeats"), i), "resident.value");
    assert_close(fair_number_at(workload, "speedup.resident.value"), fair_median(speedups, 3));
    ck_assert(fair_number_at(row_of(workload, "gpu", "fast"), "first_call_s") > 1);
}

TEST(several_speedups_get_a_geometric_mean_and_a_range) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=16", "--size=1024", "--quick",
                                     "--only=fast", "--only=all-cores", "--json=-");
    assert_status(result, 0);
    const double small = fair_number_at(workload_at(result.document, 0), "speedup.resident.value");
    const double large = fair_number_at(workload_at(result.document, 2), "speedup.resident.value");
    const json_t *overall = fair_json_at(result.document, "overall.resident");
    assert_close(fair_number_at(overall, "geometric_mean"), sqrt(small * large));
    assert_close(fair_number_at(overall, "most"), fmax(small, large));
}

TEST(the_roofline_of_a_problem_in_doubles_is_that_of_the_double_units) {
    static fair_measurement measurement;
    fair_instance instance = {.problem.size = {1}, .flops = 1e9, .bytes = 1};
    fair_row row = {.side = FAIR_CPU, .instance = &instance};
    measurement.instance = &instance;
    for (int round = 0; round < FAIR_FULL_ROUNDS; round++) {
        measurement.gflops[FAIR_CPU][round] = 64;
        measurement.gflops_fp64[FAIR_CPU][round] = 2;
        measurement.gbps[FAIR_CPU][round] = row.series[FAIR_RESIDENT].host_s[round] = 1;
    }
    assert_close(fair_roofline_share(&measurement, &row).value, 0.5);
}

TEST(break_even_is_the_first_count_of_calls_that_repays_the_copies) {
    ck_assert_double_eq(fair_break_even_calls(3.5, 0.5, 6.5), 2);
    ck_assert_double_eq(fair_break_even_calls(3.5, 0.5, 6.6), 3);
    ck_assert_double_eq(fair_break_even_calls(3.5, 0.5, 0.5), 1);
    ck_assert_double_nan(fair_break_even_calls(0.5, 0.5, 6.5));
}

TEST(a_warm_run_that_fits_in_cache_says_so) {
    use_timed_module();
    const outcome warm =
        FAIRSPEED("run", "gemv", "--size=64", "--quick", "--warm", "--only=fast", "--json=-");
    const outcome cold =
        FAIRSPEED("run", "gemv", "--size=64", "--quick", "--only=fast", "--json=-");
    ck_assert_str_eq(fair_text_at(finding_of(warm.document, "cache-resident"), "severity"), "note");
    ck_assert(cold.document && !finding_of(cold.document, "cache-resident"));
}

TEST(the_report_fits_100_columns_and_is_plain_in_a_pipe) {
    use_timed_module();
    const outcome result = FAIRSPEED("run", "gemv", "--size=64", "--quick", "--sweep");
    assert_status(result, 0);
    assert_lacks(result.output, "\033");
    assert_contains(result.output, "(SIMULATED)");
    const char *headline = strstr(result.output, "Data resident");
    const char *ladder = strstr(result.output, "Wait for the GPU");
    ck_assert(headline && ladder && headline < ladder &&
              ladder < strstr(result.output, "Roofline"));
    for (const char *line = result.output; *line; line += strcspn(line, "\n") + 1)
        ck_assert_msg(strcspn(line, "\n") <= 100, "too wide: %.140s", line);
}

TEST(the_environment_cannot_take_a_library_out_of_fp32) {
    use_timed_module();
    setenv("CUBLAS_EMULATE_SINGLE_PRECISION", "1", 1);
    setenv("NVIDIA_TF32_OVERRIDE", "1", 1);
    const outcome result =
        FAIRSPEED("run", "gemv", "--size=8", "--quick", "--only=library", "--json=-");
    assert_close(
        fair_number_at(row_of(workload_at(result.document, 0), "gpu", "library"), "device_s"),
        45e-6);
}
