/* audit and lint each have a list of clocks: the tracer's functions, and the helper's table. */
#include "tests/support/test.h"

#include <fnmatch.h>

static const char *missing(void) {
    return program_missing("nm", "binutils");
}
SUITE_NEEDS(missing)

/* Threads, printing, the heap, the loader, and a name that only Fortran calls. */
static const char others[] =
    "@(GOMP_*|__kmpc_*|pthread_create|std::thread::*|*printf*|puts|fwrite|"
    "fflush|*alloc|*memalign|free|dlopen|fair_*|_init|_fini|omp_get_wtime_)";

TEST(lint_knows_every_clock_that_audit_traces) {
    const outcome exported =
        RUN("sh", "-c",
            "nm -DC --defined-only \"$0\" | sed -E 's/^[^ ]+ . //; s/[(].*//; s/(_V2|__1):://'",
            built_path("lib/fairspeed/fairspeed-clocks.so"));
    const char *table = strstr(file_text("commands/lint/helper/library.c"), "effects[] = {");
    ck_assert_ptr_nonnull(table);
    assert_contains(exported.output, "clock_gettime\n");
    for (char *rest = (char *)exported.output, *name; *(name = strsep(&rest, "\n"));)
        ck_assert_msg(fnmatch(others, name, FNM_EXTMATCH) == 0 ||
                          fnmatch(text_of("*[\" ]%s[\" ]*", name), table, 0) == 0,
                      "lint does not know the clock %s", name);
}
