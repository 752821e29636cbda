#include "studio/pair/name_shape.h"

#include <ctype.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/io/path.h"
#include "studio/pair/mix.h"

#define DIGITS "0123456789"

enum {
    SHORTEST_HEX_HASH = 7,
    SHORTEST_HASH = 8,
    /* Between letters and digits. "Level01b" has two. */
    LEAST_TURNS_IN_HASH = 3,
    LEAST_CAPITALS_IN_HASH = 3,
    STRUCK_OUT = 256 /* no byte */
};

typedef enum {
    WORD_PLAIN,
    WORD_MAYBE_HASH,
    WORD_HASH
} WordKind;

static bool is_letter(char byte)
{
    return (uint8_t)byte >= 0x80 || isalpha((uint8_t)byte);
}

static size_t measure_word(const char *text)
{
    size_t size = 0;
    while (is_letter(text[size]) || isdigit((uint8_t)text[size]))
        size++;
    return size;
}

static WordKind judge_word(const char *word, size_t size)
{
    size_t digits = 0, hex = 0, capitals = 0, turns = 0;
    for (size_t i = 0; i < size; i++) {
        const uint8_t byte = (uint8_t)word[i];
        if (byte >= 0x80)
            return WORD_PLAIN;
        digits += isdigit(byte) != 0;
        hex += isxdigit(byte) != 0;
        capitals += isupper(byte) != 0;
        turns += i > 0 && !isdigit(byte) != !isdigit((uint8_t)word[i - 1]);
    }
    if (hex == size && size >= SHORTEST_HEX_HASH && turns > 0)
        return turns > 1 ? WORD_HASH : WORD_MAYBE_HASH;
    if (size < SHORTEST_HASH)
        return WORD_PLAIN;
    if (turns >= LEAST_TURNS_IN_HASH)
        return WORD_HASH;
    return capitals >= LEAST_CAPITALS_IN_HASH || (digits > 0 && turns > 1) ? WORD_MAYBE_HASH
                                                                           : WORD_PLAIN;
}

/* "-rc1", ".Final" and the like, or 0. */
static size_t measure_qualifier(const char *text)
{
    static const char *const words[] = {"alpha", "beta",    "dev", "final",   "preview",
                                        "pre",   "release", "rc",  "snapshot"};
    const size_t start = *text && strchr("-._", *text);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (!text_starts_with(text + start, words[i]))
            continue;
        size_t end = start + strlen(words[i]);
        end += (text[end] == '.' || text[end] == '-') && isdigit((uint8_t)text[end + 1]);
        end += strspn(text + end, DIGITS);
        return is_letter(text[end]) ? 0 : end;
    }
    return 0;
}

/* "1.2.3", "v2", or the number after ".so."; else 0. `at` is where a word starts. */
static size_t measure_version(const char *path, size_t at)
{
    static const char library[] = ".so.";
    const size_t mark = sizeof library - 1;
    const char *text = path + at;
    const size_t start = *text == 'v' || *text == 'V';
    size_t end = start + strspn(text + start, DIGITS);
    if (end == start)
        return 0;
    bool is_version = start > 0 || (at >= mark && strncmp(text - mark, library, mark) == 0);
    while (text[end] == '.' && isdigit((uint8_t)text[end + 1])) {
        const size_t next = end + 1 + strspn(text + end + 1, DIGITS);
        if (is_letter(text[next]) && measure_qualifier(text + next) == 0)
            break; /* an extension, such as ".7z" */
        end = next;
        is_version = true;
    }
    end += measure_qualifier(text + end);
    return is_version && !is_letter(text[end]) ? end : 0;
}

static uint64_t mix_text(uint64_t state, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        state = mix(state, (uint8_t)text[i]);
    return state;
}

static void part_digits(const char *path, NameShape *shape)
{
    for (; *path; path++) {
        uint64_t *hash = isdigit((uint8_t)*path) ? &shape->number : &shape->series;
        *hash = mix(*hash, (uint8_t)*path);
    }
}

NameShape name_shape_of(const char *path)
{
    const char *leaf = path_leaf(path), *dot = strrchr(leaf, '.');
    NameShape shape = {0};
    for (size_t at = 0, size = 0; path[at]; at += size) {
        const char *word = path + at;
        const size_t version = measure_version(path, at);
        size = version > 0 ? version : MAX(measure_word(word), 1);
        const WordKind kind = version > 0 ? WORD_HASH : judge_word(word, size);
        const bool is_loose = kind == WORD_HASH || (kind == WORD_MAYBE_HASH && word >= leaf);
        shape.strict =
            kind == WORD_HASH ? mix(shape.strict, STRUCK_OUT) : mix_text(shape.strict, word, size);
        shape.loose = is_loose ? mix(shape.loose, STRUCK_OUT) : mix_text(shape.loose, word, size);
        shape.is_variable |= is_loose;
        shape.has_stem |= kind != WORD_HASH && word >= leaf &&
                          (!dot || dot == leaf || word < dot) &&
                          strspn(word, DIGITS) < measure_word(word);
    }
    part_digits(path, &shape);
    return shape;
}
