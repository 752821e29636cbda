/* What a studio's own simple updater would miss in a script. */
#include "base/text.h"
#include "build/actions.h"

typedef enum {
    NEED_LINKS,
    NEED_FOLDERS,
    NEED_MODES,
    NEED_KEEP,
    NEED_ENCODING,
    NEED_FORMATS,
    NEED_COUNT
} Need;

typedef struct {
    size_t count;
    const char *example;
} Use;

static void count_use(Use *use, bool applies, const Action *action)
{
    if (applies && use->count++ == 0)
        use->example = action->path;
}

static void count_uses(const Draft *draft, Use uses[NEED_COUNT])
{
    const Script *script = &draft->script;
    for (size_t i = 0; i < script->actions.count; i++) {
        const Action *action = &script->actions.items[i];
        const Node *old = plan_node(draft->plan, draft->entry_of[i], SIDE_OLD);
        count_use(&uses[NEED_LINKS], action->kind == ACTION_LINK, action);
        count_use(&uses[NEED_FOLDERS],
                  action->kind == ACTION_FOLDER || action->kind == ACTION_DELETE_FOLDER, action);
        count_use(&uses[NEED_MODES],
                  !action_removes(action) && action->executable != (old && old->executable),
                  action);
        count_use(&uses[NEED_KEEP], action->kind == ACTION_KEEP, action);
        count_use(&uses[NEED_ENCODING], text_needs_encoding(action->path), action);
    }
    for (size_t i = 0; i < draft->beyond_zip.count; i++)
        count_use(&uses[NEED_FORMATS], true, &script->actions.items[draft->beyond_zip.items[i]]);
    for (size_t i = 0; i < script->members.count; i++)
        count_use(&uses[NEED_ENCODING], text_needs_encoding(script->members.items[i].path),
                  &script->members.items[i]);
}

void draft_note_vocabulary(const Draft *draft, Notes *notes)
{
    static const char *const needs[NEED_COUNT] = {
        [NEED_LINKS] = "Link, for symlinks",
        [NEED_FOLDERS] = "Folder or DeleteFolder, for empty folders",
        [NEED_MODES] = "Executable or Mode, for the executable bit",
        [NEED_KEEP] = "Keep, for player-owned files",
        [NEED_ENCODING] = "Encoded, for names that XML cannot carry",
        [NEED_FORMATS] = "PackageActions on a format other than zip",
    };
    Use uses[NEED_COUNT] = {0};
    count_uses(draft, uses);
    for (Need need = 0; need < NEED_COUNT; need++) {
        if (uses[need].count == 0)
            continue;
        char *others = string_format(" and %zu more", uses[need].count - 1);
        notes_add(notes, "beyond Add, Delete and Replace, an updater must know %s (%s%s)",
                  needs[need], uses[need].example, uses[need].count > 1 ? others : "");
        free(others);
    }
}
