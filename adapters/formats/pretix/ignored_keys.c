#include "pretix/ignored_keys.h"

bool hfi_ignore_key(ignored_keys *ignored, reading *job, const char *owner, const char *key,
                    uint32_t line)
{
    if (!job->options.note)
        return true;
    char name[128];
    const int size = snprintf(name, sizeof name, "\"%.80s\" of %s", key, owner);
    uint32_t number;
    if (hfi_intern(&ignored->names, name, (size_t)size, &number) == INTERN_FAILED)
        return out_of_memory(job);
    if (number >= MAX_KEYS_NAMED)
        ignored->other_uses++;
    else if (ignored->counts[number].uses++ == 0)
        ignored->counts[number].first_line = line;
    return true;
}

bool hfi_ignore_other_keys(ignored_keys *ignored, reading *job, const char *owner, json_t *object,
                           const char *const *known, uint32_t line)
{
    if (!job->options.note)
        return true;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        const char *const *match = known;
        while (*match && strcmp(*match, key) != 0)
            match++;
        if (!*match && !hfi_ignore_key(ignored, job, owner, key, line))
            return false;
    }
    return true;
}

void hfi_note_ignored_keys(const ignored_keys *ignored, const reading *job)
{
    const size_t count = dictionary_size(&ignored->names);
    for (uint32_t i = 0; i < count && i < MAX_KEYS_NAMED; i++)
        hfi_note(job, "key %s ignored, first on line %u: %u", dictionary_key(&ignored->names, i),
                 ignored->counts[i].first_line, ignored->counts[i].uses);
    if (ignored->other_uses)
        hfi_note(job, "further keys ignored: %u", ignored->other_uses);
    if (count)
        hfi_note(job, "if an ignored key marks aisles, or places that are not for general sale, "
                      "convert the plan to CSV and fill in aisle_before or on_request");
}
