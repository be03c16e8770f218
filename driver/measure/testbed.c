#include "driver/measure/testbed.h"

#include "common/parallel.h"
#include "cpu/amx.h"
#include "cpu/runtime/isa.h"
#include "validate/hardware/tensor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static const double probe_bytes_per_thread = 80e6;

static void set_path(fair_request *request, char *path) {
    snprintf(request->path, sizeof request->path, "%s", path);
    free(path);
}

static void plan_workers(fair_testbed *testbed, const fair_testbed_options *options) {
    char *probes = fair_format("lib/fairspeed/probes/%s.so", testbed->isa);
    for (fair_worker_kind kind = 0; kind < FAIR_WORKER_KINDS; kind++) {
        fair_request *start = &testbed->workers[kind].start;
        *start = (fair_request){.kind = FAIR_ASK_START,
                                .worker_kind = kind,
                                .threads = testbed->threads,
                                .device_index = options->device < 0 ? 0 : (int)options->device};
        if (kind != FAIR_DEVICE_WORKER)
            set_path(start, fair_installed_path(probes));
    }
    testbed->workers[FAIR_LIBRARY_WORKER].has_idle_pool = true;
    free(probes);
}

static bool start_cuda(fair_worker *worker, fair_error *missing) {
    const char *other = getenv("FAIRSPEED_DEVICE");
    set_path(&worker->start,
             other ? fair_format("%s", other) : fair_installed_path("lib/fairspeed/cuda.so"));
    return other || access(worker->start.path, F_OK) == 0
               ? fair_worker_start(worker, missing)
               : fair_cannot(missing, "this fairspeed was built without the CUDA toolkit");
}

static bool start_opencl(fair_worker *worker, fair_error *missing) {
    set_path(&worker->start, fair_installed_path("lib/fairspeed/libopencl_device.so"));
    return access(worker->start.path, F_OK) == 0
               ? fair_worker_start(worker, missing)
               : fair_cannot(missing, "this fairspeed was built without OpenCL");
}

/* A card that CUDA has, and cannot open, is not looked for again. */
static bool start_either(fair_worker *worker, fair_error *missing) {
    fair_error no_cuda = {0};
    const bool started = start_cuda(worker, &no_cuda);
    if (started || worker->greeting.start.device_count > 0 || getenv("FAIRSPEED_DEVICE")) {
        *missing = no_cuda;
        return started;
    }
    fair_error no_opencl = {0};
    if (start_opencl(worker, &no_opencl)) {
        if (!worker->greeting.start.device.is_cpu)
            return true;
        fair_worker_stop(worker);
        fair_cannot(&no_opencl, "OpenCL offers only a CPU, which --backend opencl would use");
    }
    return fair_cannot(missing, "%s; %s", no_cuda.message, no_opencl.message);
}

static bool find_gpu(fair_testbed *testbed, const fair_testbed_options *options,
                     fair_error *error) {
    static const struct {
        const char *name;
        bool (*start)(fair_worker *worker, fair_error *missing);
        bool must_find;
    } backends[] = {
        {"cuda", start_cuda, true}, {"opencl", start_opencl, true}, {"auto", start_either}};
    int chosen = 0;
    while (options->backend && strcmp(options->backend, backends[chosen].name) != 0)
        if (++chosen == FAIR_COUNT_OF(backends))
            return fair_bad_input(error, "--backend takes cuda or opencl, not '%s'",
                                  options->backend);

    fair_worker *worker = &testbed->workers[FAIR_DEVICE_WORKER];
    fair_error missing = {0};
    testbed->has_gpu = options->cpu_only ? fair_cannot(&missing, "only the CPU was asked for")
                                         : backends[chosen].start(worker, &missing);
    if (testbed->has_gpu) {
        testbed->gpu = worker->greeting.start.device;
        return true;
    }
    snprintf(testbed->why_no_gpu, sizeof testbed->why_no_gpu, "%s", missing.message);
    if (options->device >= 0)
        return fair_bad_input(error, "--device %d: %s", (int)options->device, missing.message);
    return !options->backend || !backends[chosen].must_find ||
           fair_cannot(error, "--backend %s: %s", options->backend, missing.message);
}

fair_testbed *fair_testbed_open(const fair_testbed_options *options, fair_error *error) {
    fair_testbed *testbed = fair_allocate(1, sizeof *testbed);
    if ((testbed->isa = fair_isa_choose(options->isa, error)) &&
        fair_topology_load(&testbed->topology, error)) {
        testbed->threads = options->threads ? (int)options->threads : testbed->topology.cores;
        testbed->has_smaller_teams =
            !options->threads &&
            fair_topology_stronger_cores(&testbed->topology, testbed->threads) > 0;
        fair_limit_cpus(
            testbed->topology.cores); /* checking must not use up a quota before a call */
        plan_workers(testbed, options);
        if (fair_worker_start(&testbed->workers[FAIR_PINNED_WORKER], error) &&
            find_gpu(testbed, options, error))
            return testbed;
    }
    fair_testbed_close(testbed);
    return NULL;
}

