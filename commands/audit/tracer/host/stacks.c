/* Sites. Many programs read their clock through a helper, so a site is a whole stack. */
#include "commands/audit/tracer/host/tracer.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

enum {
    MAX_DEPTH = 64,
    SITE_SLOTS = 1 << 14,
    MAX_PROBES = 64,
    OWNER_SLOTS = 1 << 10,
    REMEMBERED_STACKS = 64,
    MAX_REMEMBERING_THREADS = 256,
};

static char executable[PATH_MAX];

const char *fair_tracer_start_stacks(void) {
    return readlink("/proc/self/exe", executable, sizeof executable - 1) > 0 ? executable : "";
}

typedef struct {
    uintptr_t address, bias;
    const char *path;
    fair_code_range segment;
} module_search;

static int find_module(struct dl_phdr_info *module, size_t bytes, void *context) {
    (void)bytes;
    module_search *search = context;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            search->bias = module->dlpi_addr;
            search->segment =
                (fair_code_range){module->dlpi_addr + segment->p_vaddr, segment->p_memsz};
            search->path = *module->dlpi_name ? module->dlpi_name : executable;
            return 1;
        }
    }
    return 0;
}

fair_code_range fair_code_around(uintptr_t address) {
    module_search search = {.address = address};
    dl_iterate_phdr(find_module, &search);
    return search.segment;
}

