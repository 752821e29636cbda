/* The old picture, the new one and their difference, scaled to fit. */
#ifndef SHIPDIFF_UI_VIEWS_PICTURE_VIEW_H
#define SHIPDIFF_UI_VIEWS_PICTURE_VIEW_H

#include "studio/inspect/picture_diff.h"
#include "ui/kit/canvas.h"

typedef enum {
    PANEL_OLD = SIDE_OLD,
    PANEL_NEW = SIDE_NEW,
    PANEL_DIFFERENCE,
    PANEL_ALL,
    PANEL_COUNT
} Panel;

/* If only one side has a picture, that shows alone. */
void picture_view_draw(const PictureDiff *diff, Panel panel, Area area);
void picture_view_summarise(const PictureDiff *diff, Buffer *out);

#endif
