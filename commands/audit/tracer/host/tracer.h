/* The library that `audit` preloads into a program. It depends on nothing but libc. */
#ifndef FAIR_TRACER_H
#define FAIR_TRACER_H

#include "commands/audit/tracer/log.h"
#include "common/preload.h"

#include <stdatomic.h>
#include <time.h>

#define FAIR_CALLER() ((uintptr_t)__builtin_return_address(0))

typedef void fair_any_function(void);

/* The definition that ours hides, as `caller` would have found it. It is kept in `found`. */
fair_any_function *fair_tracer_next(fair_any_function *_Atomic *found, const char *symbol,
                                    uintptr_t caller);

/* Declares `next`, a pointer to the hidden definition. */
#define FAIR_NEXT(type, symbol, parameters)                                                        \
    static fair_any_function *_Atomic found;                                                       \
    typedef type hidden_function parameters;                                                       \
    hidden_function *const next =                                                                  \
        (hidden_function *)fair_tracer_next(&found, #symbol, FAIR_CALLER())

/* Of CUDA's driver; NULL unless the program has loaded that. */
fair_any_function *fair_driver_function(const char *symbol);

/* log.c */
extern fair_trace_log *fair_tracer_log;
extern const fair_orders *fair_tracer_orders;
extern _Atomic uint32_t fair_tracer_readings; /* so far */
extern bool fair_tracer_observes;             /* the arrays of this process */
extern FAIR_PER_THREAD int fair_looking_away; /* while above 0, calls are not the program's */

int fair_tracer_gettime(clockid_t clock, struct timespec *time);
int64_t fair_tracer_clock_ns(clockid_t clock);
int64_t fair_tracer_now_ns(void);
uint32_t fair_tracer_add_text(const char *text);
fair_record *fair_tracer_append(const fair_record *record); /* NULL once the log is full */
void fair_tracer_note(fair_note note, int64_t id, int64_t value, const char *text);

/* If the program's own code made the call, records it and gives what the clock `id` is to show. */
bool fair_tracer_read(fair_clock clock, clockid_t id, uintptr_t caller, int64_t *ns);

/* distortion.c. `base` is the monotonic clock or one of CPU time. It showed `entered_ns` when the
 * recorder was entered. */
extern FAIR_PER_THREAD bool fair_omits_floor; /* a harness would choose its loops by it */
int64_t fair_stretch(int64_t gap_ns, uint32_t site);
void fair_advance_clock(clockid_t base, int64_t entered_ns, uint32_t site, bool alone);
int64_t fair_clock_shift(clockid_t base);

/* processor.c */
void fair_set_up_processor(void);
bool fair_take_denormal_flag(void);
uintptr_t fair_interrupted_address(const void *signal_context);

/* copies.c. Touching takes the page faults of all that can be written, or only those of a fork. */
void fair_touch_pages(bool absent_too);
void fair_start_copies(const fair_span *span, int64_t loops);
void fair_stop_copy(int64_t now_ns);
bool fair_is_copys_stop(void); /* the reading that comes now */
bool fair_is_forked_copy(void);

/* blocks.c */
void fair_add_static_blocks(void);
void fair_add_block(const void *start, size_t bytes, fair_block_kind kind);
void fair_remove_block(const void *start);
fair_array_block *fair_block_at(const void *address);
void fair_each_block(fair_block_visitor *visit, void *context);

/* snapshots.c */
extern bool (*fair_read_device)(void *to, const void *from, size_t bytes);
void fair_first_look(fair_array_block *block);
void fair_last_look(fair_array_block *block);
void fair_look_at_reading(bool outside_cuda);
void fair_note_gpu_step(fair_gpu_step step, fair_array_block *block);

/* stacks.c */
enum { FAIR_SITE_TEXT_BYTES = 8192 };

typedef struct {
    _Atomic uint64_t hash;
    _Atomic uint32_t text, readings;
} fair_site;

/* Where the calling thread stands, or NULL once there are too many sites. */
fair_site *fair_tracer_site(void);
fair_site *fair_site_with_text(const char *text);

typedef struct {
    uintptr_t start, bytes;
} fair_code_range;

fair_code_range fair_code_around(uintptr_t address); /* its segment */

/* Finds the executable, and returns its path. */
const char *fair_tracer_start_stacks(void);

/* Whether an address is outside the system's libraries and programs, and CUDA's. */
bool fair_tracer_is_own(uintptr_t address);
bool fair_tracer_is_driver(uintptr_t address); /* the GPU's, or CUPTI */
bool fair_tracer_is_own_program(void);

/* python.c */
typedef struct {
    fair_site *site;            /* NULL if the program's own code is not there */
    bool in_harness, continues; /* its visit */
    int64_t loops;
} fair_place;

typedef enum { FAIR_FOR_CLOCK, FAIR_FOR_EVENT, FAIR_FOR_CALL } fair_python_need;

bool fair_start_python(const char *executable); /* false if it is no interpreter */
bool fair_is_in_interpreter(uintptr_t address);
bool fair_python_may_show(clockid_t clock); /* this reading of it, to the program */
fair_place fair_python_place(fair_python_need need);

/* rehearsal.c */
extern atomic_bool fair_is_rehearsing;
void fair_prepare_rehearsals(void);
void fair_rehearse(const fair_span *span);

/* If this returns true, the event is recorded once more after the rehearsal. */
bool fair_rehearse_after_event(const fair_span *span, void *event, void *stream);

/* usage.c */
fair_usage_totals fair_tracer_usage(void);

#endif
