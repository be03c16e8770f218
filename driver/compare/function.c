#include "driver/compare/function.h"

#include "common/clock.h"
#include "common/parallel.h"
#include "driver/compare/adapter.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

static const double default_timeout_s = 300;

/* One error in a few outputs may be small by chance, so those are drawn several times. */
enum { FEW_OUTPUTS = 64, EXTRA_DRAWS = 7 };

static fair_function_form *form_of(const fair_problem *problem) {
    return (fair_function_form *)problem->workload;
}

static int64_t count_of(const fair_array *array) {
    return array->rows * array->columns;
}

/* ---- Shapes */

static int describe(const fair_problem *problem, fair_array arrays[FAIR_MAX_ARRAYS]) {
    fair_signature_arrays(&form_of(problem)->signature, problem->size, arrays);
    return form_of(problem)->signature.array_count;
}

static double flops(const fair_problem *problem) {
    return fmax(0, fair_formula_value(&form_of(problem)->function->flops, problem->size));
}

static double bytes(const fair_problem *problem) {
    fair_array arrays[FAIR_MAX_ARRAYS];
    double total = 0;
    for (int i = 0, count = describe(problem, arrays); i < count; i++)
        total += (double)fair_array_bytes(&arrays[i]) *
                 (fair_is_read(&arrays[i]) + fair_is_written(&arrays[i]));
    return total;
}

/* ---- Calling the user's code */

/* The types are the same, or else a float becomes a double. */
typedef struct {
    void *to;
    const void *from;
    fair_type to_type, from_type;
} conversion;

static void convert_range(int64_t begin, int64_t end, void *context) {
    const conversion *job = context;
    const size_t element = fair_type_bytes(job->to_type), start = (size_t)begin * element;
    if (job->to_type == job->from_type)
        memcpy((char *)job->to + start, (const char *)job->from + start,
               (size_t)(end - begin) * element);
    else
        for (int64_t i = begin; i < end; i++)
            ((double *)job->to)[i] = (double)((const float *)job->from)[i];
}

/* Gives a form's instance the size and the inputs of a problem of the plain form. */
static bool load(fair_function_form *form, const fair_problem *problem) {
    fair_function *function = form->function;
    fair_instance *instance = &form->instance;
    if (!instance->inputs.bytes ||
        memcmp(instance->problem.size, problem->size, sizeof problem->size) != 0) {
        if (instance->inputs.bytes)
            fair_worker_forget(function->worker, instance);
        fair_instance_free(instance);
        if (!fair_instance_describe(instance, &form->workload, problem->size, &function->failure) ||
            !fair_instance_allocate_inputs(instance, &function->failure))
            return false;
    }
    fair_array given[FAIR_MAX_ARRAYS];
    for (int i = 0, count = describe(problem, given); i < count; i++) {
        conversion job = {instance->problem.array[i], problem->array[i], instance->arrays[i].type,
                          given[i].type};
        if (job.to && job.to != job.from)
            fair_parallel_for_values(count_of(&given[i]), convert_range, &job);
    }
    return true;
}

static fair_label fault_in(const fair_answer *answer) {
    static const fair_label faults[FAIR_REPLY_OUTCOMES] = {
        [FAIR_REPLY_CALL_FAILED] = {"failed"},
        [FAIR_REPLY_INPUT_MODIFIED] = {"changed an array that is const"},
        [FAIR_REPLY_OUT_OF_BOUNDS] = {"wrote outside an array"},
        [FAIR_REPLY_STILL_WRITING] = {"returned before its work was done"}};
    return answer->replied ? faults[answer->reply.outcome] : fair_silence_label(answer);
}

