/* The paragraph to paste. It says only what the document holds, and is withheld where the document
 * gives nothing to defend. */
#include "common/fairspeed.h"
#include "driver/measure/size.h"
#include "driver/report/appendix.h"
#include "driver/report/precision.h"

#include <math.h>
#include <stdlib.h>

static void quote(fair_page *page, fair_strings *sentences) {
    char *text = fair_strings_join(sentences, " ");
    if (*text)
        fair_page_add(page, FAIR_QUOTATION, FAIR_PLAIN, "%s", text);
    free(text);
    fair_strings_free(sentences);
    *sentences = (fair_strings){0};
}

/* "44x (95% interval 41 to 46)" */
static char *speedup_text(const json_t *speedup, const char *key) {
    const fair_estimate estimate = fair_estimate_at(speedup, key);
    const fair_label interval = fair_interval_label(estimate);
    return fair_format("%s (%s%s)", fair_supported_factor(estimate).text,
                       *interval.text ? "95% interval " : "too few runs for an interval",
                       interval.text);
}

/* "gemv (m=5672,n=10864; row-major; FP32)" */
static char *problem_text(const json_t *workload) {
    char *size = fair_size_text(fair_json_at(workload, "size"));
    const char *details[] = {size, fair_text_at(workload, "layout"),
                             fair_text_at(workload, "precision")};
    fair_strings known = {0};
    for (int i = 0; i < FAIR_COUNT_OF(details); i++)
        if (*details[i])
            fair_strings_add(&known, "%s", details[i]);
    char *list = fair_strings_join(&known, "; ");
    char *text = fair_format(*list ? "%s (%s)" : "%s%s", fair_text_at(workload, "name"), list);
    free(list);
    free(size);
    fair_strings_free(&known);
    return text;
}

static fair_label threads_text(const json_t *row) {
    const double threads = fair_number_at(row, "threads");
    fair_label label = {"an unknown number of threads"};
    if (threads >= 1)
        snprintf(label.text, sizeof label.text, "%s thread%s", fair_whole(threads).text,
                 threads == 1 ? "" : "s");
    return label;
}

/* Its rank is worked out from the times, since a baseline may be the user's choice. */
static void add_baseline(fair_strings *sentences, const json_t *document, const json_t *workload,
                         const json_t *cpu) {
    const json_t *rows = fair_json_at(workload, "implementations"), *fastest = cpu;
    int tried = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (!fair_text_is(row, "side", "cpu") || !fair_text_is(row, "status", "pass") ||
            !fair_json_at(row, "median_s"))
            continue;
        tried++;
        fastest =
            fair_number_at(row, "median_s") < fair_number_at(fastest, "median_s") ? row : fastest;
    }
    char *problem = problem_text(workload);
    char *rank = fastest != cpu ? fair_format("the CPU baseline")
                 : tried > 1    ? fair_format("the fastest of %d CPU implementations", tried)
                                : fair_format("the only CPU implementation tried");
    fair_strings_add(sentences, "For %s, %s (%s, with %s on %.200s) took %s.", problem, rank,
                     fair_text_at(cpu, "name"), threads_text(cpu).text,
                     fair_text_at(document, "machine.cpu.name"), fair_row_time(cpu).text);
    if (fastest != cpu)
        fair_strings_add(sentences, "Other CPU code, %s, was faster, at %s.",
                         fair_text_at(fastest, "name"), fair_row_time(fastest).text);
    free(rank);
    free(problem);
}

