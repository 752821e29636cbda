#include "ui/kit/actions.h"

#include <string.h>

enum {
    PANES = KEYMAP_PANES | KEYMAP_SHOWN,
    DECIDE = KEYMAP_PANES, /* not where a finished patch is shown */
    SHOWN = KEYMAP_SHOWN | KEYMAP_INSPECT_SHOWN,
    INSPECT = KEYMAP_INSPECT | KEYMAP_INSPECT_SHOWN | KEYMAP_GLANCE,
    WRITE = KEYMAP_WRITE,
    PUBLISH = KEYMAP_PUBLISH,
    PROMOTE = KEYMAP_PROMOTE,
    PICKER = KEYMAP_PICKER,
    PLATFORMS = KEYMAP_PLATFORMS,
    PAGES =
        KEYMAP_HISTORY | KEYMAP_STEPS | INSPECT | KEYMAP_WRITE | KEYMAP_WRITTEN | PUBLISH | PROMOTE,
    LISTS = PANES | PICKER | PLATFORMS | PAGES | KEYMAP_HELP,
};

/* The key bar and the help keep this order. */
/* clang-format off */
static const Binding bindings[] = {
    {"Decide", DECIDE, {' '}, ACTION_TOGGLE, "in/out", "put in the patch, or hold back"},
    {"Decide", DECIDE, {'f'}, ACTION_FORCE, "force", "force: ship whole, even unchanged"},
    {"Decide", DECIDE, {'p'}, ACTION_PLAYER_OWNED, NULL, "the player's: add, never replace"},
    {"Decide", DECIDE, {'r'}, ACTION_REVIEW, NULL, "mark as reviewed, and go on"},
    {"Decide", DECIDE, {'X'}, ACTION_REJECT, NULL, "reject: this must not ship"},
    {"Decide", DECIDE, {'#'}, ACTION_REASON, NULL, "give a reason"},
    {"Decide", SHOWN, {'r'}, ACTION_REVIEW, "reviewed", "mark as reviewed, and go on"},
    {"Decide", SHOWN, {'X'}, ACTION_REJECT, NULL, "reject: this must not ship"},
    {"Decide", SHOWN, {'#'}, ACTION_REASON, "reason", "give a reason"},
    {"Decide", PANES, {'v'}, ACTION_RANGE, NULL, "start or drop a range"},
    {"Decide", DECIDE, {'+'}, ACTION_INCLUDE_PATTERN, NULL, "put in by pattern"},
    {"Decide", DECIDE, {'-'}, ACTION_EXCLUDE_PATTERN, NULL, "hold back by pattern"},
    {"Decide", DECIDE, {'m'}, ACTION_SHIP_MISSING, NULL, "ship what is missing for this"},
    {"Decide", PANES, {'u'}, ACTION_UNDO, "undo", "undo"},
    {"Decide", PANES, {KEYS_CONTROL('r')}, ACTION_REDO, NULL, "redo"},
    {"Decide", DECIDE, {'y'}, ACTION_TAKE_EARLIER, NULL, "take an earlier pair's decisions"},

    {"Look", PANES, {KEYS_ENTER}, ACTION_INSPECT, "inspect", "compare a file's two sides"},
    {"Look", PANES, {'/'}, ACTION_FIND, "find", "find a name or path, anywhere"},
    {"Look", PANES, {'n'}, ACTION_FIND_NEXT, NULL, "next match"},
    {"Look", PANES, {'N'}, ACTION_FIND_PREVIOUS, NULL, "previous match"},
    {"Look", PANES, {'&'}, ACTION_FILTER, NULL, "filter by text, action or state"},
    {"Look", PANES, {'s'}, ACTION_SORT, NULL, "sort the plan by cost, or by path"},
    {"Look", PANES, {'!'}, ACTION_NEXT_WARNING, NULL, "next warning"},
    {"Look", DECIDE, {'R'}, ACTION_RESCAN, NULL, "scan both trees again"},
    {"Look", PANES, {'.'}, ACTION_SHOW_UNCHANGED, NULL, "show or hide unchanged entries"},
    {"Look", DECIDE, {'H'}, ACTION_HISTORY, NULL, "history, in a folder of versions"},
    {"Look", DECIDE, {'S'}, ACTION_SINCE, NULL, "since the candidate, or all"},
    {"Look", DECIDE, {'O'}, ACTION_GONE, NULL, "files only in the candidate"},
    {"Look", KEYMAP_HISTORY, {KEYS_ENTER}, ACTION_INSPECT, "inspect", "what this version changed"},

    {"Pick", PICKER, {KEYS_ENTER}, ACTION_ACCEPT, "compare", "compare old with new"},
    {"Pick", PICKER, {'o', '1'}, ACTION_PICK_OLD, "old", "take this version as old"},
    {"Pick", PICKER, {'n', '2'}, ACTION_PICK_NEW, "new", "take this version as new"},
    {"Pick", KEYMAP_FEED, {'p'}, ACTION_PROMOTE_SCREEN, "promote", "point a channel at this version"},
    {"Pick", PICKER, {' '}, ACTION_PICK_STEP, "this and previous", "take it and the one before"},

    {"Steps", PLATFORMS, {'p'}, ACTION_PACK, "pack", "pack: a bundle for each resource"},
    {"Steps", PLATFORMS, {'m'}, ACTION_MD5, "md5", "md5: list the bundles"},
    {"Steps", PLATFORMS, {'n'}, ACTION_NUMBER, "number", "number: bump what changed"},
    {"Steps", PLATFORMS, {'s'}, ACTION_SEAL, "seal", "seal: bundle the numbers"},
    {"Steps", PLATFORMS, {'a'}, ACTION_ALL_STEPS, "all", "all of them, in that order"},
    {"Steps", PLATFORMS, {'f'}, ACTION_EDIT_RESOURCES, NULL, "change the folder to pack from"},
    {"Steps", PLATFORMS, {'u'}, ACTION_EDIT_UNITY, NULL, "all, for another Unity version"},
    {"Steps", PLATFORMS, {'x'}, ACTION_UNLIST, NULL, "md5, leaving files out for good"},
    {"Look", PLATFORMS, {KEYS_TAB}, ACTION_NEXT_PANE, "pane", "the other pane"},
    {"Look", PLATFORMS, {'R'}, ACTION_RESCAN, NULL, "read the platforms again"},

    {"Decide", KEYMAP_INSPECT, {' '}, ACTION_TOGGLE, "in/out", "put in the patch, or hold back"},
    {"Decide", KEYMAP_INSPECT, {'s'}, ACTION_HUNK, "hunk", "the same for one hunk"},
    {"Decide", KEYMAP_INSPECT, {'L'}, ACTION_BY_LINE, NULL, "hunks line by line, or whole"},
    {"Decide", KEYMAP_INSPECT, {'f'}, ACTION_FORCE, NULL, "force: ship whole, even unchanged"},
    {"Decide", KEYMAP_INSPECT, {'r'}, ACTION_REVIEW, NULL, "mark as reviewed, and go on"},
    {"Decide", KEYMAP_INSPECT, {'X'}, ACTION_REJECT, NULL, "reject: this must not ship"},
    {"Decide", KEYMAP_INSPECT, {'#'}, ACTION_REASON, NULL, "give a reason"},
    {"Decide", INSPECT & ~KEYMAP_GLANCE, {'u'}, ACTION_UNDO, NULL, "undo"},
    {"Look", INSPECT, {'J', KEYS_TAB}, ACTION_NEXT_FILE, "next file", "the plan's next file"},
    {"Look", INSPECT, {'K', KEYS_BACK_TAB}, ACTION_PREVIOUS_FILE, NULL, "its previous file"},
    {"Look", INSPECT, {'t'}, ACTION_LAYOUT, "layout", "other layout of text or pictures"},
    {"Look", INSPECT, {'x'}, ACTION_HEX, "hex", "the bytes, in hex"},
    {"Look", INSPECT, {'i'}, ACTION_DETAILS, "details", "sizes, hashes, cost and rule"},
    {"Look", INSPECT, {'/'}, ACTION_FIND, NULL, "find in the text, or the bytes"},
    {"Look", INSPECT, {'n'}, ACTION_FIND_NEXT, NULL, "next match"},
    {"Look", INSPECT, {'N'}, ACTION_FIND_PREVIOUS, NULL, "previous match"},
    {"Look", INSPECT, {':'}, ACTION_GO_TO, NULL, "go to a line, or an offset"},
    {"Look", INSPECT, {'.'}, ACTION_SHOW_UNCHANGED, NULL, "show or hide unchanged lines"},
    {"Look", KEYMAP_INSPECT, {'S'}, ACTION_SINCE, NULL, "since the candidate, or all"},
    {"Look", PANES | INSPECT, {'d'}, ACTION_DIFF_TOOL, NULL, "open in the diff tool"},

    {"Write", WRITE, {KEYS_ENTER}, ACTION_ACCEPT, "write", "write the patch"},
    {"Write", WRITE, {'o'}, ACTION_EDIT_OUTPUT, "output", "change where the patch goes"},
    {"Write", WRITE, {'1'}, ACTION_EDIT_OLD_VERSION, NULL, "change the old version's label"},
    {"Write", WRITE, {'2'}, ACTION_EDIT_NEW_VERSION, NULL, "change the new version's label"},
    {"Write", WRITE, {'t'}, ACTION_EDIT_SHIPPED, NULL, "also write what players will have"},
    {"Write", WRITE, {'c'}, ACTION_NEXT_FORM, NULL, "folder, compact or compact at max"},
    {"Write", WRITE, {'f'}, ACTION_NEXT_FORMAT, NULL, "compact format 2, or 1 for older updaters"},
    {"Write", WRITE, {'r'}, ACTION_EDIT_REQUIRED, NULL, "require unchanged files of the install"},
    {"Write", WRITE, {'p'}, ACTION_PUBLISH_SCREEN, "publish", "publish to a feed instead"},

    {"Publish", PUBLISH, {KEYS_ENTER}, ACTION_ACCEPT, "publish", "publish the version"},
    {"Publish", PUBLISH, {'f'}, ACTION_EDIT_OUTPUT, "feed", "change the feed's folder"},
    {"Publish", PUBLISH, {'v'}, ACTION_EDIT_NEW_VERSION, "version", "change the version's name"},
    {"Publish", PUBLISH, {'c'}, ACTION_EDIT_CHANNEL, "channel", "change the channel"},
    {"Publish", PUBLISH, {'s'}, ACTION_EDIT_KEY, "key", "change the secret key that signs"},

    {"Promote", PROMOTE, {KEYS_ENTER}, ACTION_ACCEPT, "promote", "point the channel at the version"},
    {"Promote", PROMOTE, {'c'}, ACTION_EDIT_CHANNEL, "channel", "change the channel"},
    {"Promote", PROMOTE, {'s'}, ACTION_EDIT_KEY, "key", "change the secret key that signs"},

    {"Move", LISTS, {'j', KEYS_DOWN}, ACTION_DOWN, NULL, "down"},
    {"Move", LISTS, {'k', KEYS_UP}, ACTION_UP, NULL, "up"},
    {"Move", LISTS, {KEYS_PAGE_DOWN, KEYS_CONTROL('f')}, ACTION_PAGE_DOWN, NULL, "a page down"},
    {"Move", LISTS, {KEYS_PAGE_UP, KEYS_CONTROL('b')}, ACTION_PAGE_UP, NULL, "a page up"},
    {"Move", LISTS, {'g', KEYS_HOME}, ACTION_FIRST, NULL, "to the top"},
    {"Move", LISTS, {'G', KEYS_END}, ACTION_LAST, NULL, "to the end"},
    {"Move", PANES, {'h', KEYS_LEFT}, ACTION_LEFT, NULL, "fold, or go to the parent"},
    {"Move", PANES, {'l', KEYS_RIGHT}, ACTION_RIGHT, NULL, "unfold a folder or package"},
    {"Move", PANES, {']'}, ACTION_NEXT_CHANGE, NULL, "next change"},
    {"Move", PANES, {'['}, ACTION_PREVIOUS_CHANGE, NULL, "previous change"},
    {"Move", INSPECT, {']'}, ACTION_NEXT_CHANGE, "change", "next change"},
    {"Move", INSPECT, {'['}, ACTION_PREVIOUS_CHANGE, NULL, "previous change"},
    {"Move", INSPECT, {'h', KEYS_LEFT}, ACTION_LEFT, NULL, "scroll left"},
    {"Move", INSPECT, {'l', KEYS_RIGHT}, ACTION_RIGHT, NULL, "scroll right, without wrapping"},

    {"Panes", PANES, {KEYS_TAB}, ACTION_NEXT_PANE, NULL, "next pane"},
    {"Panes", PANES, {KEYS_BACK_TAB}, ACTION_PREVIOUS_PANE, NULL, "previous pane"},
    {"Panes", PANES, {'1'}, ACTION_OLD_PANE, NULL, "the old tree"},
    {"Panes", PANES, {'2'}, ACTION_NEW_PANE, NULL, "the new tree"},
    {"Panes", PANES, {'3'}, ACTION_PLAN_PANE, NULL, "the plan"},

    {"Finish", DECIDE, {'w'}, ACTION_WRITE_SCREEN, "write", "check and write the patch"},
    {"Finish", LISTS, {KEYS_CONTROL('l')}, ACTION_REDRAW, NULL, "draw the screen again"},
    {"Finish", PANES | PICKER | PLATFORMS | PAGES, {'?'}, ACTION_HELP, "help", "this help"},
    {"Finish", KEYMAP_QUITS, {'q'}, ACTION_BACK, "quit", "quit; decisions are saved"},
    {"Finish", KEYMAP_RETURNS, {'q'}, ACTION_BACK, "back", "back to the list of versions"},
    {"Finish", PICKER | PLATFORMS, {'q'}, ACTION_BACK, "quit", "quit"},
    {"Finish", PAGES, {'q', KEYS_ESCAPE}, ACTION_BACK, "back", "back"},

    {NULL, SHOWN, {' ', 'f', 'p'}, ACTION_TOGGLE, NULL, NULL}, /* to be refused */
    {NULL, SHOWN, {'+', '-'}, ACTION_TOGGLE, NULL, NULL},
    {NULL, KEYMAP_HELP, {' '}, ACTION_PAGE_DOWN, "more", NULL},
    {NULL, KEYMAP_HELP, {'q', '?', KEYS_ESCAPE}, ACTION_BACK, "back", NULL},
    {NULL, KEYMAP_PROMPT, {KEYS_ENTER}, ACTION_ACCEPT, "accept", NULL},
    {NULL, KEYMAP_PROMPT, {KEYS_CONTROL('u')}, ACTION_UNDO, "clear", NULL},
    {NULL, KEYMAP_PROMPT, {KEYS_CONTROL('g'), KEYS_ESCAPE}, ACTION_BACK, "cancel", NULL},
    {NULL, KEYMAP_QUESTION, {'y', 'Y'}, ACTION_ACCEPT, "yes", NULL},
    {NULL, KEYMAP_QUESTION, {'n', 'q', KEYS_ESCAPE}, ACTION_BACK, "no", NULL},
    {NULL, KEYMAP_WAIT, {'q', KEYS_ESCAPE}, ACTION_BACK, "cancel", NULL},
};
/* clang-format on */

