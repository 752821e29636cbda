#include "core/package/format.h"

#include "core/base/arithmetic.h"

bool package_recognise(Source *source, const PackageReading *reading, const PackageFormat **format,
                       Error *error)
{
    const PackageFormat *const *formats = reading->formats;
    uint8_t peek[FORMAT_PEEK_BYTES] = {0};
    *format = NULL;
    if (!source_read(source, 0, peek, MIN(source->size, sizeof peek), error))
        return false;
    for (size_t i = 0; formats[i] && !*format; i++) {
        bool recognised = false;
        if (!formats[i]->recognise(source, reading, peek, &recognised, error))
            return false;
        if (recognised)
            *format = formats[i];
    }
    return true;
}
