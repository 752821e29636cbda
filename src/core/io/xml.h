/* Streaming XML of the one shape that shipdiff uses: elements with attributes, and no text. */
#ifndef SHIPDIFF_CORE_IO_XML_H
#define SHIPDIFF_CORE_IO_XML_H

#include "core/io/source.h"

typedef struct {
    const char *name, *value;
} XmlAttribute;

/* Holds the attributes that the first release must pass over: it refuses unknown plain ones. */
#define XML_EXTENSION_NAMESPACE "urn:shipdiff:extension"
#define XML_EXTENSION_PREFIX "shipdiff"

/* Its strings last until the visitor returns. */
typedef struct XmlElement {
    const char *name;
    unsigned depth; /* 0 for the root */
    uint32_t line;
    const XmlAttribute *attributes; /* those in no namespace */
    size_t attribute_count;
    const struct XmlElement *extension; /* the same, with those in XML_EXTENSION_NAMESPACE */
} XmlElement;

/* A failure's message gets the file's name and the line put before it. */
typedef bool XmlVisitor(void *context, const XmlElement *element, Error *error);

/*
 * Visits each element in order. Text, a DOCTYPE and malformed XML are an ERROR_FORMAT, which can
 * come after some elements: act on none of them until this has returned true.
 */
MUST_CHECK bool xml_read(Source *source, XmlVisitor *visit, void *context, Error *error);

/* Whether the bytes begin as XML with this root element. What follows may still be damaged. */
bool xml_has_root(Source *source, const char *name);

/* Names match in any letter case. */
bool xml_is(const XmlElement *element, const char *name);
/* NULL if the element lacks it. */
const char *xml_attribute(const XmlElement *element, const char *name);
/* Reads decimal digits. An attribute that is absent leaves `*value` as it is. */
MUST_CHECK bool xml_number(const XmlElement *element, const char *name, uint64_t *value,
                           Error *error);
/* Reads "true" or "false"; absent is false. */
MUST_CHECK bool xml_flag(const XmlElement *element, const char *name, bool *value, Error *error);
/*
 * Puts an attribute that holds a name, and that must be there, into the empty `out`: decoded if
 * the element says Encoded="true", else without blanks at its ends.
 */
MUST_CHECK bool xml_name(const XmlElement *element, const char *name, Buffer *out, Error *error);
/* Reads the root's Format, 0 if it has none, and refuses one past `newest`. */
MUST_CHECK bool xml_format(const XmlElement *root, unsigned newest, unsigned *format, Error *error);

/* Remembers its first failure, which xml_finish reports. */
typedef struct XmlWriter XmlWriter;

NEVER_NULL XmlWriter *xml_start(Sink sink);
void xml_open(XmlWriter *writer, const char *name);
void xml_close(XmlWriter *writer);
/* `value` is text that XML can carry. */
void xml_put(XmlWriter *writer, const char *name, const char *value);
void xml_put_number(XmlWriter *writer, const char *name, uint64_t value);
/* Writes nothing for false. */
void xml_put_flag(XmlWriter *writer, const char *name, bool value);
/*
 * Writes all of an element's attributes that hold any bytes, skipping NULL values. If one needs
 * it, all are percent-encoded and Encoded="true" follows.
 */
void xml_put_names(XmlWriter *writer, const XmlAttribute *names, size_t count);
/* Closes what is open, and frees the writer. */
MUST_CHECK bool xml_finish(XmlWriter *writer, Error *error);

#endif
