/* PNG, JPEG, GIF, BMP and TGA. */
#include "studio/view/viewer.h"

static bool recognise(const Subject *subject)
{
    return picture_recognise(subject->head, subject->name);
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    return picture_decode(subject->content, &rendering->picture, work, error);
}

const Viewer picture_viewer = {.name = "picture", .recognise = recognise, .render = render};
