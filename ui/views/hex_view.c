#include "ui/views/hex_view.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"

enum {
    MOST_ROW_BYTES = 32,
    COLUMNS_PER_BYTE = 4, /* two digits, a blank and the character */
    LEAST_DIGITS = 4,
    CONTEXT_ROWS = 2
};

static int offset_digits(const Hex *hex)
{
    return MAX(snprintf(NULL, 0, "%" PRIx64, hex->size), LEAST_DIGITS);
}

static bool differs(const HexWindow *window, size_t at)
{
    const Buffer *old = &window->bytes[SIDE_OLD], *new = &window->bytes[SIDE_NEW];
    return at >= old->size || at >= new->size || old->bytes[at] != new->bytes[at];
}

static void draw_bytes(const HexView *view, const Hex *hex, Side side, uint64_t offset, Pen pen)
{
    const Buffer *bytes = &hex->window.bytes[side];
    const size_t start = (size_t)(offset - hex->window.start);
    const bool compares = hex->diff.sides[SIDE_OLD] && hex->diff.sides[SIDE_NEW];
    const Style changed = {.ink = side == SIDE_OLD ? INK_RED : INK_GREEN, .reverse = true};
    Pen characters = pen;
    pen_skip(&characters, (int)view->row_bytes * (COLUMNS_PER_BYTE - 1) + 1);
    for (size_t at = start; at < MIN(start + view->row_bytes, bytes->size); at++) {
        const uint8_t byte = bytes->bytes[at];
        const Style style = compares && differs(&hex->window, at) ? changed : STYLE_PLAIN;
        pen_skip(&pen, 1);
        pen_printf(&pen, style, "%02x", byte);
        pen_printf(&characters, style, "%c", byte >= ' ' && byte <= '~' ? byte : '.');
    }
}

static void draw_row(const HexView *view, const Hex *hex, uint64_t offset, Pen pen)
{
    const bool marked = hex->mark >= offset && hex->mark < offset + view->row_bytes;
    Pen right = pen_take_right(&pen, (pen_room(&pen) - offset_digits(hex)) / 2);
    pen_printf(&pen, marked ? STYLE_BOLD : STYLE_DIM, "%c%0*" PRIx64, marked ? '>' : ' ',
               offset_digits(hex), offset);
    draw_bytes(view, hex, SIDE_OLD, offset, pen);
    pen_glyph(&right, STYLE_DIM, GLYPH_DOWN);
    draw_bytes(view, hex, SIDE_NEW, offset, right);
}

/* Fits the rows to the area, and `top` to the rows. */
static void settle(HexView *view, Hex *hex, Area area)
{
    const int fitting = ((area.width - offset_digits(hex)) / 2 - 2) / COLUMNS_PER_BYTE;
    uint64_t row = MOST_ROW_BYTES;
    while (row > 1 && (int)row > fitting)
        row /= 2;
    *view = (HexView){.row_bytes = row, .page_bytes = row * (uint64_t)area.height};
    if (hex->landed)
        hex->top = hex->mark - MIN(hex->mark, MIN(CONTEXT_ROWS * row, view->page_bytes / 2));
    hex->landed = false;
    const uint64_t end = binary_aligned(hex->size, row);
    hex->top = MIN(hex->top / row * row, end - MIN(end, view->page_bytes));
}

void hex_view_draw(HexView *view, Hex *hex, Area area)
{
    settle(view, hex, area);
    if (!hex_get(hex, view->page_bytes))
        return;
    uint64_t offset = hex->top;
    for (int row = 0; row < area.height && offset < hex->size; row++, offset += view->row_bytes)
        draw_row(view, hex, offset, area_pen(area, row));
}

void hex_view_summarise(const Hex *hex, Buffer *out)
{
    if (hex->failure)
        buffer_append_text(out, hex->failure);
    else if (hex->search != HEX_SEARCH_NONE)
        buffer_append_text(out, "searching for a difference; moving stops it");
    else if (hex->job.active)
        buffer_append_text(out, "reading");
    else if (hex->remark)
        buffer_append_text(out, hex->remark);
    else if (hex->mark != NO_OFFSET)
        buffer_printf(out, "differs at 0x%" PRIx64 " of %s", hex->mark, text_size(hex->size).text);
    else
        buffer_append_text(out, text_size(hex->size).text);
}

void hex_view_act(const HexView *view, Hex *hex, KeyAction action)
{
    const bool in_sight = hex->mark >= hex->top && hex->mark < hex->top + view->page_bytes;
    switch (action) {
    case ACTION_NEXT_CHANGE:
        hex_search(hex, HEX_SEARCH_NEXT, in_sight ? hex->mark + 1 : hex->top);
        return;
    case ACTION_PREVIOUS_CHANGE:
        hex_search(hex, HEX_SEARCH_PREVIOUS, in_sight ? hex->mark : hex->top);
        return;
    case ACTION_DOWN:
    case ACTION_PAGE_DOWN:
        hex->top += action == ACTION_DOWN ? view->row_bytes : view->page_bytes;
        break;
    case ACTION_UP:
    case ACTION_PAGE_UP:
        hex->top -= MIN(hex->top, action == ACTION_UP ? view->row_bytes : view->page_bytes);
        break;
    case ACTION_FIRST:
    case ACTION_LAST:
        hex->top = action == ACTION_FIRST ? 0 : hex->size;
        break;
    default:
        return;
    }
    hex_search(hex, HEX_SEARCH_NONE, 0);
}
