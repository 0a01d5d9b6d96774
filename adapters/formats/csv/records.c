#include "csv/records.h"

#include <stdlib.h>
#include <string.h>

void hfi_records_open(records *file, text content, uint32_t first_line, char separator,
                      padding trimmed)
{
    *file = (records){
        .separator = separator, .trimmed = trimmed, .rest = content, .next_line = first_line};
    csv_init(&file->parser, 0);
    csv_set_delim(&file->parser, (unsigned char)separator);
}

void hfi_records_close(records *file)
{
    csv_free(&file->parser);
    free(file->bytes.items);
    free(file->ends.items);
}

static void on_cell(void *bytes, size_t size, void *context)
{
    records *file = context;
    const text cell = hfi_trim((text){size ? bytes : "", size}, file->trimmed);
    char *kept = hfi_append(&file->bytes, cell.size, 1);
    size_t *end = kept ? hfi_append(&file->ends, 1, sizeof *end) : NULL;
    if (!end) {
        file->failed = true;
        return;
    }
    memcpy(kept, cell.at, cell.size);
    *end = file->bytes.count;
    if (cell.size)
        file->filled = file->ends.count;
}

static void on_record(int terminator, void *context)
{
    (void)terminator;
    ((records *)context)->complete = true;
}

static bool has_quoted_cell(text line, char separator)
{
    bool cell_starts = true;
    for (size_t i = 0; i < line.size; i++) {
        const char c = line.at[i];
        if (c == '"' && cell_starts)
            return true;
        cell_starts = c == separator || (cell_starts && (c == ' ' || c == '\t'));
    }
    return false;
}

/* Quoting is strict, because a lenient parser lets a stray quote swallow the seats that follow. The
 * exception is a line on which no cell starts with a quote: there a quote is plain text, as in 12"
 * riser. */
static record_result feed_line(records *file, text line, bool continued)
{
    const bool strict = continued || has_quoted_cell(line, file->separator);
    csv_set_opts(&file->parser, CSV_REPALL_NL | (strict ? CSV_STRICT : 0));
    if (csv_parse(&file->parser, line.at, line.size, on_cell, on_record, file) != line.size ||
        csv_parse(&file->parser, "\n", 1, on_cell, on_record, file) != 1)
        return csv_error(&file->parser) == CSV_EPARSE ? RECORD_BAD_QUOTE : RECORD_NO_MEMORY;
    return file->failed ? RECORD_NO_MEMORY : RECORD_READ;
}

static record_result read_record(records *file)
{
    const char *start = file->rest.at;
    file->line = file->next_line;
    file->bytes.count = file->ends.count = file->filled = 0;
    file->complete = false;
    for (bool continued = false; !file->complete; continued = true) {
        if (file->rest.size == 0)
            return continued ? RECORD_OPEN_QUOTE : RECORD_NONE_LEFT;
        const text line = hfi_take_line(&file->rest);
        file->next_line++;
        if (line.at + line.size - start > MAX_RECORD_BYTES)
            return continued ? RECORD_OPEN_QUOTE : RECORD_TOO_LONG;
        const record_result result = feed_line(file, line, continued);
        if (result != RECORD_READ)
            return result;
    }
    return RECORD_READ;
}

record_result hfi_next_record(records *file)
{
    record_result result;
    do
        result = read_record(file);
    while (result == RECORD_READ && file->filled == 0);
    return result;
}

record_result hfi_peek_record(records *file, text from, char separator, padding trimmed)
{
    if (from.size > MAX_RECORD_BYTES)
        from.size = MAX_RECORD_BYTES;
    hfi_records_open(file, from, 1, separator, trimmed);
    return hfi_next_record(file);
}

text hfi_cell(const records *file, size_t index)
{
    if (index >= file->ends.count)
        return (text){"", 0};
    const size_t *ends = file->ends.items;
    const size_t start = index ? ends[index - 1] : 0;
    return (text){(const char *)file->bytes.items + start, ends[index] - start};
}

bool hfi_is_blank_line(text line)
{
    for (size_t i = 0; i < line.size; i++)
        if (!strchr(" \t,;|\"", line.at[i]))
            return false;
    return true;
}
