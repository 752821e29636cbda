/* Writes update.xml. */
#ifndef SHIPDIFF_STUDIO_ENCODE_SCRIPT_WRITE_H
#define SHIPDIFF_STUDIO_ENCODE_SCRIPT_WRITE_H

#include "core/patch/script.h"

MUST_CHECK bool script_write(const Script *script, Sink sink, Error *error);

#endif
