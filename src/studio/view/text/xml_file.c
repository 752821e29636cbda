/* XML, with a line for each tag, attribute and text, and an XPath as its place. */
#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"
#include "studio/view/text/markup.h"

typedef struct {
    const Markup *markup;
    Outline outline;
    uint32_t *positions; /* by part: from 1 among the siblings of its name; 0 if it has none */
    size_t path_sizes[NESTING_LIMIT + 1]; /* by depth: of the element around */
} Printer;

static bool recognise(const Subject *subject)
{
    static const char *const endings[] = {".xml", NULL};
    static const char *const pages[] = {".html", ".htm", ".xhtml", ".md", ".vue", NULL};
    if (!subject->text || subject_is_text_named(subject, pages))
        return false;
    const char *bytes = buffer_text(&subject->text->bytes);
    if (subject_is_text_named(subject, endings) || text_starts_with(bytes, "<?xml "))
        return true;
    Markup markup = {.text = subject->text};
    Error ignored;
    const bool is_xml = markup_read(&markup, NULL, &ignored);
    markup_free(&markup);
    return is_xml;
}

static int order_siblings(uint32_t left_index, uint32_t right_index, const void *context)
{
    const Markup *markup = context;
    const Part *left = &markup->parts.items[left_index], *right = &markup->parts.items[right_index];
    if (left->parent != right->parent)
        return ORDER_OF(left->parent, right->parent);
    if (left->stretch.size != right->stretch.size)
        return ORDER_OF(left->stretch.size, right->stretch.size);
    return memcmp(stretch_bytes(markup->text, left->stretch),
                  stretch_bytes(markup->text, right->stretch), left->stretch.size);
}

static uint32_t *number_siblings(const Markup *markup)
{
    uint32_t *positions = memory_zeroed(markup->parts.count, sizeof *positions);
    ARRAY(uint32_t) elements = {0};
    for (uint32_t i = 0; i < markup->parts.count; i++)
        if (markup->parts.items[i].kind == PART_OPEN)
            array_push(&elements, i);
    sort_indices(elements.items, elements.count, order_siblings, markup);
    for (size_t i = 1; i < elements.count; i++) {
        const uint32_t before = elements.items[i - 1], element = elements.items[i];
        if (order_siblings(before, element, markup) != 0)
            continue;
        positions[before] += positions[before] == 0;
        positions[element] = positions[before] + 1;
    }
    array_free(&elements);
    return positions;
}

