/* The sign-off as one page, which needs nothing else, with a view of each change. */
#include "studio/report/html.h"

#include <string.h>

#include "studio/report/patch.h"
#include "studio/report/sign_off.h"

/* A change's view lies between two of these, until the Budget has seen it. */
#define VIEW_MARK '\0'

enum {
    MOST_VIEWS_MIB = 32,
    /* With more, they start folded. */
    MOST_UNFOLDED_ROWS = 50,
    MOST_UNFOLDED_CHANGES = 20
};

/* Views are made on several threads, so only what takes them in order can tell which still fit. */
typedef struct {
    Sink next;
    uint64_t spent;
    size_t left_out;
    bool is_in_view, drops_view;
} Budget;

static bool pass_mark(Budget *budget, Error *error)
{
    static const char excuse[] = "<p class=\"omitted\">Left out: the page is full.</p>\n";
    budget->is_in_view = !budget->is_in_view;
    budget->drops_view = budget->is_in_view && budget->spent >= MIB(MOST_VIEWS_MIB);
    budget->left_out += budget->drops_view;
    return !budget->drops_view || sink_write(budget->next, excuse, strlen(excuse), error);
}

static bool write_within_budget(void *state, const void *bytes, size_t size, Error *error)
{
    Budget *budget = state;
    for (const char *at = bytes, *end = at + size; at < end;) {
        const char *mark = memchr(at, VIEW_MARK, (size_t)(end - at));
        const size_t part = (size_t)((mark ? mark : end) - at);
        budget->spent += budget->is_in_view ? part : 0;
        if ((!budget->drops_view && !sink_write(budget->next, at, part, error)) ||
            (mark && !pass_mark(budget, error)))
            return false;
        at = mark ? mark + 1 : end;
    }
    return true;
}

static void append_element(Buffer *out, const char *tag, const char *class, const char *text)
{
    buffer_printf(out, class ? "<%s class=\"%s\">" : "<%s>", tag, class);
    html_append_text(out, text);
    buffer_printf(out, "</%s>", tag);
}

static void append_row(const Section *section, const SectionRow *row, Buffer *out)
{
    buffer_append_text(out, section->columns[0] ? "<tr>" : "<li>");
    for (size_t i = 0; i < SECTION_MOST_COLUMNS && row->cells[i]; i++) {
        buffer_append_text(out, section->columns[0] ? "<td>" : "");
        html_append_ends(out, i == SECTION_PATH_COLUMN ? row->from : NULL, row->cells[i]);
    }
    if (row->flag)
        buffer_printf(out, " <strong>(%s)</strong>", row->flag);
    buffer_append_byte(out, '\n');
}

static void append_section(const Section *section, Buffer *out)
{
    buffer_printf(out, "<details class=\"section\"%s><summary><h2>%s</h2> (%zu)</summary>\n",
                  section->rows.count <= MOST_UNFOLDED_ROWS ? " open" : "", section->heading,
                  section->rows.count);
    if (section->columns[0])
        buffer_printf(out, "<table%s><tr>", section->ends_in_number ? " class=\"numbers\"" : "");
    for (const char *const *column = section->columns; *column; column++)
        append_element(out, "th", NULL, *column);
    buffer_append_text(out, section->columns[0] ? "\n" : "<ul>\n");
    for (size_t i = 0; i < section->rows.count; i++)
        append_row(section, &section->rows.items[i], out);
    buffer_printf(out, "</%s></details>\n", section->columns[0] ? "table" : "ul");
}

static void append_sign_off(const SignOff *sign_off, Buffer *out)
{
    html_append_head(out, sign_off->labels);
    buffer_append_text(out, "<h1>Sign-off: ");
    html_append_ends(out, sign_off->labels[SIDE_OLD], sign_off->labels[SIDE_NEW]);
    buffer_append_text(out, "</h1>\n<ul>");
    for (size_t i = 0; i < sign_off->facts.count; i++)
        append_element(out, "li", NULL, sign_off->facts.items[i]);
    buffer_append_text(out, "</ul>\n");
    for (size_t i = 0; i < sign_off->sections.count; i++)
        append_section(&sign_off->sections.items[i], out);
}

