/* The commands, each in the file of its name. One that fails fills in the error and returns its
 * code; main prints the message. */
#ifndef FAIR_COMMANDS_H
#define FAIR_COMMANDS_H

#include "common/document.h"
#include "driver/cli/options.h"

typedef fair_exit_code fair_command_fn(fair_invocation *invocation, fair_error *error);

fair_command_fn fair_command_run;
fair_command_fn fair_command_compare;
fair_command_fn fair_command_grade;
fair_command_fn fair_command_audit;
fair_command_fn fair_command_probe;
fair_command_fn fair_command_bandwidth;
fair_command_fn fair_command_burn;
fair_command_fn fair_command_claim;
fair_command_fn fair_command_list;
fair_command_fn fair_command_doctor;
fair_command_fn fair_command_explain;
fair_command_fn fair_command_lint;
fair_command_fn fair_command_report;
fair_command_fn fair_command_diff;

/* Adds the time taken, and writes the files of --json and --report: as many as it can, even after
 * one has failed. */
bool fair_save_outputs(const fair_invocation *invocation, json_t *document, fair_error *error);

/* Shows and saves a finished document as the options ask, and gives the exit code for it. */
fair_exit_code fair_deliver(const fair_invocation *invocation, json_t *document, fair_error *error);

#endif
