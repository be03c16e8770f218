/* The programs that audit is tried on. A line `// expect audit: RULE` in one asks for that finding
 * there; tests/specimens/README.md has the other marks. */
#ifndef FAIR_TEST_PROGRAMS_H
#define FAIR_TEST_PROGRAMS_H

#include "tests/support/test.h"

typedef struct {
    const char *name, *folder;
    const char *files[4]; /* that hold its expectations; also its sources, unless it has a build */
    const char *options[7];
} test_program;

enum { CUDA_PROGRAM_COUNT = 26 };
extern const test_program cuda_programs[CUDA_PROGRAM_COUNT];

/* The ways of cases/unequal_jobs.cu. The first is sound. */
enum { JOB_COUNT = 9 };
const char *job_name(int job);
outcome audit_job(int job);
void assert_job(int job, const json_t *document);

/* The places of the call in cases/first_call.cu. */
enum { FIRST_CALL_COUNT = 3 };
const char *first_call_name(int place);
outcome audit_first_call(int place);
void assert_first_call(int place, const json_t *document);

/* The simulated GPU of stand_in/: why it cannot be used, or NULL; and making programs use it. */
const char *stand_in_missing(void);
void use_stand_in(void);

/* Runs `fairspeed audit --json -` in a folder, with more words, which end with NULL. */
outcome audit_in(const char *folder, const char *const words[]);
#define AUDIT_IN(folder, ...) audit_in(folder, (const char *const[]){__VA_ARGS__, NULL})
#define AUDIT(...) AUDIT_IN(scratch_path(""), __VA_ARGS__)

/* The budget may be NULL. With $FAIRSPEED_SAVE_TRACES set to a folder, the trace is saved there. */
outcome audit_program(const test_program *program, const char *budget);

/* `simulated` allows the program to find its answers wrong, since no kernel ran. */
void assert_expectations(const test_program *program, const json_t *document, bool simulated);

/* Why a suite cannot run, or NULL. */
const char *python_missing(const char *modules);

const json_t *timer_at(const json_t *document, size_t index);
const json_t *ladder_step(const json_t *document, const char *step);
const json_t *assert_finding(const json_t *document, const char *rule, int line);
void assert_no_finding(const json_t *document, const char *rule);
const char *json_text_of(const json_t *value);

#endif
