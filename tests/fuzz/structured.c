/* JSON, XML, and minified scripts and style sheets. A form feed parts the old side from the new. */
#include "tests/fuzz/view_pair.h"

extern const Viewer json_viewer, xml_viewer, javascript_viewer, css_viewer;

static Buffer without_white_space(const Buffer *text)
{
    Buffer rest = {0};
    for (size_t i = 0; i < text->size; i++)
        if (!strchr(" \t\r\n", text->bytes[i]))
            buffer_append_byte(&rest, text->bytes[i]);
    return rest;
}

static void check(const Viewer *viewer, const char *name, const Buffer *old, const Buffer *new)
{
    if (view_pair(viewer, name, old, new) == COSMETIC_NONE)
        return;
    Buffer left = without_white_space(old), right = without_white_space(new);
    REQUIRE(buffers_equal(&left, &right));
    buffer_free(&left);
    buffer_free(&right);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const uint8_t *parting = size > 0 ? memchr(bytes, '\f', size) : NULL;
    if (!parting || parting == bytes || parting == bytes + size - 1)
        return 0;
    Buffer old = {0}, new = {0};
    buffer_append(&old, bytes, (size_t)(parting - bytes));
    buffer_append(&new, parting + 1, size - old.size - 1);
    check(&json_viewer, "a.json", &old, &new);
    check(&xml_viewer, "a.xml", &old, &new);
    check(&javascript_viewer, "a.js", &old, &new);
    check(&css_viewer, "a.css", &old, &new);
    buffer_free(&old);
    buffer_free(&new);
    return 0;
}
