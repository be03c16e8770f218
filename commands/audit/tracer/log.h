/* What the recorders inside an audited program write, and `audit` reads. The log is memory that all
 * of the program's processes share with fairspeed, so a crash or a kill loses nothing written. */
#ifndef FAIR_TRACER_LOG_H
#define FAIR_TRACER_LOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define FAIR_LOG_VARIABLE "FAIRSPEED_LOG" /* the path of the log */

enum {
    FAIR_MAX_RECORDS = 6000000,
    FAIR_MAX_TEXT_BYTES = 16 << 20,
    FAIR_MAX_SITE_READINGS = 100000, /* per process; later ones are not recorded */
    FAIR_RECORD_WORDS = 8,
    FAIR_MAX_SPANS = 64,
    FAIR_PATH_BYTES = 4096,
    FAIR_PYTHON_MARK = '@',
    FAIR_MAX_BLOCKS = 512,
    FAIR_MAX_SNAPSHOTS = 4096,
    FAIR_SAMPLES = 128, /* of 8 bytes, in a snapshot */
    FAIR_LEADING_SAMPLES = 8,
};

typedef enum {
    FAIR_RECORD_UNFINISHED,
    FAIR_RECORD_PROCESS, /* name: the executable */
    FAIR_RECORD_READING, /* of a clock. Its span is the time that recording it took */
    FAIR_RECORD_DRIVER,  /* from asking for CUDA's driver until that has loaded the recorder */
    FAIR_RECORD_PROBLEM, /* name: why the GPU cannot be traced */

    /* Calls to CUDA, from entry to return. */
    FAIR_RECORD_LAUNCH, /* `value` is the nanoseconds that recording it then took */
    FAIR_RECORD_COPY,
    FAIR_RECORD_ASYNC_COPY,
    FAIR_RECORD_ENQUEUE, /* other work in a stream, such as a memset */
    FAIR_RECORD_WAIT_DEVICE,
    FAIR_RECORD_WAIT_STREAM,
    FAIR_RECORD_WAIT_EVENT,
    FAIR_RECORD_MARK,    /* cudaEventRecord. It follows a reading of FAIR_CLOCK_EVENT */
    FAIR_RECORD_FOLLOW,  /* cudaStreamWaitEvent */
    FAIR_RECORD_ELAPSED, /* from the event in `stream` to `event`; `value` is in nanoseconds */
    FAIR_RECORD_NEW_STREAM,
    FAIR_RECORD_ALLOCATE,
    FAIR_RECORD_OTHER_CALL,

    /* What the device and the driver did, reported later. */
    FAIR_RECORD_KERNEL_RAN,
    FAIR_RECORD_COPY_RAN,
    FAIR_RECORD_JIT_RAN,

    FAIR_RECORD_JOB_RAN, /* a copy of the baseline, from the visit `id`; `value` is its loops */
    FAIR_RECORD_NOTE,    /* about a Python program */
    FAIR_RECORD_KIND_COUNT,
} fair_record_kind;

/* The `detail` of a reading. */
typedef enum {
    FAIR_CLOCK_GETTIME,
    FAIR_CLOCK_COARSE,
    FAIR_CLOCK_PROCESS_TIME,
    FAIR_CLOCK_THREAD_TIME,
    FAIR_CLOCK_CLOCK,
    FAIR_CLOCK_GETTIMEOFDAY,
    FAIR_CLOCK_TIME,
    FAIR_CLOCK_TIMESPEC_GET,
    FAIR_CLOCK_CHRONO,
    FAIR_CLOCK_OPENMP,
    FAIR_CLOCK_MPI,
    FAIR_CLOCK_EVENT,
    FAIR_CLOCK_RUSAGE,
    FAIR_CLOCK_CYCLES,
    FAIR_CLOCK_COUNT,
} fair_clock;

/* The `detail` of a note. */
typedef enum {
    FAIR_NOTE_LOOPS,      /* the next reading is of a harness that runs the job `value` times */
    FAIR_NOTE_SAMPLE,     /* of the main thread; `value` is 1 within the interpreter's own code */
    FAIR_NOTE_REHEARSAL,  /* name: what it learnt at the visit `id`; none as it begins */
    FAIR_NOTE_OLD_PYTHON, /* the interpreter lacks a function that the recorder needs */
} fair_note;

