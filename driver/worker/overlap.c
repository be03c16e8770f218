#include "driver/worker/overlap.h"

#include "common/arrays.h"

typedef struct {
    int64_t first, count;
} rows;

/* Each starts at a multiple of the alignment, so its pointers are aligned whatever the type. */
static rows chunk_at(const fair_call *whole, int chunks, int64_t first) {
    const int64_t even =
        (int64_t)fair_round_up((size_t)((whole->size[0] - 1) / chunks + 1), FAIR_ALIGNMENT_BYTES);
    const int64_t left = whole->size[0] - first;
    return (rows){first, left < even ? left : even};
}

size_t fair_overlap_scratch_bytes(const fair_implementation *implementation, const fair_call *whole,
                                  int chunks) {
    size_t most = 0;
    fair_call call = *whole;
    for (int64_t first = 0; implementation->scratch_bytes && first < whole->size[0];
         first += call.size[0]) {
        call.size[0] = chunk_at(whole, chunks, first).count;
        const size_t bytes = implementation->scratch_bytes(&call);
        most = bytes > most ? bytes : most;
    }
    return most;
}

static size_t row_bytes(const fair_image *image) {
    return image->plane_bytes / (size_t)image->array.rows;
}

static const char *copy_rows(const fair_device *device, fair_lane lane, const fair_buffer *buffer,
                             rows part) {
    const fair_image *image = &buffer->image;
    const size_t offset = image->start_bytes + (size_t)part.first * row_bytes(image);
    char *host = buffer->pinned + offset, *gpu = buffer->working + offset;
    const fair_pieces planes = {(size_t)image->planes, (size_t)part.count * row_bytes(image),
                                image->stride_bytes};
    return lane == FAIR_UPLOADS ? device->copy_in_lane(lane, gpu, host, planes)
                                : device->copy_in_lane(lane, host, gpu, planes);
}

/* Moves the chunk's rows of each split array, and with the first chunk the other inputs whole. */
static const char *copy_chunk(const fair_device *device, fair_lane lane,
                              const fair_call_buffers *arrays, rows chunk) {
    const char *failure = NULL;
    for (int i = 0; i < arrays->count && !failure; i++) {
        const fair_buffer *buffer = arrays->buffers[i];
        const fair_array *array = &buffer->image.array;
        const bool travels = lane == FAIR_UPLOADS ? buffer->source != NULL : buffer->result != NULL;
        if (travels && (array->split || chunk.first == 0))
            failure =
                copy_rows(device, lane, buffer, array->split ? chunk : (rows){0, array->rows});
    }
    return failure;
}

static fair_call call_on(const fair_call *whole, const fair_call_buffers *arrays, rows chunk) {
    fair_call call = *whole;
    call.size[0] = chunk.count;
    for (int i = 0; i < arrays->count; i++)
        if (arrays->buffers[i]->image.array.split)
            call.array[i] =
                (char *)call.array[i] + (size_t)chunk.first * row_bytes(&arrays->buffers[i]->image);
    return call;
}

const char *fair_overlap_queue(const fair_device *device, const fair_implementation *implementation,
                               const fair_call *whole, const fair_call_buffers *arrays,
                               int chunks) {
    const char *failure = device->follow(FAIR_UPLOADS, FAIR_LAUNCHES);
    for (rows chunk = chunk_at(whole, chunks, 0); chunk.count > 0 && !failure;
         chunk = chunk_at(whole, chunks, chunk.first + chunk.count)) {
        if ((failure = copy_chunk(device, FAIR_UPLOADS, arrays, chunk)) ||
            (failure = device->follow(FAIR_LAUNCHES, FAIR_UPLOADS)))
            break;
        const fair_call call = call_on(whole, arrays, chunk);
        implementation->run(&call);
        if (!(failure = device->follow(FAIR_DOWNLOADS, FAIR_LAUNCHES)))
            failure = copy_chunk(device, FAIR_DOWNLOADS, arrays, chunk);
    }
    return failure ? failure : device->follow(FAIR_LAUNCHES, FAIR_DOWNLOADS);
}
