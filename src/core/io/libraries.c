#include "core/io/libraries.h"

#include <libxml/parser.h>

void libraries_start(void)
{
    xmlInitParser();
}
