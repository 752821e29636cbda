/* Lines that the engine has for the user, besides an Error. Names in them are raw bytes. */
#ifndef SHIPDIFF_CORE_BASE_NOTES_H
#define SHIPDIFF_CORE_BASE_NOTES_H

#include "core/base/array.h"
#include "core/base/memory.h"

typedef ARRAY(char *) Notes;

#define notes_add(notes, ...) array_push(notes, string_format(__VA_ARGS__))

static inline void notes_free(Notes *notes)
{
    for (size_t i = 0; i < notes->count; i++)
        memory_free(notes->items[i]);
    memory_free(notes->items);
    *notes = (Notes){0};
}

#endif
