/* The viewers of compiled code. All read a Program, and show it in the same way. */
#include "core/base/arithmetic.h"
#include "studio/view/code/listing.h"
#include "studio/view/code/outline.h"

typedef struct {
    Program program;
    ProgramChanges changes; /* on the new side only */
} CodeView;

static void free_view(void *extra)
{
    CodeView *view = extra;
    program_changes_free(&view->changes);
    program_free(&view->program);
    free(view);
}

/* The head decides for nearly all files, without a read. */
static bool recognise(const ProgramFormat *format, const Subject *subject)
{
    Image image;
    Span file = image_open(&image, subject->content, NULL);
    if (format != &pe_format || subject->head[0] != 'M') {
        file.size = MIN(file.size, SUBJECT_HEAD_BYTES);
        file.bytes = subject->head;
    }
    const bool found = format->recognise(file);
    image_close(&image);
    return found;
}

/* The lines are written by `relate`, since they say what differs. */
static bool render(const ProgramFormat *format, const Subject *subject, Rendering *rendering,
                   Work *work, Error *error)
{
    CodeView *view = memory_zeroed(1, sizeof *view);
    rendering->extra = view;
    rendering->free_extra = free_view;
    return program_read(format, subject->content, &view->program, work, error);
}

static bool relate(Rendering sides[SIDE_COUNT], Work *work, Error *error)
{
    CodeView *old = sides[SIDE_OLD].extra, *new = sides[SIDE_NEW].extra;
    if (old && new)
        program_changes_find(&new->changes, &old->program, &new->program);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        CodeView *view = sides[side].extra;
        if (!view)
            continue;
        if (old && new)
            listing_write_compared(&new->changes, side, &sides[side]);
        else
            listing_write_alone(&view->program, &sides[side]);
        buffer_free(&view->program.content);
        if (sides[side].overflowed)
            return error_format(error,
                                "The list of its symbols and strings is past the limit of %d MiB",
                                RENDERING_LIMIT_MIB);
    }
    return work_advance(work, 0, 0, error);
}

static void summarise(const ViewDiff *diff, Buffer *out)
{
    const CodeView *old = diff->sides[SIDE_OLD].extra, *new = diff->sides[SIDE_NEW].extra;
    if (old && new)
        outline_changes(&new->changes, out);
    else if (old || new)
        outline_program(old ? &old->program : &new->program, out);
}

/* Defines NAME_viewer for NAME_format. */
#define CODE_VIEWER(NAME, title)                                                                   \
    static bool recognise_##NAME(const Subject *subject)                                           \
    {                                                                                              \
        return recognise(&NAME##_format, subject);                                                 \
    }                                                                                              \
    static bool render_##NAME(const Subject *subject, Rendering *rendering, Work *work,            \
                              Error *error)                                                        \
    {                                                                                              \
        return render(&NAME##_format, subject, rendering, work, error);                            \
    }                                                                                              \
    static bool prove_##NAME(const Subject sides[SIDE_COUNT], Cosmetic *cosmetic, Work *work,      \
                             Error *error)                                                         \
    {                                                                                              \
        return stamps_prove(sides, NAME##_format.find_stamps, cosmetic, work, error);              \
    }                                                                                              \
    const Viewer NAME##_viewer = {.name = (title),                                                 \
                                  .style = LINES_LISTING,                                          \
                                  .recognise = recognise_##NAME,                                   \
                                  .render = render_##NAME,                                         \
                                  .relate = relate,                                                \
                                  .summarise = summarise,                                          \
                                  .prove_cosmetic = prove_##NAME}

CODE_VIEWER(elf, "ELF file");
CODE_VIEWER(pe, "PE file");
CODE_VIEWER(macho, "Mach-O file");
CODE_VIEWER(universal, "universal Mach-O file");
CODE_VIEWER(wasm, "WebAssembly module");
CODE_VIEWER(ar, "static library");
