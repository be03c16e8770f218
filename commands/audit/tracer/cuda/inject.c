#include "commands/audit/tracer/cuda/tracer.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

const fair_recorder *fair_host_recorder;
fair_cupti_functions fair_cupti;

void *fair_driver_function(const char *name) {
    return dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name);
}

void fair_note_problem(const char *problem) {
    const int64_t now_ns = fair_host_recorder->now_ns();
    fair_host_recorder->append(&(fair_record){.kind = FAIR_RECORD_PROBLEM,
                                              .text = fair_host_recorder->add_text(problem),
                                              .start_ns = now_ns,
                                              .end_ns = now_ns});
}

/* Returns the name of a function that the library lacks, or NULL. */
static const char *bind_cupti(void *library) {
#define ROW(name) {"cupti" #name, (void **)&fair_cupti.name},
    static const struct {
        const char *name;
        void **pointer;
    } functions[] = {FAIR_CUPTI_FUNCTIONS(ROW)};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (!(*functions[i].pointer = dlsym(library, functions[i].name)))
            return functions[i].name;
    return NULL;
}

static bool start_following(char problem[FAIR_PROBLEM_BYTES]) {
    void *library = fair_find_cupti(problem);
    const struct link_map *loaded = NULL;
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &loaded) != 0)
        return false;
    const char *lacking = bind_cupti(library);
    if (lacking) {
        snprintf(problem, FAIR_PROBLEM_BYTES, "%s has no %s; install CUPTI again", loaded->l_name,
                 lacking);
        return false;
    }
    fair_follow_memory();
    CUptiResult result = fair_follow_calls();
    if (result == CUPTI_SUCCESS)
        result = fair_follow_activity();
    if (result == CUPTI_SUCCESS)
        return true;
    const char *reason = NULL;
    fair_cupti.GetResultString(result, &reason);
    snprintf(problem, FAIR_PROBLEM_BYTES, "%s says %s; %s", loaded->l_name,
             reason ? reason : "that it failed",
             result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED
                 ? "a profiler holds it, so audit the program outside any, and with its own "
                   "profiling turned off"
                 : "install a CUPTI that suits this GPU and driver, or a newer driver");
    return false;
}

/* The driver calls this from cuInit. The program runs on, whatever happens here. */
__attribute__((visibility("default"))) int InitializeInjection(void);

int InitializeInjection(void) {
    const fair_recorder *const *preloaded = dlsym(RTLD_DEFAULT, FAIR_RECORDER_SYMBOL);
    if (fair_host_recorder || !preloaded || !*preloaded)
        return 1;
    fair_host_recorder = *preloaded;

    fair_record record = {.kind = FAIR_RECORD_DRIVER,
                          .start_ns = fair_host_recorder->startup_began_ns()};
    char problem[FAIR_PROBLEM_BYTES] = "";
    fair_host_recorder->look_away(1);
    const bool ok = start_following(problem);
    fair_host_recorder->look_away(-1);
    record.end_ns = fair_host_recorder->now_ns();
    fair_host_recorder->append(&record);
    fair_driver_is_starting = true;
    if (!ok)
        fair_note_problem(problem);
    return 1;
}
