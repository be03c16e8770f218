#include "cpu/runtime/queueing.h"
#include "tests/support/devices.h"
#include "tests/support/test.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *count_missing(void) {
    return access("/proc/self/schedstat", R_OK) == 0 ? NULL : "the kernel counts no waits";
}

SUITE_NEEDS(count_missing)

static void keep_to_one_core(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
}

static void *idle_as_a_pool_does(void *done) {
    while (!*(_Atomic bool *)done)
        sched_yield();
    return NULL;
}

TEST(the_waits_of_an_idle_pool_are_not_its_callers) {
    keep_to_one_core();
    _Atomic bool done = false;
    pthread_t pool[2];
    for (int i = 0; i < FAIR_COUNT_OF(pool); i++)
        ck_assert_int_eq(pthread_create(&pool[i], NULL, idle_as_a_pool_does, (void *)&done), 0);
    json_t *before = fair_queues_read(getpid());
    usleep(400000);
    const double first_s = fair_longest_queued_since(getpid(), true, before),
                 any_s = fair_longest_queued_since(getpid(), false, before);
    json_decref(before);
    done = true;
    for (int i = 0; i < FAIR_COUNT_OF(pool); i++)
        pthread_join(pool[i], NULL);
    ck_assert_msg(any_s > 0.1 && !(first_s > any_s / 2), "%g s and %g s", first_s, any_s);
}

/* At this size the row is never sliced, and its call outlasts a time slice. */
TEST(a_run_that_shares_its_core_says_so) {
    keep_to_one_core();
    pid_t rivals[2];
    for (int i = 0; i < FAIR_COUNT_OF(rivals); i++) {
        ck_assert_int_ge(rivals[i] = fork(), 0);
        while (rivals[i] == 0)
            prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
    use_no_device();
    const outcome result =
        FAIRSPEED("run", "sgemm", "--size=240", "--quick", "--only=naive", "--json=-");
    for (int i = 0; i < FAIR_COUNT_OF(rivals); i++) {
        kill(rivals[i], SIGKILL);
        waitpid(rivals[i], NULL, 0);
    }
    const double share =
        fair_number_at(row_of(workload_at(result.document, 0), "cpu", "naive"), "off_core_share");
    ck_assert_msg(share > 0.2 && share <= 1, "the share is %g", share);
    ck_assert(finding_of(result.document, "noisy-machine"));
}
