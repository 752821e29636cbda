#include "studio/view/code/strings.h"

#include <string.h>
#include <utf8proc.h>

#include "core/base/buffer.h"

enum {
    LEAST_CHARACTERS = 4,
    /* Unless zeros or line ends set it off, a shorter run is often chance. */
    LEAST_LOOSE_CHARACTERS = 8,
    CHARACTERS_PER_ODDITY = 4,
    MOST_WHOLE_BYTES = 400,
    LEAST_PIECE_BYTES = 16,
    CUT_BITS = 3 /* one start of a word in 8 ends a piece */
};

typedef enum {
    CLASS_LOWER,
    CLASS_UPPER,
    CLASS_DIGIT,
    CLASS_COMMON, /* spaces, and the punctuation of sentences, paths and formats */
    CLASS_RARE
} CharacterClass;

typedef struct {
    StringTaker *take;
    void *context;
    Buffer run, piece;
} Scanner;

static bool is_printable(uint8_t byte)
{
    return (byte >= ' ' && byte < 0x7f) || byte == '\t';
}

static bool is_boundary(uint8_t byte)
{
    return byte == '\0' || byte == '\n' || byte == '\r';
}

static bool is_continuation(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

static CharacterClass class_of(uint8_t byte)
{
    if ((byte >= 'a' && byte <= 'z') || byte >= 0xe0)
        return CLASS_LOWER;
    if (byte >= 'A' && byte <= 'Z')
        return CLASS_UPPER;
    if (byte >= '0' && byte <= '9')
        return CLASS_DIGIT;
    return strchr(" \t._-/:,%()'\"=", byte) ? CLASS_COMMON : CLASS_RARE;
}

/* Text keeps to one class for a while, and numbers in a table do not. */
static bool reads_as_text(const Buffer *run, bool is_set_off)
{
    size_t characters = 0, oddities = 0, repeats = 0;
    CharacterClass before = CLASS_COMMON;
    for (size_t i = 0; i < run->size; i++) {
        if (is_continuation(run->bytes[i]))
            continue;
        const CharacterClass class = class_of(run->bytes[i]);
        const bool switches = class != before && class < CLASS_COMMON && before < CLASS_COMMON &&
                              !(before == CLASS_UPPER && class == CLASS_LOWER);
        oddities += class == CLASS_RARE || switches;
        repeats += i >= 2 && run->bytes[i] == run->bytes[i - 2];
        characters++;
        before = class;
    }
    if (characters < (is_set_off ? LEAST_CHARACTERS : LEAST_LOOSE_CHARACTERS))
        return false;
    /* Keys and digests are as odd as any table, but are longer than chance makes a string. */
    if (is_set_off && characters >= 2 * (size_t)LEAST_LOOSE_CHARACTERS && 2 * repeats < characters)
        return true;
    return oddities * CHARACTERS_PER_ODDITY <= characters &&
           (is_set_off || 3 * repeats < characters);
}

/* Rust and Go pack their strings end to end. Cuts depend on the last few bytes, so they stay. */
static size_t piece_size(const uint8_t *bytes, size_t size)
{
    uint32_t recent = 0;
    for (size_t at = 0; at < size; at++) {
        const bool begins_word =
            at >= LEAST_PIECE_BYTES && class_of(bytes[at]) != class_of(bytes[at - 1]);
        const bool is_picked = (recent * UINT32_C(2654435761)) >> (32 - CUT_BITS) == 0;
        if (!is_continuation(bytes[at]) && ((begins_word && is_picked) || at >= MOST_WHOLE_BYTES))
            return at;
        recent = recent << 8 | bytes[at];
    }
    return size;
}

static bool offer(Scanner *scanner, bool is_set_off, bool is_wide)
{
    const Buffer *run = &scanner->run;
    if (!reads_as_text(run, is_set_off))
        return false;
    for (size_t at = 0; at < run->size; at += scanner->piece.size) {
        const size_t left = run->size - at;
        buffer_truncate(&scanner->piece, 0);
        buffer_append(&scanner->piece, run->bytes + at,
                      run->size > MOST_WHOLE_BYTES ? piece_size(run->bytes + at, left) : left);
        scanner->take(scanner->context, buffer_text(&scanner->piece), is_wide);
    }
    return true;
}

/* 0 unless a printable character of UTF-8 begins here. */
static size_t character_size(const uint8_t *bytes, size_t size)
{
    if (bytes[0] < 0xc2)
        return is_printable(bytes[0]);
    utf8proc_int32_t point = 0;
    const utf8proc_ssize_t length = utf8proc_iterate(bytes, (utf8proc_ssize_t)size, &point);
    if (length <= 0)
        return 0;
    const utf8proc_category_t category = utf8proc_category(point);
    return category != UTF8PROC_CATEGORY_CN && category <= UTF8PROC_CATEGORY_ZS ? (size_t)length
                                                                                : 0;
}

static void scan_narrow(Scanner *scanner, uint8_t *bytes, size_t size)
{
    for (size_t start = 0, end = 0; start < size; start = ++end) {
        for (size_t step = 1; end < size && step > 0; end += step)
            step = character_size(bytes + end, size - end);
        if (end - start < LEAST_CHARACTERS)
            continue;
        const bool is_set_off = (start == 0 || is_boundary(bytes[start - 1])) &&
                                (end == size || is_boundary(bytes[end]));
        buffer_truncate(&scanner->run, 0);
        buffer_append(&scanner->run, bytes + start, end - start);
        if (offer(scanner, is_set_off, false))
            memset(bytes + start, 0, end - start);
    }
}

/* Tables of small 16-bit numbers are common, and zeros set them off as well as any text. */
static void scan_wide(Scanner *scanner, uint8_t *bytes, size_t size)
{
    for (size_t start = 0, end = 0; start + 1 < size; start = end += 2) {
        while (end + 1 < size && bytes[end + 1] == 0 && is_printable(bytes[end]))
            end += 2;
        if (end - start < 2 * (size_t)LEAST_CHARACTERS)
            continue;
        buffer_truncate(&scanner->run, 0);
        for (size_t at = start; at < end; at += 2)
            buffer_append_byte(&scanner->run, bytes[at]);
        const bool is_set_off = (start == 0 || is_boundary(bytes[start - 2])) &&
                                (end + 1 >= size || (is_boundary(bytes[end]) && !bytes[end + 1]));
        if (offer(scanner, is_set_off, true))
            memset(bytes + start, 0, end - start);
    }
}

void strings_take(uint8_t *bytes, size_t size, StringTaker *take, void *context)
{
    Scanner scanner = {.take = take, .context = context};
    scan_narrow(&scanner, bytes, size);
    scan_wide(&scanner, bytes, size);
    buffer_free(&scanner.run);
    buffer_free(&scanner.piece);
}
