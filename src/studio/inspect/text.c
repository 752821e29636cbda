#include "studio/inspect/text.h"

#include <string.h>
#include <utf8proc.h>

#include "core/base/arithmetic.h"
#include "studio/formats/encoding.h"

#define PEEK_BYTES KIB(8)
#define STEP_BYTES KIB(256)

static const struct {
    const char *mark, *name;
} encodings[] = {
    [ENCODING_UNMARKED] = {"", "no BOM"},
    [ENCODING_UTF8_BOM] = {"\xef\xbb\xbf", "UTF-8 with BOM"},
    [ENCODING_UTF16_LE] = {"\xff\xfe", "UTF-16LE"},
    [ENCODING_UTF16_BE] = {"\xfe\xff", "UTF-16BE"},
    [ENCODING_STATED] = {"", "the stated encoding"},
};

const char *text_encoding_name(TextEncoding encoding)
{
    return encodings[encoding].name;
}

const char *text_encoding_mark(TextEncoding encoding)
{
    return encodings[encoding].mark;
}

const char *line_end_name(LineEnd end)
{
    static const char *const names[] = {[LINE_END_NONE] = "no line end",
                                        [LINE_END_LF] = "LF",
                                        [LINE_END_CRLF] = "CRLF",
                                        [LINE_END_CR] = "CR"};
    return names[end];
}

static TextEncoding marked_encoding(const Buffer *bytes)
{
    TextEncoding encoding = ENCODING_UTF16_BE;
    while (strncmp(buffer_text(bytes), encodings[encoding].mark,
                   strlen(encodings[encoding].mark)) != 0)
        encoding--;
    return encoding;
}

static bool has_nul(const Buffer *bytes)
{
    return strlen(buffer_text(bytes)) != bytes->size;
}

/* ISO 2022 hides other scripts behind an escape. */
static bool is_plain_ascii(const Buffer *bytes)
{
    for (size_t i = 0; i < bytes->size; i++)
        if (bytes->bytes[i] == 0 || bytes->bytes[i] == '\033' || bytes->bytes[i] >= 0x80)
            return false;
    return true;
}

/* Leaves the text as it is unless it decodes, and to no NUL. */
static bool convert(Text *text, const char *encoding, size_t skipped)
{
    Buffer converted = {0};
    const bool ok = encoding_decode(encoding, buffer_text(&text->bytes) + skipped,
                                    text->bytes.size - skipped, &converted) &&
                    !has_nul(&converted);
    buffer_free(ok ? &text->bytes : &converted);
    if (ok)
        text->bytes = converted;
    return ok;
}

/* False if it proves not to be text after all. */
static bool decode(Text *text, const char *stated)
{
    const size_t mark = strlen(encodings[text->encoding].mark);
    if (text->encoding == ENCODING_UTF16_LE || text->encoding == ENCODING_UTF16_BE)
        return convert(text, encodings[text->encoding].name, mark);
    if (text->encoding == ENCODING_UTF8_BOM) {
        memmove(text->bytes.bytes, text->bytes.bytes + mark, text->bytes.size - mark);
        buffer_truncate(&text->bytes, text->bytes.size - mark);
    } else if (stated && !is_plain_ascii(&text->bytes) && convert(text, stated, 0)) {
        text->encoding = ENCODING_STATED;
    }
    return !has_nul(&text->bytes);
}

/* Even UTF-32 has no four zero bytes in step with its characters. */
static bool proves_binary(const Text *text, size_t start, bool may_be_wide)
{
    const uint8_t *bytes = text->bytes.bytes;
    if (!may_be_wide)
        return memchr(bytes + start, 0, text->bytes.size - start) != NULL;
    for (size_t at = start; at + 4 <= text->bytes.size; at += 4)
        if (memcmp(bytes + at, (char[4]){0}, 4) == 0)
            return true;
    return false;
}

/* A stray CR, as in a captured log, is a character. */
static bool mostly_ends_at_cr(const char *bytes)
{
    size_t lone = 0, others = 0;
    for (const char *at = bytes; *(at += strcspn(at, "\r\n")); at++) {
        lone += at[0] == '\r' && at[1] != '\n';
        others += at[0] == '\n';
    }
    return lone > others;
}

static void split_lines(Text *text)
{
    const char *bytes = buffer_text(&text->bytes);
    text->ends_at_cr = strchr(bytes, '\r') && mostly_ends_at_cr(bytes);
    for (size_t at = 0; at < text->bytes.size; at++) {
        array_push(&text->starts, (uint32_t)at);
        at += strcspn(bytes + at, text->ends_at_cr ? "\r\n" : "\n");
        at += bytes[at] == '\r' && bytes[at + 1] == '\n';
    }
}

bool text_read(Source *source, const char *encoding, Text *text, ContentKind *kind, Work *work,
               Error *error)
{
    Buffer *bytes = &text->bytes;
    *kind = CONTENT_TEXT;
    while (*kind == CONTENT_TEXT && bytes->size < source->size) {
        const size_t start = bytes->size, step = start > 0 ? STEP_BYTES : PEEK_BYTES;
        const size_t size = (size_t)MIN(source->size - start, step);
        if (!source_append(source, start, size, bytes, error) ||
            !work_advance(work, 0, size, error))
            return false;
        text->encoding = marked_encoding(bytes);
        if (proves_binary(text, start, encoding || text->encoding > ENCODING_UTF8_BOM))
            *kind = CONTENT_BINARY;
        else if (source->size > MIB(TEXT_LIMIT_MIB))
            *kind = CONTENT_TOO_LARGE;
    }
    if (*kind == CONTENT_TEXT && !decode(text, encoding))
        *kind = CONTENT_BINARY;
    if (*kind == CONTENT_TEXT)
        split_lines(text);
    else
        text_free(text);
    return true;
}

void text_free(Text *text)
{
    buffer_free(&text->bytes);
    array_free(&text->starts);
    *text = (Text){0};
}

bool text_is_utf8(const Text *text)
{
    return utf8proc_decompose((const uint8_t *)buffer_text(&text->bytes),
                              (utf8proc_ssize_t)text->bytes.size, NULL, 0, 0) >= 0;
}

TextLine text_line(const Text *text, uint32_t line)
{
    const size_t start = text->starts.items[line];
    const size_t end =
        line + 1 < text->starts.count ? text->starts.items[line + 1] : text->bytes.size;
    TextLine found = {buffer_text(&text->bytes) + start, end - start, LINE_END_NONE};
    if (found.bytes[found.size - 1] == '\n') {
        const bool crlf = found.size > 1 && found.bytes[found.size - 2] == '\r';
        found.end = crlf ? LINE_END_CRLF : LINE_END_LF;
        found.size -= crlf ? 2 : 1;
    } else if (found.bytes[found.size - 1] == '\r' && text->ends_at_cr) {
        found.end = LINE_END_CR;
        found.size--;
    }
    return found;
}

bool text_lines_equal(TextLine left, TextLine right)
{
    return left.size == right.size && memcmp(left.bytes, right.bytes, left.size) == 0;
}
