/* The one table of actions, from which come the keys, the key bar and the help. */
#ifndef SHIPDIFF_UI_KIT_ACTIONS_H
#define SHIPDIFF_UI_KIT_ACTIONS_H

#include "ui/kit/canvas.h"
#include "ui/kit/keys.h"

typedef enum {
    ACTION_NONE,
    ACTION_DOWN,
    ACTION_UP,
    ACTION_PAGE_DOWN,
    ACTION_PAGE_UP,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_NEXT_CHANGE,
    ACTION_PREVIOUS_CHANGE,
    ACTION_NEXT_PANE,
    ACTION_PREVIOUS_PANE,
    ACTION_OLD_PANE,
    ACTION_NEW_PANE,
    ACTION_PLAN_PANE,
    ACTION_TOGGLE,
    ACTION_HUNK,
    ACTION_BY_LINE,
    ACTION_FORCE,
    ACTION_PLAYER_OWNED,
    ACTION_REVIEW,
    ACTION_REJECT,
    ACTION_REASON,
    ACTION_RANGE,
    ACTION_INCLUDE_PATTERN,
    ACTION_EXCLUDE_PATTERN,
    ACTION_FILTER,
    ACTION_SORT,
    ACTION_NEXT_WARNING,
    ACTION_SHIP_MISSING,
    ACTION_RESCAN,
    ACTION_UNDO,
    ACTION_REDO,
    ACTION_TAKE_EARLIER,
    ACTION_INSPECT,
    ACTION_NEXT_FILE,
    ACTION_PREVIOUS_FILE,
    ACTION_LAYOUT,
    ACTION_HEX,
    ACTION_DETAILS,
    ACTION_DIFF_TOOL,
    ACTION_FIND,
    ACTION_GO_TO,
    ACTION_FIND_NEXT,
    ACTION_FIND_PREVIOUS,
    ACTION_SHOW_UNCHANGED,
    ACTION_WRITE_SCREEN,
    ACTION_ACCEPT,
    ACTION_EDIT_OUTPUT,
    ACTION_EDIT_OLD_VERSION,
    ACTION_EDIT_NEW_VERSION,
    ACTION_EDIT_SHIPPED,
    ACTION_NEXT_FORM,
    ACTION_NEXT_FORMAT,
    ACTION_EDIT_REQUIRED,
    ACTION_PUBLISH_SCREEN,
    ACTION_PROMOTE_SCREEN,
    ACTION_EDIT_CHANNEL,
    ACTION_EDIT_KEY,
    ACTION_HISTORY,
    ACTION_SINCE,
    ACTION_GONE,
    ACTION_PICK_OLD,
    ACTION_PICK_NEW,
    ACTION_PICK_STEP,
    ACTION_PACK,
    ACTION_MD5,
    ACTION_NUMBER,
    ACTION_SEAL,
    ACTION_ALL_STEPS,
    ACTION_EDIT_RESOURCES,
    ACTION_EDIT_UNITY,
    ACTION_UNLIST,
    ACTION_REDRAW,
    ACTION_HELP,
    ACTION_BACK,
} KeyAction;

/* Where a key applies. Each view has one; a binding has any number. */
typedef enum {
    KEYMAP_PANES = 1 << 0,
    KEYMAP_INSPECT = 1 << 1,
    KEYMAP_WRITE = 1 << 2,
    KEYMAP_WRITTEN = 1 << 3,
    KEYMAP_HELP = 1 << 4,
    KEYMAP_PROMPT = 1 << 5,
    KEYMAP_QUESTION = 1 << 6,
    KEYMAP_WAIT = 1 << 7,
    KEYMAP_PLATFORMS = 1 << 8,
    KEYMAP_STEPS = 1 << 9,
    KEYMAP_PICKER = 1 << 10,
    KEYMAP_HISTORY = 1 << 11,
    KEYMAP_SHOWN = 1 << 12, /* the panes, read-only */
    KEYMAP_INSPECT_SHOWN = 1 << 13,
    /* The panes add one of these, for where q leads. */
    KEYMAP_QUITS = 1 << 14,
    KEYMAP_RETURNS = 1 << 15,
    KEYMAP_GLANCE = 1 << 16, /* the inspector, on other versions */
    KEYMAP_PUBLISH = 1 << 17,
    KEYMAP_FEED = 1 << 18, /* the list of versions adds it, for a feed's */
    KEYMAP_PROMOTE = 1 << 19,
    KEYMAP_REVIEWING = 1 << 20, /* for the key bar alone, while a review is under way */
} Keymap;

enum {
    BINDING_KEYS = 3
};

typedef struct {
    const char *group; /* its heading in the help */
    unsigned keymaps;
    Key keys[BINDING_KEYS];
    KeyAction action;
    const char *bar; /* its word in the key bar, or NULL */
    const char *help;
} Binding;

/* The binding of `keymap` after `binding`, or the first after NULL; NULL at the end. */
const Binding *actions_next(Keymap keymap, const Binding *binding);
KeyAction actions_find(Keymap keymap, Key key);
void actions_name_key(Buffer *out, Key key);
void actions_draw_bar(Keymap keymap, Pen pen);

#endif
