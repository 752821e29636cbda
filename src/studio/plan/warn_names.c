/* Warnings that a name earns: junk, a clash with a sibling, or something that Windows forbids. */
#include <fnmatch.h>
#include <string.h>

#include "core/base/text.h"
#include "studio/plan/warning_checks.h"

typedef struct {
    const char *folded;
    EntryId entry;
} Sibling;

bool warn_is_junk(const char *name)
{
    static const char *const names[] = {"Thumbs.db", "ehthumbs.db", "desktop.ini", ".DS_Store",
                                        "__MACOSX",  ".git",        ".svn",        ".hg"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return true;
    return text_ends_with(name, ".pdb") || text_ends_with(name, ".swp") ||
           text_ends_with(name, "~") || strncmp(name, "._", 2) == 0;
}

static bool is_device_name(const char *name)
{
    static const char *const devices[] = {"CON", "PRN", "AUX", "NUL", "COM[1-9]", "LPT[1-9]"};
    char stem[5] = "";
    size_t size = strcspn(name, ".");
    while (size > 0 && name[size - 1] == ' ')
        size--;
    if (size != 3 && size != 4)
        return false;
    memcpy(stem, name, size);
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        if (fnmatch(devices[i], stem, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* Words that follow "Windows forbids", or NULL. */
static const char *windows_fault(const char *name)
{
    for (const char *byte = name; *byte; byte++)
        if ((uint8_t)*byte < ' ')
            return "a control character in a name";
    if (strpbrk(name, "<>:\"\\|?*"))
        return "any of < > : \" \\ | ? * in a name";
    if (text_ends_with(name, ".") || text_ends_with(name, " "))
        return "a dot or a space at the end of a name";
    return is_device_name(name) ? "this name, which is a device's" : NULL;
}

/* Whether anything at or beneath the entry arrives. */
static bool brings_anything(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    if (entry->kind != NODE_FOLDER || entry->child_count == 0)
        return warn_arrives(plan, id);
    for (EntryId child = entry->first_child; child < entry->first_child + entry->child_count;
         child++)
        if (brings_anything(plan, child))
            return true;
    return false;
}

static bool is_new_name(const Plan *plan, EntryId id)
{
    return plan_entry(plan, id)->node[SIDE_OLD] == NO_NODE && brings_anything(plan, id);
}

static int order_siblings(const void *left_item, const void *right_item)
{
    const Sibling *left = left_item, *right = right_item;
    const int order = strcmp(left->folded, right->folded);
    return order != 0 ? order : ORDER_OF(left->entry, right->entry);
}

/* Warns once, of the first new name among those that fold alike. */
static void warn_of_clash(const Plan *plan, const Sibling *alike, size_t count, Warnings *warnings)
{
    size_t added = 0;
    while (added < count && !is_new_name(plan, alike[added].entry))
        added++;
    const char *replaced = NULL;
    for (size_t i = 0; added < count && i < count; i++) {
        const EntryId other = alike[i].entry;
        if (strcmp(plan_name(plan, other), plan_name(plan, alike[added].entry)) == 0)
            continue;
        if (plan_in_target(plan, other)) {
            warn_at(plan, alike[added].entry, warnings,
                    string_format("collides with %s where letter case or Unicode normalisation is "
                                  "ignored, as on Windows and macOS",
                                  plan_name(plan, other)));
            return;
        }
        if (plan_entry(plan, other)->node[SIDE_OLD] != NO_NODE)
            replaced = plan_name(plan, other);
    }
    if (replaced)
        warn_at(plan, alike[added].entry, warnings,
                string_format("differs from the deleted %s only in letter case or Unicode "
                              "normalisation; an updater must delete before it adds",
                              replaced));
}

/* A move is counted at its new path, so a folder's tally does not show all that leaves it. */
static bool may_lose_files(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    return entry->node[SIDE_NEW] == NO_NODE || entry->kind == NODE_FOLDER;
}

static bool fold_alike(const Plan *plan, EntryId left, EntryId right)
{
    Buffer left_name = {0}, right_name = {0};
    text_fold(&left_name, plan_name(plan, left));
    text_fold(&right_name, plan_name(plan, right));
    const bool alike = strcmp(buffer_text(&left_name), buffer_text(&right_name)) == 0;
    buffer_free(&left_name);
    buffer_free(&right_name);
    return alike;
}

/* The old build had both names, so a player's disk may hold one file for the two. */
static void warn_of_shared_file(const Plan *plan, EntryId going, EntryId staying,
                                Warnings *warnings)
{
    const Entry *gone = plan_entry(plan, going), *other = plan_entry(plan, staying);
    if (gone->compared.member || gone->kind != other->kind || gone->node[SIDE_OLD] == NO_NODE ||
        other->node[SIDE_OLD] == NO_NODE)
        return;
    if (gone->kind == NODE_FOLDER) {
        for (EntryId inner = gone->first_child; inner < gone->first_child + gone->child_count;
             inner++)
            for (EntryId twin = other->first_child;
                 may_lose_files(plan, inner) && twin < other->first_child + other->child_count;
                 twin++)
                if (fold_alike(plan, inner, twin))
                    warn_of_shared_file(plan, inner, twin, warnings);
    } else if (!plan_in_target(plan, going) && plan_in_target(plan, staying) &&
               !plan_ships(plan, staying)) {
        char *path = plan_path_text(plan, staying);
        warn_at(plan, going, warnings,
                string_format("is one file with %s where letter case is ignored, and its delete "
                              "may take that too; force %s",
                              path, path));
        free(path);
    }
}

static void warn_of_shared_files(const Plan *plan, const Sibling *alike, size_t count,
                                 Warnings *warnings)
{
    for (size_t going = 0; going < count; going++)
        for (size_t staying = 0; may_lose_files(plan, alike[going].entry) && staying < count;
             staying++)
            if (staying != going)
                warn_of_shared_file(plan, alike[going].entry, alike[staying].entry, warnings);
}

static bool has_child_that_comes_or_goes(const Plan *plan, const Entry *folder)
{
    for (EntryId child = folder->first_child; child < folder->first_child + folder->child_count;
         child++)
        if (plan_entry(plan, child)->node[SIDE_OLD] == NO_NODE || may_lose_files(plan, child))
            return true;
    return false;
}

static void warn_of_clashes(const Plan *plan, const Entry *folder, Warnings *warnings)
{
    if (folder->child_count < 2 || !has_child_that_comes_or_goes(plan, folder))
        return;
    Arena names = {0};
    Buffer folded = {0};
    ARRAY(Sibling) siblings = {0};
    for (EntryId child = folder->first_child; child < folder->first_child + folder->child_count;
         child++) {
        buffer_truncate(&folded, 0);
        text_fold(&folded, plan_name(plan, child));
        array_push(&siblings, (Sibling){arena_copy(&names, buffer_text(&folded)), child});
    }
    array_sort(&siblings, order_siblings);
    for (size_t first = 0, end = 0; first < siblings.count; first = end) {
        while (end < siblings.count &&
               strcmp(siblings.items[end].folded, siblings.items[first].folded) == 0)
            end++;
        if (end - first == 1)
            continue;
        warn_of_clash(plan, siblings.items + first, end - first, warnings);
        warn_of_shared_files(plan, siblings.items + first, end - first, warnings);
    }
    array_free(&siblings);
    buffer_free(&folded);
    arena_free(&names);
}

/* Java and Android tell members apart by case, and their shrinkers rely on that. */
static bool minds_case(const Plan *plan, EntryId id)
{
    const EntryId package = plan_entry(plan, id)->kind == NODE_FILE ? id : plan_container(plan, id);
    const char *name = package == NO_ENTRY ? "" : plan_name(plan, package);
    return text_ends_with(name, ".jar") || text_ends_with(name, ".apk") ||
           text_ends_with(name, ".aab");
}

bool warn_of_names(const Plan *plan, Warnings *warnings, Work *work, Error *error)
{
    for (EntryId id = ROOT_ENTRY; id != NO_ENTRY;) {
        const Entry *entry = plan_entry(plan, id);
        const char *name = plan_name(plan, id);
        if (!entry->decided.listed && entry->change == CHANGE_NONE && entry->child_count == 0) {
            id = plan_next(plan, id, false);
            continue;
        }
        if (entry->child_count > 0 && !work_advance(work, 0, 0, error))
            return false;
        if (!entry->compared.object && warn_is_junk(name) && brings_anything(plan, id)) {
            warn_at(plan, id, warnings, string_copy("ships, but is likely junk"));
            id = plan_next(plan, id, false);
            continue;
        }
        const char *fault = entry->compared.member ? NULL : windows_fault(name);
        if (fault && is_new_name(plan, id))
            warn_at(plan, id, warnings, string_format("Windows forbids %s", fault));
        if (entry->child_count > 0 && !entry->opened.bundle && !minds_case(plan, id))
            warn_of_clashes(plan, entry, warnings);
        id = warn_next(plan, id);
    }
    return true;
}
