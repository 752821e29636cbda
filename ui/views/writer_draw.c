#include "ui/views/writer_draw.h"

#include "studio/plan/estimate.h"
#include "ui/views/entry.h"

enum {
    LABEL_WIDTH = 14,
    HEIGHT_FOR_SPACING = 16
};

static void draw_row(void *context, size_t row, Pen pen)
{
    const Writer *writer = context;
    pen_skip(&pen, 1);
    pen_take_right(&pen, 1);
    if (row + 1 == writer->wrapped.count)
        pen_text(&pen, STYLE_BOLD, writer->wrapped.items[row]);
    else if (row >= writer->wrapped_warnings && row < writer->wrapped.count)
        pen_text(&pen, STYLE_PLAIN, writer->wrapped.items[row]);
    else if (row < writer->wrapped.count)
        pen_text(&pen, row < writer->wrapped_remarks ? writer->remark_style : STYLE_WARNING,
                 writer->wrapped.items[row]);
    else
        entry_draw_line(writer->session->plan,
                        writer->exceptions.items[row - writer->wrapped.count], NULL, pen);
}

static Pen start_field(Area *area, const char *key, const char *label)
{
    Pen pen = area_pen(area_take_top(area, 1), 0);
    pen_printf(&pen, STYLE_KEY, " %1s ", key);
    pen_printf(&pen, STYLE_PLAIN, "%-*s", LABEL_WIDTH, label);
    return pen;
}

static void draw_option(const Writer *writer, Area *area, const char *key, const char *label,
                        const char *value)
{
    Pen pen = start_field(area, writer->written ? "" : key, label);
    pen_text_tail(&pen, value ? STYLE_BOLD : STYLE_DIM, value ? value : "not written");
}

static void draw_counts(const Tally *tally, Area *area)
{
    static const char *const words[CHANGE_COUNT] = {[CHANGE_ADD] = "added",
                                                    [CHANGE_DELETE] = "deleted",
                                                    [CHANGE_REPLACE] = "replaced",
                                                    [CHANGE_MOVE] = "moved",
                                                    [CHANGE_MODE] = "mode"};
    Pen pen = start_field(area, "", "Ships");
    for (Change change = CHANGE_ADD; change < CHANGE_COUNT; change++)
        if (tally->shipped[change] > 0)
            pen_printf(&pen, entry_change_style(change), "%u %s  ", tally->shipped[change],
                       words[change]);
    if (entry_shipped_lines(tally) == 0)
        pen_text(&pen, STYLE_WARNING, "no change");
}

static void wrap_notes(Writer *writer, Area area)
{
    Notes *wrapped = &writer->wrapped;
    notes_free(wrapped);
    for (size_t i = 0; i < writer->remarks.count; i++) {
        canvas_wrap(area.canvas, writer->remarks.items[i], area.width - 2, wrapped);
        notes_add(wrapped, "%s", "");
    }
    writer->wrapped_remarks = wrapped->count;
    if (!writer->written && writer->warnings.lacking.count > 0)
        canvas_wrap(area.canvas, "In the panes, ! goes to a warning and m ships what is missing.",
                    area.width - 2, wrapped);
    for (size_t i = 0; !writer->written && i < writer->warnings.count; i++) {
        char *text = string_format("warning: %s", writer->warnings.items[i].text);
        canvas_wrap(area.canvas, text, area.width - 2, wrapped);
        free(text);
    }
    writer->wrapped_warnings = wrapped->count;
    for (size_t i = 0; !writer->written && i < writer->warnings.notes.count; i++)
        canvas_wrap(area.canvas, writer->warnings.notes.items[i].text, area.width - 2, wrapped);
    if (wrapped->count > writer->wrapped_remarks)
        notes_add(wrapped, "%s", "");
}

/* The exceptions' heading is the list's title, or where notes come first, the line after them. */
static void draw_list(Writer *writer, const Tally *tally, Area area)
{
    const Area line = area_take_top(&area, 1);
    char *heading = writer->exceptions.count == 0
                        ? string_copy("Nothing is held back or forced")
                        : string_format(tally->kept > 0 ? "%u held back, %u forced, %u player-owned"
                                                        : "%u held back, %u forced",
                                        tally->held, tally->forced, tally->kept);
    wrap_notes(writer, area);
    const bool has_notes = writer->wrapped.count > 0;
    if (has_notes)
        notes_add(&writer->wrapped, "%s", heading);
    list_draw(&writer->list, writer->wrapped.count + writer->exceptions.count, area, draw_row,
              writer);
    list_draw_title(&writer->list, line, has_notes ? "Notes" : heading, NULL);
    free(heading);
}

static void draw_size(const Writer *writer, const Tally *tally, Area *area)
{
    Pen pen = start_field(area, "", "Size");
    if (writer->written || writer->is_measured)
        pen_text(
            &pen, STYLE_PLAIN,
            text_size(writer->written ? writer->report.patch_bytes : writer->measured.patch_bytes)
                .text);
    else if (writer->session->build.form == FORM_FOLDER)
        pen_text(&pen, STYLE_PLAIN, estimate_long(tally, "about ").text);
    else
        pen_text(&pen, STYLE_DIM,
                 writer->measuring.active ? "being measured; writing need not wait" : "unknown");
}

static void draw_required(const Writer *writer, Area *area)
{
    const RequiredPatterns *patterns = &writer->session->build.required;
    Pen pen = start_field(area, writer->written ? "" : "r", "Requires");
    for (size_t i = 0; i < patterns->count; i++) {
        pen_text(&pen, STYLE_BOLD, patterns->items[i]);
        pen_skip(&pen, 2);
    }
    if (patterns->count == 0)
        pen_text(&pen, STYLE_DIM, "no unchanged files");
}

void writer_draw(void *state, Area area)
{
    static const char *const forms[FORM_COUNT] = {
        [FORM_FOLDER] = "folder", [FORM_COMPACT] = "compact", [FORM_COMPACT_MAX] = "compact, max"};
    Writer *writer = state;
    const BuildOptions *build = &writer->session->build;
    const Tally tally = plan_tally(writer->session->plan, ROOT_ENTRY);
    const int spacing = area.height >= HEIGHT_FOR_SPACING;
    list_draw_title(NULL, area_take_top(&area, 1),
                    writer->written ? "The patch is written" : "Write the patch", NULL);
    area_take_top(&area, spacing);
    draw_option(writer, &area, "o", "Output", build->output);
    draw_option(writer, &area, "1", "Old version", build->old_version);
    draw_option(writer, &area, "2", "New version", build->new_version);
    draw_option(writer, &area, "t", "Shipped tree", writer_shipped_path(writer));
    draw_option(writer, &area, "c", "Form", forms[build->form]);
    if (build->form != FORM_FOLDER)
        draw_option(writer, &area, "f", "Format",
                    build->format == COMPACT_FORMAT_1 ? "1, which every updater reads"
                                                      : "2, which the first release cannot read");
    draw_required(writer, &area);
    if (build->signer)
        draw_option(writer, &area, "", "Signed with", build->signer->path);
    area_take_top(&area, spacing);
    draw_counts(&tally, &area);
    draw_size(writer, &tally, &area);
    area_take_top(&area, spacing);
    draw_list(writer, &tally, area);
}
