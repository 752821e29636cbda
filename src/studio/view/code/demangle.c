#include "studio/view/code/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

#include "studio/inspect/child.h"

enum {
    /* A short name can stand for a text of any length. */
    MOST_NAME_BYTES = 1024
};

typedef struct {
    char *text;
    size_t size;
    jmp_buf too_long;
} Writer;

static bool is_mangled(const char *name)
{
    return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

static void write_piece(const char *piece, size_t size, void *context)
{
    Writer *writer = context;
    if (size >= MOST_NAME_BYTES - writer->size)
        longjmp(writer->too_long, 1);
    memcpy(writer->text + writer->size, piece, size);
    writer->size += size;
}

/* Rust's older names are also valid in C++, where their hash would stay. */
static bool write_name(const char *name, Writer *writer)
{
    if (setjmp(writer->too_long) != 0)
        return false;
    if (rust_demangle_callback(name, DMGL_PARAMS, write_piece, writer))
        return true;
    writer->size = 0;
    return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, write_piece, writer) != 0;
}

/* Writes one text for each mangled name, an empty one where it fails. */
static bool decode(const void *context, void *shared)
{
    const NameSlots *slots = context;
    char *next = shared;
    for (size_t i = 0; i < slots->count; i++) {
        if (!is_mangled(*slots->items[i]))
            continue;
        Writer writer = {.text = next};
        next += write_name(*slots->items[i], &writer) ? writer.size : 0;
        *next++ = '\0';
    }
    return true;
}

static void adopt(const NameSlots *slots, const char *next, Arena *arena)
{
    for (size_t i = 0; i < slots->count; i++) {
        if (!is_mangled(*slots->items[i]))
            continue;
        const size_t size = strnlen(next, MOST_NAME_BYTES - 1);
        if (size > 0)
            *slots->items[i] = arena_copy_bytes(arena, next, size);
        next += size + 1;
    }
}

bool demangle_names(const NameSlots *slots, Arena *arena, Work *work, Error *error)
{
    size_t size = 0;
    void *shared = NULL;
    for (size_t i = 0; i < slots->count; i++)
        size += is_mangled(*slots->items[i]) ? MOST_NAME_BYTES : 0;
    if (size == 0)
        return true;
    if (!child_share(size, &shared, error))
        return false;
    const bool decoded = child_run_decoder(decode, slots, shared, work, error);
    if (decoded)
        adopt(slots, shared, arena);
    child_unshare(shared, size);
    return decoded || error->kind == ERROR_FORMAT;
}
