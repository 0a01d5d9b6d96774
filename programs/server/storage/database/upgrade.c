#include "storage/database/upgrade.h"

#include "storage/database/checks.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define OLD_APPLICATION_ID "1214673780" /* "Hfst" */

enum {
    APPLICATION_ID_OFFSET = 68,
    BUSY_TIMEOUT_MS = 1000,
};

static const char copy_sql[] =
    "INSERT INTO main.secrets SELECT *, NULL FROM old.secrets;"
    "UPDATE main.secrets SET seal = " SECRET_SEAL ";"
    "INSERT INTO main.events SELECT *, NULL, NULL FROM old.events;"
    "UPDATE main.events SET seal = " EVENT_SEAL ";"
    "INSERT INTO main.limits SELECT * FROM old.limits;"
    "INSERT INTO main.blocks SELECT * FROM old.blocks;"
    "INSERT INTO main.carts SELECT * FROM old.carts;"
    "INSERT INTO main.cart_buyers SELECT NULL, buyer, saved_at FROM old.carts;"
    "INSERT INTO main.orders SELECT * FROM old.orders;"
    "INSERT INTO main.sold_seats SELECT * FROM old.sold_seats;"
    "INSERT INTO main.payments SELECT * FROM old.payments;"
    "INSERT INTO main.answers SELECT * FROM old.answers;"
    "INSERT INTO main.sqlite_sequence SELECT * FROM old.sqlite_sequence;"
    "INSERT INTO main.outbox SELECT * FROM old.outbox;";

struct text {
    char bytes[PATH_MAX + 32];
};

static struct text with_suffix(const char *path, const char *suffix)
{
    struct text name;
    snprintf(name.bytes, sizeof name.bytes, "%.*s%.31s", PATH_MAX, path, suffix);
    return name;
}

/* The first value that a statement gives, or else the error's message. */
static struct text ask(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement;
    sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    const bool ok = statement && sqlite3_step(statement) == SQLITE_ROW;
    const struct text answer =
        with_suffix(ok ? (const char *)sqlite3_column_text(statement, 0) : sqlite3_errmsg(db), "");
    sqlite3_finalize(statement);
    return answer;
}

/* True if it is a sound database of version 1, whose log has now been moved into it. */
static bool settle(sqlite3 *db, int file, hf_error *error)
{
    struct text answer = ask(db, "PRAGMA application_id");
    if (sqlite3_errcode(db) == SQLITE_OK && strcmp(answer.bytes, OLD_APPLICATION_ID) != 0)
        return fail(error, "it is another program's database");
    if (strcmp(answer.bytes, OLD_APPLICATION_ID) != 0)
        return fail(error, "it is damaged: %.200s", answer.bytes);
    if (flock(file, LOCK_EX | LOCK_NB) != 0)
        return fail(error, "it is in use by another holdfast-server");
    if (strcmp((answer = ask(db, "PRAGMA user_version")).bytes, "1") != 0)
        return fail(error, "it has schema version %.20s, which no release wrote", answer.bytes);
    if (strcmp((answer = ask(db, "PRAGMA integrity_check(1)")).bytes, "ok") != 0)
        return fail(error, "it is damaged: %.200s", answer.bytes);
    if (strcmp((answer = ask(db, "PRAGMA journal_mode = DELETE")).bytes, "delete") != 0)
        return fail(error, "the upgrade needs the file to itself: %.100s", answer.bytes);
    return true;
}

static void copy_rows(void *old_path, struct database *database, hf_error *error)
{
    char *attach = must(sqlite3_mprintf("ATTACH %Q AS old", (const char *)old_path));
    if (database_execute(database, attach) && database_execute(database, copy_sql))
        check_tables(database, error);
    sqlite3_free(attach);
}

static void remove_store(const char *path)
{
    static const char *const suffixes[] = {"", "-wal", "-shm", "-lock"};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++)
        unlink(with_suffix(path, suffixes[i]).bytes);
}

static bool sync_folder_of(const char *path)
{
    struct text copy = with_suffix(path, "");
    const int folder = open(dirname(copy.bytes), O_RDONLY | O_CLOEXEC);
    const bool ok = folder >= 0 && fsync(folder) == 0;
    if (folder >= 0)
        close(folder);
    return ok;
}

static bool convert(char *path, hf_error *error)
{
    const struct text fresh = with_suffix(path, ".upgrade"), kept = with_suffix(path, ".v1");
    remove_store(fresh.bytes);
    struct database_health health = {0};
    const struct database_options options = {
        .path = fresh.bytes, .health = &health, .on_open = copy_rows, .context = path};
    bool ok = database_close(database_open(&options, error), error) && !failed(error);
    /* Closing moves the log into the file, unless the disk is full. */
    if (ok && access(with_suffix(fresh.bytes, "-wal").bytes, F_OK) == 0)
        ok = fail(error, "the disk has no room for the upgraded copy");
    if (ok) {
        unlink(kept.bytes);
        ok = (link(path, kept.bytes) == 0 && rename(fresh.bytes, path) == 0 &&
              sync_folder_of(path)) ||
             fail(error, "cannot put the upgraded copy in its place: %s", strerror(errno));
    }
    if (ok)
        report("%s is upgraded to version 2; the old file is %s", path, kept.bytes);
    remove_store(fresh.bytes);
    return ok;
}

/* After a kill, the application id of version 1 may be only in its log. A store's never is. */
static bool is_sqlite_but_no_store(int file)
{
    char header[APPLICATION_ID_OFFSET + 4];
    return pread(file, header, sizeof header, 0) == sizeof header &&
           memcmp(header, "SQLite format 3", 16) == 0 &&
           memcmp(header + APPLICATION_ID_OFFSET, "HfSt", 4) != 0;
}

bool upgrade_if_old(const char *path, hf_error *error)
{
    char full_path[PATH_MAX];
    const int file = realpath(path, full_path) ? open(full_path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return true;
    hf_error why = {{0}};
    if (is_sqlite_but_no_store(file)) {
        sqlite3 *db;
        sqlite3_open_v2(full_path, &db, SQLITE_OPEN_READWRITE, NULL);
        sqlite3_db_config(must(db), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        sqlite3_busy_timeout(db, BUSY_TIMEOUT_MS);
        const bool settled = settle(db, file, &why);
        sqlite3_close(db);
        if (settled)
            convert(full_path, &why);
    }
    close(file);
    return !failed(&why) || fail(error, "cannot use %s: %s", path, why.message);
}