fair_worker *fair_testbed_add_worker(fair_testbed *testbed, fair_worker_kind kind) {
    fair_worker *worker = fair_allocate(1, sizeof *worker);
    worker->start = testbed->workers[kind].start;
    testbed->extra_workers =
        fair_grow(testbed->extra_workers, testbed->extra_count, sizeof(fair_worker *));
    return testbed->extra_workers[testbed->extra_count++] = worker;
}

fair_worker *fair_testbed_smaller_team(fair_testbed *testbed, fair_worker *worker) {
    const int threads = fair_topology_stronger_cores(&testbed->topology, worker->start.threads);
    if (testbed->has_smaller_teams && threads > 0 && !worker->smaller) {
        worker->smaller = fair_testbed_add_worker(testbed, worker->start.worker_kind);
        worker->smaller->start.threads = threads;
        worker->smaller->has_idle_pool = worker->has_idle_pool;
    }
    return worker->smaller;
}

void fair_testbed_refresh(fair_testbed *testbed) {
    for (size_t i = 0; i < testbed->extra_count; i++)
        fair_worker_stop(testbed->extra_workers[i]);
    for (int kind = 0; kind < FAIR_WORKER_KINDS; kind++)
        fair_worker_stop(&testbed->workers[kind]);
}

void fair_testbed_close(fair_testbed *testbed) {
    if (!testbed)
        return;
    fair_testbed_refresh(testbed);
    for (size_t i = 0; i < testbed->extra_count; i++)
        free(testbed->extra_workers[i]);
    free(testbed->extra_workers);
    fair_topology_free(&testbed->topology);
    free(testbed);
}

void fair_testbed_forget(fair_testbed *testbed, const fair_instance *instance) {
    for (size_t i = 0; i < testbed->extra_count; i++)
        fair_worker_forget(testbed->extra_workers[i], instance);
    for (int kind = 0; kind < FAIR_WORKER_KINDS; kind++)
        fair_worker_forget(&testbed->workers[kind], instance);
}

const char *fair_testbed_target(const fair_testbed *testbed, fair_worker_kind kind) {
    const char *const targets[] = {[FAIR_PINNED_WORKER] = testbed->isa,
                                   [FAIR_LIBRARY_WORKER] = "library",
                                   [FAIR_DEVICE_WORKER] = testbed->gpu.target};
    return targets[kind];
}

bool fair_testbed_has_room(const fair_testbed *testbed, const fair_instance *instance,
                           fair_error *error) {
    /* The parent has the inputs and the answers. Each worker has the arrays and a copy of the
     * outputs, and the GPU's has the arrays twice: pinned and pageable. */
    const double arrays = (double)instance->input_bytes + (double)instance->output_bytes;
    const double parent =
        (double)instance->input_bytes + (double)instance->expected_count * sizeof(fair_expected);
    const double worker = arrays + (double)instance->output_bytes;

    /* Slices add up to a third of one copy, and the probes take up to a quarter of the memory. */
    const double probes =
        fmin((double)testbed->topology.memory_bytes / 4, probe_bytes_per_thread * testbed->threads);
    const double host =
        probes + (parent + worker) / 3 + parent +
        (testbed->has_smaller_teams ? 2 : 1) * (2 + (double)testbed->extra_count) * worker +
        (testbed->has_gpu ? worker + arrays : 0);
    const char *name = instance->problem.workload->name;
    if (host > (double)testbed->topology.memory_bytes)
        return fair_bad_input(
            error, "%s: this size is too big for memory: it needs %s, and %s is free", name,
            fair_bytes(host).text, fair_bytes((double)testbed->topology.memory_bytes).text);

    /* Two layouts of the arrays, and an eighth of the memory for clearing the cache. */
    const double device = 2 * arrays + (double)testbed->gpu.free_bytes / 8;
    if (testbed->has_gpu && device > (double)testbed->gpu.free_bytes)
        return fair_bad_input(
            error, "%s: this size is too big for the GPU's memory: it needs %s, and %s is free",
            name, fair_bytes(device).text, fair_bytes((double)testbed->gpu.free_bytes).text);
    return true;
}

bool fair_testbed_probe(fair_testbed *testbed, fair_side side, fair_probe_kind kind,
                        size_t working_set_bytes, double *billions, fair_error *error) {
    fair_worker *worker =
        &testbed->workers[side == FAIR_GPU ? FAIR_DEVICE_WORKER : FAIR_PINNED_WORKER];
    fair_request request = {
        .kind = FAIR_ASK_PROBE, .probe = kind, .working_set_bytes = working_set_bytes};
    fair_reply reply;
    const bool ok = fair_worker_expect(worker, &request, &reply, error);
    *billions = 1e-9 * reply.rate;
    return ok;
}

fair_probe_kind fair_probe_like(const fair_instance *instance) {
    double updated_bytes = 0;
    for (int i = 0; i < instance->array_count; i++)
        if (instance->arrays[i].access == FAIR_IN_OUT)
            updated_bytes += (double)fair_array_bytes(&instance->arrays[i]);
    const double written_bytes = (double)instance->output_bytes;
    const double written_share = written_bytes / (written_bytes + (double)instance->input_bytes);
    if (written_share < 0.05)
        return FAIR_PROBE_READ;
    if (updated_bytes > written_bytes / 2)
        return FAIR_PROBE_UPDATE;
    return written_share > 0.4 ? FAIR_PROBE_COPY : FAIR_PROBE_TRIAD;
}

