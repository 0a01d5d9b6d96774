/* Tables in a file that several processes map: a header, then the words.
 *
 * The header never changes once its magic is in place, and words hold no pointers and no lock, so
 * there is nothing for a dying process to leave half done. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/status.h"
#include "base/system.h"
#include "table/handle.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define MAGIC UINT64_C(0x454c424154204648)          /* "HF TABLE", little-endian */
#define MAGIC_BUILDING UINT64_C(0x2e2e424154204648) /* "HF TAB.." */

enum {
    FORMAT_VERSION = 1,
    BOOT_ID_SIZE = SYSTEM_BOOT_ID_SIZE,
    HEADER_SIZE = 128,
};

typedef enum clock_kind {
    CLOCK_KIND_SYSTEM = 1,
    CLOCK_KIND_HOST,
} clock_kind;

/* In the machine's byte order. Every version keeps the first two fields. */
typedef struct header {
    _Atomic uint64_t magic;
    uint32_t version;
    uint32_t seats;
    uint64_t epoch_ms;
    uint64_t digest;
    uint32_t clock;
    char boot_id[BOOT_ID_SIZE];
    /* How far the creator's time namespace is ahead of the machine. Both fields are 0 if that was
     * not recorded: the clock is the host's, the system did not say, or release 0.1 made the table.
     * That release ignores these bytes, so it opens newer tables too. */
    int64_t clock_offset_ns;
    uint64_t clock_offset_digest;
} header;

_Static_assert(sizeof(header) == 88, "the stored layout");

static uint64_t header_digest(const header *head)
{
    return digest_add(digest_add(digest_add(head->version, head->seats), head->epoch_ms),
                      head->clock);
}

/* Never 0. */
static uint64_t offset_digest(int64_t offset_ns)
{
    return digest_add(0, (uint64_t)offset_ns) | 1;
}

static bool header_is_intact(const header *head)
{
    const bool has_offset = head->clock_offset_ns || head->clock_offset_digest;
    return head->seats && head->digest == header_digest(head) &&
           (!has_offset || head->clock_offset_digest == offset_digest(head->clock_offset_ns));
}

static uint64_t file_size_for(uint32_t seats)
{
    return HEADER_SIZE + (uint64_t)seats * sizeof(uint64_t);
}

static clock_kind kind_of(hf_clock clock)
{
    const bool system = !clock.now_ms || clock.now_ms == hf_clock_precise().now_ms;
    return system ? CLOCK_KIND_SYSTEM : CLOCK_KIND_HOST;
}

static hf_status fail_with(int code, const char *what, hf_error *error)
{
    const bool exhausted = code == ENOMEM || code == ENOSPC || code == EFBIG || code == EDQUOT;
    return hfi_fail(error, exhausted ? HF_NO_MEMORY : HF_INVALID, "cannot %s: %s", what,
                    strerror(code));
}

static hf_status read_boot_id(char id[BOOT_ID_SIZE], hf_error *error)
{
    const int code = hfi_system_boot_id(id);
    return code ? fail_with(code, "read the boot id from /proc", error) : HF_OK;
}

static hf_status measure(int fd, uint64_t *size, hf_error *error)
{
    file_facts file;
    const int code = hfi_system_examine_file(fd, &file);
    if (code)
        return fail_with(code, "use the descriptor", error);
    if (!file.is_regular)
        return hfi_fail(error, HF_INVALID, "the descriptor is not a file or shared memory");
    *size = file.size;
    return HF_OK;
}

static hf_status map_table(int fd, uint32_t seats, timeline time, hf_table **table, hf_error *error)
{
    const size_t size = file_size_for(seats);
    void *mapping;
    const int code = hfi_system_map_file(fd, size, true, &mapping);
    if (code)
        return fail_with(code, "map the table for reading and writing", error);
    hfi_prefer_huge_pages(mapping, size);
    const hf_table view = {
        .words = (_Atomic uint64_t *)mapping + HEADER_SIZE / sizeof(uint64_t),
        .seats = seats,
        .time = time,
        .mapping = mapping,
        .mapping_size = size,
    };
    const hf_status status = hfi_table_new_handle(&view, table, error);
    if (status != HF_OK)
        hfi_system_unmap_file(mapping, size);
    return status;
}

/* Reserves every page now: a hole that could not be filled later would be a SIGBUS in a claim. */
static hf_status reserve(int fd, size_t size, hf_error *error)
{
    const int code = hfi_system_reserve_file(fd, size);
    return code ? fail_with(code, "reserve space for the table", error) : HF_OK;
}

static hf_status write_header(const hf_table *table, const char boot_id[BOOT_ID_SIZE],
                              hf_error *error)
{
    header *head = table->mapping;
    uint64_t blank = 0;
    if (!CAS(&head->magic, &blank, MAGIC_BUILDING, RELAXED, RELAXED))
        return hfi_fail(error, HF_TAKEN, "another caller has created a table in the file");
    head->version = FORMAT_VERSION;
    head->seats = table->seats;
    head->epoch_ms = table->time.epoch_ms;
    head->clock = kind_of(table->time.clock);
    head->digest = header_digest(head);
    memcpy(head->boot_id, boot_id, BOOT_ID_SIZE);
    if (head->clock == CLOCK_KIND_SYSTEM && hfi_system_clock_offset(&head->clock_offset_ns))
        head->clock_offset_digest = offset_digest(head->clock_offset_ns);
    /* Releases the fields to check_format(). */
    STORE(&head->magic, MAGIC, RELEASE);
    return HF_OK;
}

