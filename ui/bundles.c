#include "ui/bundles.h"

#include "ui/views/platforms.h"

bool bundles_browse(const BundleJob *job, unsigned threads, Notes *done, Error *error)
{
    Screen *screen = screen_open(threads, error);
    if (!screen)
        return false;
    platforms_open(screen, job, done);
    screen_run(screen);
    const bool ok = terminal_check_ending(error);
    screen_close(screen);
    return ok;
}
