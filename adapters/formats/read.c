/* The public readers. Bytes are decoded to UTF-8 (text/), parsed into a seat map (csv/ or pretix/),
 * and then checked and built into a venue (map/). */
#include "csv/read.h"
#include "map/build.h"
#include "map/name_notes.h"
#include "pretix/read.h"
#include "text/decode.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool start(reading *job, const hf_read_options *options, bool has_input, hf_venue **venue)
{
    *job = (reading){.options = options ? *options : (hf_read_options){0}};
    if (venue)
        *venue = NULL;
    if (!venue || !has_input)
        return REFUSE(job, "the input and the place for the venue must not be NULL");
    if (!job->options.allocator.allocate != !job->options.allocator.release)
        return REFUSE(job, "an allocator needs both of its functions");
    uint32_t named = 0;
    for (uint32_t i = 0; i < job->options.column_count; i++) {
        const hf_named_column *columns = job->options.columns;
        if (!columns || !columns[i].header || !hf_column_name(columns[i].column))
            return REFUSE(job, "named column %u needs an hf_column and a header", i);
        if (named & 1U << columns[i].column)
            return REFUSE(job, "the %s column is named twice", hf_column_name(columns[i].column));
        named |= 1U << columns[i].column;
    }
    return true;
}

static bool refuse_size(reading *job)
{
    return REFUSE(job, "the file is larger than the limit of %u bytes (%u MiB)", HF_FILE_MAX_BYTES,
                  HF_FILE_MAX_BYTES >> 20);
}

/* An opening bracket alone does not make a file JSON: the title of a CSV file may be [Draft] or
 * {Hall}. */
static bool is_json(const reading *job, text trimmed)
{
    const text second = hfi_trim(text_after(trimmed, 1), padding_for(job));
    if (trimmed.at[0] == '{')
        return !second.size || strchr("\"}'/", second.at[0]);
    return trimmed.at[0] == '[' && (!second.size || strchr("{[]\"", second.at[0]));
}

static bool list_seats(seat_map *map, text bytes)
{
    text content;
    char *storage;
    bool ok = hfi_decode(map->job, bytes, &content, &storage);
    const text trimmed = hfi_trim(content, padding_for(map->job));
    if (ok && trimmed.size == 0)
        ok = REFUSE(map->job, "the file is empty");
    else if (ok)
        ok =
            is_json(map->job, trimmed) ? hfi_read_pretix(map, content) : hfi_read_csv(map, content);
    free(storage);
    return ok;
}

/* `owned` is the allocation that holds the bytes, or NULL. It is freed as soon as they are parsed,
 * so that the file and the venue are never in memory together. */
static void read_bytes(reading *job, text bytes, void *owned, hf_venue **venue)
{
    seat_map map;
    const bool listed = hfi_map_init(&map, job) && list_seats(&map, bytes);
    free(owned);
    if (listed && hf_venue_create_with(&job->options.allocator, venue) != HF_OK) {
        out_of_memory(job);
    } else if (listed && !(hfi_build_venue(&map, *venue) && hfi_note_doubtful_names(&map))) {
        hf_venue_destroy(*venue);
        *venue = NULL;
    }
    hfi_map_free(&map);
}

/* Destroys *venue unless it has the fingerprint. */
static bool keep_if_same(hf_venue **venue, uint64_t fingerprint)
{
    hf_venue_info info;
    if (hf_venue_get_info(*venue, &info) == HF_OK && info.fingerprint == fingerprint)
        return true;
    hf_venue_destroy(*venue);
    *venue = NULL;
    return false;
}

