#include "studio/audit/line_revert.h"

#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/array.h"

#define TEXT_MOST_BYTES MIB(1)
#define PEEK_BYTES KIB(1)

typedef struct {
    Buffer text;
    ARRAY(const char *) sorted; /* without their indentation; empty if it is no text */
} Lines;

static bool read_lines(Source *file, Lines *lines, Error *error)
{
    const size_t peek = MIN(file->size, PEEK_BYTES);
    Buffer *text = &lines->text;
    if (file->size > TEXT_MOST_BYTES || file->size == 0)
        return true;
    if (!source_append(file, 0, peek, text, error))
        return false;
    if (strlen(buffer_text(text)) < text->size)
        return true;
    if (!source_append(file, peek, file->size - peek, text, error))
        return false;
    if (strlen(buffer_text(text)) < text->size)
        return true;
    for (char *rest = (char *)text->bytes; rest;) {
        const char *line = strsep(&rest, "\r\n");
        line += strspn(line, " \t");
        if (*line)
            array_push(&lines->sorted, line);
    }
    array_sort(&lines->sorted, order_texts);
    return true;
}

/* How often the line comes next. `at` passes those, and all before them. */
static size_t take(const Lines *lines, size_t *at, const char *line)
{
    size_t count = 0;
    for (int order;
         *at < lines->sorted.count && (order = strcmp(lines->sorted.items[*at], line)) <= 0; ++*at)
        count += order == 0;
    return count;
}

static const char *first_left(const Lines *left, size_t left_at, const Lines *right,
                              size_t right_at)
{
    const char *one = left_at < left->sorted.count ? left->sorted.items[left_at] : NULL;
    const char *other = right_at < right->sorted.count ? right->sorted.items[right_at] : NULL;
    return !one || (other && strcmp(other, one) < 0) ? other : one;
}

static bool is_reverted(const Lines *before, const Lines *edited, const Lines *after)
{
    size_t before_at = 0, edited_at = 0, after_at = 0;
    bool any_is_back = false;
    for (const char *line; (line = first_left(before, before_at, edited, edited_at));) {
        const size_t first = take(before, &before_at, line), then = take(edited, &edited_at, line);
        const size_t now = take(after, &after_at, line);
        if ((then < first && now < first) || (then > first && now > first))
            return false;
        any_is_back |= then < first;
    }
    return any_is_back;
}

bool line_revert_find(Source *before, Source *edited, Source *after, bool *reverted, Error *error)
{
    Source *files[] = {before, edited, after};
    Lines lines[COUNT_OF(files)] = {0};
    bool ok = true, are_texts = true;
    for (size_t i = 0; ok && are_texts && i < COUNT_OF(files); i++) {
        ok = read_lines(files[i], &lines[i], error);
        are_texts = lines[i].sorted.count > 0;
    }
    *reverted = ok && are_texts && is_reverted(&lines[0], &lines[1], &lines[2]);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        buffer_free(&lines[i].text);
        array_free(&lines[i].sorted);
    }
    return ok;
}