static bool begins_with_any(const char *text, const char *const *prefixes) {
    for (; *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

static bool is_any(const char *text, const char *const *names) {
    while (*names && strcmp(text, *names) != 0)
        names++;
    return *names;
}

/* The module that holds the address, with no path unless it is the program's own. This library is
 * preloaded by a name under /proc. Scripts run compilers as they go. */
static module_search own_module(uintptr_t address) {
    static const char *const folders[] = {"/lib/",         "/lib64/", "/usr/lib/",
                                          "/usr/lib64/",   "/bin/",   "/usr/bin/",
                                          "/usr/libexec/", "/proc/",  NULL};
    static const char *const runtimes[] = {
        "libc.so",  "libstdc++",   "libc++",    "libgomp",   "libomp",    "libiomp",
        "libtbb",   "libmpi",      "libmkl",    "libblis",   "libopen",   "libnv",
        "libcuda.", "libcudart",   "libcupti",  "libcublas", "libcufft",  "libcurand",
        "libcudnn", "libcusparse", "libcusolv", "libnccl",   "libpython", "fairspeed-",
        "ld-linux", "libgfortran", NULL};
    static const char *const tools[] = {"nvcc",      "cicc",    "ptxas",     "cudafe++",
                                        "fatbinary", "nvlink",  "cuobjdump", "nvidia-smi",
                                        "cc1",       "cc1plus", NULL};
    module_search search = {.address = address};
    dl_iterate_phdr(find_module, &search);
    const char *slash = search.path ? strrchr(search.path, '/') : NULL;
    if (!slash || begins_with_any(search.path, folders) ||
        (search.path == executable ? is_any(slash + 1, tools)
                                   : begins_with_any(slash + 1, runtimes)))
        search.path = NULL;
    return search;
}

typedef enum { OF_A_LIBRARY, OF_THE_PROGRAM, OF_THE_DRIVER } owner;

/* Fortran's runtime reads a clock only for system_clock, cpu_time and their kin. */
static owner find_owner(uintptr_t address) {
    static const char *const drivers[] = {"libcuda.", "libcudart.", "libcupti.", "libnvidia-",
                                          NULL};
    module_search search = {.address = address};
    dl_iterate_phdr(find_module, &search);
    const char *name = search.path ? basename(search.path) : "";
    return own_module(address).path || strstr(name, "libgfortran.") == name ? OF_THE_PROGRAM
           : begins_with_any(name, drivers)                                 ? OF_THE_DRIVER
                                                                            : OF_A_LIBRARY;
}

static owner owner_of(uintptr_t address) {
    static _Atomic uintptr_t answers[OWNER_SLOTS]; /* the address, then two bits */
    _Atomic uintptr_t *slot = &answers[address % OWNER_SLOTS];
    uintptr_t answer = *slot;
    if (answer >> 2 != address)
        *slot = answer = address << 2 | find_owner(address);
    return (owner)(answer & 3);
}

/* The native code in Python's process is all libraries'. */
bool fair_tracer_is_own(uintptr_t address) {
    return !fair_is_python_executable(executable) && owner_of(address) == OF_THE_PROGRAM;
}

bool fair_tracer_is_driver(uintptr_t address) {
    return owner_of(address) == OF_THE_DRIVER;
}

bool fair_tracer_is_own_program(void) {
    return own_module(getauxval(AT_PHDR)).path != NULL;
}

/* Unwinding costs a microsecond or more. A stack is the same as before if it has the same top and
 * every return address is still in its place, which takes nanoseconds to see. */
typedef struct {
    const void *top;
    fair_site *site;
    int depth;
    const uintptr_t *places[MAX_DEPTH];
    uintptr_t addresses[MAX_DEPTH];
} stack;

static bool is_current(const stack *known, const void *top) {
    if (known->top != top)
        return false;
    for (int i = 0; i < known->depth; i++)
        if (*known->places[i] != known->addresses[i])
            return false;
    return true;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *context) {
    stack *walked = context;
    int interrupted = 0; /* by a trap, and so not after a call */
    const uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted) + (uintptr_t)interrupted;
    if (!address || walked->depth == MAX_DEPTH)
        return _URC_END_OF_STACK;
    const uintptr_t *place = (const uintptr_t *)_Unwind_GetCFA(frame) - 1;
    if (*place != address)
        walked->top = NULL; /* not where a call pushes it: this stack cannot be recognised */
    walked->places[walked->depth] = place;
    walked->addresses[walked->depth++] = address;
    return _URC_NO_REASON;
}

static uint32_t describe(const stack *walked) {
    char text[FAIR_SITE_TEXT_BYTES] = "";
    size_t used = 0;
    for (int i = 0; i < walked->depth; i++) {
        const module_search module = own_module(walked->addresses[i]);
        if (module.path && used + strlen(module.path) + 20 < sizeof text)
            used += (size_t)snprintf(text + used, sizeof text - used, "%zx %s\n",
                                     (size_t)(module.address - 1 - module.bias), module.path);
    }
    return fair_tracer_add_text(text);
}

static uint64_t mix(uint64_t hash, uint64_t value) {
    return (hash ^ hash >> 29 ^ value) * UINT64_C(0x9e3779b97f4a7c15);
}

static fair_site *site_with(uint64_t hash) {
    static fair_site sites[SITE_SLOTS];
    hash |= 1;
    for (uint64_t probe = 0; probe < MAX_PROBES; probe++) {
        fair_site *site = &sites[((hash >> 40) + probe) % SITE_SLOTS];
        uint64_t held = 0;
        if (atomic_compare_exchange_strong(&site->hash, &held, hash) || held == hash)
            return site;
    }
    return NULL;
}

static fair_site *site_of(const stack *walked) {
    uint64_t hash = 0;
    for (int i = 0; i < walked->depth; i++)
        hash = mix(hash, walked->addresses[i]);
    fair_site *site = site_with(hash);
    if (site && !site->text)
        site->text = describe(walked);
    return site;
}

fair_site *fair_site_with_text(const char *text) {
    uint64_t hash = 0;
    for (const char *at = text; *at; at++)
        hash = mix(hash, (unsigned char)*at);
    fair_site *site = site_with(hash);
    if (site && !site->text)
        site->text = fair_tracer_add_text(text);
    return site;
}

static stack *new_memory(void) {
    static atomic_int threads;
    if (threads >= MAX_REMEMBERING_THREADS)
        return NULL;
    threads++;
    void *memory = mmap(NULL, REMEMBERED_STACKS * sizeof(stack), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

fair_site *fair_tracer_site(void) {
    static FAIR_PER_THREAD stack *remembered;
    static FAIR_PER_THREAD unsigned count;
    const void *top = __builtin_frame_address(0);
    for (unsigned i = 0; i < count && i < REMEMBERED_STACKS; i++)
        if (is_current(&remembered[i], top))
            return remembered[i].site;

    stack walked = {.top = top};
    _Unwind_Backtrace(add_frame, &walked);
    walked.site = site_of(&walked);

    /* The first frame is this function's own call to the unwinder, which is over. */
    walked.places[0] = walked.places[1];
    walked.addresses[0] = walked.addresses[1];
    if (!remembered)
        remembered = new_memory();
    if (remembered && walked.top && walked.depth > 1)
        remembered[count++ % REMEMBERED_STACKS] = walked;
    return walked.site;
}
