#include "io/libraries.h"

#include <gcrypt.h>
#include <libxml/parser.h>

void libraries_start(void)
{
    gcry_check_version(NULL);
    gcry_control(GCRYCTL_DISABLE_SECMEM, 0);
    gcry_control(GCRYCTL_INITIALIZATION_FINISHED, 0);
    xmlInitParser();
}
