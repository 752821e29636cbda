#include "core/io/libraries.h"

#include <libxml/parser.h>

#include "core/io/xml_errors.h"
#include "core/os/encodings.h"

/* The thread may be a host's, which is not to hear of it if libxml2 lacks memory here. */
void libraries_start(void)
{
    const xmlGenericErrorFunc generic = xmlGenericError;
    const xmlStructuredErrorFunc structured = xmlStructuredError;
    xmlGenericError = xml_ignore_message;
    xmlStructuredError = NULL;
    xmlInitParser();
    os_add_xml_encodings();
    xmlGenericError = generic;
    xmlStructuredError = structured;
}