static json_t *cuda_version(int version) {
    return version ? fair_json_format("%d.%d", version / 1000, version % 1000 / 10) : json_null();
}

static json_t *known(int value) {
    return value > 0 ? json_integer(value) : json_null();
}

bool fair_is_opencl(const fair_device_info *gpu) {
    return strcmp(gpu->target, "opencl") == 0;
}

const char *fair_device_noun(bool is_cpu) {
    return is_cpu ? "CPU device" : "GPU";
}

json_t *fair_gpu_json(const fair_device_info *gpu) {
    json_t *entry = json_pack(
        "{s:o, s:i, s:b, s:o, s:i, s:I, s:o, s:o, s:o}", "name", fair_json_text(gpu->name), "index",
        gpu->index, "simulated", gpu->simulated, "compute_capability",
        fair_is_opencl(gpu)
            ? json_null()
            : fair_json_format("%d.%d", gpu->capability_major, gpu->capability_minor),
        "multiprocessors", gpu->multiprocessors, "memory_bytes", (json_int_t)gpu->memory_bytes,
        "cache_bytes", gpu->cache_bytes ? json_integer((json_int_t)gpu->cache_bytes) : json_null(),
        "driver_cuda", cuda_version(gpu->driver_version), "runtime_cuda",
        cuda_version(gpu->runtime_version));
    json_object_set_new(entry, "backend", json_string(fair_is_opencl(gpu) ? "opencl" : "cuda"));
    json_object_set_new(entry, "is_cpu", json_boolean(gpu->is_cpu));
    json_object_set_new(entry, "core_mhz", known(gpu->core_mhz));
    json_object_set_new(entry, "memory_mhz", known(gpu->memory_mhz));
    json_object_set_new(entry, "bus_bits", known(gpu->bus_bits));
    json_object_set_new(entry, "ecc", json_boolean(gpu->ecc));
    json_object_set_new(entry, "power_limit_w", known(gpu->power_limit_w));
    json_object_set_new(entry, "pcie_generation", known(gpu->pcie_generation));
    json_object_set_new(entry, "pcie_lanes", known(gpu->pcie_lanes));
    json_object_set_new(entry, "bus_id", fair_json_text(*gpu->bus_id ? gpu->bus_id : NULL));
    return entry;
}

static json_t *describe_gpu(const fair_testbed *testbed) {
    json_t *gpu = fair_gpu_json(&testbed->gpu);
    json_object_set_new(
        gpu, "startup_s",
        fair_json_number(testbed->workers[FAIR_DEVICE_WORKER].greeting.start.startup_s));
    return gpu;
}

json_t *fair_testbed_cpu_json(const fair_testbed *testbed) {
    json_t *cpu = fair_topology_json(&testbed->topology), *binding = json_array();
    const int *observed = testbed->workers[FAIR_PINNED_WORKER].greeting.start.cpus;
    for (int thread = 0; thread < testbed->threads; thread++)
        json_array_append_new(binding,
                              observed[thread] < 0 ? json_null() : json_integer(observed[thread]));
    json_object_set_new(cpu, "isa", json_string(testbed->isa));
    if (strcmp(testbed->isa, "avx512") == 0 && amx_is_present())
        json_object_set_new(cpu, "fp16_multiple", json_integer(FAIR_AMX_MULTIPLE));
    json_object_set_new(cpu, "threads", json_integer(testbed->threads));
    json_object_set_new(cpu, "binding", binding);
    return cpu;
}

void fair_testbed_describe(const fair_testbed *testbed, json_t *document) {
    struct utsname system;
    uname(&system);
    json_t *machine = json_object_get(document, "machine");
    json_object_set_new(machine, "cpu", fair_testbed_cpu_json(testbed));
    json_object_set_new(machine, "gpu", json_null());
    if (testbed->has_gpu)
        json_object_set_new(machine, testbed->gpu.is_cpu ? "cpu_device" : "gpu",
                            describe_gpu(testbed));
    json_object_set_new(
        machine, "system",
        fair_json_format("%s %s %s", system.sysname, system.release, system.machine));
    json_object_set_new(machine, "compiler", fair_json_text(FAIR_COMPILER));

    if (testbed->threads > testbed->topology.cores)
        fair_document_not_checked(document, "the CPU at its best",
                                  "--threads %d is more than the allowed cores, %d. That can slow "
                                  "the CPU's code, and so raise every speedup",
                                  testbed->threads, testbed->topology.cores);
    if (!testbed->has_gpu)
        fair_document_not_checked(document, "the GPU", "%s", testbed->why_no_gpu);
    else if (testbed->gpu.is_cpu)
        fair_document_not_checked(
            document, "the GPU", "OpenCL offers none, so it ran on the CPU: %s", testbed->gpu.name);
    else if (testbed->gpu.simulated)
        fair_document_not_checked(
            document, "the GPU",
            "a test double stood in for it, so its times are not measurements");
}
