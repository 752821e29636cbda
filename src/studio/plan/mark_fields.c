#include "studio/plan/mark_fields.h"

#include <string.h>

#include "core/base/text.h"

/* NULL if the field has another key, or no value. */
static const char *value_of(const char *field, const char *key)
{
    return text_starts_with(field, key) && field[strlen(key)] ? field + strlen(key) : NULL;
}

/* A value with a % that starts no escape was typed, and stands as it is. */
static const char *read_words(Rules *rules, const char *value)
{
    Buffer words = {0};
    const bool decoded = text_percent_decode(&words, value);
    const char *kept = arena_copy(&rules->strings, decoded ? buffer_text(&words) : value);
    buffer_free(&words);
    return kept;
}

/* An MD5 list has only an MD5 to offer, and a compact patch the start of a SHA-256. */
static bool read_old(Rule *mark, const char *value)
{
    static const DigestKind kinds[] = {DIGEST_SHA256, DIGEST_MD5, DIGEST_SHORT};
    if (strcasecmp(value, "none") == 0) {
        mark->sides = SIDES_NEW_ONLY;
        mark->old_content = (Digest){0};
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Digest digest;
        if (strlen(value) == 2 * digest_size(kinds[i]) && digest_parse(kinds[i], value, &digest)) {
            mark->old_content = digest;
            mark->sides = mark->sides == SIDES_OLD_ONLY ? SIDES_OLD_ONLY : SIDES_BOTH;
            return true;
        }
    }
    return false;
}

bool mark_fields_read(Rules *rules, Rule *mark, const char *field)
{
    const char *old = value_of(field, "old="), *by = value_of(field, "by="),
               *at = value_of(field, "at=");
    if (by)
        mark->by = read_words(rules, by);
    else if (at)
        mark->at = read_words(rules, at);
    else if (strcasecmp(field, "new=none") == 0)
        mark->sides = SIDES_OLD_ONLY;
    else
        return old && read_old(mark, old);
    return true;
}

static void render_words(const char *key, const char *words, Buffer *out)
{
    if (!words)
        return;
    buffer_printf(out, "\t%s", key);
    for (const char *at = words; *at; at++)
        if ((uint8_t)*at <= ' ' || strchr("%#\x7f", *at))
            buffer_printf(out, "%%%02X", (uint8_t)*at);
        else
            buffer_append_byte(out, (uint8_t)*at);
}

void mark_fields_render(const Rule *mark, Buffer *out)
{
    if (mark->sides == SIDES_NEW_ONLY)
        buffer_append_text(out, "\told=none");
    else if (mark->old_content.kind != DIGEST_NONE)
        buffer_printf(out, "\told=%s", digest_hex(&mark->old_content).text);
    if (mark->sides == SIDES_OLD_ONLY)
        buffer_append_text(out, "\tnew=none");
    render_words("by=", mark->by, out);
    render_words("at=", mark->at, out);
}
