/* From what a program prints to what a fair measurement gives, one correction at a time. */
#include "commands/audit/judge/ladder.h"

#include <math.h>

static const double least_tf32_gain = 1.5; /* in the kernels' own time, which noise hardly moves */

static fair_samples samples_at(const fair_climb *self, fair_side side) {
    const fair_step_source *from = &self->sides[side];
    const fair_timing *timing = self->pair->sides[side];
    fair_samples samples = from->bound_s > 0 || !timing
                               ? (fair_samples){{from->bound_s}, timing != NULL}
                               : fair_samples_of(timing, from->runs, from->figure);
    for (size_t i = 0; i < samples.count; i++)
        samples.values[i] = fmax(samples.values[i] * from->scale - from->less_s, 0) + from->added_s;
    return samples;
}

double fair_seconds_so_far(const fair_climb *self, fair_side side) {
    const fair_samples samples = samples_at(self, side);
    return fair_lower_median(&samples);
}

static fair_ladder_step figures_at(const fair_climb *self, fair_basis basis) {
    const fair_samples cpu = samples_at(self, FAIR_CPU), gpu = samples_at(self, FAIR_GPU);
    const size_t runs = gpu.count && gpu.count < cpu.count ? gpu.count : cpu.count;
    fair_ladder_step step = {fair_ratio_estimate(cpu.values, gpu.values, gpu.count ? runs : 0),
                             self->sides[FAIR_CPU].bound_s > 0 ? FAIR_BOUND : basis,
                             fair_lower_median(&cpu), fair_lower_median(&gpu), (int)runs};
    step.speedup.value = step.cpu_s / step.gpu_s;
    step.speedup.low =
        step.speedup.low > step.speedup.value ? step.speedup.value : step.speedup.low;
    step.speedup.high =
        step.speedup.high < step.speedup.value ? step.speedup.value : step.speedup.high;
    return step;
}

void fair_add_step(fair_climb *self, const char *name, unsigned change, fair_basis basis) {
    self->pair->steps[self->pair->step_count++] =
        (fair_step){name, change, figures_at(self, basis)};
}

const fair_step *fair_step_for(const fair_comparison *pair, unsigned change) {
    for (const fair_step *step = pair->steps; step < pair->steps + pair->step_count; step++)
        if (step->change & change)
            return step;
    return NULL;
}

bool fair_take_source(fair_climb *self, fair_side side, fair_runs runs, fair_figure figure) {
    const bool known = fair_figure_of(self->pair->sides[side], runs, figure) > 0;
    if (known)
        self->sides[side] = (fair_step_source){runs, figure, self->sides[side].scale,
                                               .less_s = self->sides[side].less_s};
    return known;
}

bool fair_step_to(fair_climb *self, fair_side side, fair_runs runs, fair_figure figure,
                  const char *name, unsigned change) {
    const bool known = fair_take_source(self, side, runs, figure);
    if (known)
        fair_add_step(self, name, change, FAIR_MEASURED);
    return known;
}

double fair_gain_of(const fair_climb *self, fair_side side, fair_runs runs, fair_figure figure) {
    const fair_step_source *from = &self->sides[side];
    return (fair_seconds_so_far(self, side) + from->less_s) /
           (from->scale * fair_figure_of(self->pair->sides[side], runs, figure));
}

/* ---- The program's own figure */

static double bound_of(const fair_timing *timing) {
    const fair_trace *trace = timing->tracks->trace;
    double seconds = 0;
    for (const fair_run *run = trace->runs; run < trace->runs + trace->run_count; run++)
        if (run->program == timing->program && !run->changes && run->ending.how == FAIR_TIMED_OUT)
            seconds = fmax(seconds, fair_least_seconds(timing, run));
    return seconds;
}

