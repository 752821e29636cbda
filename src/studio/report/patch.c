/*
 * A unified diff. Text is in git's own form, which `git apply` takes. Any other view starts with
 * "view" and has no "@@ -" line, so that git passes over it.
 */
#include "studio/report/patch.h"

#include <inttypes.h>
#include <string.h>

#include "studio/explain/passages.h"

typedef struct {
    const ReportLine *line;
    const char *paths[SIDE_COUNT]; /* NULL on a side that is absent */
    Passages passages;
    bool is_for_git;
    Buffer *out;
} FilePatch;

static bool has_prefix(const uint8_t *bytes, size_t size, const char *prefix, uint8_t least,
                       uint8_t most)
{
    const size_t length = strlen(prefix);
    return size > length && memcmp(bytes, prefix, length) == 0 && bytes[length] >= least &&
           bytes[length] <= most;
}

/* Control characters, and those that reorder a line. They are never printed as they are. */
static bool steers_terminal(TextLine line)
{
    const uint8_t *bytes = (const uint8_t *)line.bytes;
    for (size_t at = 0; at < line.size; at++) {
        const size_t left = line.size - at;
        if (bytes[at] < ' ' ? bytes[at] != '\t' && bytes[at] != '\f' : bytes[at] == 0x7f)
            return true;
        if (bytes[at] >= 0xc2 && (has_prefix(bytes + at, left, "\xc2", 0x80, 0x9f) ||
                                  has_prefix(bytes + at, left, "\xe2\x80", 0xaa, 0xae) ||
                                  has_prefix(bytes + at, left, "\xe2\x81", 0xa6, 0xa9)))
            return true;
    }
    return false;
}

static bool can_print_as_is(const FilePatch *patch)
{
    const TextDiff *diff = patch->line->explanation->lines;
    for (size_t i = 0; i < patch->passages.count; i++)
        for (uint32_t row = patch->passages.items[i].first; row < patch->passages.items[i].end;
             row++)
            for (Side side = 0; side < SIDE_COUNT; side++) {
                const uint32_t line = diff->rows.items[row].line[side];
                if (line != NO_LINE && steers_terminal(text_diff_line(diff, side, line)))
                    return false;
            }
    return true;
}

bool report_keeps_content(const ReportLine *line)
{
    const Entry *entry = plan_entry(line->plan, line->entry);
    const Change change = plan_shown_change(line->plan, line->entry);
    return entry->partner != NO_ENTRY || change == CHANGE_NONE || change == CHANGE_MODE;
}

static bool is_for_git(const FilePatch *patch)
{
    const ReportLine *line = patch->line;
    const Explanation *explanation = line->explanation;
    const Entry *entry = plan_entry(line->plan, line->entry);
    if (entry->compared.member || entry->kind == NODE_FOLDER || entry->change == CHANGE_NONE)
        return false;
    if (report_keeps_content(line))
        return true;
    if (!explanation_shows_own_lines(explanation) || explanation->change.missing)
        return false;
    const Text *old = &explanation->change.texts[SIDE_OLD],
               *new = &explanation->change.texts[SIDE_NEW];
    const bool has_both = patch->paths[SIDE_OLD] && patch->paths[SIDE_NEW];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Text *text = side == SIDE_OLD ? old : new;
        if (text->encoding > ENCODING_UTF8_BOM || text->ends_at_cr ||
            (text->encoding == ENCODING_UTF8_BOM && text_line_count(text) == 0))
            return false;
    }
    const bool ends_changed_throughout =
        explanation->cosmetic == COSMETIC_LINE_ENDS || explanation->lines->changed_ends > 0;
    return (!has_both || old->encoding == new->encoding) && !ends_changed_throughout &&
           can_print_as_is(patch);
}

static void append_path(const FilePatch *patch, Side side, const char *path)
{
    char *prefixed = string_format("%s/%s", side == SIDE_OLD ? "a" : "b", path);
    text_quote_like_git(patch->out, prefixed);
    free(prefixed);
}

