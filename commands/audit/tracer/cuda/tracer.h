/* The library that the CUDA driver loads through CUDA_INJECTION64_PATH. CUPTI's callbacks give the
 * order of calls, at once; its activity records give the device's times, later. */
#ifndef FAIR_CUDA_TRACER_H
#define FAIR_CUDA_TRACER_H

#include "commands/audit/tracer/log.h"
#include "common/cuda_calls.h"

#include <cupti.h>

enum { FAIR_PROBLEM_BYTES = 1024 };

extern const fair_recorder *fair_host_recorder;

/* CUPTI is found at run time, so its functions are called through `fair_cupti`. */
/* clang-format off */
#define FAIR_CUPTI_FUNCTIONS(X) \
    X(ActivityEnable) \
    X(ActivityFlushAll) \
    X(ActivityGetNextRecord) \
    X(ActivityGetNumDroppedRecords) \
    X(ActivityRegisterCallbacks) \
    X(ActivityRegisterTimestampCallback) \
    X(ActivitySetAttribute) \
    X(EnableCallback) \
    X(EnableDomain) \
    X(GetCallbackName) \
    X(GetResultString) \
    X(Subscribe)
/* clang-format on */

typedef struct {
#define FAIR_POINTER_TO(name) __typeof__(cupti##name) *(name);
    FAIR_CUPTI_FUNCTIONS(FAIR_POINTER_TO)
} fair_cupti_functions;

extern fair_cupti_functions fair_cupti;

/* find.c. The library, loaded; or NULL, with the cause and the cure in `problem`. */
void *fair_find_cupti(char problem[FAIR_PROBLEM_BYTES]);

/* NULL if the driver lacks it. */
void *fair_driver_function(const char *name);

/* The run is then refused with these words. */
void fair_note_problem(const char *problem);

typedef union {
    const void *pointer;
    size_t size;
    unsigned number; /* of 4 bytes */
} fair_argument;

fair_record_kind fair_record_kind_of(const fair_cuda_call *call);

/* From CUPTI's structure of the arguments. Zero if there is none, or for an index of -1. */
fair_argument fair_argument_at(const fair_cuda_call *call, const void *arguments, int index);

/* memory.c. Before each outer call, and after one that has succeeded. */
void fair_memory_before(const fair_cuda_call *call, const void *arguments);
void fair_memory_after(const fair_cuda_call *call, const void *arguments,
                       const fair_record *record);

/* While this is set, the thread's calls are the recorder's own, and are not recorded. */
extern _Thread_local bool fair_calls_are_ours;
bool fair_is_capturing(void);

/* While this is set, the thread's next call is recorded however quick, to show the end of that. */
extern _Thread_local bool fair_driver_is_starting;

void fair_follow_memory(void);
CUptiResult fair_follow_calls(void);
CUptiResult fair_follow_activity(void);

/* False once the program has detached CUPTI, which tells its subscriber nothing. */
bool fair_still_hears_calls(void);

/* Hands over what the device has done so far, before its context goes. */
void fair_flush_activity(void);

#endif
