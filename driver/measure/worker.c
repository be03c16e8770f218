#include "driver/measure/worker.h"

#include "common/clock.h"
#include "common/interrupt.h"
#include "common/statistics.h"
#include "cpu/runtime/queueing.h"
#include "driver/text/filter.h"
#include "validate/packing.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

static const double request_timeout_s = 120, exit_grace_s = 10, confined_grace_s = 3;

/* The harness decides on threads, binding and precision, whatever the user's shell says. */
static char *const neutral_environment[] = {
    "OMP_NUM_THREADS",
    "OMP_THREAD_LIMIT",
    "OMP_DYNAMIC",
    "OMP_PROC_BIND",
    "OMP_PLACES",
    "OMP_WAIT_POLICY",
    "GOMP_CPU_AFFINITY",
    "GOMP_SPINCOUNT",
    "KMP_AFFINITY",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "GOTO_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "CUDA_LAUNCH_BLOCKING",
    "NVIDIA_TF32_OVERRIDE",
    "CUBLAS_EMULATE_SINGLE_PRECISION",
    "CUBLAS_EMULATE_DOUBLE_PRECISION",
    "CUBLAS_EMULATION_STRATEGY",
    "CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT",
    NULL,
};

static void free_outputs(fair_worker *worker, const fair_instance *instance) {
    size_t kept = 0;
    for (size_t i = 0; i < worker->output_count; i++) {
        if (!instance || worker->outputs[i].problem_id == instance->id)
            fair_shared_free(&worker->outputs[i].memory);
        else
            worker->outputs[kept++] = worker->outputs[i];
    }
    worker->output_count = kept;
}

/* It is woken before it is told to end. A later SIGCONT could cancel the stop that a leak checker
 * waits for as the process exits. */
static fair_ending end_process(fair_worker *worker, double grace_s) {
    kill(-worker->pid, SIGCONT);
    close(worker->channel);
    const fair_ending ending = fair_process_finish(worker->pid, grace_s);
    worker->pid = 0;
    return worker->prefix ? fair_ending_behind_shell(ending) : ending;
}

bool fair_worker_stop(fair_worker *worker) {
    const double own_grace_s = worker->start.confined_bytes ? confined_grace_s : exit_grace_s;
    const double grace_s = worker->wrapper ? request_timeout_s : own_grace_s; /* it reports last */
    const bool in_time = !worker->pid || end_process(worker, grace_s).how != FAIR_TIMED_OUT;
    free_outputs(worker, NULL);
    free(worker->outputs);
    worker->outputs = NULL;
    return in_time;
}

static bool is_readable_by(int channel, double deadline_s) {
    struct pollfd wait = {channel, POLLIN, 0};
    do {
        if (poll(&wait, 1, 100) > 0)
            return true;
    } while (fair_now_s() < deadline_s && !fair_interrupt_signal());
    return poll(&wait, 1, 0) > 0;
}

typedef enum { NOTHING_CAME, CHANNEL_CLOSED, FORGERY, HANDSHAKE, REPLY } message_kind;

static uint64_t new_token(void) {
    uint64_t token;
    return getrandom(&token, sizeof token, 0) == sizeof token ? token : 1;
}

/* A worker runs other people's code, so a message from it may hold anything. */
static message_kind receive(int channel, uint64_t token, double deadline_s, fair_reply *reply) {
    if (!is_readable_by(channel, deadline_s))
        return NOTHING_CAME;
    const ssize_t bytes = recv(channel, reply, sizeof *reply, MSG_DONTWAIT | MSG_TRUNC);
    if (bytes <= 0)
        return CHANNEL_CLOSED;
    if (bytes == sizeof token && reply->token == token)
        return HANDSHAKE;
    reply->text[sizeof reply->text - 1] = '\0';
    const bool valid = bytes == sizeof *reply && reply->token == token &&
                       (unsigned)reply->outcome < FAIR_REPLY_OUTCOMES;
    return valid ? REPLY : FORGERY;
}

static message_kind answer_handshake(int channel, uint64_t token, double deadline_s,
                                     fair_reply *reply) {
    return send(channel, &token, sizeof token, MSG_NOSIGNAL | MSG_DONTWAIT) == sizeof token
               ? receive(channel, token, deadline_s, reply)
               : CHANNEL_CLOSED;
}