static void add_speedups(fair_strings *sentences, const json_t *document, const json_t *workload,
                         fair_rivals rivals) {
    char *resident = speedup_text(rivals.speedup, "resident");
    char *end_to_end = speedup_text(rivals.speedup, "end_to_end");
    fair_strings_add(sentences, "On %.200s, with the data resident, %s took %s: a speedup of %s.",
                     fair_text_at(document, "machine.gpu.name"), fair_text_at(rivals.gpu, "name"),
                     fair_row_time(rivals.gpu).text, resident);
    if (json_is_true(fair_json_at(rivals.gpu, "tensor_cores")))
        fair_strings_add(sentences, "It uses tensor cores, and met the same tolerance.");
    if (fair_json_at(rivals.speedup, "end_to_end"))
        fair_strings_add(sentences,
                         "With the copies to and from pinned host memory (%s), the speedup is %s.",
                         fair_bytes(fair_number_at(workload, "copied_bytes")).text, end_to_end);
    const fair_estimate speedup = fair_estimate_at(rivals.speedup, "resident");
    if (speedup.low < 1 && speedup.high > 1)
        fair_strings_add(sentences,
                         "With the data resident, this run does not show which side is faster.");
    free(end_to_end);
    free(resident);
}

static void add_software(fair_strings *sentences, const json_t *document) {
    char *software = fair_software_text(document);
    if (*software)
        fair_strings_add(sentences, "Software: %s.", software);
    free(software);
}

/* A warning is part of what the author has to say. */
static void add_warnings(fair_strings *sentences, const json_t *document) {
    static const char *const cautions[][2] = {
        {"single-thread-baseline", "The baseline did not use all of the CPU's cores."},
        {"threads-gain-nothing", "The baseline gained nothing from its threads."},
        {"noisy-machine", "Times scattered widely on this machine."},
        {"throttled", "The GPU's clocks were reduced during the measurement."},
        {"cache-resident", "The data fitted in cache."},
    };
    for (int i = 0; i < FAIR_COUNT_OF(cautions); i++)
        if (fair_has_rule(document, cautions[i][0]))
            fair_strings_add(sentences, "%s", cautions[i][1]);
}

static void add_method(fair_strings *sentences, const json_t *document, bool with_gpu) {
    fair_strings_add(
        sentences,
        "Times are medians of %s interleaved rounds by the host's clock, with a %s cache%s. "
        "Every timed result was checked against a reference.",
        fair_whole(fair_number_at(document, "settings.rounds")).text,
        fair_text_at(document, "settings.cache"),
        with_gpu ? "; they include waiting for the GPU and leave out its start-up. Intervals "
                   "describe this run, not the spread between runs"
                 : ". No speedup on a GPU was measured");
    add_warnings(sentences, document);
    add_software(sentences, document);
}

/* One paragraph for each workload, and their method once. */
static void state_measurements(fair_page *page, const json_t *document) {
    const json_t *workloads = fair_json_at(document, "workloads");
    fair_strings sentences = {0};
    int stated = 0;
    bool with_gpu = false;
    for (size_t i = 0; i < json_array_size(workloads); i++) {
        const json_t *workload = json_array_get(workloads, i);
        const fair_rivals rivals = fair_rivals_of(workload);
        if (!fair_text_is(rivals.cpu, "status", "pass"))
            continue;
        quote(page, &sentences);
        stated++;
        add_baseline(&sentences, document, workload, rivals.cpu);
        if (rivals.gpu && fair_json_at(rivals.speedup, "resident")) {
            add_speedups(&sentences, document, workload, rivals);
            with_gpu = true;
        }
    }
    if (stated > 1)
        quote(page, &sentences);
    if (stated > 0)
        add_method(&sentences, document, with_gpu);
    else
        fair_paragraph(page, "None: no correct CPU code was timed, so there is no baseline.");
    quote(page, &sentences);
}

