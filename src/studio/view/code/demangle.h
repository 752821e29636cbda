/* The names of C++ and Rust symbols, as their source spells them. */
#ifndef SHIPDIFF_STUDIO_VIEW_CODE_DEMANGLE_H
#define SHIPDIFF_STUDIO_VIEW_CODE_DEMANGLE_H

#include "core/base/array.h"
#include "core/base/work.h"

typedef ARRAY(const char **) NameSlots;

/* Points each slot at a text in `arena`. A name that is not understood stays as it is. */
MUST_CHECK bool demangle_names(const NameSlots *slots, Arena *arena, Work *work, Error *error);

#endif
