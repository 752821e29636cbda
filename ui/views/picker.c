#include "ui/views/picker.h"

#include <inttypes.h>

#include "core/base/arithmetic.h"

enum {
    KIND_WIDTH = 8,
    COLUMNS_BESIDE_NAME = 53,
    COLUMNS_FOR_CHANNELS = 8 /* besides those of the kind, which a feed does not show */
};

typedef struct {
    const Picker *picker;
    int name_width;
} Drawing;

static void pick_newest(Picker *picker)
{
    const size_t newest = picker->releases->versions.count - 1;
    picker->picked[SIDE_OLD] = newest - (newest > 0);
    picker->picked[SIDE_NEW] = picker->list.cursor = newest;
}

/* A feed that cannot be read any more keeps its list: opening a version will name the cause. */
static void list_feed_again(void *context)
{
    Picker *picker = context;
    Releases listed = {0};
    Error unread;
    if (!releases_list(picker->releases->path, &listed, &unread) || !listed.is_feed) {
        releases_free(&listed);
        return;
    }
    const bool has_others = listed.versions.count != picker->releases->versions.count;
    releases_free(picker->releases);
    *picker->releases = listed;
    if (has_others)
        pick_newest(picker);
}

void picker_start(Picker *picker, Screen *screen, Releases *releases, const BrowserOptions *options,
                  Notes *notes)
{
    const size_t unmeasured = releases->is_feed ? 0 : releases->versions.count;
    *picker = (Picker){.screen = screen,
                       .releases = releases,
                       .reading = options->reading,
                       .measured = memory_zeroed(unmeasured + 1, sizeof(Measured)),
                       .unmeasured = unmeasured,
                       .promoter = {.build = &options->build,
                                    .promoted = notes,
                                    .changed = list_feed_again,
                                    .context = picker}};
    pick_newest(picker);
}

void picker_free(Picker *picker)
{
    for (size_t i = 0; !picker->releases->is_feed && i < picker->releases->versions.count; i++)
        free(picker->measured[i].trouble);
    free(picker->measured);
    promoter_free(&picker->promoter);
}

/* The newest go first, as the cursor starts there. */
static bool measure(void *context, Work *work, Error *error)
{
    Picker *picker = context;
    const size_t row = picker->unmeasured - 1;
    return release_measure(&picker->releases->versions.items[row], picker->reading,
                           &picker->measured[row].facts, work, error);
}

static void measured(void *context, const Error *error)
{
    Picker *picker = context;
    if (!error || error->kind != ERROR_CANCELLED) {
        Measured *version = &picker->measured[--picker->unmeasured];
        version->is_done = true;
        version->trouble = error ? string_copy(error->message) : NULL;
    }
    if (picker->unmeasured > 0)
        jobs_start(&picker->screen->jobs, &picker->job);
}

const Release *picker_release(const Picker *picker, Side side)
{
    return &picker->releases->versions.items[picker->picked[side]];
}

int picker_name_width(const Releases *releases, Area area)
{
    int width = 0;
    for (size_t i = 0; i < releases->versions.count; i++)
        width = MAX(width, canvas_measure(area.canvas, releases->versions.items[i].name));
    const int beside = COLUMNS_BESIDE_NAME + (releases->is_feed ? COLUMNS_FOR_CHANNELS : 0);
    return MIN(width, MAX(area.width - beside, area.width / 4));
}

void picker_draw_name(const Picker *picker, size_t row, int width, Pen *pen)
{
    const bool is_old = row == picker->picked[SIDE_OLD], is_new = row == picker->picked[SIDE_NEW];
    pen_printf(pen, STYLE_KEY, "%-5s", is_old ? "old" : is_new ? "new" : "");
    Pen name = pen_take_left(pen, width);
    pen_text_tail(&name, is_old || is_new ? STYLE_BOLD : STYLE_PLAIN,
                  picker->releases->versions.items[row].name);
    pen_skip(pen, 2);
}

static void draw_facts(const Measured *version, Pen *pen)
{
    if (!version->is_done) {
        pen_glyph(pen, STYLE_DIM, GLYPH_ELLIPSIS);
        return;
    }
    if (version->trouble) {
        pen_text_tail(pen, STYLE_WARNING, version->trouble);
        return;
    }
    const ReleaseFacts *facts = &version->facts;
    struct tm local;
    char date[sizeof "2000-01-01"];
    pen_printf(pen, STYLE_PLAIN, "%8s %8" PRIu64 " file%-1s  ", text_size(facts->size).text,
               facts->files, text_plural(facts->files));
    if (localtime_r(&facts->date, &local) && strftime(date, sizeof date, "%F", &local) > 0)
        pen_text(pen, STYLE_PLAIN, date);
}