static void append_heading(const FilePatch *patch, const char *word)
{
    const char *const *paths = patch->paths;
    buffer_printf(patch->out, "%s ", word);
    append_path(patch, SIDE_OLD, paths[SIDE_OLD] ? paths[SIDE_OLD] : paths[SIDE_NEW]);
    buffer_append_byte(patch->out, ' ');
    append_path(patch, SIDE_NEW, paths[SIDE_NEW] ? paths[SIDE_NEW] : paths[SIDE_OLD]);
    buffer_append_byte(patch->out, '\n');
}

static const char *git_mode(const Node *node)
{
    return node->kind == NODE_LINK ? "120000" : node->executable ? "100755" : "100644";
}

static void append_git_facts(const FilePatch *patch)
{
    const Node *old = patch->line->node[SIDE_OLD], *new = patch->line->node[SIDE_NEW];
    if (!old || !new) {
        if (old || new)
            buffer_printf(patch->out, "%s file mode %s\n", new ? "new" : "deleted",
                          git_mode(new ? new : old));
        return;
    }
    if (!old->mode_unknown && !new->mode_unknown && old->executable != new->executable)
        buffer_printf(patch->out, "old mode %s\nnew mode %s\n", git_mode(old), git_mode(new));
    if (!patch->line->from)
        return;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        buffer_printf(patch->out, "rename %s ", side == SIDE_OLD ? "from" : "to");
        text_quote_like_git(patch->out, patch->paths[side]);
        buffer_append_byte(patch->out, '\n');
    }
}

static void append_file_names(const FilePatch *patch)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const char *path = patch->paths[side];
        buffer_append_text(patch->out, side == SIDE_OLD ? "--- " : "+++ ");
        if (path)
            append_path(patch, side, path);
        else
            buffer_append_text(patch->out, "/dev/null");
        buffer_append_text(patch->out, path && strchr(path, ' ') ? "\t\n" : "\n");
    }
}

/* Tabs stay, as they are what the file is indented with. */
static void append_shown(const FilePatch *patch, const char *bytes, size_t size)
{
    const ReportOptions options = patch->line->options;
    const Charset charset = options.is_on_terminal ? options.charset : CHARSET_UTF8;
    for (const char *tab; (tab = memchr(bytes, '\t', size)); bytes = tab + 1) {
        text_display(patch->out, bytes, (size_t)(tab - bytes), charset);
        buffer_append_byte(patch->out, '\t');
        size -= (size_t)(tab + 1 - bytes);
    }
    text_display(patch->out, bytes, size, charset);
}

static void append_remark(const FilePatch *patch, const char *label, const char *text)
{
    if (!text)
        return;
    buffer_printf(patch->out, "%s ", label);
    append_shown(patch, text, strlen(text));
    buffer_append_byte(patch->out, '\n');
}

static void append_line(const FilePatch *patch, UnifiedLine unified)
{
    const TextDiff *diff = patch->line->explanation->lines;
    const TextRow *row = &diff->rows.items[unified.row];
    const TextLine line = text_diff_line(diff, unified.side, row->line[unified.side]);
    buffer_append_text(patch->out, !row->changed ? " " : unified.side == SIDE_OLD ? "-" : "+");
    if (patch->is_for_git && !patch->line->options.is_on_terminal) {
        if (row->line[unified.side] == 0)
            buffer_append_text(patch->out, text_encoding_mark(diff->text[unified.side]->encoding));
        buffer_append(patch->out, line.bytes, line.size + (line.end == LINE_END_CRLF));
    } else {
        append_shown(patch, line.bytes, line.size);
    }
    buffer_append_text(patch->out,
                       line.end == LINE_END_NONE ? "\n\\ No newline at end of file\n" : "\n");
}

/* As diff spells it: the first line from 1, or with none, the line before. */
static void append_range(const FilePatch *patch, const Passage *passage, Side side)
{
    const TextRow *rows = patch->line->explanation->lines->rows.items;
    uint32_t start = 0, count = 0;
    for (uint32_t row = passage->first; row < passage->end; row++)
        if (rows[row].line[side] != NO_LINE && count++ == 0)
            start = rows[row].line[side] + 1;
    buffer_printf(patch->out, "%" PRIu32, start);
    if (count != 1)
        buffer_printf(patch->out, ",%" PRIu32, count);
}

