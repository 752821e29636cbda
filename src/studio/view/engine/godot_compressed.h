/* Godot's compressed files: a signature, a table of blocks, and the blocks. */
#ifndef SHIPDIFF_STUDIO_VIEW_ENGINE_GODOT_COMPRESSED_H
#define SHIPDIFF_STUDIO_VIEW_ENGINE_GODOT_COMPRESSED_H

#include "core/base/binary.h"
#include "core/base/work.h"

/* Puts the content in the place of the file. Damage is an ERROR_FORMAT. */
MUST_CHECK bool godot_decompress(Buffer *file, Work *work, Error *error);
/* Appends the `size` bytes of one zstd block. Free `content` even after a failure. */
MUST_CHECK bool godot_decompress_whole(Cursor packed, uint64_t size, Buffer *content, Error *error);

#endif
