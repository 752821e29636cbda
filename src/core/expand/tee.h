/* A source that copies what is read from it to a sink, as tee(1) does. */
#ifndef SHIPDIFF_CORE_EXPAND_TEE_H
#define SHIPDIFF_CORE_EXPAND_TEE_H

#include "core/io/source.h"

/* The same bytes, to be read once and in order, which `sink` then gets too. Borrows `source`. */
NEVER_NULL Source *tee_open(Source *source, Sink sink);

#endif
