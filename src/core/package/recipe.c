#include "core/package/recipe.h"

static bool read_compression(Cursor *cursor, Step *step)
{
    const bool are_settings = deflate_settings_read(cursor, &step->deflate);
    step->crc = (uint32_t)cursor_le(cursor, 4);
    return are_settings;
}

bool recipe_read(Cursor *cursor, Step *steps, size_t count)
{
    uint64_t next_old = 0, next_edit = 0;
    for (size_t i = 0; i < count; i++) {
        Step *step = &steps[i];
        *step = (Step){.kind = (uint8_t)cursor_le(cursor, 1)};
        if (step->kind == STEP_LITERAL)
            continue;
        uint64_t *next = step_uses_edit(step) ? &next_edit : &next_old;
        const uint64_t index = *next + (uint64_t)cursor_signed(cursor);
        if (step->kind > STEP_DEFLATE_EDIT || index >= UINT32_MAX ||
            (step_compresses(step) && !read_compression(cursor, step)))
            return false;
        step->index = (uint32_t)index;
        *next = index + 1;
    }
    return !cursor->overrun;
}
