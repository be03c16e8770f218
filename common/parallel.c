#include "common/parallel.h"

#include "common/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    pthread_t handle;
    bool started;
    int thread, threads;
    fair_thread_fn *body;
    void *context;
} member;

typedef struct {
    _Atomic int64_t next;
    int64_t count, piece;
    fair_range_fn *body;
    void *context;
} shared_range;

static atomic_int most_cpus = CPU_SETSIZE;

void fair_limit_cpus(int most) {
    most_cpus = most;
}

int fair_allowed_cpus(void) {
    cpu_set_t allowed;
    const int cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return cpus < most_cpus ? cpus : most_cpus;
}

static void *run_member(void *argument) {
    const member *self = argument;
    self->body(self->thread, self->threads, self->context);
    return NULL;
}

void fair_run_threads(int threads, fair_thread_fn *body, void *context) {
    member *team = fair_allocate((size_t)threads, sizeof *team);
    for (int i = 0; i < threads; i++) {
        team[i] = (member){.thread = i, .threads = threads, .body = body, .context = context};
        team[i].started = pthread_create(&team[i].handle, NULL, run_member, &team[i]) == 0;
    }
    for (int i = 0; i < threads; i++) {
        if (team[i].started)
            pthread_join(team[i].handle, NULL);
        else
            run_member(&team[i]); /* at the limit on processes, the work still gets done */
    }
    free(team);
}

static void take_pieces(int thread, int threads, void *context) {
    (void)thread, (void)threads;
    shared_range *range = context;
    for (int64_t begin; (begin = atomic_fetch_add(&range->next, range->piece)) < range->count;) {
        const int64_t end = begin + range->piece;
        range->body(begin, end < range->count ? end : range->count, range->context);
    }
}

void fair_parallel_for(int64_t count, fair_range_fn *body, void *context) {
    shared_range range = {
        .count = count, .piece = 1 + count / 512, .body = body, .context = context};
    const int cpus = fair_allowed_cpus();
    if (count <= 1 || cpus == 1)
        take_pieces(0, 1, &range);
    else
        fair_run_threads(count < cpus ? (int)count : cpus, take_pieces, &range);
}

void fair_parallel_for_values(int64_t count, fair_range_fn *body, void *context) {
    enum { LEAST_PARALLEL_COUNT = 1 << 16 };
    if (count < LEAST_PARALLEL_COUNT)
        body(0, count, context);
    else
        fair_parallel_for(count, body, context);
}
