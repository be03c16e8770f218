#include "cpu/runtime/queueing.h"

#include "common/files.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

double fair_time_queued_s(pid_t thread) {
    char *path = fair_format("/proc/%d/schedstat", (int)thread);
    fair_contents counts = {0};
    fair_error absent;
    const char *second =
        fair_read_file(path, 256, &counts, &absent) ? strchr(counts.bytes, ' ') : NULL;
    const double queued_s = second ? 1e-9 * strtod(second, NULL) : 0;
    free(counts.bytes);
    free(path);
    return queued_s;
}

json_t *fair_queues_read(pid_t process) {
    json_t *queues = json_object();
    char *path = fair_format("/proc/%d/task", (int)process);
    DIR *threads = opendir(path);
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        const double queued_s = thread > 0 ? fair_time_queued_s(thread) : 0;
        if (queued_s > 0)
            json_object_set_new(queues, entry->d_name, json_real(queued_s));
    }
    if (threads)
        closedir(threads);
    free(path);
    return queues;
}

double fair_longest_queued_since(pid_t process, bool first_only, const json_t *before) {
    json_t *now = fair_queues_read(process);
    double longest_s = NAN;
    for (void *at = json_object_iter(now); at; at = json_object_iter_next(now, at))
        if (!first_only || strtol(json_object_iter_key(at), NULL, 10) == process)
            longest_s = fmax(
                longest_s, json_real_value(json_object_iter_value(at)) -
                               json_real_value(json_object_get(before, json_object_iter_key(at))));
    json_decref(now);
    return longest_s;
}
