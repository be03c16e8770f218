/* A trace is all that an audit saw: each run of each program, with its records and its output. The
 * analysis needs nothing else. It is stored as JSON notes and records, which docs/audit.md
 * describes, and read from the notes once, into the typed members below. Their texts belong to the
 * notes. */
#ifndef FAIR_COMMANDS_AUDIT_TRACE_TRACE_H
#define FAIR_COMMANDS_AUDIT_TRACE_TRACE_H

#include "commands/audit/trace/replay.h"
#include "common/document.h"
#include "common/fairspeed.h"
#include "common/process.h"

enum {
    FAIR_MAX_FRAMES = 32,
    FAIR_MAX_RUNS = 128,
    FAIR_MAX_OUTPUTS = 18,
    FAIR_RESULT_SAMPLES = 16,
    FAIR_MAX_WRITTEN_ARRAYS = 1 << 14,
    FAIR_MAX_TRACE_BYTES = 1 << 30,
    FAIR_MAX_TRACE_RECORDS = 2 * FAIR_MAX_RECORDS
};

/* How a run differs from the program as its author builds and runs it. A set of these is a mask. */
typedef enum {
    FAIR_WARM_START = 1 << 0,
    FAIR_NO_DEVICE_DEBUG = 1 << 1,
    FAIR_REHEARSED = 1 << 2,      /* Python's timed statements, before their timers start */
    FAIR_SAME_PRECISION = 1 << 3, /* no TF32; and rehearsals are also timed in float */
    FAIR_PREFETCHED = 1 << 4,     /* managed memory */
    FAIR_OPTIMISED = 1 << 5,      /* -O3 -march=native, with the same arithmetic */
    FAIR_TOUCHED = 1 << 6,        /* pages, before the baseline starts */
    FAIR_FLUSHED = 1 << 7,        /* subnormal numbers */
    FAIR_FLOAT_CONSTANTS = 1 << 8,
    FAIR_FAST_MATH = 1 << 9,
    FAIR_WITH_OPENMP = 1 << 10,
    FAIR_UNOPTIMISED = 1 << 11,
    FAIR_ONE_THREAD = 1 << 12,
    FAIR_WITHOUT_SPINNING = 1 << 13,
    FAIR_SHARED_CORE = 1 << 14,
    FAIR_FORKED = 1 << 15, /* copies of the baseline */
    FAIR_MET = 1 << 16,    /* the same, as whole processes */

    FAIR_CHANGE_COUNT = 17,
    FAIR_ANY_CHANGE = (1 << FAIR_CHANGE_COUNT) - 1,
    FAIR_COPIED = FAIR_FORKED | FAIR_MET,
    FAIR_REBUILT = FAIR_NO_DEVICE_DEBUG | FAIR_OPTIMISED | FAIR_FLOAT_CONSTANTS | FAIR_FAST_MATH |
                   FAIR_WITH_OPENMP | FAIR_UNOPTIMISED,
} fair_change;

extern const char *const fair_change_names[FAIR_CHANGE_COUNT];

/* The number of its highest bit; there must be one. */
static inline int fair_last_change(unsigned changes) {
    return 31 - __builtin_clz(changes);
}

/* One level of a site. A missing text is "". */
typedef struct {
    const char *function, *file, *text;
    const char *address; /* stands in for file and line where there is no debug information */
    int line;
    int ordinal; /* in a trace of format 1, which of several readings on the line */
    bool in_python;
} fair_frame;

/* The program's own frames, innermost first. There is always one, which may be empty. */
typedef struct {
    const fair_frame *frames;
    int depth;
} fair_stack;

typedef struct {
    const char *name; /* "output", "errors", or the path of a file that the program wrote */
    const char *text;
} fair_output;

/* How an array that the host wrote compares with one of the GPU's, from worst to best. */
typedef enum {
    FAIR_NO_PARTNER,
    FAIR_DIFFERS_ON_DEVICE, /* from one that was never downloaded, and may be scratch */
    FAIR_DIFFERS,
    FAIR_AGREES_IN_PART,   /* they begin alike, and their sizes differ */
    FAIR_AGREES_AS_DOUBLE, /* with the GPU's floats */
    FAIR_AGREES_AS_FLOAT,  /* with the GPU's doubles */
    FAIR_AGREES,
    FAIR_MATCH_COUNT,
} fair_match;

