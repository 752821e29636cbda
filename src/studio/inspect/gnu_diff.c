#include "studio/inspect/gnu_diff.h"

#include "studio/inspect/child.h"

/* A Hunk's three numbers. */
#define HUNK_FORMAT "%de %dn %dN\n"

static bool parse_hunks(const char *text, Hunks *hunks, Error *error)
{
    while (*text) {
        char *end = NULL;
        Hunk hunk = {.old_start = (uint32_t)strtoul(text, &end, 10)};
        for (Side side = 0; side < SIDE_COUNT; side++)
            hunk.count[side] = (uint32_t)strtoul(end, &end, 10);
        if (*end != '\n')
            return error_set(error, "the program diff is not understood; it must be GNU diff");
        array_push(hunks, hunk);
        text = end + 1;
    }
    return true;
}

bool gnu_diff_run(Source *const texts[SIDE_COUNT], Hunks *hunks, Work *work, Error *error)
{
    static const char *const words[] = {"diff",
                                        "--text",
                                        "--unchanged-group-format=",
                                        "--old-group-format=" HUNK_FORMAT,
                                        "--new-group-format=" HUNK_FORMAT,
                                        "--changed-group-format=" HUNK_FORMAT,
                                        NULL};
    const ChildProgram program = {.words = words,
                                  .inputs = {texts[SIDE_OLD], texts[SIDE_NEW]},
                                  .package = "diffutils",
                                  .highest_good_status = 1};
    Buffer output = {0};
    const bool ran = child_run_program(&program, &output, work, error);
    if (!ran && error->kind == ERROR_FORMAT)
        error->kind = ERROR_TROUBLE; /* the texts are not at fault */
    const bool ok = ran && parse_hunks(buffer_text(&output), hunks, error);
    buffer_free(&output);
    return ok;
}
