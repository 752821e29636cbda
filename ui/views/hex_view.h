/* The bytes of both sides, aligned, each with its own offsets. */
#ifndef SHIPDIFF_UI_VIEWS_HEX_VIEW_H
#define SHIPDIFF_UI_VIEWS_HEX_VIEW_H

#include "ui/kit/actions.h"
#include "ui/model/hex.h"

/* As last drawn. */
typedef struct {
    uint64_t row_bytes, page_bytes;
} HexView;

void hex_view_draw(HexView *view, Hex *hex, Area area);
void hex_view_summarise(const Hex *hex, Buffer *out);
/* Any movement also stops a search. */
void hex_view_act(const HexView *view, Hex *hex, KeyAction action);
void hex_view_find(const HexView *view, Hex *hex, const char *typed, bool forwards);
/* An offset past the end stands for the last byte. */
void hex_view_go_to(Hex *hex, uint64_t offset);

#endif
