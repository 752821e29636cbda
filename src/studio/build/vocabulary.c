/* What a studio's own simple updater would miss in a script. */
#include "core/base/text.h"
#include "studio/build/actions.h"

typedef enum {
    EXTRA_LINKS,
    EXTRA_FOLDERS,
    EXTRA_MODES,
    EXTRA_KEEP,
    EXTRA_ENCODING,
    EXTRA_FORMATS,
    EXTRA_MAPPED,
    EXTRA_REQUIRE,
    EXTRA_COUNT
} Extra;

typedef struct {
    size_t count;
    const char *example;
} Use;

static void count_use(Use *use, bool applies, const Action *action)
{
    if (applies && use->count++ == 0)
        use->example = action->path;
}

static void count_uses(const PatchBuilder *builder, Use uses[EXTRA_COUNT])
{
    const Script *script = &builder->script;
    for (size_t i = 0; i < script->actions.count; i++) {
        const Action *action = &script->actions.items[i];
        const Node *old = plan_node(builder->plan, builder->entry_of[i], SIDE_OLD);
        count_use(&uses[EXTRA_LINKS], action->kind == ACTION_LINK, action);
        count_use(&uses[EXTRA_FOLDERS],
                  action->kind == ACTION_FOLDER || action->kind == ACTION_DELETE_FOLDER, action);
        count_use(&uses[EXTRA_MODES],
                  !action_removes(action) && action->executable != (old && old->executable),
                  action);
        count_use(&uses[EXTRA_KEEP], action->kind == ACTION_KEEP, action);
        count_use(&uses[EXTRA_ENCODING], text_needs_encoding(action->path), action);
    }
    if (script->required.count > 0)
        uses[EXTRA_REQUIRE] = (Use){script->required.count, script->required.items[0].path};
    for (size_t i = 0; i < builder->beyond_zip.count; i++)
        count_use(&uses[EXTRA_FORMATS], true, &script->actions.items[builder->beyond_zip.items[i]]);
    for (size_t i = 0; i < builder->mapped.count; i++)
        count_use(&uses[EXTRA_MAPPED], true, &script->actions.items[builder->mapped.items[i]]);
    for (size_t i = 0; i < script->members.count; i++)
        count_use(&uses[EXTRA_ENCODING], text_needs_encoding(script->members.items[i].path),
                  &script->members.items[i]);
}

void builder_note_vocabulary(const PatchBuilder *builder, Notes *notes)
{
    static const char *const extras[EXTRA_COUNT] = {
        [EXTRA_LINKS] = "Link, for symlinks",
        [EXTRA_FOLDERS] = "Folder or DeleteFolder, for empty folders",
        [EXTRA_MODES] = "Executable or Mode, for the executable bit",
        [EXTRA_KEEP] = "Keep, for player-owned files",
        [EXTRA_ENCODING] = "Encoded, for names that XML cannot carry",
        [EXTRA_FORMATS] = "PackageActions on a format other than zip",
        [EXTRA_MAPPED] = "Layout format 2, which --members uses for newer kinds of package",
        [EXTRA_REQUIRE] = "Require, for which the first release refuses the patch",
    };
    Use uses[EXTRA_COUNT] = {0};
    count_uses(builder, uses);
    for (Extra extra = 0; extra < EXTRA_COUNT; extra++) {
        if (uses[extra].count == 0)
            continue;
        char *others = string_format(" and %zu more", uses[extra].count - 1);
        notes_add(notes, "beyond Add, Delete and Replace, an updater must know %s (%s%s)",
                  extras[extra], uses[extra].example, uses[extra].count > 1 ? others : "");
        free(others);
    }
}
