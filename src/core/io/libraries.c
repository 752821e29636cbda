#include "core/io/libraries.h"

#include <gcrypt.h>
#include <libxml/parser.h>

void libraries_start(void)
{
    /* With its own generator in use, libgcrypt takes a global lock to open each hash. */
    gcry_control(GCRYCTL_SET_PREFERRED_RNG_TYPE, GCRY_RNG_TYPE_SYSTEM);
    gcry_check_version(NULL);
    gcry_control(GCRYCTL_DISABLE_SECMEM, 0);
    gcry_control(GCRYCTL_INITIALIZATION_FINISHED, 0);
    xmlInitParser();
}
