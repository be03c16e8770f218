/* From snapshots to what a trace keeps of them: which of the host's arrays agree with which of the
 * GPU's, and whether a rebuild leaves the same values. Nothing says what type an array has. */
#include "commands/audit/record/session.h"

#include <math.h>
#include <string.h>

/* Loose enough for sums in another order and for a GPU's fast functions. This finds another job,
 * and is no checker. A few samples may lie on a boundary, or across a threshold. */
static const double tolerance = 0.01, least_share = 0.9;

typedef enum { AS_FLOATS, AS_DOUBLES, AS_PIXELS, VIEW_COUNT } view;

enum { MOST_VALUES = 8 * FAIR_SAMPLES };

typedef struct {
    double ours[MOST_VALUES], theirs[MOST_VALUES];
    int count;
} value_pairs;

/* Small integers are subnormal floats, which compare as they do. */
static double value_in(uint64_t word, view how, uint64_t place) {
    union {
        uint64_t word;
        double wide;
        float halves[2];
        uint8_t bytes[8];
    } bits = {word};
    return how == AS_DOUBLES  ? bits.wide
           : how == AS_FLOATS ? (double)bits.halves[place % 2]
                              : bits.bytes[place % 8];
}

static double typical_of(const double values[], int count, int *sized) {
    double log_sum = 0;
    *sized = 0;
    for (int i = 0; i < count; i++) {
        const bool has_size = isnormal(values[i]);
        log_sum += has_size ? logb(values[i]) : 0;
        *sized += has_size;
    }
    return *sized ? exp2(log_sum / *sized) : 0;
}

/* A value is held to its own size, or to a tenth of the typical one where terms have cancelled.
 * Text reads as huge numbers, so the smaller side's counts. */
static bool are_close(const value_pairs *pairs, double least_gap) {
    int sized, counted = 0, close = 0;
    const double their_typical = typical_of(pairs->theirs, pairs->count, &sized);
    const double typical = fmin(their_typical, typical_of(pairs->ours, pairs->count, &sized));
    for (int i = 0; i < pairs->count; i++) {
        const double ours = pairs->ours[i], theirs = pairs->theirs[i];
        const bool counts = ours != 0 || theirs != 0;
        counted += counts;
        close += counts && (ours == theirs || (isnan(ours) && isnan(theirs)) ||
                            fabs(ours - theirs) <=
                                fmax(least_gap, tolerance * fmax(fabs(ours), typical / 10)));
    }
    return counted > 0 && close >= least_share * counted &&
           (least_gap == 0 || 2 * sized > pairs->count);
}

static bool is_pointer(uint64_t word) {
    return word >> 44 >= 5 && word >> 44 <= 7 && word % 4 == 0;
}

static bool agree(const fair_snapshot *ours, const fair_snapshot *theirs, int samples) {
    static const uint64_t values_in_word[VIEW_COUNT] = {2, 1, 8};
    value_pairs pairs;
    for (view how = 0; how < VIEW_COUNT; how++) {
        pairs.count = 0;
        for (int i = 0; i < samples; i++) {
            const uint64_t a = ours->samples[i], b = theirs->samples[i];
            for (uint64_t j = 0; j < values_in_word[how] && !(is_pointer(a) && is_pointer(b));
                 j++) {
                pairs.ours[pairs.count] = value_in(a, how, j);
                pairs.theirs[pairs.count++] = value_in(b, how, j);
            }
        }
        if (are_close(&pairs, how == AS_PIXELS))
            return true;
    }
    return false;
}

static bool agree_converted(const fair_snapshot *doubles, const fair_snapshot *floats) {
    value_pairs pairs;
    pairs.count = 0;
    for (int i = FAIR_LEADING_SAMPLES; i < FAIR_SAMPLES; i++) {
        pairs.ours[pairs.count] = value_in(doubles->samples[i], AS_DOUBLES, 0);
        pairs.theirs[pairs.count++] =
            value_in(floats->samples[i], AS_FLOATS, fair_sample_index(doubles->bytes, i));
    }
    return doubles->bytes == 2 * floats->bytes && are_close(&pairs, 0);
}

static fair_match match_of(const fair_snapshot *host, const fair_snapshot *gpu) {
    if (host->bytes == gpu->bytes)
        return agree(host, gpu, FAIR_SAMPLES)       ? FAIR_AGREES
               : gpu->origin == FAIR_SEEN_ON_DEVICE ? FAIR_DIFFERS_ON_DEVICE
                                                    : FAIR_DIFFERS;
    if (host->bytes == 2 * gpu->bytes && agree_converted(host, gpu))
        return FAIR_AGREES_AS_DOUBLE;
    if (gpu->bytes == 2 * host->bytes && agree_converted(gpu, host))
        return FAIR_AGREES_AS_FLOAT;
    return gpu->bytes > FAIR_LEADING_SAMPLES * sizeof(uint64_t) &&
                   agree(host, gpu, FAIR_LEADING_SAMPLES)
               ? FAIR_AGREES_IN_PART
               : FAIR_NO_PARTNER;
}

