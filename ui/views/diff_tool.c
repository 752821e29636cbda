#include "ui/views/diff_tool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <wordexp.h>

#include "core/io/file.h"
#include "studio/files/paths.h"
#include "ui/kit/wait.h"

typedef struct {
    const Plan *plan;
    EntryId entry;
    const char *old_name;    /* of the old side's own folder */
    char *folder;            /* absolute, so that no path looks like an option */
    char *paths[SIDE_COUNT]; /* with the entry's name, by which tools tell its type */
} Copies;

static bool make_folder(Copies *copies, Error *error)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent == '/' ? parent : P_tmpdir;
    char *folder = string_format("%s/shipdiff-XXXXXX", parent);
    if (mkdtemp(folder)) {
        copies->folder = folder;
        return true;
    }
    free(folder);
    return error_system(error, errno, "%s: cannot make a folder for the diff tool", parent);
}

/* A side that lacks the entry becomes an empty file. */
static bool copy_side(Copies *copies, Side side, Work *work, Error *error)
{
    char *folder =
        string_format("%s/%s", copies->folder, side == SIDE_OLD ? copies->old_name : "new");
    const bool is_paired = plan_counterpart(copies->plan, copies->entry).entry != NO_ENTRY;
    const EntryId named = is_paired ? change_end(copies->plan, copies->entry, side) : copies->entry;
    char *path = string_format("%s/%s", folder, plan_name(copies->plan, named));
    copies->paths[side] = path;
    Source *source = NULL;
    FileWriter writer;
    bool ok = change_open_side(copies->plan, copies->entry, side, &source, error) &&
              (mkdir(folder, S_IRWXU) == 0 || error_system(error, errno, "%s", folder)) &&
              file_create(&writer, AT_FDCWD, path, S_IRUSR, path, error);
    if (ok)
        ok = file_close(&writer, !source || source_copy(source, file_sink(&writer), work, error),
                        error);
    source_release(source);
    free(folder);
    return ok;
}

static bool make_copies(void *context, Work *work, Error *error)
{
    return make_folder(context, error) && copy_side(context, SIDE_OLD, work, error) &&
           copy_side(context, SIDE_NEW, work, error);
}

/* Also removes what the tool left there, such as swap files. */
static bool remove_copies(Copies *copies, Error *error)
{
    const bool ok = !copies->folder || path_remove_all(copies->folder, error);
    free(copies->folder);
    free(copies->paths[SIDE_OLD]);
    free(copies->paths[SIDE_NEW]);
    return ok;
}

static bool run_on_copies(BrowserState *browser, const wordexp_t *command, Error *error)
{
    const ShownSides sides = preview_sides(&browser->preview, browser->current);
    Copies copies = {.plan = sides.explainer->plan,
                     .entry = sides.entry,
                     .old_name = sides.is_candidate ? "candidate" : "old"};
    bool ok =
        wait_in_line(browser->screen, "Copying for the diff tool", make_copies, &copies, error);
    if (ok) {
        char **words = memory_zeroed(command->we_wordc + SIDE_COUNT + 1, sizeof *words);
        memcpy(words, command->we_wordv, command->we_wordc * sizeof *words);
        memcpy(words + command->we_wordc, copies.paths, sizeof copies.paths);
        ok = terminal_lend(browser->screen->terminal, words, error) ||
             error_prefix(error, "Check SHIPDIFF_DIFFTOOL");
        free(words);
    }
    Error later;
    return remove_copies(&copies, ok ? error : &later) && ok;
}

static bool run(BrowserState *browser, Error *error)
{
    if (plan_entry(browser->plan, browser->current)->kind == NODE_FOLDER)
        return error_set(error, "The diff tool takes a file, not a folder.");
    const char *setting = getenv("SHIPDIFF_DIFFTOOL");
    wordexp_t command;
    if (wordexp(setting && *setting ? setting : "vimdiff", &command, WRDE_NOCMD) != 0)
        return error_set(error, "SHIPDIFF_DIFFTOOL must be a program and its options: no shell "
                                "reads it. Put pipes and the like in a script.");
    const bool ok = command.we_wordc > 0 ? run_on_copies(browser, &command, error)
                                         : error_set(error, "SHIPDIFF_DIFFTOOL names no program.");
    wordfree(&command);
    return ok;
}

void diff_tool_run(BrowserState *browser)
{
    Error error;
    if (!run(browser, &error))
        screen_report(browser->screen, &error);
}