typedef enum { FAIR_UNKNOWN, FAIR_NO, FAIR_YES } fair_known;

/* An array that the host wrote between two readings, once for each of its partners. */
typedef struct {
    uint32_t since, until, partner_until;
    double bytes, partner_bytes;
    bool uploaded;
    fair_known kept; /* whether the plainest observed build leaves the same values */
    fair_match match;
    bool is_source; /* the first data of about its size, which is that of an upload */
} fair_written_array;

typedef enum { FAIR_ANY_FRAMEWORK, FAIR_TORCH, FAIR_CUPY, FAIR_JAX, FAIR_NUMBA } fair_framework;

/* What tracer/python/fairspeed_rehearsal learnt of the statements of a timer. What it did not is 0.
 */
typedef struct {
    uint32_t visit;
    bool ran, has_jax;
    bool compiles; /* or imports: its first run alone calls much of the libraries' Python */
    fair_framework framework;
    double size;       /* in values, of the largest array that they read */
    int bits;          /* of the real numbers that they compute with */
    double float_gain; /* with all of those as floats */
    double making;     /* the share of their time in which inputs are made */
    int making_line;
    bool makes_on_gpu;
    double values, samples[FAIR_RESULT_SAMPLES]; /* of their last result */
} fair_rehearsal;

typedef struct {
    json_t *notes;
    fair_record *records;
    size_t record_count;

    int program;
    unsigned changes;
    bool distorted; /* its clocks */
    bool observed;  /* its answers */
    bool timed;     /* it had the machine to itself, and observing took no time worth counting */
    int copies;
    fair_ending ending;
    double wall_s;
    bool full, compiled_ptx, has_served_values;
    fair_output outputs[FAIR_MAX_OUTPUTS];
    size_t output_count;
    fair_written_array *arrays;
    size_t array_count;
    fair_rehearsal *rehearsals;
    size_t rehearsal_count;
    const char *failure; /* the exception that ended it, or "" */
    fair_stack *stacks;  /* by text number */
    fair_frame *frames;
    size_t text_count;
    const json_t *summaries; /* all that format 1 kept of a rerun; see format_one.h */
    fair_replay replay;
} fair_run;

typedef struct {
    const char *command;
    fair_known optimised;
    bool device_debug;
    bool names_counter;        /* its source has rdtsc */
    bool may_use_unseen_gpu;   /* through OpenCL, say */
    fair_frame ignored_pragma; /* with no line if there is none */
} fair_program;

typedef struct {
    double gflops, gbps;
} fair_audit_ceilings;

typedef struct {
    json_t *notes;
    fair_run runs[FAIR_MAX_RUNS];
    size_t run_count;

    const char *name;
    fair_program programs[2]; /* the only one, or the CPU's and the GPU's */
    int program_count, cores;
    bool has_gpu, has_double_literals;
    double memory_gain; /* of reading it on all cores */
    double region_s;    /* the cost of an empty parallel region */
    fair_audit_ceilings ceilings[2];
} fair_trace;

fair_trace *fair_trace_new(json_t *notes) FAIR_NEVER_NULL;
void fair_trace_free(fair_trace *trace);

/* Sets the typed members from the notes, whenever those have changed. */
void fair_trace_read_notes(fair_trace *trace);

/* Takes over the notes and the records. There must be room, and each record's text must exist. */
fair_run *fair_trace_add_run(fair_trace *trace, json_t *notes, fair_record *records, size_t count);

void fair_run_set_arrays(fair_run *run, json_t *rows); /* takes them over */

json_t *fair_changes_json(unsigned changes);
json_t *fair_written_array_json(const fair_written_array *array);

const char *fair_run_name(const fair_run *run, uint32_t text);
const fair_record *fair_first_record(const fair_run *run, fair_record_kind kind);
bool fair_same_frame(const fair_frame *a, const fair_frame *b);

/* Whether the analysis can take the record, apart from its text. */
bool fair_record_is_valid(const fair_record *record);

bool fair_is_trace_file(const char *path);

/* NULL, as bad input, for anything but a whole trace. `name` is for messages. */
fair_trace *fair_trace_read(FILE *stream, const char *name, fair_error *error);
fair_trace *fair_trace_load(const char *path, fair_error *error);
bool fair_trace_save(const fair_trace *trace, const char *path, fair_error *error);

#endif
