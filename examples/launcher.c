/*
 * The updating half of a launcher. It exits with 0 if the folder is whole, and so the game may be
 * started if it is there: a first install that failed leaves none.
 *
 *     cc launcher.c $(pkg-config --cflags --libs shipdiff) -o launcher
 *     ./launcher game studio.pub https://example.com/feed
 */
#include <shipdiff.h>
#include <stdio.h>

static void show_progress(void *context, shipdiff_phase phase, uint64_t done, uint64_t total)
{
    (void)context;
    if ((phase == SHIPDIFF_DOWNLOAD || phase == SHIPDIFF_STAGE) && total > 0)
        printf("%s: %.0f%%\n", phase == SHIPDIFF_DOWNLOAD ? "Downloading" : "Updating",
               100.0 * (double)done / (double)total);
}

static void update(shipdiff_install *install, const char *feed)
{
    if (shipdiff_update(install, feed) == 0)
        puts(shipdiff_summary(install));
    else
        printf("Not updated; try again later: %s\n", shipdiff_message(install));
}

int main(int argc, char **argv)
{
    if (argc != 3 && argc != 4) {
        fputs("usage: launcher INSTALL PUBLIC_KEY [FEED]\n", stderr);
        return 2;
    }
    shipdiff_install *install = shipdiff_open(argv[1]);
    if (!install)
        return 2;
    /* A real launcher has the key built in, and gives it to shipdiff_set_key. */
    shipdiff_set_key_file(install, argv[2]);
    shipdiff_set_progress(install, show_progress, NULL);
    if (argc == 4)
        update(install, argv[3]);

    /* Whatever happened, now or in an earlier run, this leaves the folder wholly one version. */
    const int status = shipdiff_recover(install);
    if (status != 0)
        printf("The game cannot be started: %s\n", shipdiff_message(install));
    shipdiff_close(install);
    return status;
}
