#include <errno.h>
#include <libxml/xmlreader.h>
#include <limits.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/limits.h"
#include "core/base/memory.h"
#include "core/base/scope.h"
#include "core/base/text.h"
#include "core/io/xml.h"
#include "core/io/xml_errors.h"

enum {
    START_BYTES = 256,
    MOST_ATTRIBUTES = 64,
    /* libxml2 takes quadratic time over one element's attributes, before we see any of them. */
    MOST_BYTES_BETWEEN_NODES = 256 << 10,
};

#define UTF8_BOM "\xef\xbb\xbf"

typedef struct {
    Source *source;
    uint64_t offset, offset_of_last_node;
    uint32_t skipped_lines;
    bool has_bom, failed, ran_out_of_memory;
    Error *error;
} Input;

/* Fills the zeroed `start`, but for its last byte. */
static bool read_start(Source *source, char start[START_BYTES], Error *error)
{
    return source_read(source, 0, start, MIN(START_BYTES - 1, source->size), error);
}

/* XML allows nothing above its declaration, but a pasted file often has a blank line there. */
static bool skip_blank_start(Input *input)
{
    char start[START_BYTES] = {0};
    if (!read_start(input->source, start, input->error))
        return false;
    input->has_bom = strncmp(start, UTF8_BOM, strlen(UTF8_BOM)) == 0;
    size_t size = input->has_bom ? strlen(UTF8_BOM) : 0;
    size += strspn(start + size, " \t\r\n");
    if (strncmp(start + size, "<?xml", 5) == 0)
        for (; input->offset < size; input->offset++)
            input->skipped_lines += start[input->offset] == '\n';
    return true;
}

static int read_input(void *context, char *bytes, int room)
{
    Input *input = context;
    const size_t size = MIN((uint64_t)room, input->source->size - input->offset);
    if (input->failed)
        return -1;
    if (input->offset - input->offset_of_last_node > MOST_BYTES_BETWEEN_NODES)
        input->failed = !error_format(
            input->error, "%s: an element or a run of comments is longer than the limit of 256 KB",
            input->source->name);
    else
        input->failed = !source_read(input->source, input->offset, bytes, size, input->error);
    input->offset += size;
    return input->failed ? -1 : (int)size;
}

static void note_parser_error(void *context, ParserError *problem)
{
    Input *input = context;
    if (problem->code == XML_ERR_NO_MEMORY)
        input->failed = input->ran_out_of_memory = true;
    if (input->failed || problem->level < XML_ERR_ERROR)
        return;
    const char *message = problem->message ? problem->message : "";
    if (problem->code == XML_ERR_DOCUMENT_END || problem->code == XML_ERR_DOCUMENT_EMPTY)
        message = "it must be one root element, from its start tag to its end tag";
    error_format(input->error, "malformed XML: %.*s", (int)strcspn(message, "\n"), message);
    /* Bytes that are not in the declared encoding can be found before any line is known. */
    if (problem->line > 0)
        error_prefix(input->error, "line %d", problem->line + (int)input->skipped_lines);
    input->failed = !error_prefix(input->error, "%s", input->source->name);
}

/* A node holds its line in 16 bits; past that the parser's own, a little ahead, has to do. */
static uint32_t line_of(xmlTextReader *reader, const Input *input)
{
    const long line = xmlGetLineNo(xmlTextReaderCurrentNode(reader));
    return input->skipped_lines + (uint32_t)(line > 0 && line < USHRT_MAX
                                                 ? line
                                                 : xmlTextReaderGetParserLineNumber(reader));
}

static bool visit_element(xmlTextReader *reader, uint32_t line, XmlVisitor *visit, void *context,
                          Error *error)
{
    const xmlNode *node = xmlTextReaderCurrentNode(reader);
    XmlAttribute attributes[MOST_ATTRIBUTES], extensions[MOST_ATTRIBUTES];
    XmlElement element = {.name = (const char *)node->name,
                          .depth = (unsigned)xmlTextReaderDepth(reader),
                          .line = line,
                          .attributes = attributes};
    XmlElement extension = element;
    extension.attributes = extensions;
    element.extension = &extension;
    /* Namespaces and their attributes count too: they are skipped, but are as slow to parse. */
    if (xmlTextReaderAttributeCount(reader) > MOST_ATTRIBUTES)
        return error_format(error, "<%s> has more than %d attributes", element.name,
                            MOST_ATTRIBUTES);
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        const char *name = (const char *)attribute->name;
        const xmlChar *value = attribute->children ? attribute->children->content : NULL;
        const XmlAttribute found = {name, value ? (const char *)value : ""};
        if (!attribute->ns && xml_attribute(&element, name))
            return error_format(error, "<%s> has %s twice", element.name, name);
        if (!attribute->ns)
            attributes[element.attribute_count++] = found;
        else if (xmlStrEqual(attribute->ns->href, (const xmlChar *)XML_EXTENSION_NAMESPACE))
            extensions[extension.attribute_count++] = found;
    }
    return visit(context, &element, error);
}

static bool visit_node(xmlTextReader *reader, uint32_t line, XmlVisitor *visit, void *context,
                       Error *error)
{
    switch (xmlTextReaderNodeType(reader)) {
    case XML_READER_TYPE_ELEMENT:
        return visit_element(reader, line, visit, context, error);
    case XML_READER_TYPE_DOCUMENT_TYPE:
        return error_format(error, "a DOCTYPE is not allowed");
    case XML_READER_TYPE_TEXT:
    case XML_READER_TYPE_CDATA:
        return error_format(error, "stray text between the elements");
    default:
        return true;
    }
}