/* Reads by today's rules and, if they do not give the fingerprint, by those of release 0.1. */
static void reread_bytes(reading *job, text bytes, uint64_t fingerprint, hf_venue **venue)
{
    read_bytes(job, bytes, NULL, venue);
    if (job->status == HF_NO_MEMORY || keep_if_same(venue, fingerprint))
        return;
    reading earlier = {.options = job->options, .as_release_0_1 = true};
    earlier.options.note = NULL;
    read_bytes(&earlier, bytes, NULL, venue);
    if (earlier.status == HF_NO_MEMORY) {
        *job = earlier;
    } else if (keep_if_same(venue, fingerprint)) {
        hfi_note(job,
                 "warning: stored seat numbers depend on how release 0.1 misread this file, so "
                 "that reading is kept; block any seat that does not exist. A new reading %s%s",
                 job->status == HF_OK ? "gives other seats or names" : "refuses it: ",
                 job->error.message);
        job->status = HF_OK;
    } else if (job->status == HF_OK) {
        hfi_record_error(job,
                         "the seat map has changed, so stored seat numbers would name other seats");
        job->status = HF_CHANGED;
    }
}

static bool start_in_memory(reading *job, const hf_read_options *options, text *bytes,
                            hf_venue **venue)
{
    if (bytes->size == 0)
        bytes->at = "";
    return start(job, options, bytes->at != NULL, venue) &&
           (bytes->size <= HF_FILE_MAX_BYTES || refuse_size(job));
}

hf_status hf_venue_read_memory(const void *bytes, size_t size, const hf_read_options *options,
                               hf_venue **venue, hf_error *error)
{
    reading job;
    text content = {bytes, size};
    if (start_in_memory(&job, options, &content, venue))
        read_bytes(&job, content, NULL, venue);
    return final_status(&job, error);
}

hf_status hf_venue_reread_memory(const void *bytes, size_t size, const hf_read_options *options,
                                 uint64_t fingerprint, hf_venue **venue, hf_error *error)
{
    reading job;
    text content = {bytes, size};
    if (start_in_memory(&job, options, &content, venue))
        reread_bytes(&job, content, fingerprint, venue);
    return final_status(&job, error);
}

static bool cannot_read(reading *job, const char *path)
{
    if (errno == ENOMEM)
        return out_of_memory(job);
    hfi_record_error(job, "cannot read %.160s: %s", path, strerror(errno));
    job->status = HF_NOT_FOUND;
    return false;
}

/* Reads until the end of the stream, whatever size fstat gives, so that a pipe works too. */
static bool load_stream(reading *job, const char *path, FILE *file, array *bytes)
{
    const size_t step = 65536;
    struct stat about;
    if (fstat(fileno(file), &about) == 0 && about.st_size > HF_FILE_MAX_BYTES)
        return refuse_size(job);
    for (size_t got = step; got == step;) {
        char *tail = hfi_append(bytes, step, 1);
        if (!tail)
            return out_of_memory(job);
        got = fread(tail, 1, step, file);
        bytes->count -= step - got;
        if (bytes->count > HF_FILE_MAX_BYTES)
            return refuse_size(job);
    }
    return !ferror(file) || cannot_read(job, path);
}

/* On success the caller frees bytes->items. */
static bool load_file(reading *job, const char *path, array *bytes)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return cannot_read(job, path);
    const bool loaded = load_stream(job, path, file, bytes);
    (void)fclose(file);
    if (!loaded)
        free(bytes->items);
    return loaded;
}

hf_status hf_venue_read_file(const char *path, const hf_read_options *options, hf_venue **venue,
                             hf_error *error)
{
    reading job;
    array bytes = {0};
    if (start(&job, options, path != NULL, venue) && load_file(&job, path, &bytes))
        read_bytes(&job, (text){bytes.items, bytes.count}, bytes.items, venue);
    return final_status(&job, error);
}

hf_status hf_venue_reread_file(const char *path, const hf_read_options *options,
                               uint64_t fingerprint, hf_venue **venue, hf_error *error)
{
    reading job;
    array bytes = {0};
    if (start(&job, options, path != NULL, venue) && load_file(&job, path, &bytes)) {
        reread_bytes(&job, (text){bytes.items, bytes.count}, fingerprint, venue);
        free(bytes.items);
    }
    return final_status(&job, error);
}
