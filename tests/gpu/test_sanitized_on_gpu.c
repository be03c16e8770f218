/* The kernels of gpu/ on a real card, under compute-sanitizer. It is a suite of its own so that a
 * machine without that tool shows a skip. */
#include "tests/gpu/awkward.h"
#include "tests/support/devices.h"

static const char *gpu_or_sanitizer_missing(void) {
    char *path = fair_find_program("compute-sanitizer");
    const bool found = path != NULL;
    free(path);
    return found ? gpu_missing() : "compute-sanitizer is not on $PATH";
}

SUITE_NEEDS(gpu_or_sanitizer_missing)

/* The peers are only seen to stay within the arrays: their barriers are their makers' affair. */
static const struct {
    const char *tool;
    bool peers;
} passes[] = {{"memcheck", false}, {"racecheck", false}, {"synccheck", false}, {"memcheck", true}};

TEST_EACH(awkward_sizes_are_clean, FAIR_COUNT_OF(passes)) {
    const char *launcher =
        text_of("compute-sanitizer --error-exitcode 9 --tool %s", passes[_i].tool);
    fair_strings names = fair_catalog_names();
    for (size_t i = 0; i < names.count; i++) {
        fair_strings modules = fair_catalog_modules(names.items[i], "cuda");
        for (size_t j = 0; j < modules.count; j++)
            if ((strstr(modules.items[j], "/cuda.so") == NULL) == passes[_i].peers)
                assert_all_pass(every_tuning(launcher, built_path("lib/fairspeed/cuda.so"),
                                             modules.items[j], awkward_sizes(names.items[i])));
        fair_strings_free(&modules);
    }
    fair_strings_free(&names);
}
