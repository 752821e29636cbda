/* The files that Godot loads in place of a resource, as its .import or .remap file says. */
#include <string.h>

#include "core/base/text.h"
#include "studio/audit/reference_kinds.h"

#define SCHEME "\"res://"
#define REMAP_MOST_BYTES MIB(1)

static bool read_text(const Plan *plan, EntryId id, Side side, Buffer *text, Error *error)
{
    if (!plan_has_bytes(plan, id, side))
        return true;
    Source *file = NULL;
    const bool ok =
        plan_open_content(plan, id, side, &file, error) &&
        (file->size > REMAP_MOST_BYTES || source_append(file, 0, file->size, text, error));
    source_release(file);
    return ok || error->kind == ERROR_FORMAT;
}

static EntryId find_beneath(const Plan *plan, EntryId at, const char *path)
{
    char *names = string_copy(path);
    for (char *rest = names; rest && at != NO_ENTRY;) {
        const char *name = strsep(&rest, "/");
        at = plan_child(plan, at, name, rest != NULL);
    }
    free(names);
    return at;
}

/* The project's root is the pack, or some folder above the user. */
static EntryId resolve(const Plan *plan, EntryId user, const char *path)
{
    EntryId root = user, found = NO_ENTRY;
    do {
        root = plan_entry(plan, root)->parent;
        found = find_beneath(plan, root, path);
    } while (found == NO_ENTRY && root != ROOT_ENTRY &&
             plan_entry(plan, root)->kind == NODE_FOLDER);
    return found;
}

/* `line` is `path="res://..."`, or has a key such as path.s3tc. It is cut after the path. */
static void check_line(const Plan *plan, EntryId user, char *line, const char *other_version,
                       BrokenReferences *broken)
{
    char *quoted = text_starts_with(line, "path") ? strstr(line, SCHEME) : NULL;
    char *end = quoted ? strchr(quoted + 1, '"') : NULL;
    if (!end)
        return;
    end[1] = '\0';
    /* The build that lacks the file is then broken too. */
    if (strstr(other_version, quoted))
        return;
    end[0] = '\0';
    const EntryId needed = resolve(plan, user, quoted + strlen(SCHEME));
    if (needed != NO_ENTRY && plan_node(plan, needed, plan_target_side(plan, user)) &&
        !plan_in_target(plan, needed))
        array_push(broken, (BrokenReference){user, needed});
}

static bool check_file(const Plan *plan, EntryId id, BrokenReferences *broken, Error *error)
{
    const Side side = plan_target_side(plan, id);
    Buffer text = {0}, other = {0};
    const bool ok = read_text(plan, id, side, &text, error) &&
                    read_text(plan, id, side == SIDE_OLD ? SIDE_NEW : SIDE_OLD, &other, error);
    char *lines = string_copy(buffer_text(&text));
    for (char *rest = lines; ok && rest;)
        check_line(plan, id, strsep(&rest, "\n"), buffer_text(&other), broken);
    free(lines);
    buffer_free(&text);
    buffer_free(&other);
    return ok;
}

bool references_search_godot(const Plan *plan, BrokenReferences *broken, Work *work, Error *error)
{
    for (EntryId id = ROOT_ENTRY; (id = references_next_file(plan, id)) != NO_ENTRY;) {
        const Entry *entry = plan_entry(plan, id);
        if (entry->kind != NODE_FILE || entry->change == CHANGE_NONE)
            continue;
        const char *name = plan_name(plan, id);
        if ((text_ends_with(name, ".import") || text_ends_with(name, ".remap")) &&
            !(work_advance(work, 0, 0, error) && check_file(plan, id, broken, error)))
            return false;
    }
    return true;
}
