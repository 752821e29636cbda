/* An entry, in words. */
#ifndef SHIPDIFF_UI_VIEWS_DETAILS_H
#define SHIPDIFF_UI_VIEWS_DETAILS_H

#include "ui/kit/canvas.h"
#include "ui/model/preview.h"

/* One sentence: whether the entry ships, and which key changes that. */
void details_draw_verdict(const Plan *plan, EntryId entry, Pen pen);
/* The same, with what changed at the right end. The summary is "" while it is being made. */
void details_draw_summary(const Plan *plan, EntryId entry, const char *summary, Pen pen);
/* All that is known of it. Sizes and hashes are those of the sides that are shown. */
void details_draw(Preview *preview, EntryId entry, Area area);

#endif
