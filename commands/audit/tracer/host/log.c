#include "commands/audit/tracer/host/tracer.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static const fair_orders no_orders;

fair_trace_log *fair_tracer_log;
const fair_orders *fair_tracer_orders = &no_orders;
_Atomic uint32_t fair_tracer_readings;
bool fair_tracer_observes;
FAIR_PER_THREAD int fair_looking_away;

static uint32_t process;
static bool is_python;
static atomic_bool must_start_cuda;
static FAIR_PER_THREAD int64_t driver_asked_ns; /* 0 unless that was since the last reading */
static int (*libc_gettime)(clockid_t, struct timespec *);
static FAIR_PER_THREAD uint32_t thread;

static fair_any_function *function_in(void *library, const char *symbol) {
    fair_any_function *function;
    *(void **)&function = dlsym(library, symbol);
    return function;
}

fair_any_function *fair_tracer_next(fair_any_function *_Atomic *found, const char *symbol,
                                    uintptr_t caller) {
    fair_any_function *function = atomic_load(found);
    if (function)
        return function;
    function = function_in(RTLD_NEXT, symbol);
    Dl_info module; /* a plug-in's own dependencies are outside the global scope */
    if (!function && dladdr((void *)caller, &module))
        function = function_in(dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD), symbol);
    atomic_store(found, function);
    return function;
}

fair_any_function *fair_driver_function(const char *symbol) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    return driver ? function_in(driver, symbol) : NULL;
}

/* An allocator may read the clock while dlsym is still looking for it. */
int fair_tracer_gettime(clockid_t clock, struct timespec *time) {
    return libc_gettime ? libc_gettime(clock, time) : (int)syscall(SYS_clock_gettime, clock, time);
}

