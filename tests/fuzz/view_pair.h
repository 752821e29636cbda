/* Takes a viewer through all that it does with a pair of files. */
#ifndef SHIPDIFF_TESTS_FUZZ_VIEW_PAIR_H
#define SHIPDIFF_TESTS_FUZZ_VIEW_PAIR_H

#include "studio/view/viewer.h"
#include "tests/fuzz/fuzz.h"

/* `text` is the subject's own, and starts zeroed. */
static inline Subject subject_of_bytes(const uint8_t *bytes, size_t size, const char *name,
                                       Text *text)
{
    Error error;
    ContentKind kind = CONTENT_TEXT;
    Subject subject = {.content = source_from_copy(bytes, size, name), .name = name};
    memcpy(subject.head, bytes, MIN(size, sizeof subject.head));
    REQUIRE(text_read(subject.content, NULL, text, &kind, NULL, &error));
    subject.text = kind == CONTENT_TEXT ? text : NULL;
    return subject;
}

/* Yields what it proves. Neither side may be empty. */
static inline Cosmetic view_pair(const Viewer *viewer, const char *name, const Buffer *old,
                                 const Buffer *new)
{
    Error error;
    Text texts[SIDE_COUNT] = {{0}, {0}};
    const Subject sides[SIDE_COUNT] = {
        subject_of_bytes(old->bytes, old->size, name, &texts[SIDE_OLD]),
        subject_of_bytes(new->bytes, new->size, name, &texts[SIDE_NEW])};
    ViewDiff diff = {0};
    Buffer summary = {0};
    Cosmetic cosmetic = COSMETIC_NONE;
    const bool known = viewer->recognise(&sides[SIDE_OLD]) && viewer->recognise(&sides[SIDE_NEW]);
    bool ok = known;
    for (Side side = 0; ok && side < SIDE_COUNT; side++) {
        ok = viewer->render(&sides[side], &diff.sides[side], NULL, &error);
        REQUIRE(ok || error.kind == ERROR_FORMAT);
    }
    if (ok && viewer->relate)
        REQUIRE(viewer->relate(diff.sides, NULL, &error));
    if (ok && viewer->summarise)
        viewer->summarise(&diff, &summary);
    if (known && viewer->prove_cosmetic)
        REQUIRE(viewer->prove_cosmetic(sides, &cosmetic, NULL, &error) ||
                error.kind == ERROR_FORMAT);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        source_release(sides[side].content);
        text_free(&texts[side]);
    }
    view_diff_free(&diff);
    buffer_free(&summary);
    return cosmetic;
}

#endif
