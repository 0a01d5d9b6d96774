/* Shared tables between processes whose monotonic clocks differ. It is skipped where the system
 * does not let a process make a time namespace. */
#include "support/check.h"

#include <holdfast/table.h>

#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SKIPPED = 77,
    NEW_TIME_NAMESPACE = 0x80, /* CLONE_NEWTIME, which older C libraries do not name */
    OFFSET_FIELDS_AT = 72,
    OFFSET_FIELDS_SIZE = 16,
};

/* Seconds and nanoseconds by which a namespace is ahead of the machine. */
#define EARLIER "3599 0"
#define HOME "3600 0"
#define A_MOMENT_LATER "3600 50000000"
#define AN_HOUR_LATER "7200 0"

static int fd;

static bool give_children_the_offset(const char *offset)
{
    if (unshare(NEW_TIME_NAMESPACE) != 0 && unshare(CLONE_NEWUSER | NEW_TIME_NAMESPACE) != 0)
        return false;
    const int file = open("/proc/self/timens_offsets", O_WRONLY);
    return file >= 0 && dprintf(file, "monotonic %s\n", offset) > 0 && close(file) == 0;
}

static int exit_code_of(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    if (WEXITSTATUS(status) == SKIPPED) {
        (void)fputs("Skipped: this process may not make a time namespace.\n", stderr);
        _exit(SKIPPED);
    }
    return WEXITSTATUS(status);
}

/* What `act` answers in a new process, in a new time namespace. */
static hf_status with_offset(const char *offset, hf_status (*act)(void))
{
    const pid_t child = fork();
    if (child == 0) {
        if (!give_children_the_offset(offset))
            _exit(SKIPPED);
        const pid_t grandchild = fork();
        _exit(grandchild ? exit_code_of(grandchild) : (int)act());
    }
    return (hf_status)exit_code_of(child);
}

static hf_status create_and_claim(void)
{
    hf_table *table;
    CHECK(ftruncate(fd, 0) == 0);
    CHECK(hf_table_create_shared(&(hf_table_options){.seats = 1}, fd, &table, NULL) == HF_OK);
    return hf_table_claim(table, 0, 1, 30 * 60 * 1000);
}

/* HF_INVALID if the process is refused. Otherwise the seat is held, so HF_TAKEN is right. */
static hf_status attach_and_claim(void)
{
    hf_table *table;
    hf_error error;
    const hf_status status = hf_table_attach(fd, (hf_clock){0}, &table, &error);
    CHECK(status == HF_OK || strstr(error.message, "time namespace"));
    return status == HF_OK ? hf_table_claim(table, 0, 2, 1000) : status;
}

static hf_status attach_after_preparing_a_namespace_for_children(void)
{
    CHECK(give_children_the_offset(AN_HOUR_LATER));
    return attach_and_claim();
}

static void only_a_process_with_the_same_offset_attaches(void)
{
    CHECK(with_offset(HOME, create_and_claim) == HF_OK);
    CHECK(with_offset(AN_HOUR_LATER, attach_and_claim) == HF_INVALID);
    CHECK(with_offset(A_MOMENT_LATER, attach_and_claim) == HF_INVALID);
    CHECK(with_offset(EARLIER, attach_and_claim) == HF_INVALID);
    CHECK(attach_and_claim() == HF_INVALID);
    CHECK(with_offset(HOME, attach_and_claim) == HF_TAKEN);
    CHECK(with_offset(HOME, attach_after_preparing_a_namespace_for_children) == HF_TAKEN);
}

static void a_table_of_the_machines_own_namespace_refuses_one_that_is_ahead(void)
{
    CHECK(with_offset("0 0", create_and_claim) == HF_OK);
    CHECK(with_offset(HOME, attach_and_claim) == HF_INVALID);
}

/* Release 0.1 left zeros where the offset is now. */
static void a_table_with_no_recorded_offset_still_opens(void)
{
    CHECK(with_offset(HOME, create_and_claim) == HF_OK);
    const char zeros[OFFSET_FIELDS_SIZE] = {0};
    CHECK(pwrite(fd, zeros, sizeof zeros, OFFSET_FIELDS_AT) == sizeof zeros);
    CHECK(with_offset(HOME, attach_and_claim) == HF_TAKEN);
    CHECK(with_offset("0 0", attach_and_claim) == HF_INVALID);
}

int main(void)
{
    fd = memfd_create("table", 0);
    CHECK(fd >= 0);
    only_a_process_with_the_same_offset_attaches();
    a_table_of_the_machines_own_namespace_refuses_one_that_is_ahead();
    a_table_with_no_recorded_offset_still_opens();
    return 0;
}