/* Answers both handshakes and times the span between them. Returns the message that follows. */
static message_kind time_call(const fair_worker *worker, message_kind first, double deadline_s,
                              fair_answer *answer) {
    if (first != HANDSHAKE)
        return first == REPLY && answer->reply.outcome == FAIR_REPLY_OK ? FORGERY : first;
    const uint64_t token = new_token();
    const double queued_s = fair_time_queued_s(getpid()) + fair_time_queued_s(worker->pid);
    answer->released_s = fair_now_s();
    const message_kind second =
        answer_handshake(worker->channel, token, deadline_s, &answer->reply);
    answer->parent_s = fair_now_s() - answer->released_s;
    answer->queued_s = fair_time_queued_s(getpid()) + fair_time_queued_s(worker->pid) - queued_s;
    if (second != HANDSHAKE)
        return second == REPLY ? FORGERY : second;
    return answer_handshake(worker->channel, new_token(), deadline_s, &answer->reply);
}

static void exchange(fair_worker *worker, fair_request *request, const int *descriptors,
                     double timeout_s, fair_answer *answer) {
    json_t *queues =
        request->kind == FAIR_ASK_CALL && !request->watched ? fair_queues_read(worker->pid) : NULL;
    const double deadline_s = fair_now_s() + timeout_s;
    request->token = new_token();
    kill(-worker->pid, SIGCONT);
    message_kind last = fair_send_request(worker->channel, request, descriptors)
                            ? receive(worker->channel, request->token, deadline_s, &answer->reply)
                            : CHANNEL_CLOSED;
    if ((request->kind == FAIR_ASK_CALL && !request->trusted) || request->kind == FAIR_ASK_NOTHING)
        last = time_call(worker, last, deadline_s, answer);

    /* Before it is stopped, for which its threads may have to wait behind the parent. */
    answer->off_core_s = queues
                             ? fair_longest_queued_since(worker->pid, worker->has_idle_pool, queues)
                             : (double)NAN;
    json_decref(queues);

    answer->replied = last == REPLY;
    answer->forged = last == FORGERY || last == HANDSHAKE;
    if (!answer->replied)
        answer->ending = end_process(worker, last == CHANNEL_CLOSED ? exit_grace_s : 0);
    else if (!worker->wrapper)
        kill(-worker->pid, SIGSTOP);
}

fair_label fair_no_reply_label(const fair_answer *answer) {
    return answer->forged ? (fair_label){"wrote to the harness's own channel"}
                          : fair_ending_label(answer->ending);
}

static bool is_plain_success(const fair_answer *answer, fair_error *error) {
    if (!fair_keep_going(error))
        return false;
    if (!answer->replied)
        return fair_cannot(error, "a worker process %s", fair_no_reply_label(answer).text);
    return answer->reply.outcome == FAIR_REPLY_OK || fair_cannot(error, "%s", answer->reply.text);
}

static char *spare_setting; /* NULL where the host has all that a worker needs */

/* A wheel or a bundle brings OpenMP's run-time, but users' code is built against the host's own. So
 * the loader is first asked whether it finds one. */
static void look_for_openmp(void) {
    char *spare = fair_installed_path("lib/fairspeed/libraries/spare");
    char *program = fair_installed_path("lib/fairspeed/fairspeed-worker");
    const fair_launch launch = {(char *[]){program, NULL},
                                (char *[]){"LD_TRACE_LOADED_OBJECTS=1", NULL}};
    const char *before = getenv("LD_LIBRARY_PATH");
    fair_transcript listed = {0};
    if (access(spare, F_OK) == 0 &&
        fair_process_run(&launch, request_timeout_s, 1 << 16, &listed, &(fair_error){0}) &&
        listed.output.size > 0 && strstr(listed.output.bytes, "=> not found"))
        spare_setting = fair_format("LD_LIBRARY_PATH=%s%s%s", spare, before && *before ? ":" : "",
                                    before ? before : "");
    fair_transcript_free(&listed);
    free(program);
    free(spare);
}

static fair_strings worker_environment(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_for_openmp);
    fair_strings environment = {0};
    fair_strings_add_each(&environment, (const char *const *)neutral_environment);
    FAIR_ADD(&environment, spare_setting);
    return environment;
}

static bool spawn(fair_worker *worker, fair_error *error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fair_cannot(error, "cannot start a worker: %s", strerror(errno));

    fair_strings argv = {0};
    if (worker->wrapper)
        fair_strings_extend(&argv, worker->wrapper);
    if (worker->prefix)
        fair_strings_add_each(&argv, (const char *const *)worker->prefix);
    fair_strings_take(&argv, fair_installed_path("lib/fairspeed/fairspeed-worker"));

    /* What an implementation prints must not land in the result. */
    const int output = worker->output ? worker->output : fair_filtered_errors();
    fair_strings environment = worker_environment();
    const fair_launch launch = {.argv = argv.items,
                                .environment = environment.items,
                                .output = output,
                                .errors = output,
                                .channel = ends[1]};
    pid_t pid;
    const bool ok = fair_process_start(&launch, &pid, error);
    close(ends[1]);
    fair_strings_free(&environment);
    fair_strings_free(&argv);
    if (!ok) {
        close(ends[0]);
        return false;
    }
    worker->pid = pid;
    worker->channel = ends[0];
    worker->generation++;
    return true;
}

