/* A zip's names, as an unzipper on the player's machine would make them. */
#include <string.h>
#include <utf8proc.h>
#include <zlib.h>

#include "studio/formats/encoding.h"
#include "studio/formats/zip_dialect.h"

enum {
    EXTRA_UNICODE_PATH = 0x7075,
    UNICODE_PATH_VERSION = 1,
    FIRST_LEAD_BYTE = 0x81, /* of a two-byte character in CP932, GBK or Big5 */

    HOST_DOS = 0,
    HOST_OS2 = 6,
    HOST_NTFS = 10,
    HOST_INFO_ZIP_NTFS = 11,
    HOST_VFAT = 14,
};

static bool is_from_windows(const ZipHeader *central)
{
    const unsigned host = central->made_by >> 8;
    return host == HOST_DOS || host == HOST_OS2 || host == HOST_NTFS ||
           host == HOST_INFO_ZIP_NTFS || host == HOST_VFAT;
}

static bool is_printable_ascii(ZipText text)
{
    for (size_t i = 0; i < text.size; i++)
        if (text.bytes[i] < ' ' || text.bytes[i] > '~')
            return false;
    return true;
}

static bool is_utf8(ZipText text)
{
    for (size_t at = 0; at < text.size;) {
        utf8proc_int32_t character = 0;
        const utf8proc_ssize_t size =
            utf8proc_iterate(text.bytes + at, (utf8proc_ssize_t)(text.size - at), &character);
        if (size <= 0)
            return false;
        at += (size_t)size;
    }
    return true;
}

/* The field holds the CRC of the name that it was made for, as a later tool may have changed that.
 */
static bool find_unicode_path(const ZipHeader *central, ZipText *path)
{
    Cursor fields = {.bytes = central->extra.bytes, .size = central->extra.size};
    uint16_t tag = 0;
    ZipText data;
    while (zip_next_extra(&fields, &tag, &data)) {
        Cursor field = {.bytes = data.bytes, .size = data.size};
        if (tag != EXTRA_UNICODE_PATH || cursor_le(&field, 1) != UNICODE_PATH_VERSION ||
            cursor_le(&field, 4) != crc32_z(0, central->name.bytes, central->name.size) ||
            field.overrun)
            continue;
        *path = (ZipText){data.bytes + field.at, data.size - field.at};
        if (path->size > 0 && is_utf8(*path))
            return true;
    }
    return false;
}

/* Shift JIS and Johab show the byte of the backslash as a currency sign. It separates all the same.
 */
static void restore_backslashes(const char *encoding, Buffer *name)
{
    Buffer sign = {0};
    if (encoding_decode(encoding, "\\", 1, &sign) && sign.size > 1)
        for (uint8_t *at; (at = memmem(name->bytes, name->size, sign.bytes, sign.size));) {
            *at = '\\';
            memmove(at + 1, at + sign.size, name->size - (size_t)(at - name->bytes) - sign.size);
            buffer_truncate(name, name->size - (sign.size - 1));
        }
    buffer_free(&sign);
}

static bool decode(const ZipHeader *central, const char *encoding, Buffer *name, NameDoubt *doubt,
                   Error *error)
{
    const ZipText raw = central->name;
    const bool flagged = (central->flags & ZIP_FLAG_UTF8) != 0;
    ZipText path;
    if (find_unicode_path(central, &path)) {
        buffer_append(name, path.bytes, path.size);
    } else if (flagged || !encoding || is_printable_ascii(raw)) {
        buffer_append(name, raw.bytes, raw.size);
        *doubt = flagged || is_utf8(raw) ? DOUBT_NONE : DOUBT_ENCODING;
    } else if (encoding_decode(encoding, raw.bytes, raw.size, name)) {
        restore_backslashes(encoding, name);
    } else {
        return error_format(error, "the name \"%.*s\" is not valid in %s; give another --encoding",
                            (int)raw.size, (const char *)raw.bytes, encoding);
    }
    return true;
}

static void turn_backslashes(Buffer *name, NameDoubt *doubt)
{
    for (size_t i = 0; i < name->size; i++) {
        if (name->bytes[i] != '\\')
            continue;
        if (*doubt != DOUBT_NONE && i > 0 && name->bytes[i - 1] >= FIRST_LEAD_BYTE)
            *doubt = DOUBT_BACKSLASH;
        else
            name->bytes[i] = '/';
    }
}

static void drop_leading_dots(Buffer *name)
{
    const char *start = buffer_text(name), *rest = start;
    while (strncmp(rest, "./", 2) == 0)
        rest += 2;
    size_t size = name->size - (size_t)(rest - start);
    if (size == 1 && *rest == '.')
        size = 0;
    if (size > 0)
        memmove(name->bytes, rest, size);
    buffer_truncate(name, size);
}

static bool starts_with_drive(const char *name)
{
    return (name[0] | 0x20) >= 'a' && (name[0] | 0x20) <= 'z' && name[1] == ':' && name[2] == '/';
}

bool zip_unzip_name(const ZipHeader *central, const char *encoding, Buffer *name, NameDoubt *doubt,
                    Error *error)
{
    if (!decode(central, encoding, name, doubt, error))
        return false;
    if (is_from_windows(central))
        turn_backslashes(name, doubt);
    drop_leading_dots(name);
    return !is_from_windows(central) || !starts_with_drive(buffer_text(name)) ||
           error_format(error, "the member name \"%.200s\" is absolute", buffer_text(name));
}
