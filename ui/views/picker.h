/* The list of versions in a folder, from which two are picked. */
#ifndef SHIPDIFF_UI_VIEWS_PICKER_H
#define SHIPDIFF_UI_VIEWS_PICKER_H

#include "studio/plan/plan.h"
#include "studio/releases/releases.h"
#include "ui/kit/list.h"
#include "ui/kit/screen.h"

typedef struct Picker {
    Screen *screen;
    const Releases *releases;
    const PackageReading *reading;
    size_t picked[SIDE_COUNT]; /* never the same */
    List list;
    bool accepted;
} Picker;

/* Picks the newest two. */
Picker picker_start(Screen *screen, const Releases *releases, const PackageReading *reading);
/* Runs on an empty screen. True if the picked pair is to be opened, false to quit. */
bool picker_run(Picker *picker);
const Release *picker_release(const Picker *picker, Side side);

/* The columns that the longest name needs, up to half of `area`. */
int picker_name_width(const Releases *releases, Area area);
/* Draws the start of a version's row: its side if it has one, and its name in `width` columns. */
void picker_draw_name(const Picker *picker, size_t row, int width, Pen *pen);

#endif
