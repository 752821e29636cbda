/* What the views of one review share: the session, the rows, and the entry under the cursor. */
#ifndef SHIPDIFF_UI_VIEWS_BROWSER_STATE_H
#define SHIPDIFF_UI_VIEWS_BROWSER_STATE_H

#include "ui/kit/list.h"
#include "ui/kit/screen.h"
#include "ui/model/autosave.h"
#include "ui/model/decide.h"
#include "ui/model/find.h"
#include "ui/model/finding_search.h"
#include "ui/model/fingerprints.h"
#include "ui/model/pair_finder.h"
#include "ui/model/preview.h"
#include "ui/model/rows.h"
#include "ui/model/warning_search.h"
#include "ui/views/text_view.h"

typedef enum {
    PANE_OLD = SIDE_OLD,
    PANE_NEW = SIDE_NEW,
    PANE_PLAN,
    PANE_COUNT
} Pane;

/* A view of the preview's lines, and the `serial` of the preview that it was set up for. */
typedef struct {
    TextView view;
    uint64_t serial;
} LineViewing;

typedef struct {
    Screen *screen;
    Session *session;
    Plan *plan;
    Rows rows;
    Autosave autosave;
    Fingerprints fingerprints;
    WarningSearch warning_search;
    Explainer explainer;
    FindingSearch finding_search;
    PairFinder pair_finder;
    Preview preview;
    LineViewing previewed, inspected;
    /*
     * Keys act on `current`. It has a row in the trees, and while the plan has the focus, there
     * too. It is the root only if there are no rows.
     */
    EntryId current;
    EntryId anchor;         /* where the range began, or NO_ENTRY */
    size_t warning;         /* the one last stepped to */
    EntryId warning_cursor; /* `current` after that step, or NO_ENTRY */
    Pane focus;
    List tree_list, plan_list;
    bool shows_preview;     /* as last drawn */
    bool is_reviewing;      /* marking_is_under_way, which is too slow for every drawing */
    char *query;            /* the last one, or NULL */
    FindPlace match;        /* the last one; the search goes on from it while the cursor is there */
    bool searched_packages; /* find has looked inside the unchanged ones */
} BrowserState;

typedef struct {
    size_t first, end;
} RowSpan;

/* The state stays in place. */
void browser_open(BrowserState *browser, Screen *screen, Session *session);
/* Saves for the last time and frees. `notes` gets what the operator must know of that. */
void browser_close(BrowserState *browser, Notes *notes);

/* Brings every pane to the entry. If it is no line of the plan, a tree takes the focus. */
void browser_select(BrowserState *browser, EntryId entry);
void browser_focus(BrowserState *browser, Pane pane);
/* Runs something that may open packages. What it opened before a failure stays open. */
bool browser_grow_plan(BrowserState *browser, const char *title, JobRun *run, void *context);
/* Looks inside the current entry if need be. False if it has nothing in it. */
bool browser_open_current(BrowserState *browser);
/* Looks inside both ends of a pair, if they may be packages that are still shut. */
void browser_open_pair(BrowserState *browser, EntryId end);
/* What deciding on a row decides: from the plan pane, a member of a joined pair stands for that. */
EntryId browser_subject(const BrowserState *browser, EntryId entry);

/* Selects the current entry, or if the filter hides it, the row that took its place. */
void browser_settle(BrowserState *browser);
/* In the focused pane: a row's entry, or NO_ENTRY past the end; the rows of the range, if any. */
EntryId browser_entry_at(const BrowserState *browser, size_t row);
RowSpan browser_range(const BrowserState *browser);

/* Brings the rows and the warnings up to date after the plan was decided, and saves. */
void browser_follow_rules(BrowserState *browser);
/* Takes a new plan of the same trees in place of the old, keeping the cursor and the view. */
void browser_adopt(BrowserState *browser, Plan *plan);

/* Turns the view of the session's candidate on or off. */
void browser_narrow(BrowserState *browser, bool narrowed);

void browser_find(BrowserState *browser, bool forwards);

#endif
