/* A Unity bundle behind a prefix that the game skips, such as YooAsset's offset. It is only read.
 */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "studio/formats/formats.h"

#define SIGNATURE "UnityFS"

enum {
    PREFIX_MOST_BYTES = 1024,
    HEADER_MOST_BYTES = 128 /* up to the end of the length */
};

/* Only a header whose length reaches exactly the file's end is the file's own. */
static bool starts_bundle(Cursor header, uint64_t rest_of_file)
{
    cursor_bytes(&header, sizeof SIGNATURE + 4); /* and the version */
    cursor_text(&header);                        /* the player's version */
    cursor_text(&header);                        /* the editor's */
    return cursor_be(&header, 8) == rest_of_file && !header.overrun;
}

/* `size` is 0 if no bundle follows a prefix. */
static bool measure_prefix(Source *file, size_t *size, Error *error)
{
    uint8_t start[PREFIX_MOST_BYTES + HEADER_MOST_BYTES];
    const size_t read = MIN(file->size, sizeof start);
    *size = 0;
    if (!source_read(file, 0, start, read, error))
        return false;
    if (read <= sizeof SIGNATURE)
        return true;
    const uint8_t *stop = start + MIN(read - sizeof SIGNATURE, PREFIX_MOST_BYTES + 1U);
    for (const uint8_t *found = start + 1;
         *size == 0 && (found = memchr(found, SIGNATURE[0], (size_t)(stop - found))) != NULL;
         found++) {
        const size_t at = (size_t)(found - start);
        if (memcmp(found, SIGNATURE, sizeof SIGNATURE) == 0 &&
            starts_bundle((Cursor){.bytes = found, .size = read - at}, file->size - at))
            *size = at;
    }
    return true;
}

static bool recognise(Source *source, const PackageReading *reading,
                      const uint8_t peek[FORMAT_PEEK_BYTES], bool *recognised, Error *error)
{
    (void)reading, (void)peek;
    size_t prefix = 0;
    const bool ok = measure_prefix(source, &prefix, error);
    *recognised = prefix > 0;
    return ok;
}

bool unity_skip_prefix(Source *file, Source **bundle, Error *error)
{
    size_t prefix = 0;
    if (!measure_prefix(file, &prefix, error))
        return false;
    *bundle = source_slice(file, prefix, file->size - prefix, file->name);
    return true;
}

static bool read_directory(Package *package, PackageBudget *budget, Work *work, Error *error)
{
    Source *bundle = NULL;
    if (!unity_skip_prefix(package->source, &bundle, error))
        return false;
    source_release(package->source);
    package->source = bundle;
    return unity_format.read_directory(package, budget, work, error);
}

static bool unwrap(Source *file, const PackageReading *reading, Source **stream, Error *error)
{
    Source *bundle = NULL;
    const bool ok = unity_skip_prefix(file, &bundle, error) &&
                    unity_format.unwrap(bundle, reading, stream, error);
    source_release(bundle);
    return ok;
}

const PackageFormat unity_prefixed_format = {
    .name = "Unity",
    .recognise = recognise,
    .read_directory = read_directory,
    .unwrap = unwrap,
    .linked_members = true,
    .is_more_than_members = true,
};
