#ifndef SHIPDIFF_CORE_EXPAND_TAP_H
#define SHIPDIFF_CORE_EXPAND_TAP_H

#include "core/io/source.h"

/* The same bytes, to be read once and in order, which `sink` then gets too. Borrows `source`. */
NEVER_NULL Source *tap_open(Source *source, Sink sink);

#endif