static void state_audit(fair_page *page, const json_t *document) {
    const json_t *workload = json_array_get(fair_json_at(document, "workloads"), 0);
    const json_t *ladder = fair_json_at(workload, "ladder");
    const fair_rivals rivals = fair_rivals_of(workload);
    if (!rivals.cpu || !rivals.gpu || !fair_json_at(rivals.speedup, "resident")) {
        fair_paragraph(page, "None: the audit found no pair of timers to take a speedup from.");
        return;
    }
    char *hardware = fair_hardware_text(document);
    char *resident = speedup_text(rivals.speedup, "resident"),
         *end_to_end = speedup_text(rivals.speedup, "end_to_end");
    fair_strings sentences = {0};
    fair_strings_add(&sentences, "Run on our hardware (%s), the timers of %s give a speedup of %s.",
                     hardware, fair_text_at(workload, "name"),
                     fair_supported_factor(fair_estimate_at(document, "audit.read")).text);
    fair_strings_add(&sentences,
                     "After any corrections that could be measured, the CPU baseline takes %s with "
                     "%s, and the speedup "
                     "is %s with the data resident on the GPU and %s with the copies.",
                     fair_seconds_to(fair_number_at(rivals.cpu, "median_s"), 2).text,
                     threads_text(rivals.cpu).text, resident, end_to_end);
    for (size_t i = 0; i < json_array_size(ladder); i++) {
        const json_t *step = json_array_get(ladder, i);
        if (fair_text_is(step, "basis", "measured"))
            continue;
        fair_strings_add(&sentences, "One further step (%s) was not measured; it would give %s %s.",
                         fair_text_at(step, "step"),
                         fair_text_is(step, "basis", "bound") ? "no less than" : "about",
                         fair_factor(fair_number_at(step, "speedup")).text);
        break;
    }
    if (fair_text_is(document, "verdict", "inconclusive"))
        fair_strings_add(&sentences, "The audit is inconclusive.");
    add_warnings(&sentences, document);
    fair_strings_add(&sentences, "The baseline and the precision are the program's own, and the "
                                 "two results were not compared.");
    add_software(&sentences, document);
    quote(page, &sentences);
    free(end_to_end);
    free(resident);
    free(hardware);
}

static void state_claim(fair_page *page, const json_t *document) {
    static const char *const ratios[][2] = {{"compute_ratio", "arithmetic"},
                                            {"bandwidth_ratio", "memory bandwidth"}};
    const json_t *claim = fair_json_at(document, "claim");
    const double share = fair_number_at(claim, "cpu_share_at_most");
    char *hardware = fair_hardware_text(document);
    fair_strings sentences = {0};
    fair_strings_add(&sentences, "Judged from peak rates alone, a speedup of %s is %s for %s%s.",
                     fair_fine_factor(fair_number_at(claim, "speedup")).text,
                     fair_text_at(document, "verdict"),
                     *hardware ? "this hardware: " : "the stated hardware", hardware);
    for (int i = 0; i < FAIR_COUNT_OF(ratios); i++)
        if (fair_number_at(claim, ratios[i][0]) > 0)
            fair_strings_add(&sentences, "The GPU has %s the CPU's peak %s.",
                             fair_factor(fair_number_at(claim, ratios[i][0])).text, ratios[i][1]);
    if (share < 1)
        fair_strings_add(&sentences,
                         "Even with the GPU at its peak, the baseline can have reached at most %s "
                         "of what the CPU allows.",
                         fair_percent(share).text);
    fair_strings_add(&sentences, "No code was run for this estimate.");
    quote(page, &sentences);
    free(hardware);
}

void fair_view_statement(fair_page *page, const json_t *document) {
    static const struct {
        const char *command, *needs;
        void (*state)(fair_page *page, const json_t *document);
    } statements[] = {{"run", "workloads", state_measurements},
                      {"compare", "workloads", state_measurements},
                      {"audit", "workloads", state_audit},
                      {"claim", "claim", state_claim}};
    for (int i = 0; i < FAIR_COUNT_OF(statements); i++) {
        if (!fair_text_is(document, "command", statements[i].command) ||
            !fair_json_at(document, statements[i].needs))
            continue;
        fair_heading(page, "A paragraph to paste");
        if (fair_is_simulated(document))
            fair_paragraph(page, "None: the GPU was simulated, so nothing here may be quoted.");
        else if (fair_text_is(document, "verdict", "invalid"))
            fair_paragraph(page, "None: the result is invalid, so there is no speedup to defend.");
        else
            statements[i].state(page, document);
    }
}
