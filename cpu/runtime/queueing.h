/* How long threads were ready to run while their cores ran something else, by the kernel's count.
 */
#ifndef FAIR_QUEUEING_H
#define FAIR_QUEUEING_H

#include "common/document.h"

#include <sys/types.h>

/* Of one thread so far, and 0 where the kernel keeps no count. */
double fair_time_queued_s(pid_t thread);

/* The same for each thread of a process, by its id. */
json_t *fair_queues_read(pid_t process);

/* The most that one thread, or just the first, has added since that reading. NaN where the kernel
 * keeps no count. */
double fair_longest_queued_since(pid_t process, bool first_only, const json_t *before);

#endif