/* Before any module is loaded, so that none can make the handshakes seem slow. */
static void time_handshakes(fair_worker *worker, fair_answer *answer) {
    double handshakes_s[7] = {0};
    for (int i = 0; i < FAIR_COUNT_OF(handshakes_s) && answer->replied; i++) {
        exchange(worker, &(fair_request){.kind = FAIR_ASK_NOTHING}, NULL, request_timeout_s,
                 answer);
        handshakes_s[i] = answer->parent_s;
    }
    worker->handshakes_s = fair_median(handshakes_s, FAIR_COUNT_OF(handshakes_s));
}

bool fair_worker_start(fair_worker *worker, fair_error *error) {
    if (worker->pid)
        return true;
    if (!spawn(worker, error))
        return false;
    fair_answer answer = {0};
    exchange(worker, &worker->start, NULL, request_timeout_s, &answer);
    worker->greeting = answer.reply;
    if (answer.reply.outcome == FAIR_REPLY_OK)
        time_handshakes(worker, &answer);
    if (is_plain_success(&answer, error))
        return true;
    fair_worker_stop(worker);
    return false;
}

/* Each worker has its own, so that no implementation sees another's answers. */
static const fair_shared_memory *outputs_for(fair_worker *worker, const fair_instance *instance,
                                             fair_error *error) {
    for (size_t i = 0; i < worker->output_count; i++)
        if (worker->outputs[i].problem_id == instance->id)
            return &worker->outputs[i].memory;

    fair_worker_outputs added = {.problem_id = instance->id};
    if (!fair_shared_create(&added.memory, instance->output_bytes, FAIR_OTHERS_WRITE, error))
        return NULL;
    worker->outputs = fair_grow(worker->outputs, worker->output_count, sizeof added);
    worker->outputs[worker->output_count] = added;
    return &worker->outputs[worker->output_count++].memory;
}

static fair_problem_shape shape_of(const fair_instance *instance) {
    fair_problem_shape shape = {
        .id = instance->id, .fills = instance->fills, .array_count = instance->array_count};
    memcpy(shape.size, instance->problem.size, sizeof shape.size);
    for (int i = 0; i < instance->array_count; i++) {
        shape.arrays[i] = instance->arrays[i];
        shape.arrays[i].name = NULL;
        shape.input_offset[i] = instance->input_offset[i];
        shape.output_offset[i] = instance->output_offset[i];
    }
    return shape;
}

bool fair_worker_ask(fair_worker *worker, fair_request *request, const fair_instance *instance,
                     double timeout_s, fair_answer *answer, fair_error *error) {
    *answer = (fair_answer){0};
    if (!fair_worker_start(worker, error) || (instance && !fair_pack_inputs(instance, error)))
        return false;
    const fair_instance *passed = instance ? fair_as_passed(instance) : NULL;
    if (instance)
        request->problem = shape_of(passed);

    int descriptors[FAIR_CALL_DESCRIPTORS];
    const bool is_call = instance && request->kind == FAIR_ASK_CALL;
    if (is_call) {
        const fair_shared_memory *outputs = outputs_for(worker, passed, error);
        if (!outputs)
            return false;
        descriptors[FAIR_INPUTS_DESCRIPTOR] = passed->inputs.descriptor;
        descriptors[FAIR_OUTPUTS_DESCRIPTOR] = outputs->descriptor;
        answer->outputs = outputs->bytes;
    }
    exchange(worker, request, is_call ? descriptors : NULL, timeout_s, answer);
    if (is_call)
        answer->outputs = fair_unpack_outputs(instance, answer->outputs);
    return fair_keep_going(error);
}

bool fair_worker_expect(fair_worker *worker, fair_request *request, fair_reply *reply,
                        fair_error *error) {
    fair_answer answer;
    const bool ok = fair_worker_ask(worker, request, NULL, request_timeout_s, &answer, error) &&
                    is_plain_success(&answer, error);
    *reply = answer.reply;
    return ok;
}

void fair_worker_forget(fair_worker *worker, const fair_instance *instance) {
    fair_request request = {.kind = FAIR_ASK_FORGET, .problem.id = instance ? instance->id : 0};
    fair_answer answer; /* if it dies of this, it has forgotten too */
    if (worker->pid)
        exchange(worker, &request, NULL, request_timeout_s, &answer);
    free_outputs(worker, instance);
}
