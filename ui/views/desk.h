/* What the views of one review share: the session, the rows, and the entry under the cursor. */
#ifndef SHIPDIFF_UI_VIEWS_DESK_H
#define SHIPDIFF_UI_VIEWS_DESK_H

#include "ui/kit/list.h"
#include "ui/kit/screen.h"
#include "ui/model/decide.h"
#include "ui/model/preview.h"
#include "ui/model/rows.h"
#include "ui/model/stamps.h"

typedef enum {
    PANE_OLD = SIDE_OLD,
    PANE_NEW = SIDE_NEW,
    PANE_PLAN,
    PANE_COUNT
} Pane;

typedef struct {
    Screen *screen;
    Session *session;
    Plan *plan;
    Rows rows;
    Stamps stamps;
    Preview preview;
    /*
     * Keys act on `current`. It has a row in the trees, and while the plan has the focus, there
     * too. It is the root only if there are no rows.
     */
    EntryId current;
    Pane focus;
    List tree_list, plan_list;
    char *query;            /* the last one, or NULL */
    bool searched_packages; /* find has looked inside the unchanged ones */
} Desk;

/* The desk stays in place. */
void desk_init(Desk *desk, Screen *screen, Session *session);
void desk_free(Desk *desk);

/* Brings every pane to the entry. If it is no line of the plan, a tree takes the focus. */
void desk_select(Desk *desk, EntryId entry);
void desk_focus(Desk *desk, Pane pane);
/* Looks inside the current entry if need be. False if it has nothing in it. */
bool desk_open_current(Desk *desk);

/* These decide the plan afresh and save. */
void desk_decide(Desk *desk, Wish wish);
void desk_undo(Desk *desk);
void desk_redo(Desk *desk);
/* A failure stays in sight until a save succeeds. */
void desk_save(Desk *desk);

void desk_find(Desk *desk, bool forwards);

#endif
