/* nan-blind-compare: checks of a result that an output of NaNs passes. */
#include "validate/lint/helper/comparisons.h"
#include "validate/lint/helper/report.h"
#include "validate/lint/helper/variables.h"

#include <string.h>

static const char result_words[] =
    "cpu gpu host dev ref expect gold result answer sum serial parallel exact actual got want "
    "match differ pass fail wrong correct";

/* `if (error > worst) worst = error;` */
static bool keeps_maximum(const node *comparison, const node *bound) {
    const node *user = comparison->parent;
    bound = without_casts(bound);
    if (bound->kind != CXCursor_DeclRefExpr)
        return false;
    if (user->kind == CXCursor_ConditionalOperator)
        return user->parent && assigned_value(user->parent, bound->target);
    FOR_EACH_NODE (n, user->kind == CXCursor_IfStmt ? user : NULL)
        if (assigned_value(n, bound->target))
            return true;
    return false;
}

static bool steers_a_loop(const node *n) {
    n = without_casts(n);
    return n->kind == CXCursor_DeclRefExpr && facts_of(n->target)->steers_a_loop;
}

/* A maximum that is only shown does no harm beside `!(error <= tolerance)` on another measure. */
static bool has_sound_check(const function *f, const node *maximum) {
    FOR_EACH_NODE (n, f->root) {
        if (!is_binary(n, "< <=") || !result_error(n->children[0]) ||
            names_any(n->children[0], without_casts(maximum)->name))
            continue;
        const bool passes = n->parent->kind == CXCursor_ConditionalOperator &&
                            says(n->parent->children[1], "pass success");
        if (passes || (is_unary(n->parent, "!") && is_check(n, f)))
            return true;
    }
    return false;
}

/* The largest change of a sweep looks just like the largest error, but for the loop around it. */
static bool is_checking_maximum(const node *variable, const node *difference, const function *f) {
    const node *outermost = enclosing_loop(difference);
    while (outermost && enclosing_loop(outermost))
        outermost = enclosing_loop(outermost);
    return (names_any(variable, "err diff worst") || mentions(f->name, checker_words)) &&
           !steers_a_loop(variable) && compares_two_results(difference, outermost) &&
           !has_sound_check(f, variable);
}

/* Pixels and counts are often compared as floats, but are never NaN. */
static bool is_between_integers(const node *difference) {
    return without_casts(difference->children[0])->number == INTEGER &&
           without_casts(difference->children[1])->number == INTEGER;
}

static void report_blind_maximum(const node *n) {
    report((fault){.rule = FAIR_RULE_NAN_BLIND_COMPARE,
                   .at = start_of(n),
                   .message = "this maximum skips a NaN, so an output of NaNs has an error of 0",
                   .fix = "Count the elements with !(error <= tolerance), or test isnan(error)."});
}

/* Whether the branch that a true comparison takes is the one for a good result. */
static bool true_means_pass(const node *comparison) {
    const node *user = comparison->parent;
    if (user->kind != CXCursor_IfStmt || comparison->position + 1 >= user->count)
        return false;
    const node *branch = user->children[comparison->position + 1];
    return says(branch, "pass success") && !says(branch, "fail");
}

/* `if (fabs(dx - dy) > 1e-12) die("cells must be square");` holds no result. */
static bool validates_arguments(const node *comparison, const node *difference, const function *f) {
    for (int side = 0; side < 2; side++)
        if (without_casts(difference->children[side])->target.kind != CXCursor_ParmDecl)
            return false;
    const node *user = whole_condition(comparison)->parent;
    return root_of(difference) == f->root && !mentions(f->name, checker_words) &&
           !names_any(difference, result_words) && !says(user, result_words);
}

void check_ordering(const node *n, const function *f) {
    const int larger = *n->op == '>' ? 0 : 1;
    const node *error = n->children[larger], *limit = n->children[1 - larger];
    if (!result_error(error) || is_between_integers(result_error(error)) ||
        guards_against_nan(f->root) || f->behind_nan_test)
        return;
    if (keeps_maximum(n, limit)) {
        if (is_checking_maximum(limit, result_error(error), f))
            report_blind_maximum(n);
    } else if (is_check(n, f) && !true_means_pass(n) && !steers_a_loop(error) &&
               !validates_arguments(n, result_error(error), f)) {
        report((fault){.rule = FAIR_RULE_NAN_BLIND_COMPARE,
                       .at = start_of(n),
                       .message = "this comparison is false for NaN, so an output of NaNs passes",
                       .fix = strcmp(quote(error), quote(limit)) == 0 || strstr(quote(n), "...")
                                  ? NULL
                                  : intern("Test !(%s %s %s).", quote(error),
                                           n->op[1] == '=' ? "<" : "<=", quote(limit))});
    }
}

void check_maximum(const node *n, const function *f) {
    const node *maximum = without_casts(n->children[1]);
    if (!is_call(maximum, "fmax fmaxf max") || maximum->argument_count != 2)
        return;
    const CXCursor variable = n->children[0]->target;
    const int kept = refers_to(maximum->arguments[0], variable)   ? 0
                     : refers_to(maximum->arguments[1], variable) ? 1
                                                                  : -1;
    const node *difference = kept >= 0 ? result_error(maximum->arguments[1 - kept]) : NULL;
    if (difference && !is_between_integers(difference) &&
        is_checking_maximum(n->children[0], difference, f) && !guards_against_nan(f->root) &&
        !f->behind_nan_test)
        report_blind_maximum(maximum);
}
