#include "core/base/text.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#include "core/base/memory.h"

/* One character, or with `point` negative, one byte that is not UTF-8. */
typedef struct {
    int32_t point;
    size_t size;
} Character;

static Character next_character(const char *text, size_t size)
{
    int32_t point = -1;
    const ssize_t used = utf8proc_iterate((const uint8_t *)text, (ssize_t)size, &point);
    return used > 0 ? (Character){point, (size_t)used} : (Character){-1, 1};
}

static bool is_visible(int32_t point)
{
    switch (utf8proc_category(point)) {
    case UTF8PROC_CATEGORY_CC:
    case UTF8PROC_CATEGORY_CF:
    case UTF8PROC_CATEGORY_CN:
    case UTF8PROC_CATEGORY_CS:
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
        return false;
    default:
        return true;
    }
}

/* The letter that follows a backslash for `byte`, if `bytes` lists it; else NUL. */
static char escape_letter(char byte, const char *bytes, const char *letters)
{
    const char *found = byte ? strchr(bytes, byte) : NULL;
    if (!found)
        return '\0';
    return letters[found - bytes];
}

void text_display(Buffer *out, const char *text, size_t size, Charset charset)
{
    for (size_t at = 0; at < size;) {
        const Character character = next_character(text + at, size - at);
        const char letter = escape_letter(text[at], "\n\t\r", "ntr");
        if (character.point >= 0 && is_visible(character.point) &&
            (character.size == 1 || charset == CHARSET_UTF8))
            buffer_append(out, text + at, character.size);
        else if (letter)
            buffer_printf(out, "\\%c", letter);
        else
            for (size_t i = 0; i < character.size; i++)
                buffer_printf(out, "\\x%02x", (uint8_t)text[at + i]);
        at += character.size;
    }
}

static bool git_escapes(char byte)
{
    return (uint8_t)byte < 0x20 || (uint8_t)byte >= 0x7f || byte == '"' || byte == '\\';
}

void text_quote_like_git(Buffer *out, const char *name)
{
    const char *unusual = name;
    while (*unusual && !git_escapes(*unusual))
        unusual++;
    if (!*unusual) {
        buffer_append_text(out, name);
        return;
    }
    buffer_append_byte(out, '"');
    for (; *name; name++) {
        const char letter = escape_letter(*name, "\a\b\t\n\v\f\r\"\\", "abtnvfr\"\\");
        if (letter)
            buffer_printf(out, "\\%c", letter);
        else if (git_escapes(*name))
            buffer_printf(out, "\\%03o", (uint8_t)*name);
        else
            buffer_append_byte(out, (uint8_t)*name);
    }
    buffer_append_byte(out, '"');
}

/* A fixed list, not a Unicode table, so that patches do not depend on the library's version. */
static bool is_carried(int32_t point, bool at_either_end)
{
    const bool control = point < 0x20 || (point >= 0x7f && point <= 0x9f);
    const bool reorders =
        (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
    return !control && !reorders && point != '\\' && point != 0xfffe && point != 0xffff &&
           !(point == ' ' && at_either_end);
}

bool text_needs_encoding(const char *name)
{
    const size_t size = strlen(name);
    for (size_t at = 0; at < size;) {
        const Character character = next_character(name + at, size - at);
        if (!is_carried(character.point, at == 0 || at == size - 1))
            return true;
        at += character.size;
    }
    return false;
}

void text_percent_encode(Buffer *out, const char *name)
{
    const size_t size = strlen(name);
    for (size_t at = 0; at < size;) {
        const Character character = next_character(name + at, size - at);
        if (character.point != '%' && is_carried(character.point, at == 0 || at == size - 1))
            buffer_append(out, name + at, character.size);
        else
            for (size_t i = 0; i < character.size; i++)
                buffer_printf(out, "%%%02X", (uint8_t)name[at + i]);
        at += character.size;
    }
}

bool text_percent_decode(Buffer *out, const char *text)
{
    while (*text) {
        const bool escaped = *text == '%';
        const int byte = escaped ? text_hex_byte(text + 1) : (uint8_t)*text;
        if (byte <= 0)
            return false;
        buffer_append_byte(out, (uint8_t)byte);
        text += escaped ? 3 : 1;
    }
    return true;
}

static int ascii_lower(char byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte + 'a' - 'A' : byte;
}

void text_fold(Buffer *out, const char *name)
{
    const size_t start = out->size;
    bool ascii = true;
    uint8_t *copy = buffer_extend(out, strlen(name));
    for (const char *at = name; *at; at++) {
        ascii &= (uint8_t)*at < 0x80;
        *copy++ = (uint8_t)ascii_lower(*at);
    }
    if (ascii)
        return;
    uint8_t *folded = NULL;
    const utf8proc_option_t options = UTF8PROC_NULLTERM | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD;
    const utf8proc_ssize_t size = utf8proc_map((const uint8_t *)name, 0, &folded, options);
    if (folded || size == UTF8PROC_ERROR_NOMEM) {
        memory_adopt(folded);
        buffer_truncate(out, start);
        buffer_append_text(out, (const char *)folded);
    }
    memory_free(folded);
}

bool text_starts_with(const char *text, const char *word)
{
    while (*word && ascii_lower(*text) == ascii_lower(*word))
        text++, word++;
    return *word == '\0';
}

bool text_ends_with(const char *text, const char *word)
{
    const size_t size = strlen(text), word_size = strlen(word);
    return size >= word_size && text_starts_with(text + size - word_size, word);
}

static int hex_digit(char digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    const int lower = digit | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

int text_hex_byte(const char *digits)
{
    const int high = hex_digit(digits[0]);
    const int low = high < 0 ? -1 : hex_digit(digits[1]);
    return low < 0 ? -1 : high * 16 + low;
}

SizeText text_size(uint64_t bytes)
{
    static const char *const units[] = {"B", "KB", "MB", "GB", "TB", "PB", "EB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1024;
    SizeText size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit > 0 && value < 99.95, value, units[unit]);
    return size;
}

const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
