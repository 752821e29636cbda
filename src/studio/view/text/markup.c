#include "studio/view/text/markup.h"

#include <string.h>

typedef struct {
    Markup *markup;
    const char *bytes;
    uint32_t at;
    uint32_t open; /* the innermost element */
    size_t depth;
    bool has_root;
} Reader;

static Stretch take(Reader *reader, PartKind kind, size_t size)
{
    const Stretch stretch = {reader->at, (uint32_t)size};
    array_push(&reader->markup->parts,
               (Part){.stretch = stretch, .parent = reader->open, .kind = kind});
    reader->at += stretch.size;
    return stretch;
}

static Part *open_element(const Reader *reader)
{
    return &reader->markup->parts.items[reader->open];
}

static bool sees(const Reader *reader, const char *word)
{
    return strncmp(reader->bytes + reader->at, word, strlen(word)) == 0;
}

static bool skip(Reader *reader, const char *word)
{
    const bool seen = sees(reader, word);
    reader->at += seen ? (uint32_t)strlen(word) : 0;
    return seen;
}

static bool skip_space(Reader *reader)
{
    const uint32_t start = reader->at;
    while (is_white_space(reader->bytes[reader->at]))
        reader->at++;
    return reader->at > start;
}

static size_t measure_name(const Reader *reader)
{
    return strcspn(reader->bytes + reader->at, " \t\r\n<>/=\"'&!?");
}

/* This and the other readers yield the fault, or NULL. */
static const char *read_enclosed(Reader *reader, PartKind kind, const char *opening,
                                 const char *closing)
{
    const char *start = reader->bytes + reader->at;
    for (const char *at = start + strlen(opening); *at; at++)
        if (*at == *closing && strncmp(at, closing, strlen(closing)) == 0) {
            take(reader, kind, (size_t)(at - start) + strlen(closing));
            return NULL;
        }
    return "a comment, instruction or CDATA section is not closed";
}

static const char *read_document_type(Reader *reader)
{
    const char *start = reader->bytes + reader->at;
    bool in_subset = false;
    for (const char *at = start; at && *at;) {
        if (*at == '>' && !in_subset) {
            take(reader, PART_ASIDE, (size_t)(at - start) + 1);
            return NULL;
        }
        if (*at == '[' || *at == ']')
            in_subset = *at == '[';
        reader->markup->has_declarations |= in_subset;
        if (strncmp(at, "<!--", strlen("<!--")) == 0)
            at = strstr(at, "-->");
        else if (*at == '"' || *at == '\'')
            at = strchr(at + 1, *at);
        at = at ? at + 1 : NULL;
    }
    return "the document type is not closed";
}

static const char *read_attribute(Reader *reader)
{
    const Text *text = reader->markup->text;
    const Stretch name = take(reader, PART_ATTRIBUTE, measure_name(reader));
    skip_space(reader);
    if (name.size == 0 || !skip(reader, "="))
        return "a tag is malformed";
    skip_space(reader);
    const char *quote = reader->bytes + reader->at;
    const char *end = *quote == '"' || *quote == '\'' ? strchr(quote + 1, *quote) : NULL;
    if (!end)
        return "an attribute's value is not in quotes";
    const Stretch value = take(reader, PART_VALUE, (size_t)(end - quote) + 1);
    if (stretch_is(text, name, "xml:space") &&
        !stretch_is(text, (Stretch){value.start + 1, value.size - 2}, "default"))
        open_element(reader)->keeps_space = true;
    return NULL;
}

static void close_element(Reader *reader, size_t name_size)
{
    take(reader, PART_CLOSE, name_size);
    reader->open = open_element(reader)->parent;
    reader->depth--;
}