const Binding *actions_next(Keymap keymap, const Binding *binding)
{
    for (binding = binding ? binding + 1 : bindings; binding < bindings + COUNT_OF(bindings);
         binding++)
        if (binding->keymaps & keymap)
            return binding;
    return NULL;
}

KeyAction actions_find(Keymap keymap, Key key)
{
    for (const Binding *binding = NULL; (binding = actions_next(keymap, binding));)
        for (size_t i = 0; i < BINDING_KEYS && binding->keys[i]; i++)
            if (binding->keys[i] == key)
                return binding->action;
    return ACTION_NONE;
}

void actions_name_key(Buffer *out, Key key)
{
    static const struct {
        Key key;
        const char *name;
    } names[] = {
        {' ', "Space"},
        {KEYS_TAB, "Tab"},
        {KEYS_ENTER, "Enter"},
        {KEYS_ESCAPE, "Esc"},
        {KEYS_UP, "Up"},
        {KEYS_DOWN, "Down"},
        {KEYS_LEFT, "Left"},
        {KEYS_RIGHT, "Right"},
        {KEYS_HOME, "Home"},
        {KEYS_END, "End"},
        {KEYS_PAGE_UP, "PgUp"},
        {KEYS_PAGE_DOWN, "PgDn"},
        {KEYS_BACK_TAB, "Shift-Tab"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].key == key) {
            buffer_append_text(out, names[i].name);
            return;
        }
    if (key < ' ')
        buffer_printf(out, "Ctrl-%c", key + '@');
    else
        buffer_append_byte(out, (uint8_t)key);
}

