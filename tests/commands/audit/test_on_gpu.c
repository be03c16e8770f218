/* Every program on a real card. To keep the traces of the jobs and of first_call.cu for the replay
 * suite:
 *
 *   FAIRSPEED_SAVE_TRACES=tests/commands/audit/traces/recorded build/tests/fairspeed-tests
 * audit/on_gpu
 */
#include "tests/commands/audit/programs.h"

#include "commands/audit/record/machine.h"
#include "driver/usercode/compiling.h"
#include "tests/support/devices.h"

static const char *missing(void) {
    fair_error error;
    json_t *gpu = fair_traceable_gpu(&error);
    const bool real = gpu && json_is_false(json_object_get(gpu, "simulated"));
    json_decref(gpu);
    return real ? nvcc_missing() : "there is no GPU that can be traced";
}

SUITE_NEEDS(missing)

TEST_EACH(each_program_meets_its_expectations, CUDA_PROGRAM_COUNT) {
    unsetenv("FAIRSPEED_SAVE_TRACES"); /* theirs are kept in format 1 */
    assert_expectations(&cuda_programs[_i], audit_program(&cuda_programs[_i], NULL).document,
                        false);
}

TEST_EACH(unequal_jobs_are_told_from_equal_ones, JOB_COUNT) {
    assert_job(_i, audit_job(_i).document);
}

TEST_EACH(the_hosts_work_is_told_from_the_start_of_cuda, FIRST_CALL_COUNT) {
    assert_first_call(_i, audit_first_call(_i).document);
}

TEST(the_example_is_overstated_and_its_kernel_is_timed) {
    const outcome result = AUDIT_IN(".", "examples/audit/vecadd.cu");
    assert_status(result, FAIR_EXIT_FINDING);
    ck_assert_str_eq(fair_text_at(result.document, "verdict"), "overstated");
    const double kernel_s = fair_number_at(timer_at(result.document, 1), "encloses.kernels_s");
    ck_assert_double_gt(kernel_s, 0);
    ck_assert_double_ge(fair_number_at(ladder_step(result.document, "GPU awaited"), "gpu_s"),
                        0.9 * kernel_s);
    ladder_step(result.document, "copies included");
}

TEST(the_sanitizer_finds_the_race) {
    char *tool = fair_find_tool("compute-sanitizer");
    const outcome result = AUDIT_IN("tests/specimens", "no_barrier.cu", "--sanitize");
    assert_status(result, tool ? FAIR_EXIT_FINDING : FAIR_EXIT_CANNOT);
    if (tool)
        assert_finding(result.document, "data-race", 8);
    free(tool);
}
