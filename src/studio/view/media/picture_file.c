/* PNG, JPEG, GIF, WebP, BMP and TGA. */
#include "studio/view/media/anatomy.h"

static bool recognise(const Subject *subject)
{
    return picture_recognise(subject->head, subject->name);
}

bool anatomy_picture(Cursor file, Anatomy *anatomy)
{
    static const struct {
        const char *mark;
        AnatomyReader *read;
    } kinds[] = {{"\x89PNG", anatomy_png}, {"\xff\xd8\xff", anatomy_jpeg},
                 {"GIF8", anatomy_gif},    {"RIFF", anatomy_webp},
                 {"BM", anatomy_bmp},      {"", anatomy_tga}};
    size_t kind = 0;
    while (!bytes_start_with(file.bytes, file.size, kinds[kind].mark))
        kind++;
    /* A game that reads one kind may not read another. */
    buffer_append_text(&anatomy->traits, kinds[kind].mark);
    return kinds[kind].read(file, anatomy);
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Buffer file = {0};
    Anatomy anatomy = {.lines = rendering};
    const bool ok = picture_read(subject->content, &file, work, error) &&
                    picture_decode_bytes(&file, &rendering->picture, work, error);
    if (ok && !anatomy_picture((Cursor){.bytes = file.bytes, .size = file.size}, &anatomy))
        anatomy_say(&anatomy, "damage", "it is cut short, or a length or checksum is wrong");
    rendering->picture.first_frame |= anatomy.later.size > 0;
    anatomy_free(&anatomy);
    buffer_free(&file);
    return ok;
}

static bool prove_cosmetic(const Subject sides[SIDE_COUNT], Cosmetic *cosmetic, Work *work,
                           Error *error)
{
    return anatomy_prove(anatomy_picture, sides, cosmetic, work, error);
}

const Viewer picture_viewer = {
    .name = "picture", .recognise = recognise, .render = render, .prove_cosmetic = prove_cosmetic};
