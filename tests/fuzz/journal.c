/* The journal. What is accepted is written, and reads back the same. */
#include "player/install/journal.h"
#include "tests/fuzz/fuzz.h"

static bool rewrite(const void *bytes, size_t size, Buffer *written)
{
    Error error;
    Journal journal = {0};
    Source *source = source_from_copy(bytes, size, "journal.xml");
    const bool ok = journal_read(source, &journal, &error);
    REQUIRE(!ok || journal_write(&journal, sink_to_buffer(written), &error));
    journal_free(&journal);
    source_release(source);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Buffer first = {0}, second = {0};
    if (rewrite(bytes, size, &first))
        REQUIRE(rewrite(first.bytes, first.size, &second) && buffers_equal(&first, &second));
    buffer_free(&first);
    buffer_free(&second);
    return 0;
}