static void start_as_printed(fair_climb *self) {
    fair_comparison *pair = self->pair;
    const fair_timing *cpu = pair->sides[FAIR_CPU];
    for (fair_side side = 0; side < 2 && pair->sides[side]; side++)
        self->sides[side] = (fair_step_source){fair_own_runs(pair->sides[side]), FAIR_READ,
                                               pair->printed_scale[side]};
    pair->claim_is_bound = self->sides[FAIR_CPU].runs.with != 0;
    if (pair->claim_is_bound) /* the build that did finish is no slower, where it is optimised */
        self->sides[FAIR_CPU].bound_s = fmax(
            bound_of(cpu),
            self->analysis->trace->programs[0].optimised == FAIR_NO ? cpu->first[FAIR_READ] : 1e-9);
    fair_add_step(self, "as printed", 0, FAIR_MEASURED);

    fair_ladder_step *printed = &pair->steps->figures;
    const double own = printed->speedup.value;
    pair->claim = pair->claim_is_printed ? pair->claim : own;
    const fair_run *shown = self->analysis->shown[cpu->program];
    if (pair->claim_is_printed || (!pair->sides[FAIR_GPU] && cpu->time && !shown->distorted)) {
        const bool by_times = pair->claim_is_printed && !pair->speedup && !pair->by_rates;
        printed->cpu_s = by_times ? fair_printed_seconds(self->analysis, pair, FAIR_CPU)
                                  : fair_served_seconds(cpu->tracks, &cpu->quantity, shown) *
                                        pair->printed_scale[FAIR_CPU];
        *printed = (fair_ladder_step){{pair->claim, NAN, NAN},
                                      FAIR_MEASURED,
                                      printed->cpu_s,
                                      printed->cpu_s / pair->claim,
                                      1};
    }
    self->sides[FAIR_CPU].scale = pair->scale[FAIR_CPU];
    self->sides[FAIR_GPU].scale = pair->scale[FAIR_GPU];
    pair->read = figures_at(self, FAIR_MEASURED).speedup;
    if (pair->misreport || fabs(log(own / pair->claim)) > log(1.2))
        fair_add_step(self, "as its timers read", 0, FAIR_MEASURED);
}

/* ---- The GPU's side */

static void correct_gpu_timer(fair_climb *self) {
    const fair_timing *gpu = self->pair->sides[FAIR_GPU];
    const fair_runs own = self->sides[FAIR_GPU].runs;
    const double over_read = gpu->first[FAIR_AWAITED] / gpu->first[FAIR_READ];
    const char *name =
        gpu->stops_early                                            ? "GPU awaited"
        : gpu->first[FAIR_IN_BACKLOG] > 0.1 * gpu->first[FAIR_READ] ? "earlier GPU work removed"
        : gpu->first[FAIR_LAUNCHES] > 0 && fabs(log(over_read)) > log(fair_least_step_gain)
            ? "GPU by the wall clock"
            : NULL;
    if (name)
        self->pair->is_incomplete |= !fair_step_to(self, FAIR_GPU, own, FAIR_AWAITED, name, 0);
}

/* A rebuild also speeds up the host code in the GPU's timer, and the runs that show that must keep
 * the corrections so far. */