/* The attribute that tells an element from its siblings, or NULL. */
static const Part *find_key(const Text *text, const Part *element)
{
    static const char *const keys[] = {"id",  "Id",  "ID",           "name",       "Name",
                                       "key", "Key", "android:name", "android:id", "x:Name"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        for (const Part *part = element + 1; part->kind == PART_ATTRIBUTE; part += 2)
            if (stretch_is(text, part->stretch, keys[i]))
                return part;
    return NULL;
}

static void name_element(Printer *printer, const Part *element)
{
    Outline *outline = &printer->outline;
    const Part *key = find_key(outline->source, element);
    const uint32_t position = printer->positions[element - printer->markup->parts.items];
    buffer_append_byte(&outline->path, '/');
    outline_extend_path(outline, element->stretch);
    if (key && element->parent != NO_PART) {
        buffer_append_text(&outline->path, "[@");
        outline_extend_path(outline, key[0].stretch);
        buffer_append_byte(&outline->path, '=');
        outline_extend_path(outline, key[1].stretch);
        buffer_append_byte(&outline->path, ']');
    } else if (position > 0) {
        buffer_printf(&outline->path, "[%" PRIu32 "]", position);
    }
}

static void enclose(Outline *outline, const char *before, Stretch stretch, const char *after)
{
    outline_say(outline, stretch.start, before);
    outline_copy(outline, stretch);
    buffer_append_text(&outline->line, after);
}

/* This and the next yield how many parts they have printed. */
static size_t print_element(Printer *printer, const Part *part)
{
    Outline *outline = &printer->outline;
    name_element(printer, part);
    if (part[1].kind == PART_CLOSE && part[1].stretch.size == 0) {
        enclose(outline, "<", part->stretch, "/>");
        return 2;
    }
    enclose(outline, "<", part->stretch, ">");
    if (part[1].kind == PART_TEXT && part[2].kind == PART_CLOSE) {
        outline_copy(outline, part[1].stretch);
        enclose(outline, "</", part[2].stretch, ">");
        return 3;
    }
    printer->path_sizes[++outline->depth] = outline->path.size;
    return 1;
}

static size_t print(Printer *printer, const Part *part)
{
    Outline *outline = &printer->outline;
    outline_end_line(outline);
    buffer_truncate(&outline->path, printer->path_sizes[outline->depth]);
    switch (part->kind) {
    case PART_OPEN:
        return print_element(printer, part);
    case PART_ATTRIBUTE:
        buffer_append_text(&outline->path, "/@");
        outline_extend_path(outline, part->stretch);
        enclose(outline, "@", part->stretch, "=");
        outline_copy(outline, part[1].stretch);
        return 2;
    case PART_CLOSE:
        outline->depth--;
        if (part->stretch.size > 0)
            enclose(outline, "</", part->stretch, ">");
        break;
    case PART_TEXT:
        enclose(outline, "\"", part->stretch, "\"");
        break;
    case PART_ASIDE:
        outline_copy(outline, part->stretch);
        break;
    case PART_VALUE:
    case PART_LAYOUT:
        break;
    }
    return 1;
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Markup markup = {.text = subject->text};
    Printer printer = {.markup = &markup,
                       .outline = {.source = subject->text, .rendering = rendering}};
    bool ok = markup_read(&markup, work, error);
    if (ok)
        printer.positions = number_siblings(&markup);
    for (size_t i = 0; ok && i < markup.parts.count && !rendering->overflowed;) {
        i += print(&printer, &markup.parts.items[i]);
        ok = work_advance(work, 0, 0, error);
    }
    outline_finish(&printer.outline);
    free(printer.positions);
    markup_free(&markup);
    return ok;
}

static bool equal_but_for_space(const Text *old, const Text *new)
{
    const char *left = buffer_text(&old->bytes), *right = buffer_text(&new->bytes);
    for (;; left++, right++) {
        while (is_white_space(*left))
            left++;
        while (is_white_space(*right))
            right++;
        if (*left != *right || *left == '\0')
            return *left == *right;
    }
}

static const Part *skip_layout(const Markup *markup, size_t *index)
{
    while (*index < markup->parts.count && markup->parts.items[*index].kind == PART_LAYOUT)
        ++*index;
    return *index < markup->parts.count ? &markup->parts.items[*index] : NULL;
}

static bool equal_but_for_layout(const Markup *old, const Markup *new)
{
    for (size_t i = 0, k = 0;; i++, k++) {
        const Part *left = skip_layout(old, &i), *right = skip_layout(new, &k);
        if (!left || !right)
            return !left && !right;
        if (left->kind != right->kind ||
            !stretches_equal(old->text, left->stretch, new->text, right->stretch))
            return false;
    }
}

static bool prove_cosmetic(const Subject sides[SIDE_COUNT], Cosmetic *cosmetic, Work *work,
                           Error *error)
{
    Markup old = {.text = sides[SIDE_OLD].text}, new = {.text = sides[SIDE_NEW].text};
    if (!subjects_are_encoded_alike(sides) || !equal_but_for_space(old.text, new.text))
        return true;
    const bool ok = markup_read(&old, work, error) && markup_read(&new, work, error);
    if (ok && !old.has_declarations && equal_but_for_layout(&old, &new))
        *cosmetic = COSMETIC_FORMATTING;
    markup_free(&old);
    markup_free(&new);
    return ok;
}

const Viewer xml_viewer = {.name = "XML file",
                           .style = LINES_REFORMATTED,
                           .recognise = recognise,
                           .render = render,
                           .summarise = outline_summarise,
                           .prove_cosmetic = prove_cosmetic};