/* Bits in the `flags` of a record. */
enum {
    FAIR_LAST_READING = 1,    /* the site has reached its limit */
    FAIR_AFTER_DENORMALS = 2, /* a reading: its thread has met one since the last */
    FAIR_SAME_VISIT = 4,      /* a reading: see fair_span */
    FAIR_NO_READING = 1,      /* a mark whose event is no clock of the program's */
    FAIR_CREATES_CONTEXT = 2, /* during the call */
    FAIR_LOADS_MODULE = 4,
    FAIR_BLOCKS = 8,        /* a launch under CUDA_LAUNCH_BLOCKING */
    FAIR_NON_BLOCKING = 16, /* a stream that the default stream does not wait for */
    FAIR_PAGEABLE = 32,     /* the host side of a copy */
    FAIR_HOST_ONLY = 64,    /* a copy of nothing or within the host, which CUPTI need not report */
    /* An "other call" that stands for lost activity: a part of that of the call `id`, or else
     * `value` records of any earlier calls. */
    FAIR_LOST = 128,
};

/* The `detail` of a wait or an allocation. */
typedef enum {
    FAIR_PLAIN_CALL,
    FAIR_RELEASE_CALL,
    FAIR_CALLBACK_CALL,
    FAIR_MANAGED_CALL
} fair_call_detail;

/* The `detail` of a copy that ran. */
typedef enum { FAIR_WITHIN_DEVICE, FAIR_UPLOAD, FAIR_DOWNLOAD, FAIR_WITHIN_HOST } fair_direction;

/* Streams that are no handle. The first two have CUDA's own numbers. */
enum { FAIR_DEFAULT_STREAM = 1, FAIR_THREAD_STREAM = 2, FAIR_UNKNOWN_STREAM = 3 };

/* Running totals at a reading. */
typedef struct {
    int64_t process_ns, thread_ns; /* CPU time */
    int64_t printing_ns;           /* of this thread, to any stream */
    int64_t regions, team;         /* OpenMP regions of several threads; the size of the last */
    int64_t threads_started;       /* by the program itself */
    int64_t page_faults;
    int64_t served_ns; /* what the clock showed the program */
} fair_usage_totals;

typedef struct {
    int64_t stream, event;
    int64_t id, inner_id; /* CUPTI's correlation ids: of the call, and of the driver call within */
    int64_t result;       /* cudaError_t or CUresult, which share their numbers */
    int64_t value;
    int64_t served_ns; /* the elapsed time that the program was told */
    int64_t blocks;    /* of a kernel that ran */
} fair_call_facts;

typedef struct {
    uint8_t kind, detail, flags;
    uint32_t process, thread;
    uint32_t text;            /* the site of a reading or a launch, otherwise a name; 0 for none */
    int64_t start_ns, end_ns; /* CLOCK_MONOTONIC */
    union {
        fair_usage_totals usage;
        fair_call_facts call; /* of what ran, only `id`, and in `value` the bytes copied */
        int64_t words[FAIR_RECORD_WORDS];
    };
} fair_record;

/* An interval at which an experiment is made. A visit is one reading by the program's own code, or
 * all those of one call to a harness, whose count may differ from run to run. Visits are numbered
 * from 0, within their process. */
typedef struct {
    uint32_t visit, offset; /* of the reading that starts it */
    uint32_t readings;      /* from there to its stop */

    /* In Python: which of the user's frames holds the timed statements, from the outermost. */
    uint32_t depth, stop_line; /* the line is 0 if they cannot be rehearsed */
    bool is_long;              /* so that they are only looked at */
} fair_span;

/* The experiments that the recorders make in a run. */
typedef struct {
    uint32_t seed;    /* of the factors that distort the clocks; 0 leaves them true */
    int64_t floor_ns; /* is added to each gap before it is stretched */
    bool observes;    /* the answers */
    int64_t date_s;   /* from which time() counts */
    bool starts_cuda; /* before the first reading */
    bool flushes_denormals, prefetches, traps_counter;
    size_t most_bytes; /* of a mapping whose pages are touched */

    fair_span spans[FAIR_MAX_SPANS];
    uint32_t span_count;
    bool touches_pages, tries_float;
    bool rehearses;
    char python_folder[FAIR_PATH_BYTES]; /* of our own Python */
    uint32_t copies, copy_timeout_s;
    bool copies_meet; /* they are whole processes, and not forks */
} fair_orders;

typedef enum { FAIR_FROM_HOST, FAIR_FROM_GPU, FAIR_SEEN_ON_DEVICE } fair_origin;

/* An array that has changed, after the reading `since` and before the reading `until`. */
typedef struct {
    uint32_t since, until;
    uint8_t origin;
    uint8_t uploaded; /* later, as it is here */
    uint64_t bytes;
    uint64_t samples[FAIR_SAMPLES];
} fair_snapshot;