static void correct_gpu_work(fair_climb *self) {
    fair_comparison *pair = self->pair;
    const fair_timing *gpu = pair->sides[FAIR_GPU];
    fair_step_source *from = &self->sides[FAIR_GPU];
    const unsigned debug =
        self->analysis->trace->programs[gpu->program].device_debug ? FAIR_NO_DEVICE_DEBUG : 0;
    const unsigned others =
        FAIR_ANY_CHANGE & ~(unsigned)(FAIR_WARM_START | FAIR_NO_DEVICE_DEBUG | FAIR_OPTIMISED |
                                      FAIR_TOUCHED | FAIR_FLUSHED | FAIR_FAST_MATH);
    if (fair_times_first_call(gpu, FAIR_GPU)) {
        fair_step_to(self, FAIR_GPU, FAIR_REHEARSED_RUNS, FAIR_WARM, "GPU's first call removed",
                     FAIR_REHEARSED);
    } else if (fair_times_startup(gpu)) {
        const fair_runs warm = {FAIR_WARM_START, others | debug};
        const bool measured = fair_gain_of(self, FAIR_GPU, warm, FAIR_WARM) > 1 &&
                              fair_take_source(self, FAIR_GPU, warm, FAIR_WARM);
        if (measured || fair_take_source(self, FAIR_GPU, from->runs, FAIR_WARM))
            fair_add_step(self, "start-up removed", FAIR_WARM_START,
                          measured ? FAIR_MEASURED : FAIR_ESTIMATED);
    }
    if (gpu->first[FAIR_IN_SETUP] > 0 &&
        fair_gain_of(self, FAIR_GPU, from->runs, FAIR_BARE) > fair_least_step_gain)
        fair_step_to(self, FAIR_GPU, from->runs, FAIR_BARE, "allocation removed", 0);
    const fair_figure figure = from->figure == FAIR_READ ? FAIR_WARM : from->figure;
    if (debug)
        pair->is_incomplete |=
            !fair_step_to(self, FAIR_GPU, (fair_runs){from->runs.with | debug, others}, figure,
                          "device code without -G", debug);
    const fair_runs tuned = {from->runs.with | FAIR_OPTIMISED, others};
    if (gpu->first[FAIR_HOST] > 0.25 * gpu->first[FAIR_AWAITED] && gpu->first[FAIR_HOST] > 1e-3 &&
        fair_gain_of(self, FAIR_GPU, tuned, figure) > 1.25)
        fair_step_to(self, FAIR_GPU, tuned, figure, "the GPU side's host code optimised", 0);
}

static void correct_tf32(fair_climb *self) {
    const fair_timing *gpu = self->pair->sides[FAIR_GPU];
    const fair_step_source *from = &self->sides[FAIR_GPU];
    const fair_runs exact = {FAIR_SAME_PRECISION, 0};
    const double kernels_s =
        fair_least_of(gpu, (fair_runs){from->runs.with, FAIR_SAME_PRECISION}, FAIR_IN_KERNELS);
    const fair_figure figure = from->figure == FAIR_READ ? FAIR_WARM : from->figure;
    if (fair_least_of(gpu, exact, FAIR_IN_KERNELS) > least_tf32_gain * kernels_s &&
        fair_gain_of(self, FAIR_GPU, exact, figure) < 1 / fair_least_step_gain)
        fair_step_to(self, FAIR_GPU, exact, figure, "GPU without TF32", FAIR_SAME_PRECISION);
}

/* ---- What rehearsals show */

static void correct_python_baseline(fair_climb *self) {
    fair_comparison *pair = self->pair;
    const fair_timing *cpu = pair->sides[FAIR_CPU];
    const char *name = fair_cpu_runs_ahead(cpu)               ? "CPU awaited"
                       : fair_times_first_call(cpu, FAIR_CPU) ? "CPU's first call removed"
                                                              : NULL;
    if (name && fair_step_to(self, FAIR_CPU, FAIR_REHEARSED_RUNS, FAIR_HOST, name, 0))
        pair->cpu_changes = FAIR_REHEARSED;
}

/* Inputs that are made on the GPU may be uploaded there, and copies are a step of their own. */
static void remove_making(fair_climb *self, fair_side side) {
    const fair_timing *timing = self->pair->sides[side];
    if (!fair_makes_inputs_alone(self->pair, side) ||
        (fair_rehearsal_of(timing)->makes_on_gpu && timing->first[FAIR_COPIES] > 0))
        return;
    if (side == FAIR_CPU)
        self->sides[side].scale *= 1 - fair_making_share(timing);
    else
        self->sides[side].less_s = fair_seconds_so_far(self, side) * fair_making_share(timing);
    fair_add_step(self, "making inputs removed", 0, FAIR_MEASURED);
}

