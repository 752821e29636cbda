/*
 * Windows has code pages in place of iconv. The libxml2 that learns them here is linked into the
 * program or the DLL, so no host shares it.
 */
#include "core/os/encodings.h"

#include <libxml/encoding.h>
#include <stdbool.h>
#include <windows.h>

#include "core/base/memory.h"

enum {
    GB18030 = 54936,
    UTF8_MOST_BYTES = 4,
    INVALID_INPUT = -2, /* as libxml2 wants it */
};

/* The size of the character at `in`, which may be more than is `left`. */
static int character_size(UINT page, const unsigned char *in, int left)
{
    if (page == GB18030 && in[0] > 0x80)
        return left > 1 && in[1] >= '0' && in[1] <= '9' ? 4 : 2;
    return in[0] > 0x7F && IsDBCSLeadByteEx(page, in[0]) ? 2 : 1;
}

/* Returns the bytes written, or 0 if it is no character. */
static int decode_character(UINT page, const unsigned char *in, int size, unsigned char *out)
{
    wchar_t wide[2];
    const int units = MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, (const char *)in, size, wide,
                                          COUNT_OF(wide));
    return WideCharToMultiByte(CP_UTF8, 0, wide, units, (char *)out, UTF8_MOST_BYTES, NULL, NULL);
}

/* An xmlCharEncodingInputFunc, but for `page`. A character that is cut off waits for its rest. */
static int decode(UINT page, unsigned char *out, int *out_size, const unsigned char *in,
                  int *in_size)
{
    int taken = 0, written = 0;
    bool valid = true;
    while (valid && in && taken < *in_size && *out_size - written >= UTF8_MOST_BYTES) {
        const int size = character_size(page, in + taken, *in_size - taken);
        if (size > *in_size - taken)
            break;
        const int made = decode_character(page, in + taken, size, out + written);
        valid = made > 0;
        taken += valid ? size : 0;
        written += made;
    }
    *in_size = taken;
    *out_size = written;
    return valid ? written : INVALID_INPUT;
}

/* clang-format off */
#define EACH_PAGE(DO) \
    DO(437) DO(850) DO(866) DO(874) DO(932) DO(936) DO(949) DO(950) DO(1250) DO(1251) DO(1252) \
    DO(1253) DO(1254) DO(1255) DO(1256) DO(1257) DO(1258) DO(20866) DO(20932) DO(21866) DO(54936)
/* clang-format on */

/* libxml2 passes a decoder no context, so each page needs a function. */
#define DEFINE_DECODER(page)                                                                       \
    static int decode_##page(unsigned char *out, int *out_size, const unsigned char *in,           \
                             int *in_size)                                                         \
    {                                                                                              \
        return decode(page, out, out_size, in, in_size);                                           \
    }
EACH_PAGE(DEFINE_DECODER)

#define LIST_DECODER(page) {"CP" #page, "WINDOWS-" #page, decode_##page},
static const struct {
    const char *name, *alias;
    xmlCharEncodingInputFunc decode;
} decoders[] = {EACH_PAGE(LIST_DECODER)};

static const struct {
    const char *alias, *name;
} aliases[] = {
    {"BIG5", "CP950"},      {"EUC-JP", "CP20932"}, {"EUC-KR", "CP949"},   {"GB18030", "CP54936"},
    {"GB2312", "CP936"},    {"GBK", "CP936"},      {"IBM437", "CP437"},   {"IBM850", "CP850"},
    {"IBM866", "CP866"},    {"KOI8-R", "CP20866"}, {"KOI8-U", "CP21866"}, {"SHIFT-JIS", "CP932"},
    {"SHIFT_JIS", "CP932"}, {"SJIS", "CP932"},     {"TIS-620", "CP874"},  {"WINDOWS-31J", "CP932"},
};

void os_add_xml_encodings(void)
{
    for (size_t i = 0; i < COUNT_OF(decoders); i++) {
        xmlNewCharEncodingHandler(decoders[i].name, decoders[i].decode, NULL);
        xmlAddEncodingAlias(decoders[i].name, decoders[i].alias);
    }
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        xmlAddEncodingAlias(aliases[i].name, aliases[i].alias);
}