/* Returns the outputs, which last until this form is called again, or NULL. */
static const char *call_within(fair_function_form *form, fair_request request, double timeout_s,
                               fair_error *error) {
    fair_function *function = form->function;
    request.kind = FAIR_ASK_CALL;
    request.implementation = FAIR_ON_ALL_THREADS;
    snprintf(request.path, sizeof request.path, "%s", form->build->module);
    form->instance.fills++;
    fair_answer answer;
    if (!fair_worker_ask(function->worker, &request, &form->instance, timeout_s, &answer, error))
        return NULL;
    if (answer.replied && answer.reply.outcome == FAIR_REPLY_OK)
        return answer.outputs;

    function->culprit = form->build;
    if (answer.replied && answer.reply.outcome == FAIR_REPLY_UNABLE)
        fair_cannot(error, "%s", answer.reply.text);
    else
        fair_fail(error, FAIR_EXIT_FINDING, "it %s", fault_in(&answer).text);
    fair_worker_stop(function->worker);
    return NULL;
}

static const char *call(fair_function_form *form, int seed, fair_error *error) {
    const double timeout_s = form->function->timeout_s;
    return call_within(form, (fair_request){.tuning = seed},
                       timeout_s > 0 ? timeout_s : default_timeout_s, error);
}

static void generate(const fair_problem *problem) {
    fair_function *function = form_of(problem)->function;
    function->failure = (fair_error){0};
    fair_inputs_generate(&function->inputs, &function->signature, problem);

    fair_function_form *generator = &function->generator;
    fair_random random = {problem->seed};
    const char *made =
        generator->build && load(generator, problem)
            ? call(generator, (int)(fair_random_bits(&random) >> 33), &function->failure)
            : NULL;
    for (int i = 0; made && i < generator->instance.array_count; i++)
        if (problem->array[i])
            memcpy(problem->array[i], made + generator->instance.output_offset[i],
                   fair_array_bytes(&generator->instance.arrays[i]));
}

/* ---- The reference, in its two builds */

typedef struct {
    const char *plain, *wide; /* either may be NULL */
    const char *directed[2];  /* both or neither */
} answers;

static void give_up_wide(fair_function *function, const char *why) {
    snprintf(function->why_not_wide, sizeof function->why_not_wide, "%s", why);
    function->wide.build = NULL;
}

static const char *keep(fair_function *function, int slot, const char *outputs) {
    const size_t size = function->plain.instance.output_bytes;
    free(function->kept[slot]);
    return function->kept[slot] = outputs ? memcpy(fair_allocate(size, 1), outputs, size) : NULL;
}

/* A loop that runs until nothing changes may never end when it rounds one way, and is not to blame.
 */
static bool ask_in_all_directions(fair_function *function, answers *got) {
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD};
    const double start_s = fair_now_s();
    if (!(got->plain = keep(function, 2, call(&function->plain, 0, &function->failure))))
        return false;
    const double timeout_s = 5 + 10 * (fair_now_s() - start_s);
    fair_error failure;
    for (int i = 0; i < 2 && !function->only_to_nearest; i++)
        function->only_to_nearest =
            !keep(function, i,
                  call_within(&function->plain, (fair_request){.rounding = modes[i]}, timeout_s,
                              &failure));
    for (int i = 0; i < 2 && !function->only_to_nearest; i++)
        got->directed[i] = function->kept[i];
    return true;
}

typedef enum { BEST_BUILD, BOTH_BUILDS, DIRECTED_TOO } thoroughness;

static bool ask_reference(fair_function *function, const fair_problem *problem, thoroughness wanted,
                          answers *got) {
    *got = (answers){0};
    fair_error failure;
    if (!load(&function->plain, problem) ||
        (function->wide.build && !load(&function->wide, problem)) ||
        (wanted == DIRECTED_TOO && !ask_in_all_directions(function, got)))
        return false;
    if (function->wide.build && !(got->wide = call(&function->wide, 0, &failure)))
        give_up_wide(function, failure.message);
    return got->plain || (got->wide && wanted == BEST_BUILD) ||
           (got->plain = call(&function->plain, 0, &function->failure));
}

static fair_reference_values values_of(const fair_function *function, answers got, int index) {
    const fair_instance *plain = &function->plain.instance;
    fair_reference_values values = {
        plain->arrays[index].type,
        fair_is_written(&plain->arrays[index]) ? count_of(&plain->arrays[index]) : 0,
        got.plain ? got.plain + plain->output_offset[index] : NULL,
        got.wide && function->wide.build ? got.wide + function->wide.instance.output_offset[index]
                                         : NULL};
    for (int i = 0; i < 2 && got.directed[i] && values.type != FAIR_F32; i++)
        values.directed[i] = got.directed[i] + plain->output_offset[index];
    return values;
}