static void bring_to_float(fair_climb *self) {
    fair_comparison *pair = self->pair;
    const fair_rehearsal *cpu = fair_rehearsal_of(pair->sides[FAIR_CPU]),
                         *gpu = fair_rehearsal_of(pair->sides[FAIR_GPU]);
    const double cpu_gain = cpu->bits == 32 ? 1 : cpu->float_gain,
                 gpu_gain = gpu->bits == 32 ? 1 : gpu->float_gain;
    if (!fair_gpu_has_fewer_bits(pair) || !(cpu_gain > 0 && gpu_gain > 0))
        return;
    self->sides[FAIR_CPU].scale /= fmax(1, cpu_gain);
    self->sides[FAIR_GPU].scale /= fmin(1, gpu_gain);
    pair->float_step = pair->step_count;
    fair_add_step(self, "both in float32", 0, FAIR_MEASURED);
}

/* ---- With and without the copies */

/* Copies that serve several timed jobs count in full for each: a job on its own would need them. */
static double outside_copies_s(const fair_comparison *pair, fair_runs runs) {
    const fair_timing *gpu = pair->sides[FAIR_GPU];
    const fair_figures *own = fair_figures_in(gpu, gpu->tracks->primary);
    double seconds = 0;
    for (int after = 0; after < 2; after++)
        seconds += fair_figure_of(gpu, runs, after ? FAIR_DOWNLOAD_AFTER : FAIR_UPLOAD_BEFORE) *
                   fmax(1, own->outside_runs[after] * pair->scale[FAIR_GPU]);
    return seconds;
}

/* Another timing of the same launches, with their copies, shows what those are. */
static const fair_comparison *twin_with_copies(const fair_analysis *analysis,
                                               const fair_comparison *pair) {
    const fair_timing *bare = pair->sides[FAIR_GPU];
    for (const fair_comparison *other = analysis->comparisons;
         other < analysis->comparisons + analysis->count; other++) {
        const fair_timing *whole = other->sides[FAIR_GPU];
        if (whole && other->sides[FAIR_CPU] == pair->sides[FAIR_CPU] &&
            whole->kernel == bare->kernel && bare->first[FAIR_COPIES] == 0 &&
            whole->first[FAIR_UPLOADED_BYTES] > 0 && whole->first[FAIR_DOWNLOADED_BYTES] > 0 &&
            !fair_timing_encloses(whole, bare) &&
            fabs(log(whole->first[FAIR_LAUNCHES] * other->scale[FAIR_GPU] /
                     (bare->first[FAIR_LAUNCHES] * pair->scale[FAIR_GPU]))) < 0.1)
            return other;
    }
    return NULL;
}

/* Managed memory migrates within kernels, and a run that moves it first shows them without that.
 * Only their times on the device are taken from it, since its timer holds the moving too. */
static bool leave_out_migration(fair_climb *self, fair_runs prefetched) {
    const fair_timing *gpu = self->pair->sides[FAIR_GPU];
    fair_step_source *from = &self->sides[FAIR_GPU];
    const double kernels_s = fair_figure_of(gpu, from->runs, FAIR_IN_KERNELS);
    const double whole_s = fair_seconds_so_far(self, FAIR_GPU) / from->scale;
    const double share = fmin(1, kernels_s / whole_s);
    const double host_share = fair_figure_of(gpu, from->runs, FAIR_HOST) / whole_s;
    const double sum =
        1 - share + share * fair_figure_of(gpu, prefetched, FAIR_IN_KERNELS) / kernels_s;
    const double left = fmax(sum, host_share); /* the host may work while the kernels run */
    if (!(sum > 0 && left < 1 / fair_least_step_gain))
        return false;
    from->scale *= left;
    from->less_s *= left;
    return true;
}