/* Outside a review, only the bar of a shown patch has a mark. */
static const char *bar_word(Keymap keymap, const Binding *binding)
{
    if ((keymap & KEYMAP_REVIEWING) && binding->action == ACTION_REVIEW)
        return "reviewed";
    if ((keymap & KEYMAP_REVIEWING) && binding->action == ACTION_REJECT)
        return "reject";
    return binding->bar;
}

/* With a blank on each side. Names and words are ASCII. */
static int hint_width(const Binding *binding, const char *word)
{
    Buffer key = {0};
    actions_name_key(&key, binding->keys[0]);
    const size_t width = key.size + strlen(word) + 3;
    buffer_free(&key);
    return (int)width;
}

static void draw_hint(Pen *pen, const Binding *binding, const char *word)
{
    Buffer key = {0};
    actions_name_key(&key, binding->keys[0]);
    pen_skip(pen, 1);
    pen_text(pen, STYLE_KEY, buffer_text(&key));
    pen_printf(pen, STYLE_PLAIN, " %s ", word);
    buffer_free(&key);
}

/* In a review these give way to the marks, in this order, until the bar fits. */
static const KeyAction spare_hints[] = {ACTION_NEXT_CHANGE, ACTION_LAYOUT, ACTION_FORCE,
                                        ACTION_DETAILS,     ACTION_FIND,   ACTION_HEX,
                                        ACTION_UNDO};