static void count_moved(const fair_instance *instance, const fair_array *input, const char *before,
                        const char *after, fair_calibrated_size *learnt) {
    for (int i = 0; i < instance->array_count; i++) {
        const fair_array *output = &instance->arrays[i];
        const size_t element = fair_type_bytes(output->type), start = instance->output_offset[i];
        int64_t moved = 0;
        for (size_t at = start; fair_is_written(output) && at < start + fair_array_bytes(output);
             at += element)
            moved += memcmp(before + at, after + at, element) != 0;
        fair_calibrate_terms(&learnt->arrays[i], count_of(input), moved, count_of(output));
    }
}

/* How long the function's sums are: changes one element of each input, and sees how far that goes.
 */
static void probe_sums(fair_function_form *form, const char *outputs,
                       fair_calibrated_size *learnt) {
    const fair_instance *instance = &form->instance;
    char *before =
        memcpy(fair_allocate(instance->output_bytes, 1), outputs, instance->output_bytes);
    for (int i = 0; i < instance->array_count; i++) {
        const fair_array *input = &instance->arrays[i];
        void *values = instance->problem.array[i];
        const int64_t middle = input->rows / 2 * input->columns + input->columns / 2;
        if (!values || middle == 0)
            continue;
        char *place = (char *)values + (size_t)middle * fair_type_bytes(input->type),
             kept[sizeof(double)];
        memcpy(kept, place, fair_type_bytes(input->type));
        const double own = fair_value_at(values, input->type, middle);
        const double other = fair_value_at(values, input->type, middle - 1);
        if (fair_is_real(input->type))
            fair_store_value(values, input->type, middle, other != own ? other : own / 2 + 0.25);
        else
            memcpy(place, place - fair_type_bytes(input->type), fair_type_bytes(input->type));
        fair_error not_a_valid_input;
        const char *after = call(form, 0, &not_a_valid_input);
        if (after)
            count_moved(instance, input, before, after, learnt);
        memcpy(place, kept, fair_type_bytes(input->type));
    }
    free(before);
}

static bool has_few_outputs(const fair_instance *instance) {
    for (const fair_array *array = instance->arrays;
         array < instance->arrays + instance->array_count; array++)
        if (fair_is_written(array) && count_of(array) < FEW_OUTPUTS)
            return true;
    return false;
}

static void take_in(fair_function *function, answers got, fair_calibrated_size *learnt) {
    for (int i = 0; i < function->signature.array_count; i++) {
        const fair_reference_values values = values_of(function, got, i);
        fair_calibrate(&learnt->arrays[i], &values);
        if (values.plain && values.wide && fair_builds_disagree(&learnt->arrays[i], &values))
            give_up_wide(function, "it gives other answers");
    }
}

static bool has_reals(const fair_function *function) {
    return fair_signature_has_type(&function->signature, FAIR_F32) ||
           fair_signature_has_type(&function->signature, FAIR_F64);
}

/* The plain form must have been described. Integers are moved too seldom for one quiet call to show
 * that they never are. */
static thoroughness thoroughness_for(const fair_function *function,
                                     const fair_calibrated_size *learnt, bool is_new) {
    thoroughness wanted = is_new ? BOTH_BUILDS : BEST_BUILD;
    for (int i = 0; i < function->signature.array_count; i++) {
        const fair_reference_values values = values_of(function, (answers){0}, i);
        if (values.count == 0)
            continue;
        if (values.type != FAIR_F32 && (is_new || fair_is_sensitive(&learnt->arrays[i]) ||
                                        (has_reals(function) && !fair_is_real(values.type))))
            return DIRECTED_TOO;
        if (!fair_is_well_conditioned(&learnt->arrays[i], values.type, values.count))
            wanted = BOTH_BUILDS;
    }
    return wanted;
}