int64_t fair_tracer_clock_ns(clockid_t clock) {
    struct timespec time = {0};
    fair_tracer_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

int64_t fair_tracer_now_ns(void) {
    return fair_tracer_clock_ns(CLOCK_MONOTONIC);
}

uint32_t fair_tracer_add_text(const char *text) {
    const size_t bytes = strlen(text) + 1;
    const uint64_t offset = 1 + atomic_fetch_add(&fair_tracer_log->text_bytes, bytes);
    if (offset + bytes > FAIR_MAX_TEXT_BYTES)
        return 0;
    memcpy(fair_tracer_log->text + offset, text, bytes);
    return (uint32_t)offset;
}

fair_record *fair_tracer_append(const fair_record *record) {
    const uint64_t index = atomic_fetch_add(&fair_tracer_log->record_count, 1);
    if (index >= FAIR_MAX_RECORDS)
        return NULL;
    if (!thread)
        thread = (uint32_t)syscall(SYS_gettid);
    fair_record stamped = *record, *slot = &fair_tracer_log->records[index];
    stamped.kind = FAIR_RECORD_UNFINISHED;
    stamped.process = process;
    stamped.thread = thread;
    *slot = stamped;
    atomic_thread_fence(memory_order_release);
    slot->kind = record->kind;
    return slot;
}

void fair_tracer_note(fair_note note, int64_t id, int64_t value, const char *text) {
    const int64_t now_ns = fair_tracer_now_ns();
    fair_tracer_append(&(fair_record){
        FAIR_RECORD_NOTE, (uint8_t)note, .text = text ? fair_tracer_add_text(text) : 0,
        .start_ns = now_ns, .end_ns = now_ns, .call = {.id = id, .value = value}});
}

/* The experiment that moves the creation of the context out of every timer. */
static void start_cuda(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context;
    if (!driver)
        return;
    int (*const initialise)(unsigned) = (int (*)(unsigned))function_in(driver, "cuInit");
    int (*const retain)(void **, int) =
        (int (*)(void **, int))function_in(driver, "cuDevicePrimaryCtxRetain");
    if (initialise && retain && initialise(0) == 0)
        retain(&context, 0);
}

/* ---- Readings */

static _Atomic uint32_t visits, offset; /* so far; and of the last reading, within its visit */
static FAIR_PER_THREAD int64_t last_loops;

static const fair_span *span_at(uint32_t visit, uint32_t within, bool anywhere) {
    const fair_orders *orders = fair_tracer_orders;
    for (const fair_span *span = orders->spans; span < orders->spans + orders->span_count; span++)
        if (span->visit == visit && (anywhere || span->offset == within))
            return span;
    return NULL;
}

/* It comes before the first reading of its visit. */
static const fair_span *due_rehearsal(const fair_place *place) {
    const fair_span *span = is_python && !place->continues && fair_tracer_orders->rehearses
                                ? span_at(visits, 0, true)
                                : NULL;
    return span && span->stop_line && !fair_is_forked_copy() ? span : NULL;
}

/* All that happens here lies between the reading's start and end, and so in no timer. NULL if it is
 * not recorded. An event's copies start only after CUDA's call. */
static fair_record *record_reading(fair_clock clock, int64_t start_ns, const fair_place *place) {
    fair_record record = {FAIR_RECORD_READING, (uint8_t)clock, .start_ns = start_ns,
                          .end_ns = start_ns};
    fair_site *site = place->site;
    if (clock != FAIR_CLOCK_EVENT) {
        if (!site || site->readings >= FAIR_MAX_SITE_READINGS)
            return NULL;
        record.flags = ++site->readings >= FAIR_MAX_SITE_READINGS ? FAIR_LAST_READING : 0;
    }
    if (fair_is_copys_stop())
        fair_stop_copy(start_ns);
    record.flags |= (fair_take_denormal_flag() ? FAIR_AFTER_DENORMALS : 0) |
                    (place->continues ? FAIR_SAME_VISIT : 0);
    record.text = site ? site->text : 0;
    fair_look_at_reading(clock != FAIR_CLOCK_EVENT);
    if (clock != FAIR_CLOCK_EVENT && due_rehearsal(place))
        fair_rehearse(due_rehearsal(place));
    visits += !place->continues;
    offset = place->continues ? offset + 1 : 0;
    if (fair_tracer_orders->touches_pages && span_at(visits - 1, offset, false))
        fair_touch_pages(true);
    fair_omits_floor = place->in_harness;
    last_loops = place->loops;
    if (place->loops && !fair_is_forked_copy())
        fair_tracer_note(FAIR_NOTE_LOOPS, 0, place->loops, NULL);
    record.usage = fair_tracer_usage();
    fair_tracer_readings++;
    driver_asked_ns = 0;
    fair_record *slot = fair_is_forked_copy() ? NULL : fair_tracer_append(&record);
    if (slot)
        slot->end_ns = fair_tracer_now_ns();
    return slot;
}

static void start_planned_copies(void) {
    const fair_span *span = fair_tracer_orders->copies ? span_at(visits - 1, offset, false) : NULL;
    if (span)
        fair_start_copies(span, last_loops);
}

/* time() mostly seeds a generator. So that runs have the same answers, it starts from one date. */
static int64_t served_ns(fair_clock clock, clockid_t id, clockid_t base) {
    static int64_t first_ns;
    const int64_t ns =
        fair_tracer_clock_ns(id) +
        (clock == FAIR_CLOCK_TIME && fair_tracer_orders->observes ? 0 : fair_clock_shift(base));
    if (clock != FAIR_CLOCK_TIME)
        return ns;
    first_ns = first_ns ? first_ns : ns;
    return fair_tracer_orders->date_s * 1000000000 + ns - first_ns;
}

bool fair_tracer_read(fair_clock clock, clockid_t id, uintptr_t caller, int64_t *ns) {
    if (!fair_tracer_log || fair_looking_away || fair_is_rehearsing)
        return false;
    const int saved_errno = errno;
    fair_looking_away++;
    bool own = is_python ? fair_is_in_interpreter(caller) && fair_python_may_show(id)
                         : fair_tracer_is_own(caller);
    if (own) {
        const bool cpu_time = id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID;
        const clockid_t base = cpu_time ? id : CLOCK_MONOTONIC;
        if (must_start_cuda && atomic_exchange(&must_start_cuda, false))
            start_cuda();
        const int64_t entered_ns = fair_tracer_clock_ns(base);
        const int64_t start_ns = cpu_time ? fair_tracer_now_ns() : entered_ns;
        const fair_place place =
            is_python ? fair_python_place(FAIR_FOR_CLOCK) : (fair_place){fair_tracer_site()};
        own = !is_python || place.site;
        fair_record *slot = own ? record_reading(clock, start_ns, &place) : NULL;
        if (slot) {
            start_planned_copies();
            fair_advance_clock(base, entered_ns, slot->text, thread == process);
        }
        *ns = served_ns(clock, id, base);
        if (slot)
            slot->usage.served_ns = *ns;
    }
    fair_looking_away--;
    errno = saved_errno;
    return own;
}

/* ---- For the library that follows CUDA */

static void append(const fair_record *record) {
    if (!fair_is_rehearsing || !fair_is_call(record))
        fair_tracer_append(record);
}

/* The event that is recorded again has the place of its first time. */
static bool read_event_clock(void *event, void *stream) {
    static FAIR_PER_THREAD fair_place postponed;
    const int64_t start_ns = fair_tracer_now_ns();
    if (fair_is_rehearsing)
        return false;
    const fair_place place = postponed.site ? postponed
                             : is_python    ? fair_python_place(FAIR_FOR_EVENT)
                                            : (fair_place){fair_tracer_site()};
    postponed.site = NULL;
    if (is_python && !place.site)
        return false;
    if (due_rehearsal(&place) && fair_rehearse_after_event(due_rehearsal(&place), event, stream))
        postponed = place;
    else
        record_reading(FAIR_CLOCK_EVENT, start_ns, &place);
    return !postponed.site;
}

static uint32_t site_text(bool needed) {
    const fair_site *site = !is_python                      ? fair_tracer_site()
                            : needed && !fair_is_rehearsing ? fair_python_place(FAIR_FOR_CALL).site
                                                            : NULL;
    return site ? site->text : 0;
}

/* A fork has no GPU, so a copy of the job ends where it would need one. */
static void look_away(int change) {
    if (change > 0 && fair_is_forked_copy())
        fair_stop_copy(fair_tracer_now_ns());
    fair_looking_away += change;
    if (must_start_cuda)
        must_start_cuda = false; /* the program has started it */
}

/* CUDA's runtime begins a program's first call by loading the driver, which loads the other library
 * only some milliseconds later. */
FAIR_REPLACE_DLOPEN {
    FAIR_NEXT(void *, dlopen, (const char *, int));
    if (path && !(mode & RTLD_NOLOAD) && !driver_asked_ns && strstr(path, "libcuda.so")) {
        driver_asked_ns = fair_tracer_now_ns();
        if (fair_is_forked_copy())
            fair_stop_copy(driver_asked_ns);
    }
    return next(path, mode);
}

static int64_t startup_began_ns(void) {
    return driver_asked_ns ? driver_asked_ns : fair_tracer_now_ns();
}

FAIR_EXPORT const fair_recorder *fair_preloaded_recorder;

static void note_process(void) {
    process = (uint32_t)getpid();
    thread = 0;
}

static fair_trace_log *map_log(const char *path) {
    const int descriptor = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return NULL;
    void *memory =
        mmap(NULL, sizeof(fair_trace_log), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return memory == MAP_FAILED ? NULL : memory;
}

__attribute__((constructor)) static void start_recording(void) {
    static fair_recorder recorder = {
        .now_ns = fair_tracer_now_ns,
        .startup_began_ns = startup_began_ns,
        .append = append,
        .add_text = fair_tracer_add_text,
        .site = site_text,
        .read_event_clock = read_event_clock,
        .after_event = start_planned_copies,
        .stretch = fair_stretch,
        .look_away = look_away,
        .add_block = fair_add_block,
        .remove_block = fair_remove_block,
        .block_at = fair_block_at,
        .each_block = fair_each_block,
        .note_gpu_step = fair_note_gpu_step,
        .read_device = &fair_read_device,
    };
    const int saved_errno = errno;
    const char *executable = fair_tracer_start_stacks();
    *(void **)&libc_gettime = dlsym(RTLD_NEXT, "clock_gettime");
    note_process();
    pthread_atfork(NULL, NULL, note_process);

    fair_tracer_log = map_log(getenv(FAIR_LOG_VARIABLE));
    if (fair_tracer_log) {
        recorder.orders = fair_tracer_orders = &fair_tracer_log->orders;
        is_python = fair_start_python(executable);
        fair_tracer_observes =
            fair_tracer_orders->observes && !is_python && fair_tracer_is_own_program();
        must_start_cuda = fair_tracer_orders->starts_cuda;
        fair_preloaded_recorder = &recorder;
        fair_tracer_site(); /* the unwinder's first use is slow, and must be in no timer */
        const int64_t start_ns = fair_tracer_now_ns();
        append(&(fair_record){.kind = FAIR_RECORD_PROCESS,
                              .text = fair_tracer_add_text(executable),
                              .start_ns = start_ns,
                              .end_ns = start_ns});
        if (!is_python && fair_is_python_executable(executable))
            fair_tracer_note(FAIR_NOTE_OLD_PYTHON, 0, 0, NULL);
        if (is_python && fair_tracer_orders->rehearses)
            fair_prepare_rehearsals();
        if (!is_python && fair_tracer_is_own_program()) {
            fair_set_up_processor();
            fair_add_static_blocks();
        }
    }
    errno = saved_errno;
}
