/* The parent's handle on one worker process. It is started when it is first asked something, and
 * again after it has died. Between requests it is stopped, so that it takes no CPU from the others.
 */
#ifndef FAIR_WORKER_H
#define FAIR_WORKER_H

#include "common/process.h"
#include "driver/measure/messages.h"
#include "validate/instance.h"

typedef struct {
    uint64_t problem_id;
    fair_shared_memory memory;
} fair_worker_outputs;

typedef struct fair_worker {
    fair_request start;  /* the FAIR_ASK_START that is sent whenever it starts */
    fair_reply greeting; /* the latest reply to that */
    int generation;      /* how many times it has been started */
    const fair_strings
        *wrapper;        /* a profiler to start it behind, which is never stopped; or NULL */
    char *const *prefix; /* if not NULL, words to put before its command, such as a sandbox's */
    int output;          /* a descriptor for what it prints; 0 for standard error */
    bool has_idle_pool;  /* a CBLAS's, which yields to the harness's threads between calls */
    struct fair_worker *smaller; /* see fair_testbed_smaller_team */

    /* The time between the two handshakes with no call between them. */
    double handshakes_s;

    pid_t pid; /* 0 when it is not running */
    int channel;
    fair_worker_outputs *outputs;
    size_t output_count;
} fair_worker;

/* What came of one request: the worker's reply, or how it ended without one. */
typedef struct {
    bool replied;
    fair_ending ending; /* if it did not */
    bool forged;        /* it did not, and what came instead was not the worker's own message */
    fair_reply reply;
    const char *outputs; /* of a call */
    double released_s;   /* when the parent answered the first handshake */
    double parent_s;     /* from then to the second handshake */
    double queued_s;     /* of that, how long either process waited in the kernel's run queue */
    double off_core_s;   /* the longest that one of its threads did so, in the whole of a call */
} fair_answer;

/* Why there was no reply: "was killed by SIGSEGV". */
fair_label fair_no_reply_label(const fair_answer *answer);

/* Does nothing if it is running. */
bool fair_worker_start(fair_worker *worker, fair_error *error);

/* `instance` is NULL for a request without a problem. A crash or a hang is recorded in `answer`;
 * this fails only on an interrupt, or when no worker can be started. */
bool fair_worker_ask(fair_worker *worker, fair_request *request, const fair_instance *instance,
                     double timeout_s, fair_answer *answer, fair_error *error);

/* For a request that runs no implementation: anything but FAIR_REPLY_OK is a failure. */
bool fair_worker_expect(fair_worker *worker, fair_request *request, fair_reply *reply,
                        fair_error *error);

/* Frees what it holds for an instance, or with NULL for all of them. */
void fair_worker_forget(fair_worker *worker, const fair_instance *instance);

/* Returns whether it ended by itself, in time. */
bool fair_worker_stop(fair_worker *worker);

#endif
