#include "core/patch/script.h"

Action action_new(ActionKind kind, const char *path)
{
    return (Action){
        .kind = (uint8_t)kind, .path = path, .new_size = UNKNOWN_SIZE, .kept = kind == ACTION_KEEP};
}

bool action_removes(const Action *action)
{
    return action->kind == ACTION_DELETE || action->kind == ACTION_DELETE_FOLDER;
}

bool action_has_output(const Action *action)
{
    return action->kind == ACTION_ADD || action->kind == ACTION_REPLACE ||
           action->kind == ACTION_KEEP || action->kind == ACTION_PACKAGE;
}

ActionSpelling action_spelling(ActionKind kind)
{
    static const ActionSpelling spellings[ACTION_KIND_COUNT] = {
        [ACTION_ADD] = {"Add", "To"},
        [ACTION_DELETE] = {"Delete", "Where"},
        [ACTION_REPLACE] = {"Replace", "ToReplace"},
        [ACTION_KEEP] = {"Keep", "To"},
        [ACTION_LINK] = {"Link", "To"},
        [ACTION_FOLDER] = {"Folder", "To"},
        [ACTION_DELETE_FOLDER] = {"DeleteFolder", "Where"},
        [ACTION_MODE] = {"Mode", "Where"},
        [ACTION_PACKAGE] = {"PackageActions", "Package"},
    };
    return spellings[kind];
}

const char *tree_digest_spelling(TreeRole role)
{
    static const char *const spellings[TREE_ROLE_COUNT] = {
        [TREE_OLD] = "OldTree", [TREE_NEW] = "NewTree", [TREE_TARGET] = "TargetTree"};
    return spellings[role];
}

void script_note_absent_members(const Script *script, const bool *absent, Notes *notes)
{
    for (size_t i = 0; i < script->actions.count; i++) {
        const Action *package = &script->actions.items[i];
        for (size_t j = package->first_member; j < package->first_member + package->member_count;
             j++) {
            const Action *member = &script->members.items[j];
            if (absent[j] && member->kind != ACTION_ADD && !member->forced)
                notes_add(notes, "line %u: there is no %s in %s to %s", member->line, member->path,
                          package->path,
                          action_removes(member) ? "delete" : "replace, so it is added");
        }
    }
}

void script_free(Script *script)
{
    array_free(&script->actions);
    array_free(&script->members);
    array_free(&script->required);
    arena_free(&script->strings);
}
