/* The list of versions in a folder, from which two are picked. */
#ifndef SHIPDIFF_UI_VIEWS_PICKER_H
#define SHIPDIFF_UI_VIEWS_PICKER_H

#include "studio/plan/plan.h"
#include "studio/releases/releases.h"
#include "ui/kit/list.h"
#include "ui/views/promoter.h"

typedef struct {
    bool is_done;
    ReleaseFacts facts;
    char *trouble; /* why there are no facts, or NULL */
} Measured;

/* It stays in place. */
typedef struct Picker {
    Screen *screen;
    Releases *releases; /* a feed's are listed anew when it changes */
    const PackageReading *reading;
    size_t picked[SIDE_COUNT]; /* never the same */
    List list;
    bool accepted;
    Measured *measured; /* by version, except in a feed; the job fills in the last not done */
    size_t unmeasured;
    Job job;
    Promoter promoter;
} Picker;

/* Picks the newest two. `notes` gets a line for each promotion. */
void picker_start(Picker *picker, Screen *screen, Releases *releases, const BrowserOptions *options,
                  Notes *notes);
void picker_free(Picker *picker);
/* Runs on an empty screen. True if the picked pair is to be opened, false to quit. */
bool picker_run(Picker *picker);
const Release *picker_release(const Picker *picker, Side side);

/* The columns that the longest name needs, as far as `area` can spare them. */
int picker_name_width(const Releases *releases, Area area);
/* Draws the start of a version's row: its side if it has one, and its name in `width` columns. */
void picker_draw_name(const Picker *picker, size_t row, int width, Pen *pen);

#endif
