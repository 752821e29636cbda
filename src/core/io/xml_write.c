#include <inttypes.h>
#include <libxml/xmlwriter.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/scope.h"
#include "core/base/text.h"
#include "core/io/xml.h"
#include "core/io/xml_errors.h"

struct XmlWriter {
    xmlTextWriter *library;
    Sink sink;
    bool is_listening, failed, ran_out_of_memory;
    Error error;
};

/* Claims success even after a failure, which libxml2 would otherwise print. */
static int write_output(void *context, const char *bytes, int size)
{
    XmlWriter *writer = context;
    writer->failed =
        writer->failed || !sink_write(writer->sink, bytes, (size_t)size, &writer->error);
    return size;
}

static void note_error(void *context, ParserError *problem)
{
    XmlWriter *writer = context;
    writer->ran_out_of_memory |= problem->code == XML_ERR_NO_MEMORY;
}

/* libxml2 flushes as it frees, when the sink may be gone. */
static void free_writer(void *resource)
{
    XmlWriter *writer = resource;
    writer->failed = true;
    xmlFreeTextWriter(writer->library);
    if (writer->is_listening)
        xml_listen(NULL, NULL);
    free(writer);
}

/* Since write_output never fails, only a lack of memory makes libxml2 fail. */
static void check(XmlWriter *writer, int result)
{
    if (result < 0 || writer->ran_out_of_memory)
        scope_out_of_memory();
}

XmlWriter *xml_start(Sink sink)
{
    /* Not from core/base/memory.h: a scope must not free it before free_writer runs. */
    XmlWriter *writer = calloc(1, sizeof *writer);
    if (!writer)
        scope_out_of_memory();
    scope_hold(writer, free_writer);
    writer->sink = sink;
    xml_listen(writer, note_error);
    writer->is_listening = true;
    xmlOutputBuffer *output = xmlOutputBufferCreateIO(write_output, NULL, writer, NULL);
    writer->library = output ? xmlNewTextWriter(output) : NULL;
    if (!writer->library) {
        xmlOutputBufferClose(output);
        scope_out_of_memory();
    }
    check(writer, xmlTextWriterSetIndent(writer->library, 1));
    check(writer, xmlTextWriterSetIndentString(writer->library, (const xmlChar *)"  "));
    check(writer, xmlTextWriterStartDocument(writer->library, NULL, "UTF-8", NULL));
    return writer;
}

void xml_open(XmlWriter *writer, const char *name)
{
    check(writer, xmlTextWriterStartElement(writer->library, (const xmlChar *)name));
}

void xml_close(XmlWriter *writer)
{
    check(writer, xmlTextWriterEndElement(writer->library));
}

void xml_put(XmlWriter *writer, const char *name, const char *value)
{
    check(writer, xmlTextWriterWriteAttribute(writer->library, (const xmlChar *)name,
                                              (const xmlChar *)value));
}

void xml_put_number(XmlWriter *writer, const char *name, uint64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    xml_put(writer, name, digits);
}

void xml_put_flag(XmlWriter *writer, const char *name, bool value)
{
    if (value)
        xml_put(writer, name, "true");
}

void xml_put_names(XmlWriter *writer, const XmlAttribute *names, size_t count)
{
    bool encoded = false;
    for (size_t i = 0; i < count; i++)
        encoded = encoded || (names[i].value && text_needs_encoding(names[i].value));
    for (size_t i = 0; i < count; i++) {
        if (!names[i].value)
            continue;
        Buffer text = {0};
        if (encoded)
            text_percent_encode(&text, names[i].value);
        xml_put(writer, names[i].name, encoded ? buffer_text(&text) : names[i].value);
        buffer_free(&text);
    }
    xml_put_flag(writer, "Encoded", encoded);
}

bool xml_finish(XmlWriter *writer, Error *error)
{
    check(writer, xmlTextWriterEndDocument(writer->library));
    const bool ok = !writer->failed;
    if (!ok)
        *error = writer->error;
    scope_drop(writer, free_writer);
    free_writer(writer);
    return ok;
}
