#include "ui/views/picker.h"

#include "core/base/arithmetic.h"

typedef struct {
    const Picker *picker;
    int name_width;
} Drawing;

Picker picker_start(Screen *screen, const Releases *releases, const PackageReading *reading)
{
    const size_t newest = releases->versions.count - 1;
    return (Picker){.screen = screen,
                    .releases = releases,
                    .reading = reading,
                    .picked = {newest - 1, newest},
                    .list = {.cursor = newest}};
}

const Release *picker_release(const Picker *picker, Side side)
{
    return &picker->releases->versions.items[picker->picked[side]];
}

int picker_name_width(const Releases *releases, Area area)
{
    int width = 0;
    for (size_t i = 0; i < releases->versions.count; i++)
        width = MAX(width, canvas_measure(area.canvas, releases->versions.items[i].name));
    return MIN(width, area.width / 2);
}

void picker_draw_name(const Picker *picker, size_t row, int width, Pen *pen)
{
    const bool is_old = row == picker->picked[SIDE_OLD], is_new = row == picker->picked[SIDE_NEW];
    pen_printf(pen, STYLE_KEY, "%-5s", is_old ? "old" : is_new ? "new" : "");
    Pen name = pen_take_left(pen, width);
    pen_text_tail(&name, is_old || is_new ? STYLE_BOLD : STYLE_PLAIN,
                  picker->releases->versions.items[row].name);
    pen_skip(pen, 2);
}

static void draw_row(void *context, size_t row, Pen pen)
{
    const Drawing *drawing = context;
    const Picker *picker = drawing->picker;
    const Pen whole = pen;
    pen_text(&pen, STYLE_PLAIN, row == picker->list.cursor ? "> " : "  ");
    picker_draw_name(picker, row, drawing->name_width, &pen);
    pen_text(&pen, STYLE_DIM, release_kind_name(picker->releases->versions.items[row].kind));
    if (row == picker->list.cursor)
        pen_restyle(whole, STYLE_CURSOR);
}

static void draw(void *state, Area area)
{
    Picker *picker = state;
    const Area title = area_take_top(&area, area.height > 1);
    list_draw(&picker->list, picker->releases->versions.count, area, draw_row,
              &(Drawing){picker, picker_name_width(picker->releases, area)});
    list_draw_title(&picker->list, title, "Versions in", picker->releases->path);
}

static void draw_status(void *state, Pen pen)
{
    const Picker *picker = state;
    pen_printf(&pen, STYLE_PLAIN, " Enter compares %s with %s",
               picker_release(picker, SIDE_OLD)->name, picker_release(picker, SIDE_NEW)->name);
    if (picker->picked[SIDE_OLD] > picker->picked[SIDE_NEW])
        pen_text(&pen, STYLE_WARNING, ", a downgrade");
    pen_text(&pen, STYLE_PLAIN, ".");
}

/* Picking the other side's version swaps the two. */
static void pick(Picker *picker, Side side)
{
    const Side other = side == SIDE_OLD ? SIDE_NEW : SIDE_OLD;
    if (picker->picked[other] == picker->list.cursor)
        picker->picked[other] = picker->picked[side];
    picker->picked[side] = picker->list.cursor;
}

static void pick_step(Picker *picker)
{
    picker->picked[SIDE_NEW] = MAX(picker->list.cursor, 1);
    picker->picked[SIDE_OLD] = picker->picked[SIDE_NEW] - 1;
}

static void act(void *state, KeyAction action)
{
    Picker *picker = state;
    switch (action) {
    case ACTION_PICK_OLD:
    case ACTION_PICK_NEW:
        pick(picker, action == ACTION_PICK_OLD ? SIDE_OLD : SIDE_NEW);
        break;
    case ACTION_PICK_STEP:
        pick_step(picker);
        break;
    case ACTION_ACCEPT:
        picker->accepted = true;
        screen_pop(picker->screen);
        break;
    default:
        list_act(&picker->list, action);
    }
}

bool picker_run(Picker *picker)
{
    static const ViewType type = {
        .keymap = KEYMAP_PICKER, .draw = draw, .draw_status = draw_status, .act = act};
    picker->accepted = false;
    screen_push(picker->screen, &type, picker);
    screen_run(picker->screen);
    return picker->accepted;
}
