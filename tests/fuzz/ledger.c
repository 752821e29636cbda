/* Unity's two lists. What is accepted is written, and reads back with the same rows. */
#include "studio/tree/ledger.h"
#include "tests/fuzz/fuzz.h"

static bool read_bytes(const void *bytes, size_t size, Ledger *ledger)
{
    Error error;
    Source *source = source_from_copy(bytes, size, "ledger");
    const bool ok = ledger_read(source, ledger, &error);
    source_release(source);
    return ok;
}

static void check_round_trip(const Ledger *ledger)
{
    Error error;
    Buffer text = {0};
    Ledger again = {.kind = ledger->kind};
    REQUIRE(ledger_write(ledger, sink_to_buffer(&text), &error));
    REQUIRE(read_bytes(text.bytes, text.size, &again) && again.rows.count == ledger->rows.count);
    for (size_t i = 0; i < ledger->rows.count; i++) {
        const LedgerRow *before = &ledger->rows.items[i],
                        *after = ledger_find(&again, before->name);
        REQUIRE(after && after->number == before->number &&
                digest_equal(&after->md5, &before->md5));
    }
    ledger_free(&again);
    buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    for (LedgerKind kind = LEDGER_MD5; kind <= LEDGER_NUMBERS; kind++) {
        Ledger ledger = {.kind = kind};
        if (read_bytes(bytes, size, &ledger))
            check_round_trip(&ledger);
        ledger_free(&ledger);
    }
    return 0;
}
