/* The sign-off as Markdown. */
#include <ctype.h>
#include <string.h>

#include "studio/report/sign_off.h"

/* Whether the byte at `at` could start markup, a link or, at the start of a line, a block. */
static bool needs_escape(const char *text, size_t at)
{
    const char byte = text[at];
    if (byte == '_')
        return at == 0 || !isalnum((uint8_t)text[at - 1]) || !isalnum((uint8_t)text[at + 1]);
    if (byte == ':' && at > 0 && isdigit((uint8_t)text[at - 1]) && isdigit((uint8_t)text[at + 1]))
        return false; /* a time of day */
    if (byte == ':')
        return text[at + 1] != ' ' && text[at + 1] != '\0';
    if (byte == '.' && at >= 3 && text_starts_with(text + at - 3, "www"))
        return true;
    if (byte == '.' || byte == ')')
        return strspn(text, "0123456789") == at && text[at + 1] == ' ';
    return strchr(at == 0 ? "\\`*[]<>&|~#$@-+=" : "\\`*[]<>&|~#$@", byte) != NULL;
}

static void append_text(Buffer *out, const char *raw)
{
    Buffer shown = {0};
    text_display(&shown, raw, strlen(raw), CHARSET_UTF8);
    const char *text = buffer_text(&shown);
    for (size_t at = 0; at < shown.size; at++) {
        if (text[at] == ' ' && (at == 0 || at + 1 == shown.size))
            buffer_append_text(out, "&#32;");
        else
            buffer_printf(out, "%s%c", needs_escape(text, at) ? "\\" : "", text[at]);
    }
    buffer_free(&shown);
}

/* `from` may be NULL. */
static void append_ends(Buffer *out, const char *from, const char *to)
{
    if (from) {
        append_text(out, from);
        buffer_append_text(out, " → ");
    }
    append_text(out, to);
}

static void append_columns(const Section *section, Buffer *out)
{
    const char *const *column = section->columns;
    for (; *column; column++)
        buffer_printf(out, "| %s ", *column);
    buffer_append_text(out, "|\n");
    for (column = section->columns; *column; column++)
        buffer_append_text(out, section->ends_in_number && !column[1] ? "|--:" : "|---");
    buffer_append_text(out, "|\n");
}

static void append_row(const SectionRow *row, bool is_in_table, Buffer *out)
{
    buffer_append_text(out, is_in_table ? "| " : "- ");
    for (size_t i = 0; i < SECTION_MOST_COLUMNS && row->cells[i]; i++) {
        buffer_append_text(out, i > 0 ? " | " : "");
        append_ends(out, i == SECTION_PATH_COLUMN ? row->from : NULL, row->cells[i]);
    }
    if (row->flag)
        buffer_printf(out, " **(%s)**", row->flag);
    buffer_append_text(out, is_in_table ? " |\n" : "\n");
}

static void append_section(const Section *section, Buffer *out)
{
    buffer_printf(out, "\n## %s\n\n", section->heading);
    if (section->columns[0])
        append_columns(section, out);
    for (size_t i = 0; i < section->rows.count; i++)
        append_row(&section->rows.items[i], section->columns[0] != NULL, out);
}

static void append_sign_off(const SignOff *sign_off, Buffer *out)
{
    buffer_append_text(out, "# Sign-off: ");
    append_ends(out, sign_off->labels[SIDE_OLD], sign_off->labels[SIDE_NEW]);
    buffer_append_text(out, "\n\n");
    for (size_t i = 0; i < sign_off->facts.count; i++)
        append_row(&(SectionRow){.cells = {sign_off->facts.items[i]}}, false, out);
    for (size_t i = 0; i < sign_off->sections.count; i++)
        append_section(&sign_off->sections.items[i], out);
}

static void append_change(const ReportLine *line, Buffer *out)
{
    const char *cosmetic = cosmetic_name(line->explanation->cosmetic);
    buffer_printf(out, "| %s | ", change_name(line->action));
    append_ends(out, line->from, line->path);
    buffer_append_text(out, " | ");
    append_text(out, line->explanation->summary);
    if (line->pair) {
        buffer_append_text(out, line->node[SIDE_NEW] ? " (was " : " (now ");
        append_text(out, line->pair);
        buffer_append_byte(out, ')');
    }
    buffer_printf(out, " | %s |\n", cosmetic ? cosmetic : "");
}

static bool write_changes(const Report *report, Buffer *out, Error *error)
{
    static const Section changes = {.heading = SIGN_OFF_CHANGES_HEADING,
                                    .columns = {"action", "path", "change", "cosmetic"}};
    if (!report->options.explains || plan_tally(report->plan, ROOT_ENTRY).lines == 0)
        return true;
    append_section(&changes, out);
    return report_flush(report, out, error) &&
           report_lines(report,
                        (LineFormat){append_change, .only_shipped = true, .explained = true,
                                     .folds_moves = true},
                        error);
}

bool report_markdown(const Report *report, Error *error)
{
    SignOff sign_off = {0};
    if (!sign_off_make(report, &sign_off, error))
        return false;
    Buffer out = {0};
    append_sign_off(&sign_off, &out);
    sign_off_free(&sign_off);
    return write_changes(report, &out, error) && report_flush(report, &out, error);
}
