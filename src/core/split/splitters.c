#include "core/split/splitters.h"

#include "core/base/arithmetic.h"

/* Released patches depend on this list, on its order, and on what each of them takes. */
static Splitter *const format_1_splitters[] = {png_split, gzip_split, unity_split, package_split};

bool split_any(Source *file, unsigned depth, Split *split, Work *work, Error *error)
{
    (void)depth;
    uint8_t peek[SPLIT_PEEK_BYTES] = {0};
    if (!source_read(file, 0, peek, MIN(file->size, sizeof peek), error))
        return false;
    for (size_t i = 0; i < COUNT_OF(format_1_splitters) && split->spans.count == 0; i++) {
        if (!format_1_splitters[i](file, peek, split, work, error)) {
            split_free(split);
            return error->kind == ERROR_FORMAT;
        }
    }
    return true;
}
