#include "core/io/libraries.h"

#include <libxml/parser.h>

#include "core/os/encodings.h"

void libraries_start(void)
{
    xmlInitParser();
    os_add_xml_encodings();
}
