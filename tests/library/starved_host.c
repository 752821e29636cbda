/*
 * For each line of input, makes one call in which the next allocation fails, and prints whether it
 * did, the status, the number of descriptors that it left open, and the message. If that says
 * to recover, it does.
 *
 *     starved_host PATCH|update|rollback once|lasting JOBS
 */
#include <dirent.h>
#include <shipdiff.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "failing_malloc.h"

static int count_descriptors(void)
{
    DIR *listing = opendir("/proc/self/fd");
    int count = 0;
    while (listing && readdir(listing))
        count++;
    if (listing)
        closedir(listing);
    return count;
}

static int call(shipdiff_install *install, const char *name)
{
    if (strcmp(name, "update") == 0)
        return shipdiff_update(install, "feed");
    return strcmp(name, "rollback") == 0 ? shipdiff_rollback(install)
                                         : shipdiff_apply(install, name);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    shipdiff_close(shipdiff_open("install"));
    const int descriptors = count_descriptors();
    for (long nth = 1; getchar() == '\n'; nth++) {
        fail_allocation(nth, strcmp(argv[2], "lasting") == 0);
        shipdiff_install *install = shipdiff_open("install");
        int status = 2;
        if (install) {
            shipdiff_set_key_file(install, "key.pub");
            shipdiff_set_jobs(install, (unsigned)strtoul(argv[3], NULL, 10));
            status = call(install, argv[1]);
        }
        const bool has_failed = stop_failing();
        printf("%d %d %d %s\n", has_failed, status, count_descriptors() - descriptors,
               install ? shipdiff_message(install) : "out of memory");
        const bool must_recover = install && strstr(shipdiff_message(install), "recover");
        if (must_recover && shipdiff_recover(install) != 0)
            return 1;
        shipdiff_close(install);
        puts("ready");
        fflush(stdout);
    }
    return 0;
}
