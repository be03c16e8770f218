/* For libraries that are preloaded into users' programs. */
#ifndef FAIR_PRELOAD_H
#define FAIR_PRELOAD_H

#define FAIR_EXPORT __attribute__((visibility("default")))
#define FAIR_PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* Begins the definition of a function that takes the place of `symbol`. */
#define FAIR_REPLACE(type, symbol, parameters)                                                     \
    FAIR_EXPORT type fair_traced_##symbol parameters __asm__(#symbol);                             \
    type fair_traced_##symbol parameters

/* Begins a replacement of dlopen. The loader takes its search path from the caller's address, so
 * the body must end in a jump to the next one, and can keep nothing on its stack. */
#define FAIR_REPLACE_DLOPEN                                                                        \
    FAIR_EXPORT void *fair_traced_dlopen(const char *path, int mode) __asm__("dlopen");            \
    __attribute__((optimize("O2"))) void *fair_traced_dlopen(const char *path, int mode)

#endif
