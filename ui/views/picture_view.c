#include "ui/views/picture_view.h"

#include <inttypes.h>

#include "core/base/arithmetic.h"
#include "ui/kit/paint.h"

enum {
    CHECKER_PIXELS = 2,
    CHECKER_DARK = 88,
    CHECKER_LIGHT = 108,
    FADING = 3 /* how much darker the difference shows what is unchanged */
};

static const Colour changed_colour = {.red = 255, .green = 95, .blue = 255};

static bool has_both(const PictureDiff *diff)
{
    return diff->sides[SIDE_OLD].width > 0 && diff->sides[SIDE_NEW].width > 0;
}

static bool is_chart(const PictureDiff *diff)
{
    return diff->caption[0] != '\0';
}

/* An odd count of rows gives a chart's axis one of its own. */
static Extent stretch(Area area)
{
    return (Extent){(uint32_t)MAX(area.width - 1, 1),
                    2 * (uint32_t)(area.height - 1 + area.height % 2)};
}

/* A cell is two pixels high. Enlarging is by a whole factor, which keeps pixel art even. */
static Extent fit(Extent frame, Area area)
{
    const uint64_t width = (uint64_t)area.width, height = 2 * (uint64_t)area.height;
    const uint32_t factor = (uint32_t)MIN(width / frame.width, height / frame.height);
    if (factor > 0)
        return (Extent){frame.width * factor, frame.height * factor};
    if (width * frame.height <= height * frame.width)
        return (Extent){(uint32_t)width, (uint32_t)MAX(width * frame.height / frame.width, 1)};
    return (Extent){(uint32_t)MAX(height * frame.width / frame.height, 1), (uint32_t)height};
}

static Colour over_grey(Pixel pixel, int grey)
{
    const int through = grey * (UINT8_MAX - pixel.alpha) / UINT8_MAX;
    return (Colour){(uint8_t)(pixel.red + through), (uint8_t)(pixel.green + through),
                    (uint8_t)(pixel.blue + through)};
}

static Colour colour_of(const PictureDiff *diff, Panel panel, Extent size, uint32_t x, uint32_t y)
{
    const Sample sample = picture_diff_sample(diff, size, x, y);
    if (panel != PANEL_DIFFERENCE && is_chart(diff))
        return over_grey(sample.average[panel], 0);
    if (panel != PANEL_DIFFERENCE) {
        const bool light = (x / CHECKER_PIXELS + y / CHECKER_PIXELS) % 2;
        return over_grey(sample.average[panel], light ? CHECKER_LIGHT : CHECKER_DARK);
    }
    const uint8_t grey = colour_brightness(over_grey(sample.average[SIDE_NEW], 0)) / FADING;
    return sample.changed ? changed_colour : (Colour){grey, grey, grey};
}

/* With few colours a cell is one mark, and what is transparent stays blank. */
static void draw_mark(Pen *pen, Sample sample, Panel panel)
{
    const Pixel pixel = sample.average[panel == PANEL_OLD ? SIDE_OLD : SIDE_NEW];
    if (panel == PANEL_DIFFERENCE && sample.changed)
        pen_text(pen, (Style){.ink = INK_MAGENTA, .bold = true}, "X");
    else if (pixel.alpha < UINT8_MAX / 8)
        pen_skip(pen, 1);
    else if (panel == PANEL_DIFFERENCE)
        pen_text(pen, STYLE_DIM, ".");
    else
        paint_shade(pen, over_grey(pixel, 0));
}

static void draw_cell(const PictureDiff *diff, Panel panel, Extent size, uint32_t x, uint32_t row,
                      Pen *pen)
{
    if (!pen->canvas->paints) {
        const Extent cells = {size.width, (size.height + 1) / 2};
        draw_mark(pen, picture_diff_sample(diff, cells, x, row), panel);
        return;
    }
    const uint32_t upper = 2 * row, lower = MIN(upper + 1, size.height - 1);
    paint_halves(pen, colour_of(diff, panel, size, x, upper),
                 colour_of(diff, panel, size, x, lower));
}

static void draw_panel(const PictureDiff *diff, Panel panel, Area area)
{
    static const char *const titles[] = {"Old", "New", "Difference"};
    area_take_left(&area, 1);
    Pen title = area_pen(area_take_top(&area, 1), 0);
    pen_text(&title, STYLE_BOLD, titles[panel]);
    if (is_chart(diff))
        pen_printf(&title, STYLE_PLAIN, " %s", diff->caption);
    else if (panel != PANEL_DIFFERENCE)
        pen_printf(&title, STYLE_PLAIN, " %ux%u", diff->sides[panel].width,
                   diff->sides[panel].height);
    if (area.width == 0 || area.height == 0)
        return;
    const Extent size = is_chart(diff) ? stretch(area) : fit(diff->frame, area);
    for (uint32_t row = 0; 2 * row < size.height; row++) {
        Pen pen = area_pen(area, (int)row);
        for (uint32_t x = 0; x < size.width; x++)
            draw_cell(diff, panel, size, x, row, &pen);
    }
}

void picture_view_draw(const PictureDiff *diff, Panel panel, Area area)
{
    if (!has_both(diff))
        panel = diff->sides[SIDE_OLD].width > 0 ? PANEL_OLD : PANEL_NEW;
    if (panel != PANEL_ALL) {
        draw_panel(diff, panel, area);
        return;
    }
    /* A wide strip, such as a sheet of frames, comes out larger with the three stacked. */
    const int width = (area.width - 1) / PANEL_ALL, height = area.height / PANEL_ALL;
    const bool stacked = is_chart(diff) || (int64_t)diff->frame.width * 2 * (height - 1) >
                                               (int64_t)diff->frame.height * width;
    for (panel = 0; panel < PANEL_ALL; panel++)
        draw_panel(diff, panel,
                   stacked ? area_take_top(&area, height) : area_take_left(&area, width));
}

void picture_view_summarise(const PictureDiff *diff, Buffer *out)
{
    if (!has_both(diff))
        buffer_printf(out, "%" PRIu64 " pixel%s", diff->total, text_plural(diff->total));
    else if (diff->changed == 0)
        buffer_append_text(out, "the same pixels");
    else
        buffer_printf(out, "%" PRIu64 " of %" PRIu64 " pixels changed", diff->changed, diff->total);
    picture_diff_qualify(diff, out);
}
