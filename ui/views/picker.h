/* The list of versions in a folder, from which two are picked. */
#ifndef SHIPDIFF_UI_VIEWS_PICKER_H
#define SHIPDIFF_UI_VIEWS_PICKER_H

#include "studio/plan/plan.h"
#include "studio/releases/releases.h"
#include "ui/kit/list.h"
#include "ui/kit/screen.h"

typedef struct {
    bool is_done;
    ReleaseFacts facts;
    char *trouble; /* why there are no facts, or NULL */
} Measured;

/* It stays in place once it has run. */
typedef struct Picker {
    Screen *screen;
    const Releases *releases;
    const PackageReading *reading;
    size_t picked[SIDE_COUNT]; /* never the same */
    List list;
    bool accepted;
    Measured *measured; /* one for each version; the job fills in the last that is not done */
    size_t unmeasured;
    Job job;
} Picker;

/* Picks the newest two. */
Picker picker_start(Screen *screen, const Releases *releases, const PackageReading *reading);
void picker_free(Picker *picker);
/* Runs on an empty screen. True if the picked pair is to be opened, false to quit. */
bool picker_run(Picker *picker);
const Release *picker_release(const Picker *picker, Side side);

/* The columns that the longest name needs, as far as `area` can spare them. */
int picker_name_width(const Releases *releases, Area area);
/* Draws the start of a version's row: its side if it has one, and its name in `width` columns. */
void picker_draw_name(const Picker *picker, size_t row, int width, Pen *pen);

#endif
