/* DDS and KTX. */
#include "studio/view/media/anatomy.h"

static AnatomyReader *find_reader(const uint8_t *bytes, size_t size)
{
    if (bytes_start_with(bytes, size, "DDS |"))
        return anatomy_dds;
    if (bytes_start_with(bytes, size, "\xabKTX 11\xbb\r\n\x1a\n"))
        return anatomy_ktx1;
    return bytes_start_with(bytes, size, "\xabKTX 20\xbb\r\n\x1a\n") ? anatomy_ktx2 : NULL;
}

static bool recognise(const Subject *subject)
{
    return !subject->text && find_reader(subject->head, sizeof subject->head);
}

bool anatomy_texture(Cursor file, Anatomy *anatomy)
{
    AnatomyReader *read = find_reader(file.bytes, file.size);
    return read && read(file, anatomy);
}

/* Without its picture, a texture still has lines worth showing. */
static bool draw(Anatomy *anatomy, Rendering *rendering, Work *work, Error *error)
{
    if (texture_decode(anatomy->texture, anatomy->image.bytes, anatomy->image.size,
                       &rendering->picture, work, error))
        return true;
    if (error->kind != ERROR_FORMAT)
        return false;
    picture_free(&rendering->picture);
    anatomy_say(anatomy, "not shown", "%s", error->message);
    anatomy_keep(anatomy, "pixels", anatomy->coded.bytes, anatomy->coded.size);
    return true;
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Buffer file = {0};
    Anatomy anatomy = {.lines = rendering};
    const bool ok = picture_read(subject->content, &file, work, error) &&
                    (anatomy_texture((Cursor){.bytes = file.bytes, .size = file.size}, &anatomy) ||
                     error_format(error, "it is cut short, or its header is damaged")) &&
                    draw(&anatomy, rendering, work, error);
    anatomy_free(&anatomy);
    buffer_free(&file);
    return ok;
}

static bool prove_cosmetic(const Subject sides[SIDE_COUNT], Cosmetic *cosmetic, Work *work,
                           Error *error)
{
    return anatomy_prove(anatomy_texture, sides, cosmetic, work, error);
}

static void summarise(const ViewDiff *diff, Buffer *out)
{
    if (!diff->picture.samples && text_line_count(&diff->sides[SIDE_OLD].text) > 0 &&
        text_line_count(&diff->sides[SIDE_NEW].text) > 0)
        view_diff_name_places(diff, out);
}

const Viewer texture_viewer = {.name = "texture",
                               .recognise = recognise,
                               .render = render,
                               .summarise = summarise,
                               .prove_cosmetic = prove_cosmetic};
