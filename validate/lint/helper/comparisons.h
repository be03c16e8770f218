/* Between the files behind nan-blind-compare and vacuous-compare. */
#ifndef FAIR_LINT_COMPARISONS_H
#define FAIR_LINT_COMPARISONS_H

#include "validate/lint/helper/tree.h"

/* No error of a float computation comes near this, short of infinity. */
extern const double boundless_tolerance;

extern const char absolute_values[], checker_words[];

/* operands.c */

const node *root_of(const node *n);
bool is_floating(const node *n);
bool refers_to(const node *n, CXCursor declaration);

/* The value that a statement gives the variable, or NULL. */
const node *assigned_value(const node *n, CXCursor variable);

bool is_element(const node *n);

/* The variable or field from which an operand takes its element. */
const node *array_of(const node *n);

bool is_same_value(const node *a, const node *b);
bool is_difference(const node *n); /* of two values, or of an element and a constant */

/* a[i] - b[i] */
bool is_elementwise(const node *difference);

bool names_any(const node *root, const char *words);
bool says(const node *root, const char *words);

/* measures.c */

/* A solver compares successive values of its own, and a search compares elements of one array. */
bool compares_two_results(const node *difference, const node *loop);

const node *result_error(const node *n);

/* verdicts.c */

/* Whether the outcome of a comparison decides that a result is right or wrong. */
bool is_check(const node *comparison, const function *f);

/* nan_tests.c */

/* Sets each function's screens_nan and behind_nan_test. It comes before guards_against_nan. */
void find_nan_tests(void);
bool guards_against_nan(const node *root);

/* nan_blind.c */

void check_ordering(const node *n, const function *f);
void check_maximum(const node *n, const function *f);

/* vacuous.c */

/* Returns whether it reported the comparison. */
bool check_bound(const node *n, const function *f);

void check_self_comparison(const node *n, const function *f);
void check_call(const node *call);

#endif
