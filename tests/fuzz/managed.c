/* .NET assemblies and Java classes, each against itself with the byte in its middle changed. */
#include "tests/fuzz/view_pair.h"

extern const Viewer assembly_viewer, class_viewer;

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;
    Buffer old = {0}, new = {0};
    buffer_append(&old, bytes, size);
    buffer_append(&new, bytes, size);
    new.bytes[size / 2] ^= 1;
    view_pair(&assembly_viewer, "a.dll", &old, &new);
    REQUIRE(view_pair(&class_viewer, "a.class", &old, &new) == COSMETIC_NONE);
    buffer_free(&old);
    buffer_free(&new);
    return 0;
}