static void close_reader(void *reader)
{
    xml_listen(NULL, NULL);
    xmlFreeTextReader(reader);
}

bool xml_read(Source *source, XmlVisitor *visit, void *context, Error *error)
{
    if (source->size > MIB(LIMIT_XML_MIB))
        return error_format(error, "%s: larger than the limit of %d MB", source->name,
                            LIMIT_XML_MIB);
    Input input = {.source = source, .error = error};
    if (!skip_blank_start(&input))
        return false;
    /* The thread's handler, not the reader's: only that one hears of bytes in a wrong encoding. */
    xml_listen(&input, note_parser_error);
    /* An editor that saves as UTF-8 adds the mark, and leaves the declared encoding as it was. */
    const int options =
        XML_PARSE_NONET | XML_PARSE_COMPACT | (input.has_bom ? XML_PARSE_IGNORE_ENC : 0);
    xmlTextReader *reader = xmlReaderForIO(read_input, NULL, &input, NULL, NULL, options);
    scope_hold(reader, close_reader);
    int status = -1;
    while (reader && !input.failed && (status = xmlTextReaderRead(reader)) == 1 && !input.failed) {
        input.offset_of_last_node = input.offset;
        const uint32_t line = line_of(reader, &input);
        if (!visit_node(reader, line, visit, context, error))
            input.failed = !error_prefix(error, "%s: line %u", source->name, line);
    }
    scope_drop(reader, close_reader);
    close_reader(reader);
    if (input.ran_out_of_memory || (!reader && !input.failed))
        scope_out_of_memory();
    return !input.failed && (status == 0 || error_format(error, "%s: malformed XML", source->name));
}

typedef struct {
    const char *name;
    bool has_root, matches;
} RootSearch;

static bool stop_at_root(void *context, const XmlElement *root, Error *error)
{
    RootSearch *search = context;
    search->has_root = true;
    search->matches = xml_is(root, search->name);
    return error_format(error, "only the root is read");
}

/* The search ends at a NUL, so it does not find the first member of a package. */
static bool starts_with_tag(Source *source, const char *name)
{
    char start[START_BYTES] = {0};
    Error ignored;
    char *tag = string_format("<%s", name);
    const bool found = read_start(source, start, &ignored) &&
                       xmlStrcasestr((const xmlChar *)start, (const xmlChar *)tag);
    memory_free(tag);
    return found;
}

/* The parser reads ahead, so damage near the start can keep it from showing the root. */
bool xml_has_root(Source *source, const char *name)
{
    RootSearch search = {.name = name};
    Error stopped;
    (void)!xml_read(source, stop_at_root, &search, &stopped);
    return search.has_root ? search.matches : starts_with_tag(source, name);
}

bool xml_is(const XmlElement *element, const char *name)
{
    return xmlStrcasecmp((const xmlChar *)element->name, (const xmlChar *)name) == 0;
}

const char *xml_attribute(const XmlElement *element, const char *name)
{
    for (size_t i = 0; i < element->attribute_count; i++)
        if (xmlStrcasecmp((const xmlChar *)element->attributes[i].name, (const xmlChar *)name) == 0)
            return element->attributes[i].value;
    return NULL;
}

static void append_trimmed(Buffer *out, const char *text)
{
    static const char blanks[] = " \t\r\n";
    text += strspn(text, blanks);
    size_t size = strlen(text);
    while (size > 0 && strchr(blanks, text[size - 1]))
        size--;
    buffer_append(out, text, size);
}

bool xml_number(const XmlElement *element, const char *name, uint64_t *value, Error *error)
{
    const char *text = xml_attribute(element, name);
    if (!text)
        return true;
    const char *digits = text + strspn(text, " ");
    char *end = NULL;
    errno = 0;
    *value = strtoull(digits, &end, 10);
    return (*digits >= '0' && *digits <= '9' && errno == 0 && end[strspn(end, " ")] == '\0') ||
           error_format(error, "%s=\"%.40s\" is not a whole number", name, text);
}

bool xml_flag(const XmlElement *element, const char *name, bool *value, Error *error)
{
    const char *text = xml_attribute(element, name);
    *value = false;
    if (!text)
        return true;
    Buffer word = {0};
    append_trimmed(&word, text);
    *value = xmlStrcasecmp(word.bytes, (const xmlChar *)"true") == 0;
    const bool ok = *value || xmlStrcasecmp(word.bytes, (const xmlChar *)"false") == 0;
    buffer_free(&word);
    return ok || error_format(error, "%s=\"%.40s\" is neither true nor false", name, text);
}

bool xml_name(const XmlElement *element, const char *name, Buffer *out, Error *error)
{
    const char *text = xml_attribute(element, name);
    bool encoded = false;
    if (!text)
        return error_format(error, "<%s> lacks %s", element->name, name);
    if (!xml_flag(element, "Encoded", &encoded, error))
        return false;
    if (encoded)
        return text_percent_decode(out, text) ||
               error_format(error, "%s=\"%.200s\" has a malformed %% escape", name, text);
    append_trimmed(out, text);
    return true;
}

bool xml_format(const XmlElement *root, unsigned newest, unsigned *format, Error *error)
{
    uint64_t number = 0;
    if (!xml_number(root, "Format", &number, error))
        return false;
    if (number > newest)
        return error_format(
            error, "Format %.40s is newer than this program's, which is %u; update shipdiff",
            xml_attribute(root, "Format"), newest);
    *format = (unsigned)number;
    return true;
}
