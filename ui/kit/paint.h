/* Cells that stand for a picture's pixels. */
#ifndef SHIPDIFF_UI_KIT_PAINT_H
#define SHIPDIFF_UI_KIT_PAINT_H

#include "ui/kit/canvas.h"

typedef struct {
    uint8_t red, green, blue;
} Colour;

uint8_t colour_brightness(Colour colour);

/* Two pixels in one cell, for a canvas that `paints`. In ASCII they are blended. */
void paint_halves(Pen *pen, Colour upper, Colour lower);
/* For any canvas: a mark as dense as the colour is bright, in the nearest ink. */
void paint_shade(Pen *pen, Colour colour);

#endif