/* NULL if the binding has no word, or is one of the first `spared` of those. */
static const char *kept_word(Keymap keymap, const Binding *binding, size_t spared)
{
    for (size_t i = 0; i < spared; i++)
        if (spare_hints[i] == binding->action)
            return NULL;
    return bar_word(keymap, binding);
}

/* The last blank needs no room. */
static int bar_width(Keymap keymap, size_t spared)
{
    int width = -1;
    for (const Binding *binding = NULL; (binding = actions_next(keymap, binding));) {
        const char *word = kept_word(keymap, binding, spared);
        width += word ? hint_width(binding, word) : 0;
    }
    return width;
}

void actions_draw_bar(Keymap keymap, Pen pen)
{
    size_t spared = 0;
    while ((keymap & KEYMAP_REVIEWING) && spared < COUNT_OF(spare_hints) &&
           bar_width(keymap, spared) > pen_room(&pen))
        spared++;
    /* On a narrow screen the others give way to these two. */
    const int ways_out = (int)sizeof " ? help  q quit";
    for (const Binding *binding = NULL; (binding = actions_next(keymap, binding));) {
        const bool way_out = binding->action == ACTION_HELP || binding->action == ACTION_BACK;
        const char *word = kept_word(keymap, binding, spared);
        if (word && hint_width(binding, word) - 1 + (way_out ? 0 : ways_out) <= pen_room(&pen))
            draw_hint(&pen, binding, word);
    }
}
