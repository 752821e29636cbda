/* For the reader and the writer: what libxml2 reports on this thread, and would otherwise print. */
#ifndef SHIPDIFF_CORE_IO_XML_ERRORS_H
#define SHIPDIFF_CORE_IO_XML_ERRORS_H

#include <libxml/globals.h>
#include <libxml/xmlerror.h>

#include "core/base/memory.h"

#if LIBXML_VERSION >= 21200
typedef const xmlError ParserError;
#else
typedef xmlError ParserError;
#endif

static inline void xml_ignore_message(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

/* NULL ends it. The thread is one of our own, so it has no other handlers to give back. */
static inline void xml_listen(void *context, xmlStructuredErrorFunc listener)
{
    /* libxml2 crashes if it cannot allocate a thread's state, so see that there is room first. */
    if (listener)
        memory_free(memory_alloc(KIB(8)));
    xmlSetGenericErrorFunc(NULL, xml_ignore_message);
    xmlSetStructuredErrorFunc(context, listener);
}

#endif
