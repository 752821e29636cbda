/* The libraries without which an ELF or PE file does not load. */
#include <ctype.h>
#include <string.h>

#include "core/base/text.h"
#include "core/io/path.h"
#include "studio/audit/reference_kinds.h"
#include "studio/formats/executable.h"

static bool is_elf_name(const char *name)
{
    return text_ends_with(name, ".so") || strstr(name, ".so.");
}

/* A plug-in may import from the program that loads it. */
static bool is_pe_name(const char *name)
{
    return text_ends_with(name, ".dll") || text_ends_with(name, ".exe");
}

static void mention(Mentions *mentions, EntryId id, Side side, const char *name)
{
    char *copy = arena_copy(&mentions->names, name);
    if (is_pe_name(name))
        for (char *letter = copy; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
    array_push(&mentions->list, (Mention){.name = copy, .entry = id, .side = side});
}

static bool read_offers(const Plan *plan, EntryId id, Side side, Mentions *mentions, Work *work,
                        Error *error)
{
    (void)work, (void)error;
    const char *name = plan_name(plan, id);
    if (is_elf_name(name) || is_pe_name(name))
        mention(mentions, id, side, name);
    return true;
}

/* Programs name libfoo.so.1, which is a link to libfoo.so.1.2. */
static bool read_link(const Plan *plan, EntryId id, Side side, Mentions *mentions, Error *error)
{
    Buffer target = {0};
    const bool ok =
        tree_read_link(plan->tree[side], plan_entry(plan, id)->node[side], &target, error);
    if (ok)
        mention(mentions, id, side, path_leaf(buffer_text(&target)));
    buffer_free(&target);
    return ok;
}

static bool read_needs(const Plan *plan, EntryId id, Side side, Mentions *mentions, Work *work,
                       Error *error)
{
    if (plan_entry(plan, id)->kind == NODE_LINK)
        return !is_elf_name(plan_name(plan, id)) || read_link(plan, id, side, mentions, error);
    uint8_t start[4];
    Source *file = NULL;
    ExecutableLibraries libraries = {0};
    const bool ok = plan_open_content(plan, id, side, &file, error) &&
                    source_read(file, 0, start, sizeof start, error) &&
                    (!executable_has_signature(start) ||
                     executable_list_libraries(file, &libraries, work, error));
    for (size_t i = 0; ok && i < libraries.needed.count; i++)
        mention(mentions, id, side, path_leaf(libraries.needed.items[i]));
    executable_libraries_free(&libraries);
    source_release(file);
    return ok;
}

/* Windows looks beside the program; a library may be loaded by a program anywhere. */
static bool can_use(const Plan *plan, EntryId user, EntryId library)
{
    if (text_ends_with(plan_name(plan, user), ".exe"))
        return plan_entry(plan, user)->parent == plan_entry(plan, library)->parent;
    return user != library && plan_container(plan, user) == plan_container(plan, library);
}

bool references_search_libraries(const Plan *plan, BrokenReferences *broken, Work *work,
                                 Error *error)
{
    static const ReferenceKind kind = {.read_offers = read_offers,
                                       .read_needs = read_needs,
                                       .offers_by_name = true,
                                       .can_use = can_use};
    return references_search(plan, &kind, broken, work, error);
}
