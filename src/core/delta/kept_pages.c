#include "core/delta/kept_pages.h"

#include <errno.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/delta/stream.h"
#include "core/io/scratch.h"

enum {
    LEAST_PAGE_BITS = 16,
    MOST_PAGES = 1 << 19,
};

struct KeptPages {
    unsigned page_bits;
    size_t page_count;
    uint32_t *kept_before; /* for each page, and for the end: how many before it are kept */
    Scratch *space;
    FileWriter writer;
    Source *file;     /* owns the writer's handle; NULL until it is needed */
    uint64_t written; /* bytes of the file */
};

unsigned kept_pages_bits(uint64_t target_size)
{
    unsigned bits = LEAST_PAGE_BITS;
    while (target_size >> bits >= MOST_PAGES)
        bits++;
    return bits;
}

size_t kept_pages_count(uint64_t target_size)
{
    return (size_t)(target_size >> kept_pages_bits(target_size)) + 1;
}

static bool refuse_damage(Error *error)
{
    return error_format(error, "the delta is damaged");
}

/* `end` is where the list's length ends. */
static bool read_pages(Source *delta, uint64_t end, size_t count, Buffer *pages, Error *error)
{
    uint8_t length[KEPT_PAGES_LENGTH_BYTES];
    if (end < sizeof length)
        return refuse_damage(error);
    end -= sizeof length;
    if (!source_read(delta, end, length, sizeof length, error))
        return false;
    const uint64_t size = binary_load_le(length, sizeof length);
    if (size > MIN(end, 2 * (uint64_t)MOST_PAGES))
        return refuse_damage(error);
    Buffer packed = {0};
    const bool ok =
        source_append(delta, end - size, size, &packed, error) &&
        ((stream_unpack(&(Cursor){.bytes = packed.bytes, .size = packed.size}, count, pages) &&
          pages->size == count) ||
         refuse_damage(error));
    buffer_free(&packed);
    return ok;
}

static KeptPages *kept_pages_new(uint64_t target_size, const Buffer *pages, const Work *work)
{
    KeptPages *kept = memory_zeroed(1, sizeof *kept);
    kept->page_bits = kept_pages_bits(target_size);
    kept->page_count = pages->size;
    kept->space = scratch_of(work);
    kept->kept_before = memory_zeroed(pages->size + 1, sizeof *kept->kept_before);
    for (size_t page = 0; page < pages->size; page++)
        kept->kept_before[page + 1] = kept->kept_before[page] + (pages->bytes[page] != 0);
    return kept;
}

bool kept_pages_open(Source *delta, uint64_t target_size, KeptPages **kept, const Work *work,
                     Error *error)
{
    uint8_t has_repeats = 0;
    *kept = NULL;
    if (delta->size > 0 && !source_read(delta, delta->size - 1, &has_repeats, 1, error))
        return false;
    if (has_repeats != 1)
        return has_repeats == 0 || refuse_damage(error);
    Buffer pages = {0};
    const bool ok =
        read_pages(delta, delta->size - 1, kept_pages_count(target_size), &pages, error);
    if (ok)
        *kept = kept_pages_new(target_size, &pages, work);
    buffer_free(&pages);
    return ok;
}

void kept_pages_free(KeptPages *kept)
{
    if (!kept)
        return;
    source_release(kept->file);
    scratch_release(kept->space, kept->written);
    memory_free(kept->kept_before);
    memory_free(kept);
}

/* How many bytes before `offset` are kept. For a kept byte, that is its place in the file. */
static uint64_t kept_bytes_before(const KeptPages *kept, uint64_t offset)
{
    const uint64_t page = MIN(offset >> kept->page_bits, kept->page_count);
    const uint64_t whole = (uint64_t)kept->kept_before[page] << kept->page_bits;
    const bool is_kept =
        page < kept->page_count && kept->kept_before[page + 1] > kept->kept_before[page];
    return whole + (is_kept ? offset - (page << kept->page_bits) : 0);
}

bool kept_pages_want(const KeptPages *kept, uint64_t offset, uint64_t size)
{
    return kept && kept_bytes_before(kept, offset + size) > kept_bytes_before(kept, offset);
}

static bool append(KeptPages *kept, const uint8_t *bytes, size_t size, Error *error)
{
    if (!kept->file) {
        if (!scratch_create_file(kept->space, &kept->writer, error))
            return false;
        kept->file = source_from_handle(kept->writer.handle, INT64_MAX, "a scratch file");
    }
    if (!scratch_claim(kept->space, size, error))
        return false;
    kept->written += size;
    return os_write_at(kept->writer.handle, kept->written - size, bytes, size) ||
           error_system(error, errno, "%s: cannot write a scratch file%s", kept->writer.name,
                        kept->space ? "" : " (set TMPDIR)");
}

bool kept_pages_offer(KeptPages *kept, uint64_t offset, const uint8_t *bytes, size_t size,
                      Error *error)
{
    for (size_t done = 0, step = 0; kept && done < size; done += step) {
        const uint64_t page_size = UINT64_C(1) << kept->page_bits, at = offset + done;
        step = (size_t)MIN(size - done, page_size - at % page_size);
        /* A decoder that started over gives the same bytes again. */
        const uint64_t end = kept_bytes_before(kept, at + step);
        const size_t fresh = end > kept->written ? (size_t)MIN(end - kept->written, step) : 0;
        if (fresh > 0 && !append(kept, bytes + done + step - fresh, fresh, error))
            return false;
    }
    return true;
}

bool kept_pages_read(const KeptPages *kept, uint64_t offset, uint8_t *bytes, size_t size,
                     Error *error)
{
    if (!kept)
        return refuse_damage(error);
    const uint64_t start = kept_bytes_before(kept, offset);
    if (kept_bytes_before(kept, offset + size) - start != size || start + size > kept->written)
        return refuse_damage(error);
    return source_read(kept->file, start, bytes, size, error);
}
