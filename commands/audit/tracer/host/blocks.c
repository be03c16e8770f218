/* The program's arrays: what CUDA allocates, and while answers are observed its larger blocks of
 * the heap and its static arrays. */
#include "commands/audit/tracer/host/tracer.h"

#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LEAST_ARRAY_BYTES = 128 };

static fair_array_block blocks[FAIR_MAX_BLOCKS];
static size_t block_count;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

/* With no room left, the largest stay. */
void fair_add_block(const void *start, size_t bytes, fair_block_kind kind) {
    pthread_mutex_lock(&lock);
    fair_tracer_log->block_count++;
    fair_array_block *slot = block_count < FAIR_MAX_BLOCKS ? &blocks[block_count++] : NULL;
    if (!slot) {
        for (fair_array_block *other = slot = blocks; other < blocks + block_count; other++)
            slot = other->bytes < slot->bytes ? other : slot;
        slot = slot->bytes < bytes ? slot : NULL;
    }
    if (slot) {
        *slot = (fair_array_block){(char *)start, bytes, kind};
        fair_first_look(slot);
    }
    pthread_mutex_unlock(&lock);
}

void fair_remove_block(const void *start) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < block_count; i++) {
        if (blocks[i].start == start) {
            fair_last_look(&blocks[i]);
            blocks[i--] = blocks[--block_count];
        }
    }
    pthread_mutex_unlock(&lock);
}

fair_array_block *fair_block_at(const void *address) {
    fair_array_block *found = NULL;
    pthread_mutex_lock(&lock);
    for (fair_array_block *block = blocks; block < blocks + block_count; block++)
        if ((uintptr_t)address - (uintptr_t)block->start < block->bytes &&
            (!found || block->kind > found->kind))
            found = block;
    pthread_mutex_unlock(&lock);
    return found;
}

void fair_each_block(fair_block_visitor *visit, void *context) {
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < block_count; i++)
        visit(&blocks[i], context);
    pthread_mutex_unlock(&lock);
}

static bool is_child; /* so the loader's lock may be held by a thread that is gone */

static void unlock_in_child(void) {
    is_child = true;
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

/* ---- The heap */

static FAIR_PER_THREAD bool finding; /* dlsym may allocate, and does without */

static void *added(void *start, size_t bytes, uintptr_t caller) {
    if (fair_tracer_observes && start && bytes >= LEAST_ARRAY_BYTES && !fair_looking_away &&
        (is_child || !fair_tracer_is_driver(caller)))
        fair_add_block(start, bytes, FAIR_HOST_BLOCK);
    return start;
}

static void removing(void *start) {
    if (fair_tracer_observes && malloc_usable_size(start) >= LEAST_ARRAY_BYTES)
        fair_remove_block(start);
}

#define ALLOCATOR(type, symbol, parameters, failure)                                               \
    typedef type hidden_function parameters;                                                       \
    static hidden_function *next;                                                                  \
    if (!next && !finding) {                                                                       \
        static fair_any_function *_Atomic found;                                                   \
        finding = true;                                                                            \
        next = (hidden_function *)fair_tracer_next(&found, #symbol, 0);                            \
        finding = false;                                                                           \
    }                                                                                              \
    if (!next)                                                                                     \
    return failure

FAIR_REPLACE(void *, malloc, (size_t bytes)) {
    ALLOCATOR(void *, malloc, (size_t), NULL);
    return added(next(bytes), bytes, FAIR_CALLER());
}

#define TRACE_ALLOCATION(symbol, bytes)                                                            \
    FAIR_REPLACE(void *, symbol, (size_t first, size_t second)) {                                  \
        ALLOCATOR(void *, symbol, (size_t, size_t), NULL);                                         \
        return added(next(first, second), bytes, FAIR_CALLER());                                   \
    }

TRACE_ALLOCATION(calloc, first *second)
TRACE_ALLOCATION(aligned_alloc, second)
TRACE_ALLOCATION(memalign, second)

FAIR_REPLACE(int, posix_memalign, (void **start, size_t alignment, size_t bytes)) {
    ALLOCATOR(int, posix_memalign, (void **, size_t, size_t), -1);
    const int result = next(start, alignment, bytes);
    added(result == 0 ? *start : NULL, bytes, FAIR_CALLER());
    return result;
}

FAIR_REPLACE(void *, realloc, (void *old, size_t bytes)) {
    ALLOCATOR(void *, realloc, (void *, size_t), NULL);
    removing(old);
    return added(next(old, bytes), bytes, FAIR_CALLER());
}

FAIR_REPLACE(void, free, (void *start)) {
    ALLOCATOR(void, free, (void *), );
    removing(start);
    next(start);
}

/* ---- Static arrays, from the executable's symbols */

static int find_bias(struct dl_phdr_info *module, size_t bytes, void *bias) {
    (void)bytes;
    *(uintptr_t *)bias = module->dlpi_addr;
    return 1;
}

static void add_symbols(const char *file, size_t bytes) {
    const ElfW(Ehdr) *header = (const void *)file;
    const ElfW(Shdr) *sections = (const void *)(file + header->e_shoff);
    uintptr_t bias = 0;
    dl_iterate_phdr(find_bias, &bias);
    if (header->e_shoff + header->e_shnum * sizeof *sections > bytes)
        return;
    for (const ElfW(Shdr) *table = sections; table < sections + header->e_shnum; table++) {
        const ElfW(Sym) *symbol = (const void *)(file + table->sh_offset);
        for (size_t left = table->sh_type == SHT_SYMTAB ? table->sh_size / sizeof *symbol : 0;
             left > 0; left--, symbol++)
            if (ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT &&
                symbol->st_size >= LEAST_ARRAY_BYTES && symbol->st_shndx < header->e_shnum &&
                sections[symbol->st_shndx].sh_flags & SHF_WRITE)
                fair_add_block((void *)(bias + symbol->st_value), symbol->st_size, FAIR_HOST_BLOCK);
    }
}

void fair_add_static_blocks(void) {
    pthread_atfork(NULL, NULL, unlock_in_child);
    const int descriptor = fair_tracer_observes ? open("/proc/self/exe", O_RDONLY | O_CLOEXEC) : -1;
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return;
    char *file = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (file != MAP_FAILED) {
        add_symbols(file, (size_t)status.st_size);
        munmap(file, (size_t)status.st_size);
    }
    close(descriptor);
}
