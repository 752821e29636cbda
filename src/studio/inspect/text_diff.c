#include "studio/inspect/text_diff.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/inspect/evident_diff.h"

static void add_equal_rows(TextDiff *diff, uint32_t next[SIDE_COUNT], uint32_t old_end)
{
    while (next[SIDE_OLD] < old_end) {
        diff->changed_ends += text_diff_line(diff, SIDE_OLD, next[SIDE_OLD]).end !=
                              text_diff_line(diff, SIDE_NEW, next[SIDE_NEW]).end;
        array_push(&diff->rows, (TextRow){{next[SIDE_OLD]++, next[SIDE_NEW]++}, false});
    }
}

static void add_changed_rows(TextDiff *diff, uint32_t next[SIDE_COUNT], const Hunk *hunk)
{
    for (uint32_t i = 0; i < MAX(hunk->count[SIDE_OLD], hunk->count[SIDE_NEW]); i++) {
        TextRow row = {.changed = true};
        for (Side side = 0; side < SIDE_COUNT; side++) {
            row.line[side] = i < hunk->count[side] ? next[side]++ : NO_LINE;
            diff->changed_lines[side] += i < hunk->count[side];
        }
        array_push(&diff->rows, row);
    }
}

static bool hunks_fit(const TextDiff *diff)
{
    uint64_t old_end = 0;
    int64_t growth = 0;
    for (size_t i = 0; i < diff->hunks.count; i++) {
        const Hunk *hunk = &diff->hunks.items[i];
        if (hunk->old_start < old_end)
            return false;
        old_end = (uint64_t)hunk->old_start + hunk->count[SIDE_OLD];
        growth += (int64_t)hunk->count[SIDE_NEW] - hunk->count[SIDE_OLD];
    }
    const uint32_t old_count = text_line_count(diff->text[SIDE_OLD]);
    return old_end <= old_count && old_count + growth == text_line_count(diff->text[SIDE_NEW]);
}

static void lay_out(TextDiff *diff)
{
    uint32_t next[SIDE_COUNT] = {0, 0};
    for (size_t i = 0; i < diff->hunks.count; i++) {
        add_equal_rows(diff, next, diff->hunks.items[i].old_start);
        add_changed_rows(diff, next, &diff->hunks.items[i]);
    }
    add_equal_rows(diff, next, text_line_count(diff->text[SIDE_OLD]));
}

bool text_equal_but_for_ends(const Text *old, const Text *new)
{
    if (text_line_count(old) != text_line_count(new))
        return false;
    for (uint32_t line = 0; line < text_line_count(old); line++)
        if (!text_lines_equal(text_line(old, line), text_line(new, line)))
            return false;
    return true;
}

static void find_changed_ends(TextDiff *diff)
{
    for (uint32_t line = 0; line < text_line_count(diff->text[SIDE_OLD]); line++) {
        if (text_diff_line(diff, SIDE_OLD, line).end == text_diff_line(diff, SIDE_NEW, line).end)
            continue;
        Hunk *last = diff->hunks.count > 0 ? &diff->hunks.items[diff->hunks.count - 1] : NULL;
        if (last && last->old_start + last->count[SIDE_OLD] == line)
            last->count[SIDE_NEW] = ++last->count[SIDE_OLD];
        else
            array_push(&diff->hunks, (Hunk){line, {1, 1}});
    }
    diff->only_line_ends = diff->hunks.count > 0;
}

/* A mark that both have stays on the first line, as git sees it. */
static Source *with_plain_ends(const Text *text, const Text *other)
{
    Buffer plain = {0};
    if (text->encoding == ENCODING_UTF8_BOM && other->encoding == ENCODING_UTF8_BOM)
        buffer_append_text(&plain, text_encoding_mark(text->encoding));
    for (uint32_t i = 0; i < text_line_count(text); i++) {
        const TextLine line = text_line(text, i);
        buffer_append(&plain, line.bytes, line.size);
        if (line.end != LINE_END_NONE)
            buffer_append_byte(&plain, '\n');
    }
    return source_from_buffer(&plain, "a text");
}

static bool find_hunks(TextDiff *diff, Work *work, Error *error)
{
    const Text *old = diff->text[SIDE_OLD], *new = diff->text[SIDE_NEW];
    if (text_equal_but_for_ends(old, new)) {
        find_changed_ends(diff);
        return true;
    }
    if (text_line_count(old) == 0 || text_line_count(new) == 0) {
        array_push(&diff->hunks, (Hunk){.count = {text_line_count(old), text_line_count(new)}});
        return true;
    }
    if (evident_diff_find(diff->text, &diff->hunks))
        return true;
    Source *plain[SIDE_COUNT] = {with_plain_ends(old, new), with_plain_ends(new, old)};
    const bool ok = gnu_diff_run(plain, &diff->hunks, work, error);
    source_release(plain[SIDE_OLD]);
    source_release(plain[SIDE_NEW]);
    return ok;
}

bool text_diff_compare(const Text *old, const Text *new, TextDiff *diff, Work *work, Error *error)
{
    *diff = (TextDiff){.text = {old, new}};
    if (!find_hunks(diff, work, error))
        return false;
    if (!hunks_fit(diff))
        return error_set(error, "the program diff gave lines that the texts do not have");
    lay_out(diff);
    return true;
}

void text_diff_free(TextDiff *diff)
{
    array_free(&diff->rows);
    array_free(&diff->hunks);
    *diff = (TextDiff){0};
}
