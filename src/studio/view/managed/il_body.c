#include "studio/view/managed/il_body.h"

#include <inttypes.h>
#include <utf8proc.h>

#include "core/base/binary.h"

enum {
    HEADER_FORM = 0x03,
    HEADER_TINY = 0x02,
    HEADER_HAS_CLAUSES = 0x08,
    HEADER_CODE_SIZE = 4,
    HEADER_LOCALS = 8,
    HEADER_BYTES = 12,

    SECTION_FAT = 0x40,
    SECTION_HEADER_BYTES = 4,
    SMALL_CLAUSE_BYTES = 12,
    FAT_CLAUSE_BYTES = 24,
    CLAUSE_CATCH = 0,
    TOKEN_BYTES = 4,

    OPCODE_SWITCH = 0x45,
    OPCODE_PREFIX = 0xfe
};

typedef struct {
    TokenNames *names;
    Members *members;
    const char *place;
    Fingerprint fingerprint;
} Body;

/* By opcode, sixteen to a line: the bytes of its operand, or T for a token. */
static const char operands[] = "0000000000000011"
                               "1111000000000001"
                               "4848000TTT011111"
                               "1111111144444444"
                               "4444440000000000"
                               "0000000000000000"
                               "000000000000000T"
                               "TTTTTT000T0TTTTT"
                               "TT0000000000TT0T"
                               "0000000000000000"
                               "000TTT0000000000"
                               "0000000000000000"
                               "00T000T000000000"
                               "T000000000000410"
                               "0000000000000000"
                               "0000000000000000";
static const char prefixed_operands[] = "000000TT02222220"
                                        "00100TT00100T000";

void il_string_describe(Span text, Buffer *out)
{
    buffer_append_byte(out, '"');
    for (uint64_t at = 0; at + 2 <= text.size && span_ok(text); at += 2) {
        const int32_t unit = (int32_t)span_number(text, at, 2);
        uint8_t bytes[4];
        if (unit == 0 || !utf8proc_codepoint_valid(unit))
            buffer_printf(out, "\\u%04" PRIx32, (uint32_t)unit);
        else
            buffer_append(out, bytes, (size_t)utf8proc_encode_char(unit, bytes));
    }
    buffer_append_byte(out, '"');
    member_text_shorten(out);
}

static void mix_bytes(Body *body, Span span)
{
    if (span_spend(span, span.size))
        body->fingerprint = fingerprint_bytes(body->fingerprint, span.bytes, span.size);
}

static void mix_token(Body *body, Token token)
{
    if (token_table(token) != TABLE_USER_STRING) {
        body->fingerprint =
            fingerprint_number(body->fingerprint, token_name(body->names, token).fingerprint);
        return;
    }
    const Span text = metadata_heap_item(body->names->metadata->user_strings, token_row(token));
    Buffer quoted = {0};
    mix_bytes(body, text);
    il_string_describe(text, &quoted);
    members_add(
        body->members,
        (Member){.kind = MEMBER_STRING, .place = body->place, .name = buffer_text(&quoted)});
    buffer_free(&quoted);
}

static void mix_code(Body *body, Span code)
{
    for (uint64_t at = 0; at < code.size && span_ok(code);) {
        const uint64_t opcode = span_number(code, at, 1);
        uint64_t size = 1;
        char operand = operands[opcode];
        if (opcode == OPCODE_PREFIX)
            operand = prefixed_operands[span_number(code, at + size++, 1) %
                                        (sizeof prefixed_operands - 1)];
        if (opcode == OPCODE_SWITCH)
            size += 4 * span_number(code, at + 1, 4);
        size += operand == 'T' ? 0 : (uint64_t)(operand - '0');
        mix_bytes(body, span_part(code, at, size));
        at += size;
        if (operand == 'T') {
            mix_token(body, (Token)span_number(code, at, TOKEN_BYTES));
            at += TOKEN_BYTES;
        }
    }
}

/* A clause ends with the type that it catches, or with a plain number. */
static void mix_clauses(Body *body, Span section)
{
    const bool is_fat = span_number(section, 0, 1) & SECTION_FAT;
    const uint64_t size = span_number(section, 1, is_fat ? 3 : 1);
    const uint64_t each = is_fat ? FAT_CLAUSE_BYTES : SMALL_CLAUSE_BYTES;
    for (uint64_t i = 0; i < size / each && span_ok(section); i++) {
        const Span clause = span_part(section, SECTION_HEADER_BYTES + i * each, each);
        const bool catches = span_number(clause, 0, 2) == CLAUSE_CATCH;
        mix_bytes(body, span_part(clause, 0, catches ? each - TOKEN_BYTES : each));
        if (catches)
            mix_token(body, (Token)span_number(clause, each - TOKEN_BYTES, TOKEN_BYTES));
    }
}

void il_body_describe(TokenNames *names, Span rest, Members *members, const char *place,
                      Buffer *out)
{
    Body body = {.names = names, .members = members, .place = place};
    const uint64_t first = span_number(rest, 0, 1);
    const bool is_tiny = (first & HEADER_FORM) == HEADER_TINY;
    const Span code = is_tiny
                          ? span_part(rest, 1, first >> 2)
                          : span_part(rest, HEADER_BYTES, span_number(rest, HEADER_CODE_SIZE, 4));
    mix_code(&body, code);
    if (!is_tiny) {
        mix_bytes(&body, span_part(rest, 0, HEADER_CODE_SIZE));
        mix_token(&body, (Token)span_number(rest, HEADER_LOCALS, TOKEN_BYTES));
    }
    if (!is_tiny && first & HEADER_HAS_CLAUSES)
        mix_clauses(&body, span_from(rest, binary_aligned(HEADER_BYTES + code.size, 4)));
    buffer_printf(out, "%" PRIu64 " B of code ", code.size);
    fingerprint_describe(body.fingerprint, out);
}