static const char *read_start_tag(Reader *reader)
{
    if (reader->depth == 0 && reader->has_root)
        return "it has a second root element";
    if (reader->depth == NESTING_LIMIT)
        return "it is nested too deeply";
    if (reader->depth++ > 0)
        open_element(reader)->has_elements = true;
    if (take(reader, PART_OPEN, measure_name(reader)).size == 0)
        return "a tag has no name";
    reader->has_root = true;
    reader->open = (uint32_t)reader->markup->parts.count - 1;
    for (;;) {
        const bool parted = skip_space(reader);
        if (skip(reader, ">"))
            return NULL;
        if (skip(reader, "/>")) {
            close_element(reader, 0);
            return NULL;
        }
        const char *fault = parted ? read_attribute(reader) : "a tag is malformed";
        if (fault)
            return fault;
    }
}

static const char *read_end_tag(Reader *reader)
{
    const Text *text = reader->markup->text;
    const Stretch name = {reader->at, (uint32_t)measure_name(reader)};
    if (reader->depth == 0 || !stretches_equal(text, name, text, open_element(reader)->stretch))
        return "an end tag does not match its start tag";
    close_element(reader, name.size);
    skip_space(reader);
    return skip(reader, ">") ? NULL : "a tag is malformed";
}

static const char *read_characters(Reader *reader)
{
    const char *start = reader->bytes + reader->at;
    const size_t size = strcspn(start, "<");
    const bool blank = strspn(start, " \t\r\n") == size;
    if (!blank && reader->depth == 0)
        return "text lies outside the root element";
    take(reader, blank ? PART_LAYOUT : PART_TEXT, size);
    return NULL;
}

static const char *read_part(Reader *reader)
{
    if (reader->bytes[reader->at] != '<')
        return read_characters(reader);
    if (sees(reader, "<!--"))
        return read_enclosed(reader, PART_ASIDE, "<!--", "-->");
    if (reader->at > 0 && sees(reader, "<?xml "))
        return "the XML declaration is not at the start";
    if (sees(reader, "<?"))
        return read_enclosed(reader, PART_ASIDE, "<?", "?>");
    if (reader->depth > 0 && sees(reader, "<![CDATA["))
        return read_enclosed(reader, PART_TEXT, "<![CDATA[", "]]>");
    if (!reader->has_root && sees(reader, "<!DOCTYPE"))
        return read_document_type(reader);
    if (skip(reader, "</"))
        return read_end_tag(reader);
    reader->at++;
    return read_start_tag(reader);
}

/* As in <p><b>two</b> <i>words</i></p>, where nothing else looks like indentation. */
static bool parts_words(const Markup *markup, size_t index)
{
    const Part *parts = markup->parts.items;
    return parts[index - 1].kind == PART_CLOSE && parts[index - 2].kind == PART_TEXT &&
           parts[index + 1].kind == PART_OPEN &&
           !stretch_has_line_end(markup->text, parts[index].stretch);
}

/* Only the whole of an element tells whether the white space in it is text. */
static void find_meaningful_space(Markup *markup)
{
    Part *parts = markup->parts.items;
    for (size_t i = 0; i < markup->parts.count; i++)
        if (parts[i].parent != NO_PART &&
            (parts[i].kind == PART_TEXT ||
             (parts[i].kind == PART_LAYOUT && parts_words(markup, i))))
            parts[parts[i].parent].keeps_space = true;
    for (size_t i = 0; i < markup->parts.count; i++) {
        if (parts[i].parent == NO_PART)
            continue;
        const Part *parent = &parts[parts[i].parent];
        parts[i].keeps_space |= parent->keeps_space;
        if (parts[i].kind == PART_LAYOUT && (parent->keeps_space || !parent->has_elements))
            parts[i].kind = PART_TEXT;
    }
}

bool markup_read(Markup *markup, Work *work, Error *error)
{
    Reader reader = {.markup = markup, .bytes = buffer_text(&markup->text->bytes), .open = NO_PART};
    while (reader.bytes[reader.at]) {
        const char *fault = read_part(&reader);
        if (fault)
            return syntax_error(markup->text, reader.at, fault, error);
        if (!work_advance(work, 0, 0, error))
            return false;
    }
    if (reader.depth > 0 || !reader.has_root)
        return syntax_error(markup->text, reader.at, "it ends too early", error);
    find_meaningful_space(markup);
    return true;
}

void markup_free(Markup *markup)
{
    array_free(&markup->parts);
}
