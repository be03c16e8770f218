/* What the words before a printed figure say of its timing. They decide only where nothing that was
 * measured does. */
#include "commands/audit/judge/analysis.h"

#include <fnmatch.h>
#include <string.h>

#define CPU_WORDS "cpu|serial|seq|sequential|omp|openmp|reference|gold"

static const char cpu_word[] = "@(" CPU_WORDS ")", cpu_or_host_word[] = "@(host|" CPU_WORDS ")",
                  gpu_word[] = "@(gpu|cuda|device|offload|offloaded)";

const fair_printed *fair_printed_of(const fair_timing *timing) {
    return timing->time ? timing->time : timing->rate;
}

/* A label begins after the previous figure of its line; a row's name serves all of its figures. */
fair_strings fair_words_before(const fair_analysis *analysis, const fair_timing *timing) {
    const fair_printed *printed = fair_printed_of(timing),
                       *first = analysis->all->following[timing->program].printed;
    fair_strings words = {0};
    for (; printed && words.count == 0; printed--) {
        const fair_number *before =
            printed > first && printed[-1].number->line == printed->number->line
                ? printed[-1].number
                : NULL;
        words = fair_label_of(printed->number, before ? before->start + before->length : 0);
        if (!before)
            break;
    }
    return words;
}

static bool fits(const char *word, const char *pattern) {
    return fnmatch(pattern, word, FNM_EXTMATCH) == 0;
}

static bool is_called(const fair_analysis *analysis, const fair_timing *timing,
                      const char *pattern) {
    fair_strings words = fair_words_before(analysis, timing);
    bool called = false;
    for (size_t i = 0; i < words.count; i++)
        called |= fits(words.items[i], pattern);
    fair_strings_free(&words);
    return called;
}

/* Only the label says that a figure with no GPU work in it is meant for the GPU. */
bool fair_is_called_gpu(const fair_analysis *analysis, const fair_timing *timing) {
    const fair_run *run = timing->tracks->primary;
    const bool called = is_called(analysis, timing, gpu_word) &&
                        !is_called(analysis, timing, "@(cpu|host|without|no|non)");
    const fair_moment *start = &run->replay.moments[timing->start];
    return called && analysis->trace->has_gpu && timing->first[FAIR_LAUNCHES] == 0 &&
           !run->replay.unseen_launches &&
           !analysis->trace->programs[timing->program].may_use_unseen_gpu &&
           (timing->timer->clock == FAIR_CLOCK_EVENT ||
            start->kernels_done_ns < start->reading->end_ns);
}

/* ---- Work of the host's that is no baseline */

/* As "Host time (with set-up)" does "Device time". */
static bool mirrors(const fair_strings *cpu, const fair_strings *gpu) {
    bool differs = false;
    for (size_t i = 0; i < gpu->count; i++) {
        if (i == cpu->count)
            return false;
        const bool swapped = fits(cpu->items[i], cpu_or_host_word) && fits(gpu->items[i], gpu_word);
        if (!swapped && strcmp(cpu->items[i], gpu->items[i]) != 0)
            return false;
        differs |= swapped;
    }
    return differs && (gpu->count > 1 || cpu->count == 1);
}

static bool mirrors_a_gpu_label(const fair_analysis *analysis, const fair_timing *cpu) {
    const fair_timers *all = analysis->all;
    fair_strings own = fair_words_before(analysis, cpu);
    bool found = false;
    for (size_t i = 0; i < all->timing_count && !found; i++) {
        if (all->timings[i].kind != FAIR_GPU_TIMER)
            continue;
        fair_strings other = fair_words_before(analysis, &all->timings[i]);
        found = mirrors(&own, &other);
        fair_strings_free(&other);
    }
    fair_strings_free(&own);
    return found;
}

/* A baseline that copies, or works in place, also writes what the GPU is then given, and one that
 * makes its own inputs has the first data. Only the label tells these from a preparation. */
static bool only_makes_inputs(const fair_analysis *analysis, const fair_timing *cpu) {
    if (!fair_wrote_first_data(cpu))
        return fair_wrote_inputs(cpu) && !is_called(analysis, cpu, cpu_or_host_word);
    return (!is_called(analysis, cpu, cpu_word) ||
            is_called(analysis, cpu, "@(init*|setup|generat*|prepar*)")) &&
           !mirrors_a_gpu_label(analysis, cpu);
}

/* A program that times the making of its inputs also times what it does with the GPU's results. */
uint32_t fair_start_of_late_chores(const fair_analysis *analysis) {
    const fair_timers *all = analysis->all;
    const fair_timing *last_gpu = NULL;
    bool times_inputs = false;
    for (const fair_timing *timing = all->timings; timing < all->timings + all->timing_count;
         timing++) {
        if (timing->kind == FAIR_GPU_TIMER && (!last_gpu || timing->stop > last_gpu->stop))
            last_gpu = timing;
        if (timing->kind == FAIR_CPU_TIMER && timing->is_printed && !times_inputs)
            times_inputs = only_makes_inputs(analysis, timing);
    }
    return times_inputs && last_gpu ? last_gpu->stop : UINT32_MAX;
}

bool fair_is_a_chore(const fair_analysis *analysis, const fair_timing *cpu, uint32_t late_start) {
    return only_makes_inputs(analysis, cpu) ||
           (cpu->start >= late_start && !fair_wrote_any_answers(cpu) &&
            !is_called(analysis, cpu, cpu_or_host_word));
}