static void finish(fair_climb *self) {
    fair_comparison *pair = self->pair;
    const fair_timing *gpu = pair->sides[FAIR_GPU];
    const fair_step_source timed = self->sides[FAIR_GPU];
    const fair_runs prefetched = {FAIR_PREFETCHED, 0};
    const bool migrates = fair_figure_of(gpu, prefetched, FAIR_ON_DEVICE) > 0;
    const fair_comparison *twin = twin_with_copies(self->analysis, pair);
    pair->gpu_changes = timed.runs.with;
    pair->gpu_s = fair_seconds_so_far(self, FAIR_GPU);
    pair->fair = figures_at(self, FAIR_MEASURED).speedup;
    pair->copies_s = twin ? fair_figure_of(twin->sides[FAIR_GPU],
                                           fair_own_runs(twin->sides[FAIR_GPU]), FAIR_IN_COPIES) *
                                twin->scale[FAIR_GPU]
                          : outside_copies_s(pair, migrates ? prefetched : timed.runs);
    if (isnan(fair_figure_of(gpu, timed.runs, FAIR_WARM))) {
        pair->fair = (fair_estimate){NAN, NAN, NAN};
        return;
    }

    if (gpu->first[FAIR_COPIES] > 0)
        fair_take_source(self, FAIR_GPU, timed.runs, FAIR_ON_DEVICE);
    const bool times_migration = leave_out_migration(self, prefetched);
    pair->resident_s = fair_seconds_so_far(self, FAIR_GPU);
    pair->resident = figures_at(self, FAIR_MEASURED).speedup;
    if (pair->resident_s < pair->gpu_s / fair_least_step_gain)
        fair_add_step(self, "copies left out", times_migration ? FAIR_PREFETCHED : 0,
                      times_migration ? FAIR_ESTIMATED : FAIR_MEASURED);
    if (times_migration && gpu->first[FAIR_COPIES] == 0) { /* its author meant to time no copies */
        pair->fair = pair->resident;
        pair->gpu_s = pair->resident_s;
    }

    self->sides[FAIR_GPU] = timed;
    self->sides[FAIR_GPU].added_s = pair->copies_s;
    pair->end_to_end = figures_at(self, FAIR_MEASURED).speedup;
    if (pair->copies_s > 0)
        fair_add_step(self, "copies included", 0, FAIR_MEASURED);
    if (self->analysis->options->end_to_end)
        pair->fair = pair->end_to_end;
}

void fair_climb_ladder(const fair_analysis *analysis, fair_comparison *pair) {
    const fair_timing *cpu = pair->sides[FAIR_CPU], *gpu = pair->sides[FAIR_GPU];
    fair_climb self = {analysis, pair};
    pair->fair = pair->resident = pair->end_to_end = (fair_estimate){NAN, NAN, NAN};
    pair->unmeasured = pair->tuning_gain = 1;
    pair->threads = cpu->threads < analysis->trace->cores ? cpu->threads : analysis->trace->cores;
    pair->cpu_s = pair->gpu_s = pair->resident_s = NAN;
    start_as_printed(&self);
    if (pair->lacks_gpu_work || (gpu && gpu->tracks->primary->replay.failure_count))
        return;
    if (gpu)
        correct_gpu_timer(&self);
    if (!pair->claim_is_bound && (fair_sums_threads(cpu) || fair_is_padded(cpu)))
        fair_step_to(&self, FAIR_CPU, FAIR_AS_BUILT, FAIR_HOST,
                     fair_sums_threads(cpu) ? "CPU by the wall clock" : "CPU padding removed", 0);
    if (pair->cpu_jobs > 0) {
        self.sides[FAIR_CPU].scale /= pair->cpu_jobs;
        fair_add_step(&self, "the same work", 0, FAIR_ESTIMATED);
    }
    correct_python_baseline(&self);
    if (gpu) {
        correct_gpu_work(&self);
        correct_tf32(&self);
        remove_making(&self, FAIR_CPU);
        remove_making(&self, FAIR_GPU);
        bring_to_float(&self);
    }
    fair_rebuild_cpu(&self);
    fair_use_all_cores(&self);
    pair->cpu_s = fair_seconds_so_far(&self, FAIR_CPU);
    if (gpu)
        finish(&self);
}
