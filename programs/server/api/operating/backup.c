/* A backup is written by a thread of its own, so no sale waits for it. */
#include "api/operating/backup.h"

#include "api/shared/handlers.h"
#include "dispatch/writer_thread.h"
#include "storage/database/database.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static void *write_backup(void *context)
{
    struct request *request = context;
    struct server *server = request->server;
    const struct options *options = &server->options;
    char usual[PATH_MAX];
    snprintf(usual, sizeof usual, "%s.backup", options->db);
    const char *path = options->backup ? options->backup : usual;
    hf_error why;
    if (hf_store_backup(database_store(server->database), path, &why) == HF_OK) {
        request->answer = (struct answer){204, NULL};
    } else {
        report("the backup failed: %s", why.message);
        request->answer = problem(500, "backup_failed", "The backup failed: the log says why.");
    }
    /* The client may ask again as soon as it has the answer, and a stop must wait for the post. */
    pthread_mutex_lock(&server->backup.lock);
    writer_thread_post_answer(request);
    server->backup.running = false;
    pthread_cond_signal(&server->backup.ended);
    pthread_mutex_unlock(&server->backup.lock);
    return NULL;
}

struct answer backup_start(struct request *request)
{
    struct backup *backup = &request->server->backup;
    pthread_mutex_lock(&backup->lock);
    const bool busy = backup->running;
    backup->running = true;
    pthread_mutex_unlock(&backup->lock);
    if (busy)
        return problem(409, "backup_running", "A backup is being written already.");
    struct request *copy = memcpy(must_allocate(sizeof *copy), request, sizeof *copy);
    copy->body = NULL;
    pthread_t thread;
    must(pthread_create(&thread, NULL, write_backup, copy) == 0 ? copy : NULL);
    pthread_detach(thread);
    return (struct answer){ANSWER_SENT, NULL};
}

void backup_wait(struct server *server)
{
    pthread_mutex_lock(&server->backup.lock);
    while (server->backup.running)
        pthread_cond_wait(&server->backup.ended, &server->backup.lock);
    pthread_mutex_unlock(&server->backup.lock);
}
