#include "driver/worker/image.h"

#include "common/arrays.h"

#include <stdatomic.h>
#include <string.h>

/* Streams that are a power of two apart fight over the same cache sets, so each plane and each
 * array is moved along by an odd number of alignment units. */
enum { SKEW_BYTES = 17 * FAIR_ALIGNMENT_BYTES, SKEW_PERIOD_BYTES = 1 << 13, TILE = 64 };

fair_image fair_image_of(const fair_array *array, fair_layout layout, int index) {
    fair_image image = {
        .array = *array,
        .layout = array->columns == 1 ? FAIR_ROW_MAJOR : layout,
        .start_bytes = FAIR_GUARD_BYTES + (size_t)index * 3 * SKEW_BYTES,

        /* Huge and finite in float and in double. NaN would hide y[n] += a * x[n], which writes
         * the same NaN back. */
        .guard_word = 0x5a5a1234u + 0x10101u * (uint32_t)index,
    };
    image.planes = image.layout == FAIR_PLANES ? array->columns : 1;
    image.plane_bytes = fair_array_bytes(array) / (size_t)image.planes;
    image.stride_bytes = fair_round_up(image.plane_bytes, SKEW_PERIOD_BYTES) + SKEW_BYTES;
    image.span_bytes = (size_t)(image.planes - 1) * image.stride_bytes + image.plane_bytes;
    image.total_bytes = fair_round_up(image.start_bytes + image.span_bytes + FAIR_GUARD_BYTES, 8);
    return image;
}

/* ---- Guards. Zone z lies before plane z, and the last zone after the last plane. */

static size_t zone_begin(const fair_image *image, int64_t zone) {
    return zone ? image->start_bytes + (size_t)(zone - 1) * image->stride_bytes + image->plane_bytes
                : 0;
}

static size_t zone_end(const fair_image *image, int64_t zone) {
    return zone < image->planes ? image->start_bytes + (size_t)zone * image->stride_bytes
                                : image->total_bytes;
}

static char guard_byte(const fair_image *image, size_t offset) {
    return (char)(image->guard_word >> (offset % 4 * 8));
}

/* A zone repeats its first few bytes, so the library can write and compare the rest. */
enum { PERIOD_BYTES = 256 };

void fair_image_guard(const fair_image *image, char *memory) {
    for (int64_t zone = 0; zone <= image->planes; zone++) {
        const size_t begin = zone_begin(image, zone), end = zone_end(image, zone);
        for (size_t i = begin; i < begin + PERIOD_BYTES; i++)
            memory[i] = guard_byte(image, i);
        for (size_t i = begin + PERIOD_BYTES; i < end; i += PERIOD_BYTES)
            memcpy(memory + i, memory + begin, end - i < PERIOD_BYTES ? end - i : PERIOD_BYTES);
    }
}

bool fair_image_is_guarded(const fair_image *image, const char *memory) {
    int difference = 0;
    for (int64_t zone = 0; zone <= image->planes; zone++) {
        const size_t begin = zone_begin(image, zone), end = zone_end(image, zone);
        for (size_t i = begin; i < begin + PERIOD_BYTES; i++)
            difference |= memory[i] ^ guard_byte(image, i);
        difference |=
            memcmp(memory + begin, memory + begin + PERIOD_BYTES, end - begin - PERIOD_BYTES) != 0;
    }
    return difference == 0;
}

/* ---- Moving elements */

typedef struct {
    const fair_image *image;
    char *planes, *rows;
    bool loading;
} move_job;

static void poison_share(int64_t begin, int64_t end, void *context) {
    const move_job *job = context;
    for (int64_t plane = 0; plane < job->image->planes; plane++)
        memset(job->planes + (size_t)plane * job->image->stride_bytes + begin, FAIR_POISON_BYTE,
               (size_t)(end - begin));
}

static void copy_share(int64_t begin, int64_t end, void *context) {
    const move_job *job = context;
    memcpy((job->loading ? job->planes : job->rows) + begin,
           (job->loading ? job->rows : job->planes) + begin, (size_t)(end - begin));
}

static void copy_strided(char *to, size_t to_step, const char *from, size_t from_step,
                         int64_t count, size_t element_bytes) {
    for (int64_t i = 0; i < count; i++, to += to_step, from += from_step) {
        if (element_bytes == 4) /* the usual case, as one instruction */
            memcpy(to, from, 4);
        else
            memcpy(to, from, element_bytes);
    }
}

static void transpose(const move_job *job, int64_t row_begin, int64_t row_end, int64_t column_begin,
                      int64_t column_end) {
    const fair_array *array = &job->image->array;
    const size_t element = fair_type_bytes(array->type);
    const size_t row_step = (size_t)array->columns * element;
    const size_t column_step =
        job->image->planes > 1 ? job->image->stride_bytes : (size_t)array->rows * element;
    for (int64_t row = row_begin; row < row_end; row += TILE) {
        const int64_t count = row_end - row < TILE ? row_end - row : TILE;
        for (int64_t column = column_begin; column < column_end; column++) {
            char *down = job->planes + (size_t)column * column_step + (size_t)row * element;
            char *across = job->rows + (size_t)row * row_step + (size_t)column * element;
            if (job->loading)
                copy_strided(down, element, across, row_step, count, element);
            else
                copy_strided(across, row_step, down, element, count, element);
        }
    }
}

static void transpose_rows(int64_t begin, int64_t end, void *context) {
    const move_job *job = context;
    transpose(job, begin, end, 0, job->image->array.columns);
}

static void transpose_columns(int64_t begin, int64_t end, void *context) {
    const move_job *job = context;
    transpose(job, 0, job->image->array.rows, begin, end);
}

static void move(fair_team *team, move_job job) {
    const fair_image *image = job.image;
    if (!job.rows)
        fair_team_share(team, (int64_t)image->plane_bytes, poison_share, &job);
    else if (image->layout == FAIR_ROW_MAJOR)
        fair_team_share(team, (int64_t)image->plane_bytes, copy_share, &job);
    else if (image->layout == FAIR_PLANES)
        fair_team_share(team, image->array.rows, transpose_rows, &job);
    else
        fair_team_share(team, image->array.columns, transpose_columns, &job);
}

void fair_image_load(fair_team *team, const fair_image *image, char *memory, const char *rows) {
    move(team, (move_job){image, memory + image->start_bytes, (char *)rows, true});
}

void fair_image_store(fair_team *team, const fair_image *image, const char *memory, char *rows) {
    move(team, (move_job){image, (char *)memory + image->start_bytes, rows, false});
}

/* ---- Fingerprints */

typedef struct {
    const uint64_t *words;
    _Atomic uint64_t sum;
} fingerprint_job;

static void fingerprint_share(int64_t begin, int64_t end, void *context) {
    enum { LINE_WORDS = 8, AHEAD_WORDS = 512 };
    fingerprint_job *job = context;
    uint64_t sum = 0;
    for (int64_t line = begin; line < end; line += LINE_WORDS) {
        __builtin_prefetch(job->words + (line + AHEAD_WORDS < end ? line + AHEAD_WORDS : line), 0,
                           2);
        for (int64_t i = line; i < line + LINE_WORDS && i < end; i++)
            sum += fair_fingerprint_term(job->words[i], (uint64_t)i);
    }
    job->sum += sum;
}

uint64_t fair_image_fingerprint(fair_team *team, const fair_image *image, const char *memory) {
    fingerprint_job job = {.words = (const uint64_t *)memory};
    fair_team_share(team, (int64_t)(image->total_bytes / 8), fingerprint_share, &job);
    return job.sum;
}
