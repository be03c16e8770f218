#include "driver/grade/sandbox.h"

#include "common/compiling.h"
#include "common/fairspeed.h"
#include "common/process.h"

#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const double trial_timeout_s = 60;

static const char *const system_paths[] = {"/usr",
                                           "/bin",
                                           "/sbin",
                                           "/lib",
                                           "/lib32",
                                           "/lib64",
                                           "/sys",
                                           "/nix/store",
                                           "/etc/ld.so.cache",
                                           "/etc/ld.so.conf",
                                           "/etc/ld.so.conf.d",
                                           "/etc/alternatives"};

static const char *const folder_lists[] = {"LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH",
                                           "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};

/* Beside those. Anything else may be a token or a password. */
static const char *const kept_prefixes[] = {"PATH=",         "CUDA_",         "NVCC_",
                                            "HWLOC_",        "SLURM_CPUS_",   "FAIRSPEED_",
                                            "ASAN_OPTIONS=", "UBSAN_OPTIONS="};

#define ADD(list, ...) fair_strings_add_each(list, (const char *[]){__VA_ARGS__, NULL})

static void keep_environment(fair_strings *words) {
    ADD(words, "env", "-i", "LC_ALL=C", "CCACHE_DISABLE=1");
    for (char **variable = environ; *variable; variable++)
        for (int i = 0; i < FAIR_COUNT_OF(kept_prefixes); i++)
            if (strncmp(*variable, kept_prefixes[i], strlen(kept_prefixes[i])) == 0)
                ADD(words, *variable);
    for (int i = 0; i < FAIR_COUNT_OF(folder_lists); i++)
        if (getenv(folder_lists[i]))
            fair_strings_add(words, "%s=%s", folder_lists[i], getenv(folder_lists[i]));
}

/* ---- What is shown */

static bool is_within(const char *path, const char *folder) {
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

static void show(fair_strings *shown, const char *path) {
    for (size_t i = 0; i < shown->count; i++)
        if (is_within(path, shown->items[i]))
            return;
    if (*path == '/' && path[1] && access(path, F_OK) == 0)
        ADD(shown, path);
}

/* Under both its names, since programs keep the one that they were given. */
static void show_both(fair_strings *shown, const char *path) {
    char real[PATH_MAX];
    if (!path || !realpath(path, real))
        return;
    show(shown, real);
    if (!strstr(path, "/.."))
        show(shown, path);
}

/* A compiler needs the tree that it was installed in. For ~/bin/cc, that is not the whole home. */
static void show_compiler(fair_strings *shown, char *path) {
    char real[PATH_MAX];
    if (path && realpath(path, real)) {
        const char *home = getenv("HOME");
        show_both(shown, path);
        char *folder = dirname(real);
        if (strcmp(basename(folder), "bin") == 0) {
            const char *tree = dirname(folder);
            if (!home || !is_within(home, tree))
                show(shown, tree);
        }
    }
    free(path);
}

static void show_compilers(fair_strings *shown) {
    static const char *const compilers[][2] = {
        {"CC", "cc"}, {"CXX", "c++"}, {"NVCC", "nvcc"}, {"NVCC_CCBIN", "gcc"}, {"AS", "as"}};
    for (int i = 0; i < FAIR_COUNT_OF(compilers); i++) {
        const char *named = getenv(compilers[i][0]);
        const char *name = named && *named ? named : compilers[i][1];
        show_compiler(shown, strchr(name, '/') ? realpath(name, NULL) : fair_find_cuda_tool(name));
    }
}

/* The worker needs the libraries that this program does, wherever they came from. */
static int show_library_folder(struct dl_phdr_info *library, size_t size, void *shown) {
    (void)size;
    char *path = fair_format("%s", library->dlpi_name);
    if (*path == '/')
        show_both(shown, dirname(path));
    free(path);
    return 0;
}

static fair_strings shown_paths(const fair_strings *exposed) {
    fair_strings shown = {0};
    for (int i = 0; i < FAIR_COUNT_OF(system_paths); i++)
        show(&shown, system_paths[i]);
    for (size_t i = 0; i < exposed->count; i++)
        show_both(&shown, exposed->items[i]);
    for (int i = 0; i < FAIR_COUNT_OF(folder_lists); i++) {
        char *list = fair_format("%s", getenv(folder_lists[i]) ? getenv(folder_lists[i]) : "");
        for (char *rest = list, *folder; (folder = strsep(&rest, ":"));)
            if (*folder == '/')
                show_both(&shown, folder);
        free(list);
    }
    show_compilers(&shown);
    static const char *const own[] = {"lib/fairspeed", "include"};
    for (int i = 0; i < FAIR_COUNT_OF(own); i++) {
        char *path = fair_installed_path(own[i]);
        show_both(&shown, path);
        free(path);
    }
    dl_iterate_phdr(show_library_folder, &shown);
    show_both(&shown, getenv("FAIRSPEED_DEVICE"));
    return shown;
}

/* Covers a secret at each place where a shown folder would let it be seen. */
static void hide(fair_sandbox *sandbox, const fair_strings *shown, const char *secret) {
    char real[PATH_MAX], folder[PATH_MAX];
    struct stat status;
    if (!realpath(secret, real) || stat(real, &status) != 0)
        return;
    for (size_t i = 0; i < shown->count; i++) {
        if (!realpath(shown->items[i], folder) || !is_within(real, folder))
            continue;
        char *seen = fair_format("%s%s", shown->items[i], real + strlen(folder));
        if (S_ISDIR(status.st_mode))
            ADD(&sandbox->covers, seen);
        else
            ADD(&sandbox->bubblewrap, "--ro-bind", "/dev/null", seen);
        free(seen);
    }
}

/* ---- The command */

static char *why_it_fails(const fair_sandbox *sandbox) {
    fair_strings argv = {0};
    fair_strings_extend(&argv, &sandbox->bubblewrap);
    ADD(&argv, "true");
    fair_transcript said;
    fair_error error;
    char *why = NULL;
    if (!fair_process_run(&(fair_launch){.argv = argv.items}, trial_timeout_s, 512, &said, &error))
        why = fair_format("%s", error.message);
    else if (!fair_ended_well(said.ending))
        why = fair_format("bubblewrap does not work here (%.*s)",
                          (int)strcspn(said.errors.bytes, "\n"), said.errors.bytes);
    fair_transcript_free(&said);
    fair_strings_free(&argv);
    return why;
}

void fair_sandbox_open(fair_sandbox *sandbox, const fair_sandbox_options *options,
                       const fair_strings *secrets) {
    *sandbox = (fair_sandbox){0};
    keep_environment(&sandbox->environment);
    char *program = options->off ? NULL : fair_find_program("bwrap");
    if (!program) {
        sandbox->why_not = fair_format("%s", options->off ? "--no-sandbox turned bubblewrap off"
                                                          : "bubblewrap is not installed");
        return;
    }
    fair_strings *words = &sandbox->bubblewrap, shown = shown_paths(&options->exposed);
    ADD(words, program, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--proc",
        "/proc", "--dev", "/dev", "--dir", "/tmp");
    for (size_t i = 0; i < shown.count; i++)
        ADD(words, "--ro-bind", shown.items[i], shown.items[i]);
    for (size_t i = 0; i < secrets->count; i++)
        hide(sandbox, &shown, secrets->items[i]);
    fair_strings_sort(&sandbox->covers); /* outer ones first */
    for (size_t i = 0; i < sandbox->covers.count; i++)
        ADD(words, "--tmpfs", sandbox->covers.items[i]);
    if ((sandbox->why_not = why_it_fails(sandbox)))
        fair_strings_free(words);
    fair_strings_free(&shown);
    free(program);
}

void fair_sandbox_close(fair_sandbox *sandbox) {
    fair_strings_free(&sandbox->environment);
    fair_strings_free(&sandbox->bubblewrap);
    fair_strings_free(&sandbox->covers);
    free(sandbox->why_not);
}

static void show_gpus(fair_strings *words) {
    glob_t devices;
    if (glob("/dev/{nvidia*,dxg}", GLOB_BRACE, NULL, &devices) == 0)
        for (size_t i = 0; i < devices.gl_pathc; i++)
            ADD(words, "--dev-bind", devices.gl_pathv[i], devices.gl_pathv[i]);
    globfree(&devices);
}

fair_strings fair_sandbox_prefix(const fair_sandbox *sandbox, const char *folder,
                                 fair_sandbox_use use) {
    fair_strings words = {0};
    fair_strings_extend(&words, &sandbox->environment);
    fair_strings_add(&words, "TMPDIR=%s", folder);
    if (sandbox->bubblewrap.count == 0) {
        ADD(&words, "env", "-C", folder);
        return words;
    }
    fair_strings_extend(&words, &sandbox->bubblewrap);
    if (use == FAIR_TO_RUN_ON_GPU)
        show_gpus(&words);
    ADD(&words, use == FAIR_TO_BUILD ? "--bind" : "--ro-bind", folder, folder, "--chdir", folder,
        "--remount-ro", "/dev", "--remount-ro", "/");
    for (size_t i = 0; i < sandbox->covers.count; i++)
        ADD(&words, "--remount-ro", sandbox->covers.items[i]);
    return words;
}

void fair_limit_compiler(const void *unused) {
    (void)unused;
    const rlim_t memory_bytes = (rlim_t)4 << 30, file_bytes = 512 << 20;
    setrlimit(RLIMIT_DATA, &(struct rlimit){memory_bytes, memory_bytes});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){file_bytes, file_bytes});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}
