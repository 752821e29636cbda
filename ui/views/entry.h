/* How an entry looks as a row, the same in every view. */
#ifndef SHIPDIFF_UI_VIEWS_ENTRY_H
#define SHIPDIFF_UI_VIEWS_ENTRY_H

#include "ui/kit/canvas.h"
#include "ui/model/rows.h"

/* One side of a row of the trees. */
void entry_draw_tree_row(const Rows *rows, EntryId entry, Side side, Pen pen);
/* A line of the plan. Among `rows`, a member stands beneath its package; NULL gives full paths. */
void entry_draw_line(const Plan *plan, EntryId entry, const Rows *rows, Pen pen);
/* Its path, ending in `label` if there is one; or both paths of a pair. The caller frees it. */
NEVER_NULL char *entry_title(const Plan *plan, EntryId entry, const char *label,
                             const Canvas *canvas);

/* Counts as "+5 -3 ~7", then the held and forced ones, and the size. */
void entry_draw_totals(const Tally *tally, Pen *pen);
uint32_t entry_shipped_lines(const Tally *tally);
Style entry_change_style(Change change);
/* "+", "-", "~" and so on. */
const char *entry_change_sign(const Canvas *canvas, Change change);
/* "[x]", "[ ]", "[~]", "[F]" or "[P]". */
const char *entry_box(const Plan *plan, EntryId entry);

#endif