hf_status hf_table_create_shared(const hf_table_options *options, int fd, hf_table **table,
                                 hf_error *error)
{
    char boot_id[BOOT_ID_SIZE];
    uint64_t size = 0;
    hf_status status = hfi_table_check_options(options, table, error);
    if (status == HF_OK)
        status = measure(fd, &size, error);
    if (status == HF_OK && size)
        status = hfi_fail(error, HF_TAKEN, "the file is not empty: it has %" PRIu64 " bytes", size);
    if (status == HF_OK)
        status = read_boot_id(boot_id, error);
    if (status != HF_OK)
        return status;

    /* No process may read a time before the epoch. Another process may attach with the coarse
     * clock, which lags the precise one, so the epoch is always read from the coarse clock. */
    timeline time = hfi_timeline_start(options->clock);
    if (kind_of(options->clock) == CLOCK_KIND_SYSTEM)
        time.epoch_ms = system_coarse_ms();

    /* Mapped before it grows, so that a descriptor unfit for mapping leaves the file empty. */
    hf_table *made = NULL;
    status = map_table(fd, options->seats, time, &made, error);
    if (!made)
        return status;
    made->seed = options->seed;
    status = reserve(fd, made->mapping_size, error);
    if (status == HF_OK)
        status = write_header(made, boot_id, error);
    if (status == HF_OK)
        *table = made;
    else
        hf_table_destroy(made);
    return status;
}

/* Past the end of a short file, the header's page reads as zeros. */
static hf_status check_format(const header *head, int fd, hf_error *error)
{
    /* Acquires what write_header() released. */
    const uint64_t magic = LOAD(&head->magic, ACQUIRE);
    if (!magic || magic == MAGIC_BUILDING)
        return hfi_fail(error, HF_NOT_FOUND, "the file holds no table yet");
    if (magic != MAGIC)
        return hfi_fail(error, HF_INVALID, "the file is not a Holdfast table");

    /* The creator grows the file before it writes the magic, so the size is final by now. */
    uint64_t size = 0;
    const hf_status status = measure(fd, &size, error);
    if (status != HF_OK)
        return status;
    if (size < HEADER_SIZE)
        return hfi_fail(error, HF_CORRUPT, "the table is truncated within its header");
    if (head->version != FORMAT_VERSION)
        return hfi_fail(error, HF_INVALID, "the table has version %" PRIu32 ", not %d",
                        head->version, FORMAT_VERSION);
    if (!header_is_intact(head))
        return hfi_fail(error, HF_CORRUPT, "the table's header is damaged");
    if (size < file_size_for(head->seats))
        return hfi_fail(error, HF_CORRUPT,
                        "the table is truncated: it has %" PRIu64 " of %" PRIu64 " bytes", size,
                        file_size_for(head->seats));
    return HF_OK;
}

/* A process whose clock is ahead would take live holds for lapsed ones. One whose clock is behind
 * would make holds that the others take for lapsed. Namespaces with equal offsets are fine. */
static bool system_clock_agrees(const header *head)
{
    int64_t offset_ns;
    if (head->clock_offset_digest && hfi_system_clock_offset(&offset_ns))
        return offset_ns == head->clock_offset_ns;
    /* Without both offsets, only a clock that reads before the table's creation gives itself away.
     */
    return system_coarse_ms() >= head->epoch_ms;
}

static hf_status check_time(const header *head, hf_clock clock, hf_error *error)
{
    char boot_id[BOOT_ID_SIZE];
    const hf_status status = read_boot_id(boot_id, error);
    if (status != HF_OK)
        return status;
    if (memcmp(head->boot_id, boot_id, BOOT_ID_SIZE) != 0)
        return hfi_fail(error, HF_GONE, "the table is from a previous boot or another machine");
    if (head->clock != kind_of(clock))
        return hfi_fail(error, HF_INVALID, "the table was created with %s clock",
                        head->clock == CLOCK_KIND_SYSTEM ? "the system's" : "a host's own");
    if (head->clock == CLOCK_KIND_SYSTEM && !system_clock_agrees(head))
        return hfi_fail(error, HF_INVALID,
                        "the table was created in another time namespace, whose clock differs");
    return HF_OK;
}

hf_status hf_table_attach(int fd, hf_clock clock, hf_table **table, hf_error *error)
{
    if (!table)
        return hfi_fail(error, HF_INVALID, "table must not be NULL");
    uint64_t size = 0;
    hf_status status = measure(fd, &size, error);
    if (status != HF_OK)
        return status;
    if (!size)
        return hfi_fail(error, HF_NOT_FOUND, "the file is empty: it holds no table yet");

    void *mapping;
    const int code = hfi_system_map_file(fd, HEADER_SIZE, false, &mapping);
    if (code)
        return fail_with(code, "map the table's header", error);
    const header *head = mapping;
    status = check_format(head, fd, error);
    if (status == HF_OK)
        status = check_time(head, clock, error);
    if (status == HF_OK) {
        timeline time = hfi_timeline_start(clock);
        time.epoch_ms = head->epoch_ms;
        status = map_table(fd, head->seats, time, table, error);
    }
    hfi_system_unmap_file(mapping, HEADER_SIZE);
    return status;
}