static void append_passage_heading(const FilePatch *patch, const Passage *passage)
{
    const Explanation *explanation = patch->line->explanation;
    const bool is_numbered = explanation_shows_own_lines(explanation);
    if (passage_shares_heading(&patch->passages, passage))
        return;
    buffer_append_text(patch->out, "@@");
    for (Side side = 0; is_numbered && side < SIDE_COUNT; side++) {
        buffer_printf(patch->out, patch->is_for_git ? " %s" : " %s ",
                      patch->is_for_git ? (side == SIDE_OLD ? "-" : "+") : side_name(side));
        append_range(patch, passage, side);
    }
    buffer_append_text(patch->out, is_numbered ? " @@" : "");
    if (*passage->places)
        buffer_append_byte(patch->out, ' ');
    append_shown(patch, passage->places, strlen(passage->places));
    buffer_append_byte(patch->out, '\n');
}

static void append_passages(const FilePatch *patch)
{
    UnifiedLines lines = {0};
    if (patch->passages.count > 0)
        append_file_names(patch);
    for (size_t i = 0; i < patch->passages.count; i++) {
        const Passage *passage = &patch->passages.items[i];
        append_passage_heading(patch, passage);
        lines.count = 0;
        passage_unify(patch->line->explanation->lines, passage->first, passage->end, &lines);
        for (size_t j = 0; j < lines.count; j++)
            append_line(patch, lines.items[j]);
    }
    array_free(&lines);
}

static void append_bytes(const FilePatch *patch)
{
    const ByteSketch *sketch = &patch->line->explanation->bytes;
    if (sketch->lines.count == 0)
        return;
    append_file_names(patch);
    buffer_printf(patch->out, "@@ %s\n",
                  sketch->has_more ? "the first bytes that differ" : "bytes");
    for (size_t i = 0; i < sketch->lines.count; i++)
        for (Side side = 0; side < SIDE_COUNT; side++) {
            const SketchLine *line = &sketch->lines.items[i];
            if (line->text[side])
                buffer_printf(patch->out, "%c%08" PRIx64 "  %s\n", side == SIDE_OLD ? '-' : '+',
                              line->offset[side], line->text[side]);
        }
}

/* Of a file that comes or goes, all of a viewer's lines would tell little more than its summary. */
bool report_has_passages(const ReportLine *line)
{
    const Explanation *explanation = line->explanation;
    return explanation->lines && !report_keeps_content(line) && !explanation->change.missing &&
           explanation->cosmetic != COSMETIC_LINE_ENDS &&
           (explanation_shows_own_lines(explanation) ||
            (line->node[SIDE_OLD] && line->node[SIDE_NEW]));
}

LineFormat report_view_format(LineWriter *write)
{
    return (LineFormat){write, .only_shipped = true, .explained = true, .joins_pairs = true};
}

void report_patch_line(const ReportLine *line, Buffer *out)
{
    const Explanation *explanation = line->explanation;
    const char *old_path = line->from ? line->from : line->path;
    FilePatch patch = {
        .line = line,
        .paths = {line->node[SIDE_OLD] ? old_path : NULL, line->node[SIDE_NEW] ? line->path : NULL},
        .out = out};
    if (report_has_passages(line))
        passages_find(explanation, &patch.passages);
    patch.is_for_git = is_for_git(&patch);
    if (patch.is_for_git && explanation->remark && !report_keeps_content(line)) {
        append_heading(&patch, "view");
        append_remark(&patch, "note:", explanation->remark);
    }
    append_heading(&patch, patch.is_for_git ? "diff --git" : "view");
    if (patch.is_for_git) {
        append_git_facts(&patch);
    } else {
        append_remark(&patch, "name:", explanation->label);
        append_remark(&patch,
                      !line->node[SIDE_OLD]   ? "added:"
                      : !line->node[SIDE_NEW] ? "deleted:"
                                              : "summary:",
                      explanation->summary);
        append_remark(&patch, "cosmetic:", cosmetic_name(explanation->cosmetic));
        append_remark(&patch, "note:", explanation->remark);
    }
    append_passages(&patch);
    append_bytes(&patch);
    passages_free(&patch.passages);
}
