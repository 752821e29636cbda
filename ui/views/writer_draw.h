/* The write screen's state, and drawing it. writer.c has its keys and its work. */
#ifndef SHIPDIFF_UI_VIEWS_WRITER_DRAW_H
#define SHIPDIFF_UI_VIEWS_WRITER_DRAW_H

#include "studio/plan/warnings.h"
#include "ui/kit/list.h"
#include "ui/views/writer.h"

typedef struct {
    Screen *screen;
    Session *session;
    BuildOptions options; /* of the write in hand */
    char *proposal;       /* a place for the shipped tree, where none was chosen; or NULL */
    BuildReport report;
    Job measuring; /* builds the compact form to nowhere, for its size */
    BuildOptions measured_options;
    BuildReport measured;
    bool is_measured;
    EntryList exceptions; /* see list_exceptions */
    bool objections;      /* see gate_find_objections */
    Notes remarks;        /* conflicts, or what came of the last write */
    Warnings warnings;
    Notes wrapped;           /* remarks, warnings and notes, as last drawn; they head the list */
    size_t wrapped_remarks;  /* how many of those lines are remarks */
    size_t wrapped_warnings; /* and how many are remarks or warnings */
    Style remark_style;
    bool conflicts, written;
    const char **edited; /* the option that the prompt is for */
    List list;
} Writer;

static inline const char *writer_shipped_path(const Writer *writer)
{
    return writer->proposal ? writer->proposal : writer->session->build.shipped;
}

/* `state` is a Writer. */
void writer_draw(void *state, Area area);

#endif
