#include "store/support.h"

#include "common/hall.h"
#include "common/random.h"

#include <ftw.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

hf_tick tick;
static char scratch[PATH_MAX];

void enter_scratch(void)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(scratch, sizeof scratch, "%s/holdfast-store-XXXXXX", parent ? parent : "/tmp");
    CHECK(mkdtemp(scratch) && chdir(scratch) == 0);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    return remove(path);
}

void remove_tree(const char *path)
{
    CHECK(nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

void leave_scratch(void)
{
    remove_tree(scratch);
}

hf_store *open_on_system_clock(hf_store_options options)
{
    hf_store *store;
    hf_error error;
    options.path = options.path ? options.path : STORE_FILE;
    const hf_status status = hf_store_open(&options, &store, &error);
    if (status != HF_OK)
        (void)fprintf(stderr, "%s: %s: %s\n", options.path, hf_status_name(status), error.message);
    OK(status);
    return store;
}

hf_store *open_on_tick(hf_store_options options)
{
    options.clock = hf_clock_tick(&tick);
    return open_on_system_clock(options);
}

void crash(hf_store *store)
{
    const char *paths[] = {STORE_FILE, STORE_FILE "-wal", STORE_FILE "-lock"};
    contents copies[3];
    for (int i = 0; i < 3; i++)
        copies[i] = read_file(paths[i]);
    (void)hf_store_close(store, NULL);
    (void)remove(STORE_FILE "-shm");
    for (int i = 0; i < 3; i++) {
        write_file(paths[i], copies[i]);
        free(copies[i].bytes);
    }
}

hf_sale_options hall_options(hf_sale_options options, hf_venue **venue)
{
    static const hall_section sections[] = {
        {.area = {.section = "Stalls"}, .seats = SEATS, .row_seats = 20},
        {.area = {.section = "Pit", .pooled = true, .units = POOL_UNITS}},
    };
    static const uint32_t quota_limit = 500, quota = 0;
    static const hf_tariff tariffs[] = {{0}, {.quotas = &quota, .quota_count = 1}};
    OK(hall_build(sections, 2, venue));
    options.venue = *venue;
    options.quota_limits = &quota_limit;
    options.quota_count = 1;
    options.tariffs = options.tariffs ? options.tariffs : tariffs;
    options.tariff_count = 2;
    options.max_holds = options.max_holds ? options.max_holds : 1024;
    return options;
}

hf_sale *add_sale(hf_store *store, const char *name, hf_sale_options options)
{
    hf_venue *venue;
    hf_sale *sale;
    options = hall_options(options, &venue);
    OK(hf_store_create_sale(store, name, &options, &sale, NULL));
    hf_venue_destroy(venue);
    return sale;
}

hf_sale *find_sale(hf_store *store, const char *name)
{
    hf_sale *sale;
    OK(hf_store_find_sale(store, name, &sale));
    return sale;
}

hf_status try_take(hf_sale *sale, hf_line line, uint32_t ttl_ms, hf_hold *out)
{
    const hf_request request = {.buyer = 7, .ttl_ms = ttl_ms, .lines = &line, .line_count = 1};
    return (ttl_ms ? hf_sale_hold : hf_sale_buy)(sale, &request, out, NULL);
}

hf_hold_id take_seat(hf_sale *sale, uint32_t seat, uint32_t ttl_ms)
{
    hf_hold hold;
    OK(try_take(sale, (hf_line){HF_LINE_SEAT, seat, 1}, ttl_ms, &hold));
    return hold.id;
}

hf_hold_id take_unit(hf_sale *sale, uint32_t ttl_ms)
{
    hf_hold hold;
    OK(try_take(sale, (hf_line){HF_LINE_POOL, POOL, 1}, ttl_ms, &hold));
    return hold.id;
}

hf_hold look_at(hf_sale *sale, hf_hold_id id)
{
    hf_hold hold = {0};
    const hf_status status = hf_sale_inspect(sale, id, &hold, NULL, 0);
    CHECK(status == HF_OK || status == HF_GONE);
    return hold;
}

hf_count count_of(hf_sale *sale)
{
    hf_count count;
    OK(hf_sale_count(sale, HF_SCOPE_SALE, 0, &count));
    return count;
}

hf_store_stats stats_of(hf_store *store)
{
    hf_store_stats stats;
    OK(hf_store_get_stats(store, &stats));
    return stats;
}

static void mix(uint64_t *hash, uint64_t value)
{
    *hash = random_mix(*hash + 1) ^ value;
}

static uint64_t digest_of_hold(hf_sale *sale, hf_hold_id id)
{
    hf_hold h;
    hf_line lines[256];
    if (hf_sale_inspect(sale, id, &h, lines, 256) != HF_OK)
        return 0;
    const uint64_t lifetime_ms = h.state != HF_HOLD_SOLD ? h.age_ms + h.ms_left : 0;
    const uint64_t fields[] = {h.state, h.revision, h.buyer, h.key, h.request_digest, lifetime_ms};
    uint64_t hash = id;
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        mix(&hash, fields[i]);
    for (const hf_line *l = lines; l < lines + h.line_count; l++) {
        mix(&hash, (uint64_t)l->kind << 32 | l->id);
        mix(&hash, (uint64_t)l->units << 32 | l->tariff);
    }
    hf_part_id parts[HF_GROUP_MAX_PARTS];
    uint32_t count = 0;
    (void)hf_sale_get_bundle(sale, id, parts, HF_GROUP_MAX_PARTS, &count);
    for (uint32_t i = 0; i < count; i++)
        hash += random_mix(parts[i].id);
    return random_mix(hash);
}

static void mix_seats(uint64_t *hash, const hf_sale *sale)
{
    uint8_t states[SEATS], channels[SEATS];
    OK(hf_sale_seat_states(sale, 0, SEATS, states));
    OK(hf_sale_seat_channels(sale, 0, SEATS, channels));
    for (int seat = 0; seat < SEATS; seat++)
        mix(hash, (uint64_t)channels[seat] << 8 | states[seat]);
    for (uint32_t from = 0, into, in_ms; from < HF_SALE_CHANNELS; from++)
        mix(hash, hf_sale_get_merge(sale, from, &into, &in_ms) == HF_OK ? 1 + into : 0);
}

uint64_t digest_of(hf_store *store)
{
    uint64_t hash = 0;
    for (hf_store_listing at = {0}; hf_store_next_sale(store, &at) == HF_OK;) {
        for (const char *c = at.name; *c; c++)
            mix(&hash, (uint8_t)*c);
        uint64_t holds = 0;
        hf_hold_id id;
        for (uint64_t cursor = 0; hf_sale_next_hold(at.sale, &cursor, &id) == HF_OK;)
            holds += digest_of_hold(at.sale, id);
        mix(&hash, holds);
        mix_seats(&hash, at.sale);
        const hf_scope scopes[] = {HF_SCOPE_SALE, HF_SCOPE_AREA, HF_SCOPE_QUOTA};
        for (int i = 0; i < 3; i++) {
            uint32_t limit;
            OK(hf_sale_get_limit(at.sale, scopes[i], scopes[i] == HF_SCOPE_AREA ? POOL : 0,
                                 &limit));
            mix(&hash, limit);
        }
        OK(hf_sale_audit(at.sale, NULL));
    }
    return hash;
}

static int note_value(void *value, int count, char **texts, char **names)
{
    *(int64_t *)value = texts[0] ? strtoll(texts[0], NULL, 10) : 0;
    return 0;
}

int64_t query(const char *path, const char *sql)
{
    sqlite3 *db;
    int64_t value = 0;
    CHECK(sqlite3_open(path, &db) == SQLITE_OK);
    (void)sqlite3_busy_timeout(db, 60000);
    CHECK(sqlite3_exec(db, sql, note_value, &value, NULL) == SQLITE_OK);
    CHECK(sqlite3_close(db) == SQLITE_OK);
    return value;
}

size_t file_size(const char *path)
{
    struct stat info;
    CHECK(stat(path, &info) == 0);
    return (size_t)info.st_size;
}

contents read_file(const char *path)
{
    contents c = {.size = file_size(path)};
    c.bytes = malloc(c.size + 1);
    FILE *in = fopen(path, "rb");
    CHECK(c.bytes && in && fread(c.bytes, 1, c.size, in) == c.size && fclose(in) == 0);
    return c;
}

void write_file(const char *path, contents c)
{
    (void)remove(path); /* on ext4, writing over a file would wait for the disk */
    FILE *out = fopen(path, "wb");
    CHECK(out && fwrite(c.bytes, 1, c.size, out) == c.size && fclose(out) == 0);
}

void copy_file(const char *from, const char *to)
{
    const contents c = read_file(from);
    write_file(to, c);
    free(c.bytes);
}
