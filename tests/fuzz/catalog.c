/* Catalogs. In one that is accepted every patch leads as it says, and it is written back the same.
 */
#include "studio/publish/writers.h"
#include "tests/fuzz/fuzz.h"

static void check_accepted(const Catalog *catalog)
{
    for (size_t i = 0; i < catalog->patches.count; i++) {
        const FeedVersion *from = catalog_find(catalog, catalog->patches.items[i].from.text);
        const FeedVersion *to = catalog_find(catalog, catalog->patches.items[i].to.text);
        REQUIRE(from && to && (catalog->patches.items[i].goes_back ? from > to : from < to));
    }
    Error error;
    Buffer first = {0}, second = {0};
    Catalog again = {0};
    catalog_write(catalog, &first);
    REQUIRE(catalog_parse(first.bytes, first.size, &again, &error));
    catalog_write(&again, &second);
    REQUIRE(buffers_equal(&first, &second));
    catalog_free(&again);
    buffer_free(&second);
    buffer_free(&first);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error;
    Catalog catalog = {0};
    if (catalog_parse(bytes, size, &catalog, &error))
        check_accepted(&catalog);
    catalog_free(&catalog);
    return 0;
}
