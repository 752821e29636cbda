#include "ui/kit/paint.h"

#include "core/base/arithmetic.h"

/* xterm's palette: a cube of six levels, then a ramp of greys. */
enum {
    CUBE_FIRST = 16,
    CUBE_LEVELS = 6,
    GREY_FIRST = 232,
    GREY_LEVELS = 24
};

uint8_t colour_brightness(Colour colour)
{
    return (uint8_t)((3 * colour.red + 6 * colour.green + colour.blue) / 10);
}

/* The levels are 0, 95, 135, 175, 215 and 255. */
static int cube_level(int value)
{
    return value < 48 ? 0 : MAX((value - 35) / 40, 1);
}

static int cube_value(int level)
{
    return level == 0 ? 0 : 55 + 40 * level;
}

static int distance(Colour colour, int red, int green, int blue)
{
    red -= colour.red;
    green -= colour.green;
    blue -= colour.blue;
    return red * red + green * green + blue * blue;
}

/* The greys are 8, 18, ... 238. */
static uint8_t nearest(Colour colour)
{
    const int red = cube_level(colour.red), green = cube_level(colour.green);
    const int blue = cube_level(colour.blue);
    const int step = MIN((colour.red + colour.green + colour.blue) / 30, GREY_LEVELS - 1);
    const int grey = 8 + 10 * step;
    if (distance(colour, grey, grey, grey) <
        distance(colour, cube_value(red), cube_value(green), cube_value(blue)))
        return (uint8_t)(GREY_FIRST + step);
    return (uint8_t)(CUBE_FIRST + (red * CUBE_LEVELS + green) * CUBE_LEVELS + blue);
}

void paint_halves(Pen *pen, Colour upper, Colour lower)
{
    if (pen->canvas->charset != CHARSET_UTF8)
        upper = lower = (Colour){(uint8_t)((upper.red + lower.red) / 2),
                                 (uint8_t)((upper.green + lower.green) / 2),
                                 (uint8_t)((upper.blue + lower.blue) / 2)};
    const Style style = {.fore = nearest(upper), .back = nearest(lower)};
    pen_text(pen, style, style.fore == style.back ? " " : "▀");
}

void paint_shade(Pen *pen, Colour colour)
{
    static const char *const marks[][2] = {
        {".", "·"}, {":", "░"}, {"+", "▒"}, {"#", "▓"}, {"@", "█"}};
    static const Ink inks[] = {INK_DEFAULT, INK_RED,     INK_GREEN, INK_YELLOW,
                               INK_BLUE,    INK_MAGENTA, INK_CYAN,  INK_DEFAULT};
    const int strongest = MAX(colour.red, MAX(colour.green, colour.blue));
    const int strong = strongest * 2 / 3;
    const Ink ink =
        inks[(colour.red > strong) + 2 * (colour.green > strong) + 4 * (colour.blue > strong)];
    const size_t level = (size_t)(colour_brightness(colour) + strongest) * COUNT_OF(marks) / 512;
    pen_text(pen, (Style){.ink = (uint8_t)ink}, marks[level][pen->canvas->charset == CHARSET_UTF8]);
}
