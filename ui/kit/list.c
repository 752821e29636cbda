#include "ui/kit/list.h"

#include "core/base/arithmetic.h"

/* Rows that stay in sight beyond the cursor. */
enum {
    MARGIN = 2
};

static size_t less(size_t value, size_t amount)
{
    return value > amount ? value - amount : 0;
}

bool list_act(List *list, KeyAction action)
{
    size_t *place = list->pager ? &list->top : &list->cursor;
    const size_t page = MAX(less(list->height, 1), 1);
    switch (action) {
    case ACTION_DOWN:
        *place += 1;
        break;
    case ACTION_UP:
        *place = less(*place, 1);
        break;
    case ACTION_PAGE_DOWN:
        list->top += page;
        list->cursor += page;
        break;
    case ACTION_PAGE_UP:
        list->top = less(list->top, page);
        list->cursor = less(list->cursor, page);
        break;
    case ACTION_FIRST:
        *place = 0;
        break;
    case ACTION_LAST:
        *place = list->count;
        break;
    default:
        return false;
    }
    list->cursor = MIN(list->cursor, less(list->count, 1));
    list->top = MIN(list->top, less(list->count, list->height));
    return true;
}

static void follow_cursor(List *list)
{
    const size_t margin = list->led ? 0 : MIN(MARGIN, less(list->height, 1) / 2);
    const bool far =
        list->cursor + list->height < list->top || list->cursor >= list->top + 2 * list->height;
    if (far)
        list->top = less(list->cursor, list->height / 2);
    list->top = MIN(list->top, less(list->cursor, margin));
    list->top = MAX(list->top, less(list->cursor + margin + 1, list->height));
}

void list_draw(List *list, size_t count, Area area, ListRow *draw_row, void *context)
{
    list->count = count;
    list->height = (size_t)area.height;
    list->cursor = MIN(list->cursor, less(count, 1));
    if (!list->pager)
        follow_cursor(list);
    list->top = MIN(list->top, less(count, list->height));
    for (size_t row = list->top; row < count && row < list->top + list->height; row++)
        draw_row(context, row, area_pen(area, (int)(row - list->top)));
}

void list_draw_position(const List *list, Pen *pen)
{
    if (list->count <= (list->pager ? list->height : 0))
        return;
    char *text = list->pager ? string_format(" %zu-%zu of %zu ", list->top + 1,
                                             list->top + list->height, list->count)
                             : string_format(" %zu of %zu ", list->cursor + 1, list->count);
    pen_take_right(pen, 1);
    pen_text_right(pen, STYLE_PLAIN, text);
    free(text);
}

void list_draw_title(const List *list, Area line, const char *title, const char *name)
{
    area_fill(line, STYLE_DIM, GLYPH_ACROSS);
    Pen pen = area_pen(line, 0);
    if (list)
        list_draw_position(list, &pen);
    pen_skip(&pen, 1);
    pen_printf(&pen, STYLE_BOLD, " %s ", title);
    if (name) {
        pen_text_tail(&pen, STYLE_BOLD, name);
        pen_text(&pen, STYLE_BOLD, " ");
    }
}
