/* Preloaded into the server: syncing fails while the file named by FAIL_SYNC_WHILE exists. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int sync_unless_faulty(const char *name, int fd)
{
    const char *flag = getenv("FAIL_SYNC_WHILE");
    if (flag && access(flag, F_OK) == 0) {
        errno = EIO;
        return -1;
    }
    return ((int (*)(int))dlsym(RTLD_NEXT, name))(fd);
}

int fsync(int fd)
{
    return sync_unless_faulty("fsync", fd);
}

int fdatasync(int fildes)
{
    return sync_unless_faulty("fdatasync", fildes);
}