static void draw_row(void *context, size_t row, Pen pen)
{
    const Drawing *drawing = context;
    const Picker *picker = drawing->picker;
    const Pen whole = pen;
    pen_text(&pen, STYLE_PLAIN, row == picker->list.cursor ? "> " : "  ");
    picker_draw_name(picker, row, drawing->name_width, &pen);
    const Release *release = &picker->releases->versions.items[row];
    if (release->kind == RELEASE_PUBLISHED) {
        draw_facts(&(Measured){.is_done = true, .facts = release->facts}, &pen);
        pen_skip(&pen, 2);
        pen_text_head(&pen, STYLE_BOLD, release->channels);
    } else {
        pen_printf(&pen, STYLE_DIM, "%-*s ", KIND_WIDTH, release_kind_name(release->kind));
        draw_facts(&picker->measured[row], &pen);
    }
    if (row == picker->list.cursor)
        pen_restyle(whole, STYLE_CURSOR);
}

static void draw(void *state, Area area)
{
    Picker *picker = state;
    const Area title = area_take_top(&area, area.height > 1);
    list_draw(&picker->list, picker->releases->versions.count, area, draw_row,
              &(Drawing){picker, picker_name_width(picker->releases, area)});
    list_draw_title(&picker->list, title,
                    picker->releases->is_feed ? "Versions and channels in" : "Versions in",
                    picker->releases->path);
}

static void draw_status(void *state, Pen pen)
{
    const Picker *picker = state;
    if (picker->releases->versions.count == 1) {
        pen_text(&pen, STYLE_PLAIN, " This is the only version. Enter shows its files.");
        return;
    }
    pen_printf(&pen, STYLE_PLAIN, " Enter compares %s with %s",
               picker_release(picker, SIDE_OLD)->name, picker_release(picker, SIDE_NEW)->name);
    if (picker->picked[SIDE_OLD] > picker->picked[SIDE_NEW])
        pen_text(&pen, STYLE_WARNING, ", a downgrade");
    pen_text(&pen, STYLE_PLAIN, ".");
}

/* Picking the other side's version swaps the two. */
static void pick(Picker *picker, Side side)
{
    const Side other = side == SIDE_OLD ? SIDE_NEW : SIDE_OLD;
    if (picker->picked[other] == picker->list.cursor)
        picker->picked[other] = picker->picked[side];
    picker->picked[side] = picker->list.cursor;
}

static void pick_step(Picker *picker)
{
    if (picker->releases->versions.count == 1)
        return;
    picker->picked[SIDE_NEW] = MAX(picker->list.cursor, 1);
    picker->picked[SIDE_OLD] = picker->picked[SIDE_NEW] - 1;
}

static void act(void *state, KeyAction action)
{
    Picker *picker = state;
    switch (action) {
    case ACTION_PICK_OLD:
    case ACTION_PICK_NEW:
        pick(picker, action == ACTION_PICK_OLD ? SIDE_OLD : SIDE_NEW);
        break;
    case ACTION_PICK_STEP:
        pick_step(picker);
        break;
    case ACTION_PROMOTE_SCREEN:
        promoter_open(picker->screen, &picker->promoter, picker->releases->path,
                      picker->releases->versions.items[picker->list.cursor].name);
        break;
    case ACTION_ACCEPT:
        picker->accepted = true;
        screen_pop(picker->screen);
        break;
    default:
        list_act(&picker->list, action);
    }
}

bool picker_run(Picker *picker)
{
    const bool is_feed = picker->releases->is_feed;
    const ViewType type = {.keymap = is_feed ? KEYMAP_PICKER | KEYMAP_FEED : KEYMAP_PICKER,
                           .draw = draw,
                           .draw_status = draw_status,
                           .act = act};
    if (is_feed && picker->accepted) /* the review may have published */
        list_feed_again(picker);
    picker->accepted = false;
    screen_push(picker->screen, &type, picker);
    picker->job = (Job){.run = measure, .done = measured, .context = picker};
    if (picker->unmeasured > 0)
        jobs_start(&picker->screen->jobs, &picker->job);
    screen_run(picker->screen);
    jobs_drop(&picker->screen->jobs, &picker->job);
    return picker->accepted;
}
