/* The files of pictures and textures, as far as they are read outside the child. */
#include "studio/view/media/anatomy.h"
#include "studio/view/media/texture_formats.h"
#include "tests/fuzz/fuzz.h"

static void unpack_image(const Anatomy *anatomy)
{
    if (texture_layout(anatomy->texture.format)->block_width > 1)
        return;
    Error error;
    Picture picture = {0};
    if (texture_decode(anatomy->texture, anatomy->image.bytes, anatomy->image.size, &picture, NULL,
                       &error))
        REQUIRE(picture.width == anatomy->texture.width);
    picture_free(&picture);
}

/* A proof reads without lines, and must find what the view does. */
static void read_both_ways(AnatomyReader *read, Cursor file)
{
    Rendering rendering = {0};
    Anatomy viewed = {.lines = &rendering}, proved = {0};
    REQUIRE(read(file, &viewed) == read(file, &proved));
    REQUIRE(buffers_equal(&viewed.traits, &proved.traits));
    REQUIRE(buffers_equal(&viewed.coded, &proved.coded));
    unpack_image(&viewed);
    anatomy_free(&viewed);
    anatomy_free(&proved);
    rendering_free(&rendering);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const Cursor file = {.bytes = bytes, .size = size};
    read_both_ways(anatomy_picture, file);
    read_both_ways(anatomy_texture, file);
    return 0;
}
