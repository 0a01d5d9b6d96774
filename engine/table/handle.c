#include "table/handle.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/system.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Tables up to this size are resident from the start, so that no claim meets a page fault. */
#define RESIDENT_UP_TO ((size_t)64 << 20)

static const hf_allocator system_memory;

hf_status hfi_table_check_options(const hf_table_options *options, hf_table **table,
                                  hf_error *error)
{
    if (!options || !table)
        return hfi_fail(error, HF_INVALID, "options and table must not be NULL");
    if (!options->seats)
        return hfi_fail(error, HF_INVALID, "a table needs at least one seat");
    return HF_OK;
}

hf_status hfi_table_new_handle(const hf_table *view, hf_table **table, hf_error *error)
{
    hf_table *handle = aligned_alloc(_Alignof(hf_table), sizeof *handle);
    if (!handle)
        return hfi_fail(error, HF_NO_MEMORY, "no memory for the table's handle");
    *handle = *view;
    *table = handle;
    return HF_OK;
}

hf_status hf_table_create(const hf_table_options *options, hf_table **table, hf_error *error)
{
    hf_status status = hfi_table_check_options(options, table, error);
    if (status != HF_OK)
        return status;

    const size_t size = options->seats * sizeof(uint64_t);
    void *words = hfi_allocate(&system_memory, size);
    if (!words)
        return hfi_fail(error, HF_NO_MEMORY, "no memory for %" PRIu32 " seats", options->seats);
    hfi_prefer_huge_pages(words, size);
    if (size <= RESIDENT_UP_TO)
        memset(words, 0, size);

    const hf_table view = {
        .words = words,
        .seats = options->seats,
        .time = hfi_timeline_start(options->clock),
        .seed = options->seed,
    };
    status = hfi_table_new_handle(&view, table, error);
    if (status != HF_OK)
        hfi_release(&system_memory, words, size);
    return status;
}

void hf_table_destroy(hf_table *table)
{
    if (!table)
        return;
    if (table->mapping)
        hfi_system_unmap_file(table->mapping, table->mapping_size);
    else
        hfi_release(&system_memory, (void *)table->words, table->seats * sizeof(uint64_t));
    free(table);
}

uint32_t hf_table_seat_count(const hf_table *table)
{
    return table ? table->seats : 0;
}