/* The word that sample `i` is of. After the array's first few, the places are spread by the golden
 * ratio, which no stride of the data shares, and are at the same shares of arrays of any size. */
static inline uint64_t fair_sample_index(uint64_t bytes, int i) {
    if (i < FAIR_LEADING_SAMPLES && (uint64_t)i < bytes >> 3)
        return (uint64_t)i;
    const uint32_t share = (uint32_t)(i + 1) * UINT32_C(2654435769);
    return (uint64_t)((double)(bytes >> 3) * (share * 0x1p-32));
}

/* In the log, `text` is an offset. A site is a line "address module" for each frame of the stack,
 * innermost first; in Python it is FAIR_PYTHON_MARK and then the line, an address, the function and
 * the file, with tabs between. The counts may pass the limits, which shows that something was lost.
 */
typedef struct {
    _Atomic uint64_t record_count, text_bytes, snapshot_count, block_count;
    _Atomic uint32_t arrivals; /* of copies at their start */
    fair_orders orders;
    fair_snapshot snapshots[FAIR_MAX_SNAPSHOTS];
    char text[FAIR_MAX_TEXT_BYTES];
    fair_record records[FAIR_MAX_RECORDS];
} fair_trace_log;

typedef enum {
    FAIR_HOST_BLOCK,
    FAIR_PINNED_BLOCK,
    FAIR_MANAGED_BLOCK,
    FAIR_DEVICE_BLOCK
} fair_block_kind;

/* An array of the program's. */
typedef struct {
    char *start;
    size_t bytes;
    fair_block_kind kind;

    /* While answers are observed. */
    bool downloaded, exposed; /* the GPU has written to it, or may have, since the last look */
    uint32_t seen_at;
    uint64_t hash;
    fair_snapshot *latest;
} fair_array_block;

typedef void fair_block_visitor(fair_array_block *block, void *context);

typedef enum {
    FAIR_BEFORE_UPLOAD,
    FAIR_BEFORE_DOWNLOAD,
    FAIR_BEFORE_LAUNCH,
    FAIR_AFTER_WAIT
} fair_gpu_step;

/* What the preloaded library lends to the one that the CUDA driver loads. */
typedef struct {
    const fair_orders *orders;
    int64_t (*now_ns)(void);
    int64_t (*startup_began_ns)(void);
    void (*append)(const fair_record *record); /* adds the process and the thread */
    uint32_t (*add_text)(const char *text);
    uint32_t (*site)(bool needed); /* of a call; 0 if it is a library's, or dear and not needed */
    bool (*read_event_clock)(void *event,
                             void *stream); /* before it is recorded; false if it is none */
    void (*after_event)(void);
    int64_t (*stretch)(int64_t gap_ns, uint32_t site);
    void (*look_away)(int change); /* this thread's readings are ignored while the sum is above 0 */

    void (*add_block)(const void *start, size_t bytes, fair_block_kind kind);
    void (*remove_block)(const void *start);
    fair_array_block *(*block_at)(const void *address);
    void (*each_block)(fair_block_visitor *visit, void *context);
    void (*note_gpu_step)(fair_gpu_step step, fair_array_block *block); /* the block of a copy */
    bool (**read_device)(void *to, const void *from, size_t bytes);     /* for the other to set */
} fair_recorder;

#define FAIR_RECORDER_SYMBOL "fair_preloaded_recorder"

static inline bool fair_is_call(const fair_record *record) {
    return record->kind >= FAIR_RECORD_LAUNCH && record->kind <= FAIR_RECORD_OTHER_CALL;
}

static inline bool fair_is_process_clock(fair_clock clock) {
    return clock == FAIR_CLOCK_CLOCK || clock == FAIR_CLOCK_PROCESS_TIME ||
           clock == FAIR_CLOCK_RUSAGE;
}

static inline bool fair_is_python_executable(const char *path) {
    const char *slash = strrchr(path, '/');
    return strncmp(slash ? slash + 1 : path, "python", strlen("python")) == 0;
}

/* The rest of the path, or NULL. */
static inline const char *fair_within_site_packages(const char *file) {
    const char *site = strstr(file, "/site-packages/"),
               *folder = site ? site : strstr(file, "/dist-packages/");
    return folder ? folder + strlen("/site-packages/") : NULL;
}

static inline bool fair_is_python_library(const char *file) {
    return strstr(file, "/lib/python3") || strstr(file, "/lib64/python3") ||
           fair_within_site_packages(file) || strstr(file, "/lib/fairspeed/");
}

static inline bool fair_has_site(const fair_record *record) {
    return record->kind == FAIR_RECORD_READING || record->kind == FAIR_RECORD_LAUNCH;
}

#endif
