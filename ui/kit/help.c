#include "ui/kit/help.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "ui/kit/list.h"

enum {
    KEYS_WIDTH = 16,
    COLUMN_WIDTH = 52
};

/* With no text, `keys` is a heading. */
typedef struct {
    const char *keys, *text;
} HelpLine;

typedef struct {
    ARRAY(HelpLine) lines;
    Arena strings;
    List list;
    size_t rows; /* in each column, as last drawn */
} Help;

static const HelpLine marks[] = {
    {"", NULL},
    {"Marks", NULL},
    {"[x]", "in the patch"},
    {"[ ]", "held back; ! in the trees"},
    {"[~]", "partly held back"},
    {"[F]", "forced; F in the trees"},
    {"[P]", "the player's; P in the trees"},
    {"ok", "reviewed"},
    {"rejected", "must not ship"},
    {"stale", "changed since it was decided"},
    {"(!)", "has a warning"},
    {"41% 2.0 MB", "a folder's part of the patch"},
    {"+ - ~", "added, deleted, replaced"},
    {"*", "only the executable bit changed"},
    {"name@", "a symlink"},
};

static void add_binding(Help *help, const Binding *binding)
{
    Buffer keys = {0};
    for (size_t i = 0; i < BINDING_KEYS && binding->keys[i]; i++) {
        buffer_append_text(&keys, i > 0 ? " " : "");
        actions_name_key(&keys, binding->keys[i]);
    }
    array_push(&help->lines,
               (HelpLine){arena_copy(&help->strings, buffer_text(&keys)), binding->help});
    buffer_free(&keys);
}

static void add_marks(Help *help, const Canvas *canvas)
{
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        array_push(&help->lines, marks[i]);
    array_push(&help->lines, (HelpLine){canvas_glyph(canvas, GLYPH_MOVED), "moved"});
}

static void draw_line(const HelpLine *line, Pen pen)
{
    if (!line->text) {
        pen_printf(&pen, STYLE_BOLD, " %s", line->keys);
        return;
    }
    Pen keys = pen_take_left(&pen, KEYS_WIDTH);
    pen_printf(&keys, STYLE_KEY, "   %s", line->keys);
    pen_text_head(&pen, STYLE_PLAIN, line->text);
}

static void draw_row(void *context, size_t row, Pen pen)
{
    const Help *help = context;
    for (size_t i = row; i < help->lines.count; i += help->rows) {
        draw_line(&help->lines.items[i], pen);
        pen_skip(&pen, COLUMN_WIDTH);
    }
}

static void draw(void *state, Area area)
{
    Help *help = state;
    const Area title = area_take_top(&area, 1);
    const size_t columns = (size_t)MAX(area.width / COLUMN_WIDTH, 1);
    help->rows = (help->lines.count + columns - 1) / columns;
    help->rows = MIN(MAX(help->rows, (size_t)area.height), help->lines.count);
    list_draw(&help->list, help->rows, area, draw_row, help);
    list_draw_title(&help->list, title, "Keys", NULL);
}

static void act(void *state, KeyAction action)
{
    Help *help = state;
    list_act(&help->list, action);
}

static void destroy(void *state)
{
    Help *help = state;
    array_free(&help->lines);
    arena_free(&help->strings);
    free(help);
}

void help_open(Screen *screen, Keymap keymap)
{
    static const ViewType type = {
        .keymap = KEYMAP_HELP, .draw = draw, .act = act, .destroy = destroy};
    Help *help = memory_zeroed(1, sizeof *help);
    help->list.pager = true;
    const char *group = NULL;
    for (const Binding *binding = NULL; (binding = actions_next(keymap, binding));) {
        if (!binding->help)
            continue;
        if (!group || strcmp(group, binding->group) != 0) {
            if (group)
                array_push(&help->lines, (HelpLine){"", NULL});
            group = binding->group;
            array_push(&help->lines, (HelpLine){group, NULL});
        }
        add_binding(help, binding);
    }
    if (keymap & (KEYMAP_PANES | KEYMAP_SHOWN))
        add_marks(help, &screen->canvas);
    screen_push(screen, &type, help);
}