/* Whether a member's two paths differ only as its package, which heads it, was renamed. */
static bool follows_package(const ReportLine *line)
{
    const EntryId package = plan_container(line->plan, line->entry);
    if (!line->from || package == NO_ENTRY)
        return false;
    char *before = plan_path_text(line->plan, change_end(line->plan, package, SIDE_OLD));
    char *after = plan_path_text(line->plan, package);
    const bool follows = text_starts_with(line->from, before) &&
                         strcmp(line->from + strlen(before), line->path + strlen(after)) == 0;
    free(before);
    free(after);
    return follows;
}

static void append_change_heading(const ReportLine *line, Buffer *out)
{
    const char *cosmetic = cosmetic_name(line->explanation->cosmetic);
    append_element(out, "span", "action", change_name(line->action));
    buffer_append_text(out, " <bdi class=\"path\">");
    html_append_ends(out, follows_package(line) ? NULL : line->from, line->path);
    buffer_append_text(out, "</bdi> ");
    append_element(out, "bdi", "gist", line->explanation->summary);
    if (cosmetic)
        buffer_printf(out, " <span class=\"tag\">cosmetic: %s</span>", cosmetic);
}

static void append_view(const ReportLine *line, Buffer *out)
{
    const Explanation *explanation = line->explanation;
    if (explanation->remark)
        append_element(out, "p", "note", explanation->remark);
    html_append_lines(line, out);
    if (!report_keeps_content(line))
        html_append_pictures(&explanation->view.picture, out);
    html_append_sketch(&explanation->bytes, out);
}

static void append_change(const ReportLine *line, Buffer *out)
{
    Buffer view = {0};
    if (line->moved_files == 0)
        append_view(line, &view);
    if (view.size == 0) {
        buffer_append_text(out, "<div class=\"change\">");
        append_change_heading(line, out);
        buffer_append_text(out, "</div>\n");
    } else {
        const bool unfolds = line->explanation->cosmetic == COSMETIC_NONE &&
                             plan_tally(line->plan, ROOT_ENTRY).lines <= MOST_UNFOLDED_CHANGES;
        buffer_printf(out, "<details class=\"change\"%s><summary>", unfolds ? " open" : "");
        append_change_heading(line, out);
        buffer_append_text(out, "</summary>\n");
        buffer_append_byte(out, VIEW_MARK);
        buffer_append(out, view.bytes, view.size);
        buffer_append_byte(out, VIEW_MARK);
        buffer_append_text(out, "</details>\n");
    }
    buffer_free(&view);
}

static bool write_changes(const Report *report, Buffer *out, Error *error)
{
    const Since *since = report->options.since;
    if (plan_tally(since ? since->plan : report->plan, ROOT_ENTRY).lines == 0)
        return true;
    Budget budget = {.next = report->sink};
    LineFormat format = report_view_format(append_change);
    format.folds_moves = true;
    Report budgeted = *report;
    budgeted.sink = (Sink){write_within_budget, &budget};
    buffer_append_text(out, "<section><h2>" SIGN_OFF_CHANGES_HEADING "</h2>\n"
                            "<label><input type=\"checkbox\"> Show every view</label>\n");
    if (!report_flush(report, out, error) || !report_lines(&budgeted, format, error))
        return false;
    if (budget.left_out > 0)
        buffer_printf(out,
                      "<p class=\"note\">A page holds %d MiB of views, so the last %zu are left "
                      "out. --patch and the inspector have them.</p>\n",
                      MOST_VIEWS_MIB, budget.left_out);
    buffer_append_text(out, "</section>\n");
    return true;
}

bool report_html(const Report *report, Error *error)
{
    SignOff sign_off = {0};
    if (!sign_off_make(report, &sign_off, error))
        return false;
    Buffer out = {0};
    append_sign_off(&sign_off, &out);
    sign_off_free(&sign_off);
    if (!write_changes(report, &out, error))
        return false;
    buffer_append_text(&out, "</body>\n</html>\n");
    return report_flush(report, &out, error);
}
