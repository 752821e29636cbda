#include "package/format.h"

#include <sys/param.h>

/* Zip stays last: it also claims any file that merely ends in an archive. */
static const PackageFormat *const formats[] = {&pak_format, &pck_format, &unity_format,
                                               &zip_format};

bool package_recognise(Source *source, const PackageFormat **format, Error *error)
{
    uint8_t peek[FORMAT_PEEK_BYTES] = {0};
    *format = NULL;
    if (!source_read(source, 0, peek, MIN(source->size, sizeof peek), error))
        return false;
    for (size_t i = 0; i < COUNT_OF(formats) && !*format; i++) {
        bool recognised = false;
        if (!formats[i]->recognise(source, peek, &recognised, error))
            return false;
        if (recognised)
            *format = formats[i];
    }
    return true;
}
