/*
 * A text whose lines mostly end in CRLF is one span, which lies open with LF in their place. Its
 * detail lists the lines that had a bare LF.
 */
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/expand/split.h"

enum {
    SNIFF_BYTES = 4096,
    MOST_BARE_ENDS = 1 << 16, /* so that the detail is within its limit */
    CRLFS_PER_BARE_END = 4,   /* with fewer, listing the bare ends costs more than it saves */
};

/* Turns CRLF into LF as a text passes through. Starts zeroed, but for `next` and `detail`. */
typedef struct {
    Sink next;
    Buffer *detail; /* or NULL */
    Buffer out;
    uint64_t crlfs, bare_ends;
    uint64_t run;  /* CRLFs since the last bare end */
    bool holds_cr; /* the last byte was a CR, which has not been passed on */
    bool has_nul;
} Stripper;

static void count_end(Stripper *stripper, bool is_crlf)
{
    if (!is_crlf && stripper->detail)
        binary_append_varint(stripper->detail, stripper->run);
    stripper->run = is_crlf ? stripper->run + 1 : 0;
    stripper->crlfs += is_crlf;
    stripper->bare_ends += !is_crlf;
}

static bool strip(void *state, const void *bytes, size_t size, Error *error)
{
    Stripper *stripper = state;
    Buffer *out = &stripper->out;
    buffer_truncate(out, 0);
    if (stripper->holds_cr)
        buffer_append_byte(out, '\r');
    stripper->has_nul |= memchr(bytes, 0, size) != NULL;
    for (const uint8_t *at = bytes, *end = at + size; at < end;) {
        const uint8_t *lf = memchr(at, '\n', (size_t)(end - at));
        buffer_append(out, at, (size_t)((lf ? lf : end) - at));
        if (!lf)
            break;
        const bool is_crlf = out->size > 0 && out->bytes[out->size - 1] == '\r';
        count_end(stripper, is_crlf);
        buffer_truncate(out, out->size - is_crlf);
        buffer_append_byte(out, '\n');
        at = lf + 1;
    }
    stripper->holds_cr = out->size > 0 && out->bytes[out->size - 1] == '\r';
    return sink_write(stripper->next, buffer_text(out), out->size - stripper->holds_cr, error);
}

static bool strip_all(Source *text, Stripper *stripper, Work *work, Error *error)
{
    const bool ok = source_copy(text, (Sink){strip, stripper}, work, error) &&
                    (!stripper->holds_cr || sink_write(stripper->next, "\r", 1, error));
    buffer_free(&stripper->out);
    return ok;
}

/* Whether a file that starts so is worth reading to its end. */
static bool may_have_crlf(const uint8_t *start, size_t size, bool is_whole)
{
    if (memchr(start, 0, size))
        return false;
    for (const uint8_t *lf = start; (lf = memchr(lf, '\n', size - (size_t)(lf - start))); lf++)
        if (lf > start && lf[-1] == '\r')
            return true;
    return !is_whole && !memchr(start, '\n', size);
}

bool text_split(Source *file, const uint8_t *peek, Split *split, Work *work, Error *error)
{
    (void)peek;
    uint8_t start[SNIFF_BYTES];
    const size_t size = MIN(file->size, sizeof start);
    if (!source_read(file, 0, start, size, error))
        return false;
    if (!may_have_crlf(start, size, size == file->size))
        return true;
    Stripper stripper = {.next = sink_to_nowhere()};
    if (!strip_all(file, &stripper, work, error))
        return false;
    if (stripper.has_nul || stripper.bare_ends > MOST_BARE_ENDS ||
        stripper.crlfs <= stripper.bare_ends * CRLFS_PER_BARE_END)
        return true;
    const SplitSpan span = {
        .stored_size = file->size, .size = file->size - stripper.crlfs, .tag = TAG_LINE_ENDS};
    return split_add(split, file, span, error) && split_end(split, file, error);
}

static bool decode(Source *stored, uint64_t size, Sink sink, Buffer *detail, Work *work,
                   Error *error)
{
    Stripper stripper = {.next = sink, .detail = detail};
    return strip_all(stored, &stripper, work, error) &&
           (stored->size - stripper.crlfs == size || expansion_damaged(error));
}

static bool find_settings(Source *content, Source *stored, PackedSettings *settings, bool *found,
                          Work *work, Error *error)
{
    (void)content;
    (void)stored;
    *settings = (PackedSettings){0};
    *found = true;
    return work_advance(work, 0, 0, error);
}

typedef struct {
    Sink next;
    Cursor runs;
    uint64_t run; /* CRLFs before the next bare end */
    bool has_bare_end;
    Buffer out;
} Restorer;

static void take_run(Restorer *restorer)
{
    restorer->has_bare_end = restorer->runs.at < restorer->runs.size && !restorer->runs.overrun;
    restorer->run = restorer->has_bare_end ? cursor_varint(&restorer->runs) : UINT64_MAX;
}

static bool restore(void *state, const void *bytes, size_t size, Error *error)
{
    Restorer *restorer = state;
    Buffer *out = &restorer->out;
    buffer_truncate(out, 0);
    for (const uint8_t *at = bytes, *end = at + size; at < end;) {
        const uint8_t *lf = memchr(at, '\n', (size_t)(end - at));
        buffer_append(out, at, (size_t)((lf ? lf : end) - at));
        if (!lf)
            break;
        if (restorer->run-- > 0)
            buffer_append_byte(out, '\r');
        else
            take_run(restorer);
        buffer_append_byte(out, '\n');
        at = lf + 1;
    }
    return sink_write(restorer->next, buffer_text(out), out->size, error);
}

static bool encode(Source *content, PackedSettings settings, const Buffer *detail, Sink sink,
                   Work *work, Error *error)
{
    (void)settings;
    Restorer restorer = {.next = sink, .runs = {.bytes = detail->bytes, .size = detail->size}};
    take_run(&restorer);
    const bool ok = source_copy(content, (Sink){restore, &restorer}, work, error);
    buffer_free(&restorer.out);
    return ok && ((!restorer.has_bare_end && !restorer.runs.overrun) || expansion_damaged(error));
}

const SpanCoder line_ends_coder = {
    .decode = decode, .find_settings = find_settings, .encode = encode, .has_detail = true};
