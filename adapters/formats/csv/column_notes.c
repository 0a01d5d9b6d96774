#include "csv/column_notes.h"

#include <strings.h>

/* A list that is sent as a note whenever it is nearly full, so that no item is cut off. */
typedef struct note_list {
    const reading *job;
    const char *title;
    char items[400];
} note_list;

static void flush(note_list *list)
{
    if (list->items[0])
        hfi_note(list->job, "%s: %s", list->title, list->items);
    list->items[0] = 0;
}

static void add_item(note_list *list, text cell, const char *meaning)
{
    const size_t longest_item = 64;
    if (strlen(list->items) + longest_item >= sizeof list->items)
        flush(list);
    const size_t used = strlen(list->items);
    (void)snprintf(list->items + used, sizeof list->items - used, "%s\"%.*s\"%s%s",
                   used ? ", " : "", QUOTED(cell), *meaning ? " as " : "", meaning);
}

void hfi_note_columns(const reading *job, const records *file, const column_layout *columns)
{
    note_list renamed = {job, "columns read", ""}, ignored = {job, "columns ignored", ""};
    for (size_t i = 0; i < file->ends.count; i++) {
        const text cell = hfi_cell(file, i);
        hf_column column = 0;
        while (column < COLUMNS && columns->cell_of[column] != i)
            column++;
        const char *name = hf_column_name(column);
        if (!name && cell.size)
            add_item(&ignored, cell, "");
        else if (name && (cell.size != strlen(name) || strncasecmp(cell.at, name, cell.size) != 0))
            add_item(&renamed, cell, name);
    }
    flush(&renamed);
    flush(&ignored);
}
