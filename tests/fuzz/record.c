/* The version in an install's record. A name that is accepted is the end of the second line. */
#include "player/install/record.h"
#include "core/base/memory.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = string_copy_bytes((const char *)bytes, size);
    const RecordedVersion version = record_parse_version(text);
    if (version.name) {
        char *ending = string_format(" %s\n", version.name);
        const char *line = strchr(text, '\n') + 1, *found = strstr(line, ending);
        REQUIRE(found && found + strlen(ending) - 1 == strchr(line, '\n'));
        memory_free(ending);
    }
    memory_free(version.name);
    memory_free(text);
    return 0;
}
