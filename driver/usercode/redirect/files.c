/* Preloaded into a user's build and program, this takes the C library's functions on paths into the
 * scratch tree. It keeps such programs working; it is the sandbox that keeps the originals safe. */
#include "driver/usercode/scratch_tree.h"

#include "common/preload.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char tree[PATH_MAX];
static FAIR_PER_THREAD bool resolving; /* the tree's own calls pass through */

/* Other libraries' constructors may come first, and the program may clear its environment. */
__attribute__((constructor)) static void find_tree(void) {
    const char *given = *tree ? NULL : getenv(FAIR_TREE_VARIABLE);
    if (given)
        strncpy(tree, given, sizeof tree - 1);
}

/* Whether `*path` is now the one to use. */
static bool redirect(int folder, const char **path, bool follows, fair_intent intent,
                     char room[PATH_MAX]) {
    find_tree();
    if (!*tree || resolving || !*path)
        return true;
    resolving = true;
    *path = fair_tree_path(tree, folder, *path, follows, intent, room);
    resolving = false;
    return *path != NULL;
}

#define NEXT(type, symbol, parameters)                                                             \
    typedef type hidden_function parameters;                                                       \
    static hidden_function *next;                                                                  \
    if (!next)                                                                                     \
    *(void **)&next = dlsym(RTLD_NEXT, #symbol)

/* `ready` redirects the function's paths, each into a `room` of its own. */
#define WRAP(type, failure, symbol, parameters, arguments, ready)                                  \
    FAIR_REPLACE(type, symbol, parameters) {                                                       \
        NEXT(type, symbol, parameters);                                                            \
        char room[2][PATH_MAX];                                                                    \
        return (ready) ? next arguments : (failure);                                               \
    }
#define AT(folder, follows, intent) redirect(folder, &path, follows, intent, room[0])
#define HERE(follows, intent) AT(AT_FDCWD, follows, intent)
#define SECOND(folder) redirect(folder, &second, false, FAIR_TO_CREATE, room[1])
#define FOLLOWS(flags) (!((flags)&AT_SYMLINK_NOFOLLOW))

/* Most functions return an int, and take a path and some values that pass through as they are. */
typedef intptr_t value;
#define PLAIN(symbol, follows, intent)                                                             \
    WRAP(int, -1, symbol, (const char *path, value a, value b, value c, value d),                  \
         (path, a, b, c, d), HERE(follows, intent))
#define RELATIVE(symbol, follows, intent)                                                          \
    WRAP(int, -1, symbol, (int folder, const char *path, value a, value b, value c),               \
         (folder, path, a, b, c), AT(folder, follows, intent))
#define AND_64(define, symbol, ...) define(symbol, __VA_ARGS__) define(symbol##64, __VA_ARGS__)

/* ---- Opening */

static fair_intent intent_of(int flags) {
    if (flags & O_PATH)
        return FAIR_TO_LOOK;
    if (flags & O_CREAT && flags & O_EXCL)
        return FAIR_TO_CREATE;
    if (flags & O_TRUNC)
        return FAIR_TO_OVERWRITE;
    return flags & (O_ACCMODE | O_CREAT) ? FAIR_TO_CHANGE : FAIR_TO_READ;
}

static fair_intent intent_of_mode(const char *mode) {
    return *mode == 'w' ? (strchr(mode, 'x') ? FAIR_TO_CREATE : FAIR_TO_OVERWRITE)
           : *mode == 'a' || strchr(mode, '+') ? FAIR_TO_CHANGE
                                               : FAIR_TO_READ;
}

#define OPENS(flags) !((flags) & (O_NOFOLLOW | O_EXCL)), intent_of((int)(flags))
#define OPEN(symbol, ...) PLAIN(symbol, __VA_ARGS__)
#define OPEN_AT(symbol, ...) RELATIVE(symbol, __VA_ARGS__)
#define FOPEN(symbol, follows)                                                                     \
    WRAP(FILE *, NULL, symbol, (const char *path, const char *mode, FILE *old), (path, mode, old), \
         HERE(follows, intent_of_mode(mode)))

AND_64(OPEN, open, OPENS(a))
AND_64(OPEN_AT, openat, OPENS(a))
OPEN(__open_2, OPENS(a))
OPEN(__open64_2, OPENS(a))
OPEN_AT(__openat_2, OPENS(a))
OPEN_AT(__openat64_2, OPENS(a))
AND_64(PLAIN, creat, true, FAIR_TO_OVERWRITE)
AND_64(FOPEN, fopen, true)
AND_64(FOPEN, freopen, true)
WRAP(int, errno, posix_spawn_file_actions_addopen,
     (void *actions, int descriptor, const char *path, int flags, mode_t mode),
     (actions, descriptor, path, flags, mode), HERE(true, intent_of(flags)))

/* The name that was chosen goes back into the end of the caller's pattern. */
#define TEMPORARY(type, failure, symbol)                                                           \
    FAIR_REPLACE(type, symbol, (char *pattern, value a, value b)) {                                \
        NEXT(type, symbol, (const char *, value, value));                                          \
        char room[1][PATH_MAX], *name = basename(pattern);                                         \
        const char *path = pattern;                                                                \
        if (!HERE(false, FAIR_TO_CREATE))                                                          \
            return failure;                                                                        \
        const value result = (value)next(path, a, b);                                              \
        memmove(name, basename(path), strlen(name));                                               \
        return (type)(result == (value)path ? (value)pattern : result);                            \
    }
#define TEMPORARY_FILE(symbol, failure) TEMPORARY(int, failure, symbol)

AND_64(TEMPORARY_FILE, mkstemp, -1)
AND_64(TEMPORARY_FILE, mkostemp, -1)
AND_64(TEMPORARY_FILE, mkstemps, -1)
AND_64(TEMPORARY_FILE, mkostemps, -1)
TEMPORARY(char *, NULL, mkdtemp)

#define UNNAMED_FILE(symbol, mode)                                                                 \
    FAIR_REPLACE(FILE *, symbol, (void)) {                                                         \
        return fdopen(open(P_tmpdir, O_TMPFILE | O_RDWR, 0600), mode);                             \
    }
AND_64(UNNAMED_FILE, tmpfile, "w+")

/* ---- Looking. Before version 2.33, glibc's stat functions took a version first. */

#define OLD_STAT(symbol, follows)                                                                  \
    WRAP(int, -1, symbol, (int version, const char *path, void *status), (version, path, status),  \
         HERE(follows, FAIR_TO_LOOK))
#define OLD_STAT_AT(symbol, intent)                                                                \
    WRAP(int, -1, symbol, (int version, int folder, const char *path, void *status, int flags),    \
         (version, folder, path, status, flags), AT(folder, FOLLOWS(flags), intent))
#define FINDS(symbol, intent)                                                                      \
    WRAP(void *, NULL, symbol, (const char *path, value a, value b), (path, a, b),                 \
         HERE(true, intent))

AND_64(PLAIN, stat, true, FAIR_TO_LOOK)
AND_64(PLAIN, lstat, false, FAIR_TO_LOOK)
AND_64(RELATIVE, fstatat, FOLLOWS(b), FAIR_TO_LOOK)
RELATIVE(statx, FOLLOWS(a), FAIR_TO_LOOK)
AND_64(OLD_STAT, __xstat, true)
AND_64(OLD_STAT, __lxstat, false)
AND_64(OLD_STAT_AT, __fxstatat, FAIR_TO_LOOK)
AND_64(PLAIN, scandir, true, FAIR_TO_READ)
FINDS(opendir, FAIR_TO_READ)
FINDS(realpath, FAIR_TO_LOOK)
FINDS(__realpath_chk, FAIR_TO_LOOK)
FINDS(canonicalize_file_name, FAIR_TO_LOOK)
WRAP(ssize_t, -1, readlink, (const char *path, char *target, size_t bytes), (path, target, bytes),
     HERE(false, FAIR_TO_LOOK))
WRAP(ssize_t, -1, readlinkat, (int folder, const char *path, char *target, size_t bytes),
     (folder, path, target, bytes), AT(folder, false, FAIR_TO_LOOK))

/* A copy can be written even where the sandbox has made the original read-only. */
#define MAY_USE(mode) ((mode) &= ~(value)W_OK, FAIR_TO_LOOK)
PLAIN(access, true, MAY_USE(a))
PLAIN(eaccess, true, MAY_USE(a))
PLAIN(euidaccess, true, MAY_USE(a))
RELATIVE(faccessat, FOLLOWS(b), MAY_USE(a))

/* The caller has to ask what a link is, and is then told what it stands for. */
#define READ_FOLDER(symbol, unknown)                                                               \
    FAIR_REPLACE(struct dirent64 *, symbol, (DIR * listing)) {                                     \
        NEXT(struct dirent64 *, symbol, (DIR *));                                                  \
        struct dirent64 *entry = next(listing);                                                    \
        if (entry && entry->d_type == DT_LNK)                                                      \
            entry->d_type = unknown;                                                               \
        return entry;                                                                              \
    }
AND_64(READ_FOLDER, readdir, DT_UNKNOWN)

/* ---- Changing */

PLAIN(chdir, true, FAIR_TO_ENTER)
PLAIN(mkdir, false, FAIR_TO_CREATE)
PLAIN(mkfifo, false, FAIR_TO_CREATE)
RELATIVE(mkdirat, false, FAIR_TO_CREATE)
RELATIVE(mkfifoat, false, FAIR_TO_CREATE)
PLAIN(unlink, false, FAIR_TO_REMOVE)
PLAIN(remove, false, FAIR_TO_REMOVE)
PLAIN(rmdir, false, FAIR_TO_REMOVE)
RELATIVE(unlinkat, false, FAIR_TO_REMOVE)
AND_64(PLAIN, truncate, true, FAIR_TO_CHANGE)
PLAIN(chmod, true, FAIR_TO_CHANGE)
PLAIN(chown, true, FAIR_TO_CHANGE)
PLAIN(lchown, false, FAIR_TO_CHANGE)
PLAIN(utime, true, FAIR_TO_CHANGE)
PLAIN(utimes, true, FAIR_TO_CHANGE)
PLAIN(setxattr, true, FAIR_TO_CHANGE)
PLAIN(lsetxattr, false, FAIR_TO_CHANGE)
RELATIVE(fchmodat, FOLLOWS(b), FAIR_TO_CHANGE)
RELATIVE(fchownat, FOLLOWS(c), FAIR_TO_CHANGE)
RELATIVE(utimensat, FOLLOWS(b), FAIR_TO_CHANGE)

#define FROM_TO(symbol, intent)                                                                    \
    WRAP(int, -1, symbol, (const char *path, const char *second), (path, second),                  \
         HERE(false, intent) && SECOND(AT_FDCWD))
#define FROM_TO_AT(symbol, follows, intent)                                                        \
    WRAP(int, -1, symbol, (int from, const char *path, int to, const char *second, int flags),     \
         (from, path, to, second, flags), AT(from, follows, intent) && SECOND(to))

FROM_TO(rename, FAIR_TO_MOVE)
FROM_TO(link, FAIR_TO_CHANGE)
FROM_TO_AT(renameat, false, FAIR_TO_MOVE)
FROM_TO_AT(renameat2, false, FAIR_TO_MOVE)
FROM_TO_AT(linkat, flags &AT_SYMLINK_FOLLOW, FAIR_TO_CHANGE)
WRAP(int, -1, symlink, (const char *target, const char *second), (target, second), SECOND(AT_FDCWD))
WRAP(int, -1, symlinkat, (const char *target, int to, const char *second), (target, to, second),
     SECOND(to))

/* ---- Running. A name with no slash is for PATH to find, and an unchanged program keeps its name,
 * by which scripts and compilers find their own files. */

static bool redirect_program(const char **path, bool searches, char room[PATH_MAX]) {
    const char *given = *path;
    if ((!searches || strchr(given, '/')) && redirect(AT_FDCWD, path, true, FAIR_TO_LOOK, room) &&
        *given == '/' && *tree && fair_original_path(tree, *path) == *path &&
        fair_original_path(tree, given) == given)
        *path = given;
    return *path != NULL;
}

__attribute__((noinline)) static const char *library_path(const char *path) {
    static FAIR_PER_THREAD char room[PATH_MAX];
    const char *found = path;
    return path && *path == '/' && redirect_program(&found, false, room) ? found : path;
}

#define EXECUTE(symbol, searches)                                                                  \
    WRAP(int, -1, symbol, (const char *path, value a, value b), (path, a, b),                      \
         redirect_program(&path, searches, room[0]))
#define SPAWN(symbol, searches)                                                                    \
    WRAP(int, errno, symbol, (void *pid, const char *path, value a, value b, value c, value d),    \
         (pid, path, a, b, c, d), redirect_program(&path, searches, room[0]))

/* A library that the program has just built, as Triton does. */
FAIR_REPLACE_DLOPEN {
    NEXT(void *, dlopen, (const char *, int));
    return next(library_path(path), mode);
}

EXECUTE(execve, false)
EXECUTE(execv, false)
EXECUTE(execvp, true)
SPAWN(posix_spawn, false)
SPAWN(posix_spawnp, true)
