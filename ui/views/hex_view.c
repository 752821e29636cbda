#include "ui/views/hex_view.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"

enum {
    COLUMNS_PER_BYTE = 4, /* two digits, a blank and the character */
    LEAST_DIGITS = 4,
    CONTEXT_ROWS = 2
};

static int offset_digits(const Hex *hex)
{
    const uint64_t size =
        MAX(byte_diff_side_size(&hex->diff, SIDE_OLD), byte_diff_side_size(&hex->diff, SIDE_NEW));
    return MAX(snprintf(NULL, 0, "%" PRIx64, size), LEAST_DIGITS);
}

/* How many bytes a side has at these places of the window. */
static uint64_t count_bytes(const ByteWindow *window, Side side, size_t first, size_t end)
{
    uint64_t count = 0;
    for (size_t at = first; at < MIN(end, window->bytes[side].count); at++)
        count += window->bytes[side].items[at] != NO_BYTE;
    return count;
}

static Style byte_style(const Hex *hex, Side side, size_t at)
{
    const ByteWindow *window = &hex->window;
    const bool differs = hex->diff.sides[SIDE_OLD] && hex->diff.sides[SIDE_NEW] &&
                         window->bytes[SIDE_OLD].items[at] != window->bytes[SIDE_NEW].items[at];
    if (hex->mark.search >= HEX_SEARCH_NEXT_MATCH && hex->mark.position == window->start + at)
        return (Style){.ink = INK_YELLOW, .bold = true, .reverse = true};
    return differs ? (Style){.ink = side == SIDE_OLD ? INK_RED : INK_GREEN, .reverse = true}
                   : STYLE_PLAIN;
}

static void draw_bytes(const HexView *view, const Hex *hex, Side side, size_t first, Pen pen)
{
    Pen characters = pen;
    pen_skip(&characters, (int)view->row_bytes * (COLUMNS_PER_BYTE - 1) + 1);
    for (size_t at = first; at < MIN(first + view->row_bytes, hex->window.bytes[side].count);
         at++) {
        const int byte = hex->window.bytes[side].items[at];
        pen_skip(&pen, 1);
        if (byte == NO_BYTE) {
            pen_skip(&pen, 2);
            pen_skip(&characters, 1);
            continue;
        }
        const Style style = byte_style(hex, side, at);
        pen_printf(&pen, style, "%02x", (unsigned)byte);
        pen_printf(&characters, style, "%c", byte >= ' ' && byte <= '~' ? byte : '.');
    }
}

/* `first` is a place in the window. Moves `offsets` past the row. */
static void draw_row(const HexView *view, const Hex *hex, size_t first,
                     uint64_t offsets[SIDE_COUNT], Pen pen)
{
    const uint64_t position = hex->window.start + first, mark = hex->mark.position;
    const bool marked = mark >= position && mark < position + view->row_bytes;
    const Style style = marked ? STYLE_BOLD : STYLE_DIM;
    const Pen right = pen_take_right(&pen, (pen_room(&pen) + 1) / 2);
    Pen pens[SIDE_COUNT] = {pen, right};
    pen_printf(&pens[SIDE_OLD], style, "%c", marked ? '>' : ' ');
    pen_glyph(&pens[SIDE_NEW], STYLE_DIM, GLYPH_DOWN);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const uint64_t count = count_bytes(&hex->window, side, first, first + view->row_bytes);
        if (count == 0)
            continue;
        pen_printf(&pens[side], style, "%0*" PRIx64, offset_digits(hex), offsets[side]);
        draw_bytes(view, hex, side, first, pens[side]);
        offsets[side] += count;
    }
}

static HexView fit_rows(const Hex *hex, Area area)
{
    /* Six is what long offsets leave of 80 columns. */
    static const int rows[] = {32, 16, 8, 6, 4, 2, 1};
    const int fitting = (area.width / 2 - offset_digits(hex) - 2) / COLUMNS_PER_BYTE;
    size_t chosen = 0;
    while (chosen + 1 < COUNT_OF(rows) && rows[chosen] > fitting)
        chosen++;
    const uint64_t row = (uint64_t)rows[chosen];
    return (HexView){.row_bytes = row, .page_bytes = row * (uint64_t)area.height};
}

