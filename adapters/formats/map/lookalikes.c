/* Names are text, so "Stalls" and "stalls." stay two sections. Whoever typed them is told. */
#include "map/lookalikes.h"

#include "csv/column_names.h"

#include <stdlib.h>
#include <string.h>

typedef struct spellings {
    const char *what;
    dictionary plain;
    array first; /* const char *: the first spelling of each plain name */
    bool noted;
} spellings;

static bool compare_spelling(reading *job, spellings *seen, const char *name)
{
    const plain_name plain = hfi_plain_name((text){name, strlen(name)});
    if (seen->noted || !plain.letters[0])
        return true;
    uint32_t number;
    const intern_result result =
        hfi_intern(&seen->plain, plain.letters, strlen(plain.letters), &number);
    if (result == INTERN_FAILED ||
        (result == INTERN_NEW && !hfi_append(&seen->first, 1, sizeof name)))
        return out_of_memory(job);
    const char **first = (const char **)seen->first.items + number;
    if (result == INTERN_NEW)
        *first = name;
    seen->noted = strcmp(*first, name) != 0;
    if (seen->noted)
        hfi_note(job, "%s kept apart that differ only in case or punctuation: \"%s\" and \"%s\"",
                 seen->what, *first, name);
    return true;
}

bool hfi_note_lookalikes(reading *job, const hf_venue *venue)
{
    spellings sections = {.what = "sections"}, categories = {.what = "categories"};
    hf_area area;
    bool ok = true;
    for (uint32_t i = 0; ok && hf_venue_get_area(venue, i, &area, NULL) == HF_OK; i++)
        ok = compare_spelling(job, &sections, area.section) &&
             compare_spelling(job, &categories, area.category);
    hfi_dictionary_free(&sections.plain);
    hfi_dictionary_free(&categories.plain);
    free(sections.first.items);
    free(categories.first.items);
    return ok;
}
