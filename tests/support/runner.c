#include "tests/support/test.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77, TEST_TIMEOUT_S = 600 };

typedef struct {
    const char *suite;
    const TTest *test;
    int count;
    const char *(*missing)(void);
} registration;

static registration *registered;
static size_t registered_count;
static char *run_folder;

static void add(registration entry) {
    registered = fair_grow(registered, registered_count, sizeof *registered);
    registered[registered_count++] = entry;
}

void test_register(const char *suite, const TTest *test, int count) {
    add((registration){.suite = suite, .test = test, .count = count});
}

void test_register_need(const char *suite, const char *(*missing)(void)) {
    add((registration){.suite = suite, .missing = missing});
}

const char *scratch_path(const char *name) {
    const char *folder = text_of("%s/%d", run_folder, getpid());
    mkdir(folder, 0755);
    return text_of("%s/%s", folder, name);
}

static const char *what_is_missing(const char *suite) {
    const char *missing = NULL;
    for (size_t i = 0; i < registered_count && !missing; i++)
        if (registered[i].missing && strcmp(registered[i].suite, suite) == 0)
            missing = registered[i].missing();
    return missing;
}

/* `only_index` chooses one case of a TEST_EACH, so that slow ones can run side by side. */
static int run_suite(const char *name, const char *only_test, const char *only_index) {
    const char *missing = what_is_missing(name);
    if (missing) {
        printf("%s: SKIPPED: %s\n", name, missing);
        return EXIT_SKIPPED;
    }
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, TEST_TIMEOUT_S);
    for (size_t i = 0; i < registered_count; i++) {
        const registration *entry = &registered[i];
        const int first = only_index ? (int)strtol(only_index, NULL, 10) : 0;
        if (entry->test && strcmp(entry->suite, name) == 0 &&
            (!only_test || strcmp(entry->test->name, only_test) == 0) && first >= 0 &&
            first < entry->count)
            tcase_add_loop_test(tests, entry->test, first, only_index ? first + 1 : entry->count);
    }
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_every_suite(void) {
    static fair_strings seen;
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < registered_count; i++) {
        if (fair_strings_contain(&seen, registered[i].suite))
            continue;
        fair_strings_add(&seen, "%s", registered[i].suite);
        if (run_suite(registered[i].suite, NULL, NULL) == EXIT_FAILURE)
            status = EXIT_FAILURE;
    }
    return status;
}

int main(int argc, char **argv) {
    fair_error error;
    if (!(run_folder = fair_temporary_folder(&error))) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    check_set_max_msg_size(1 << 14);
    const int status =
        argc > 1 ? run_suite(argv[1], argv[2], argc > 2 ? argv[3] : NULL) : run_every_suite();
    fair_remove_tree(run_folder);
    return status;
}