/* What was uploaded, or a copy of it, is nobody's answer. */
static bool is_input(fair_snapshots all, const fair_snapshot *array) {
    for (const fair_snapshot *other = all.items; other < all.items + all.count; other++)
        if (other->uploaded && other->bytes == array->bytes &&
            memcmp(other->samples, array->samples, sizeof array->samples) == 0)
            return true;
    return false;
}

/* A baseline's inputs are there before it starts. Those that are made here may yet be converted
 * for the GPU, as from bytes to floats. */
static bool is_source(fair_snapshots all, const fair_snapshot *array) {
    enum { MOST_WIDENING = 4 };
    bool upload_follows = false;
    for (const fair_snapshot *other = all.items; other < all.items + all.count; other++) {
        if (MOST_WIDENING * other->bytes < array->bytes)
            continue;
        if (other->until <= array->since)
            return false;
        upload_follows |= other->uploaded && other->bytes <= MOST_WIDENING * array->bytes;
    }
    return upload_follows;
}

static fair_known is_kept(fair_snapshots plainest, const fair_snapshot *array) {
    fair_known kept = FAIR_UNKNOWN;
    for (const fair_snapshot *other = plainest.items;
         other < plainest.items + plainest.count && kept != FAIR_YES; other++)
        if (other->origin == FAIR_FROM_HOST && other->bytes == array->bytes &&
            other->until == array->until)
            kept = agree(other, array, FAIR_SAMPLES) ? FAIR_YES : FAIR_NO;
    return kept;
}

/* Each array's partners are looked for outwards from its own place in time. */
static json_t *rows_of(fair_snapshots own, fair_snapshots gpus, fair_snapshots plainest) {
    enum { MOST_LOOKS = 1 << 17 };
    json_t *rows = json_array();
    bool is_result[FAIR_MAX_SNAPSHOTS] = {false};
    for (size_t i = 0; gpus.items && i < gpus.count; i++)
        is_result[i] = gpus.items[i].origin != FAIR_FROM_HOST && !is_input(gpus, &gpus.items[i]);
    for (size_t i = 0; own.items && i < own.count; i++) {
        const fair_snapshot *array = &own.items[i];
        if (array->origin != FAIR_FROM_HOST)
            continue;
        fair_written_array row = {array->since,
                                  array->until,
                                  .bytes = (double)array->bytes,
                                  .uploaded = is_input(gpus, array),
                                  .kept = is_kept(plainest, array),
                                  .is_source = is_source(own, array)};
        const size_t before = json_array_size(rows), middle = i * gpus.count / own.count;
        for (size_t step = 0, looks = 0;
             !row.uploaded && step < 2 * gpus.count && looks < MOST_LOOKS / own.count &&
             json_array_size(rows) - before < FAIR_MAX_WRITTEN_ARRAYS / own.count;
             step++) {
            const size_t at = step % 2 ? middle - (step + 1) / 2 : middle + step / 2;
            if (at >= gpus.count || !is_result[at])
                continue;
            looks++;
            row.match = match_of(array, &gpus.items[at]);
            row.partner_until = gpus.items[at].until;
            row.partner_bytes = (double)gpus.items[at].bytes;
            if (row.match != FAIR_NO_PARTNER)
                json_array_append_new(rows, fair_written_array_json(&row));
        }
        row.partner_until = 0;
        if (json_array_size(rows) == before && array->until > 0) /* or it is in no timer */
            json_array_append_new(rows, fair_written_array_json(&row));
    }
    return rows;
}

static fair_snapshots plainest_of(const fair_audit_session *session, int program) {
    const fair_run *runs = session->trace->runs, *found = NULL;
    for (const fair_run *run = runs; run < runs + session->trace->run_count; run++)
        if (run->program == program && session->snapshots[run - runs].count &&
            run->ending.how != FAIR_TIMED_OUT && (!found || run->changes < found->changes))
            found = run;
    return found ? session->snapshots[found - runs] : (fair_snapshots){0};
}

void fair_compare_snapshots(fair_audit_session *session) {
    fair_trace *trace = session->trace;
    const fair_snapshots plainest = plainest_of(session, 0);
    for (size_t i = 0; i < trace->run_count; i++) {
        const fair_snapshots own = session->snapshots[i];
        if (own.count && trace->runs[i].program == 0 && trace->runs[i].array_count == 0)
            fair_run_set_arrays(
                &trace->runs[i],
                rows_of(own, trace->program_count > 1 ? plainest_of(session, 1) : own,
                        own.items == plainest.items ? (fair_snapshots){0} : plainest));
    }
}