/* A function that makes up its own terms, such as a quadrature, has only a size to count them. */
static void count_steps(const fair_function *function, fair_calibrated_size *learnt) {
    const fair_signature *signature = &function->signature;
    if (function->plain.instance.input_bytes > 0 && !has_few_outputs(&function->plain.instance))
        return;
    for (const fair_argument *count = signature->arguments;
         count < signature->arguments + signature->argument_count; count++) {
        const bool is_size = count->kind == FAIR_SIZE_ARGUMENT;
        if (is_size && !fair_size_is_extent(signature, count->slot))
            for (int i = 0; i < signature->array_count; i++)
                fair_calibrate_terms(&learnt->arrays[i], learnt->size[count->slot], 1, 1);
    }
}

static bool calibrate(fair_function *function, const fair_problem *problem,
                      fair_calibrated_size *learnt) {
    if (!has_reals(function))
        return load(&function->plain, problem);
    answers got;
    if (!ask_reference(function, problem, BEST_BUILD, &got))
        return false;
    count_steps(function, learnt);
    probe_sums(got.wide ? &function->wide : &function->plain, got.wide ? got.wide : got.plain,
               learnt);

    fair_instance *own = &function->plain.instance;
    for (int draw = 1; draw <= EXTRA_DRAWS && has_few_outputs(own); draw++) {
        own->problem.seed = fair_random_at(problem->seed, -3, draw).state;
        generate(&own->problem);
        if (function->failure.code ||
            !ask_reference(function, &own->problem, thoroughness_for(function, learnt, true), &got))
            return false;
        take_in(function, got, learnt);
    }
    return true;
}

static bool expect(fair_function *function, answers got, fair_calibrated_size *learnt,
                   fair_expected *expected) {
    for (int i = 0; i < function->signature.array_count; i++) {
        const fair_reference_values values = values_of(function, got, i);
        if (values.count == 0)
            continue;
        const fair_expectation made =
            fair_expect(&learnt->arrays[i], &values, function->tolerance, expected);
        learnt->zeros_pass[i] &= made.zeros_pass;
        for (int64_t j = 0; values.type >= FAIR_I64 && j < values.count; j++)
            function->beyond_doubles |= fabs(expected[j].value) > 0x1p53;
        expected += values.count;
        if (made.nan_count > 0)
            return fair_bad_input(
                &function->failure,
                "the reference leaves NaN, or nothing, in %s of the %s values of %s, first at "
                "index %lld. "
                "Give inputs on which it is defined, and name as a pure output only what it writes "
                "in full",
                fair_whole((double)made.nan_count).text, fair_whole((double)values.count).text,
                function->plain.instance.arrays[i].name, (long long)made.first_nan);
    }
    return true;
}

const fair_calibrated_size *fair_function_calibration(const fair_function *function,
                                                      const int64_t size[]) {
    for (size_t i = 0; i < function->size_count; i++)
        if (memcmp(function->sizes[i].size, size, sizeof function->sizes[i].size) == 0)
            return &function->sizes[i];
    return NULL;
}

static fair_calibrated_size *add_size(fair_function *function, const int64_t size[]) {
    function->sizes = fair_grow(function->sizes, function->size_count, sizeof *function->sizes);
    fair_calibrated_size *added = &function->sizes[function->size_count++];
    memcpy(added->size, size, sizeof added->size);
    for (int i = 0; i < FAIR_MAX_ARRAYS; i++)
        added->zeros_pass[i] = true;
    return added;
}

static const char *reference(const fair_problem *problem, fair_expected *expected) {
    fair_function *function = form_of(problem)->function;
    fair_calibrated_size *learnt =
        (fair_calibrated_size *)fair_function_calibration(function, problem->size);
    const bool is_new = !learnt;
    learnt = is_new ? add_size(function, problem->size) : learnt;
    answers got;
    if (function->failure.code ||
        !fair_inputs_fit(&function->inputs, &function->signature, problem->size,
                         &function->failure) ||
        (is_new && !calibrate(function, problem, learnt)) ||
        !ask_reference(function, problem, thoroughness_for(function, learnt, is_new), &got))
        return function->failure.message;
    take_in(function, got, learnt);
    if (!expect(function, got, learnt, expected))
        return function->failure.message;
    fair_instance *filled = (fair_instance *)problem;
    for (int i = 0; i < filled->array_count; i++)
        filled->most_inexact[i] = learnt->arrays[i].most_inexact;
    return NULL;
}