/* Fits `top` to the rows. */
static void settle(const HexView *view, Hex *hex)
{
    const uint64_t row = view->row_bytes, mark = hex->mark.position;
    const uint64_t end = binary_aligned(hex->size, row);
    hex->at_end &= !hex->landed;
    if (hex->landed)
        hex->top = mark - MIN(mark, MIN(CONTEXT_ROWS * row, view->page_bytes / 2));
    hex->landed = false;
    hex->top = MIN(hex->at_end ? end : hex->top / row * row, end - MIN(end, view->page_bytes));
}

void hex_view_draw(HexView *view, Hex *hex, Area area)
{
    *view = fit_rows(hex, area);
    settle(view, hex);
    if (!hex_get(hex, view->page_bytes))
        return;
    const ByteWindow *window = &hex->window;
    size_t first = (size_t)(hex->top - window->start);
    uint64_t offsets[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        offsets[side] = window->offset[side] + count_bytes(window, side, 0, first);
    for (int row = 0; row < area.height && first < window->bytes[SIDE_OLD].count;
         row++, first += view->row_bytes)
        draw_row(view, hex, first, offsets, area_pen(area, row));
}

static const char *describe_mark(HexSearch search)
{
    return search == HEX_SEARCH_OFFSET       ? "at"
           : search >= HEX_SEARCH_NEXT_MATCH ? "found at"
                                             : "differs at";
}

void hex_view_summarise(const Hex *hex, Buffer *out)
{
    const SizeText size = text_size(byte_diff_side_size(&hex->diff, hex->leading));
    if (hex->failure)
        buffer_append_text(out, hex->failure);
    else if (hex->search != HEX_SEARCH_NONE)
        buffer_printf(out, "searching%s; moving stops it",
                      hex->search < HEX_SEARCH_NEXT_MATCH ? " for a difference" : "");
    else if (hex->job.active)
        buffer_append_text(out, "reading");
    else if (hex->remark)
        buffer_append_text(out, hex->remark);
    else if (hex->mark.position != NO_OFFSET)
        buffer_printf(out, "%s 0x%" PRIx64 " of %s", describe_mark(hex->mark.search),
                      hex->mark.offset, size.text);
    else
        buffer_append_text(out, size.text);
}

/* A search goes on from the mark while that is in sight. */
static uint64_t search_start(const HexView *view, const Hex *hex, bool forwards)
{
    const uint64_t mark = hex->mark.position;
    return mark >= hex->top && mark < hex->top + view->page_bytes ? mark + forwards : hex->top;
}

void hex_view_find(const HexView *view, Hex *hex, const char *typed, bool forwards)
{
    const bool goes_on = hex->mark.search >= HEX_SEARCH_NEXT_MATCH;
    hex_set_query(hex, typed);
    hex_search(hex, forwards ? HEX_SEARCH_NEXT_MATCH : HEX_SEARCH_PREVIOUS_MATCH,
               goes_on ? search_start(view, hex, forwards) : hex->top);
}

void hex_view_go_to(Hex *hex, uint64_t offset)
{
    const uint64_t size = byte_diff_side_size(&hex->diff, hex->leading);
    hex_search(hex, HEX_SEARCH_OFFSET, MIN(offset, size - MIN(size, 1)));
}

void hex_view_act(const HexView *view, Hex *hex, KeyAction action)
{
    switch (action) {
    case ACTION_NEXT_CHANGE:
        hex_search(hex, HEX_SEARCH_NEXT, search_start(view, hex, true));
        return;
    case ACTION_PREVIOUS_CHANGE:
        hex_search(hex, HEX_SEARCH_PREVIOUS, search_start(view, hex, false));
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
    hex->at_end = action == ACTION_LAST;
    hex_search(hex, HEX_SEARCH_NONE, 0);
}
