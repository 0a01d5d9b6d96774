#include "node.h"

#include <arpa/inet.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    START_TRIES = 3000,
    START_PAUSE_US = 10000,
};

static int free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    if (probe < 0 || bind(probe, (struct sockaddr *)&address, size) ||
        getsockname(probe, (struct sockaddr *)&address, &size))
        err(1, "cannot find a free port");
    close(probe);
    return ntohs(address.sin_port);
}

static _Noreturn void become_server(const char *program, const char *module, int port)
{
    char port_text[16];
    snprintf(port_text, sizeof port_text, "%d", port);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execlp(program, program, "--bind", "127.0.0.1", "--port", port_text, "--save", "",
           "--dbfilename", "holdfast-bench-unused.rdb", "--logfile", "/dev/null", "--loadmodule",
           module, NULL);
    err(1, "cannot run %s", program);
}

/* The benchmark flushes the server, so it must be sure that the port is still its own child's. */
static void check_identity(const node *self)
{
    redisReply *info = node_ask(self, "INFO server");
    char line[32];
    snprintf(line, sizeof line, "process_id:%d\r", (int)self->pid);
    if (!strstr(info->str, line))
        errx(1, "another server took the port");
    freeReplyObject(info);
}

node node_start(const char *program, const char *module)
{
    const int port = free_port();
    node self = {.pid = fork()};
    if (self.pid < 0)
        err(1, "cannot start %s", program);
    if (self.pid == 0)
        become_server(program, module, port);
    for (int i = 0; i < START_TRIES && waitpid(self.pid, NULL, WNOHANG) == 0; i++) {
        self.link = redisConnect("127.0.0.1", port);
        if (self.link && !self.link->err) {
            check_identity(&self);
            return self;
        }
        redisFree(self.link);
        usleep(START_PAUSE_US);
    }
    errx(1, "%s did not start with the module %s", program, module);
}

void node_stop(node *self)
{
    redisFree(self->link);
    kill(self->pid, SIGKILL);
    waitpid(self->pid, NULL, 0);
}

redisReply *node_ask(const node *self, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    redisReply *reply = redisvCommand(self->link, format, values);
    va_end(values);
    if (!reply || reply->type == REDIS_REPLY_ERROR)
        errx(1, "%s: %s", format, reply ? reply->str : self->link->errstr);
    return reply;
}

double node_cpu_seconds(const node *self)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(self->pid, &clock) || clock_gettime(clock, &used))
        errx(1, "cannot read the server's CPU time");
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}