/* ---- Setting up */

/* The largest power of two at which no array has more than `most` elements. Work may grow faster
 * than a matrix does, so those stay smaller. */
static int64_t default_extent(const fair_signature *signature, double most) {
    int64_t extent = 1;
    for (; (double)extent < most; extent *= 2) {
        int64_t size[FAIR_MAX_DIMENSIONS];
        for (int i = 0; i < FAIR_MAX_DIMENSIONS; i++)
            size[i] = 2 * extent;
        fair_array arrays[FAIR_MAX_ARRAYS];
        fair_signature_arrays(signature, size, arrays);
        for (int i = 0; i < signature->array_count; i++) {
            const double count = (double)arrays[i].rows * (double)arrays[i].columns;
            if (count > (count >= 4 * (double)extent * (double)extent ? most / 16 : most) &&
                extent >= 16)
                return extent;
        }
    }
    return extent;
}

static void set_dimensions(const fair_function *function, fair_dimension dimensions[]) {
    enum { DEFAULT_COUNT = 8 }; /* of an integer that is no extent, such as a number of steps */
    const fair_signature *signature = &function->signature;
    int64_t known[FAIR_MAX_DIMENSIONS] = {0};
    fair_inputs_infer_size(&function->inputs, signature, known);
    dimensions[0] = (fair_dimension){.full = 1, .quick = 1}; /* for a function without sizes */
    for (const fair_argument *size = signature->arguments;
         size < signature->arguments + signature->argument_count; size++) {
        if (size->kind != FAIR_SIZE_ARGUMENT)
            continue;
        int64_t given = known[size->slot] ? known[size->slot] : (int64_t)size->value;
        if (!given && !fair_size_is_extent(signature, size->slot))
            given = DEFAULT_COUNT;
        const double most = fmin(fair_types[size->type].most, 0x1p48);
        dimensions[size->slot] = (fair_dimension){
            size->name,
            given ? given : (int64_t)fmin(most, (double)default_extent(signature, 0x1p22)),
            given ? given : (int64_t)fmin(most, (double)default_extent(signature, 0x1p20)),
            (int64_t)most};
    }
}

void fair_function_define(fair_function *function) {
    fair_function_form *plain = &function->plain;
    *plain = (fair_function_form){.workload = {.abi = FAIR_ABI,
                                               .name = function->signature.name,
                                               .summary = "A user's function",
                                               .describe = describe,
                                               .flops = flops,
                                               .bytes = bytes,
                                               .generate = generate,
                                               .reference = reference},
                                  .signature = function->signature,
                                  .function = function};
    set_dimensions(function, plain->workload.dimensions);
    function->wide = function->generator = *plain;
    fair_signature_widen(&function->wide.signature);
    for (fair_argument *argument = function->generator.signature.arguments; *argument->name;
         argument++) {
        argument->access = argument->access == FAIR_INPUT ? FAIR_IN_OUT : argument->access;
        if (argument->returned)
            break;
    }
}

void fair_function_attach(fair_function *function, fair_lab *lab,
                          const fair_module_build *reference_build, const fair_module_build *wide,
                          const fair_module_build *generator) {
    function->plain.build = reference_build;
    function->wide.build = wide;
    function->generator.build = generator;
    if (wide && !wide->module)
        give_up_wide(function, wide->failure);
    function->worker = fair_lab_add_worker(lab, FAIR_LIBRARY_WORKER);

    /* Keeps workers out of this process's memory and files, which hold the answers and the result.
     */
    prctl(PR_SET_DUMPABLE, 0);
}

void fair_function_free(fair_function *function) {
    fair_instance_free(&function->plain.instance);
    fair_instance_free(&function->wide.instance);
    fair_instance_free(&function->generator.instance);
    fair_inputs_free(&function->inputs);
    for (int i = 0; i < FAIR_COUNT_OF(function->kept); i++)
        keep(function, i, NULL);
    free(function->sizes);
    function->sizes = NULL;
}
