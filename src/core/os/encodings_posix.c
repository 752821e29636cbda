#include "core/os/encodings.h"

/* libxml2 asks the C library's iconv by itself. */
void os_add_xml_encodings(void)
{
}
