/* --require: the files that a patch leaves alone, but that an install must have as OLD has them. */
#include <string.h>

#include "core/base/limits.h"
#include "studio/build/actions.h"

typedef struct {
    PatchBuilder *builder;
    Work *work;
    Pattern *patterns;
    bool *matched; /* by pattern */
    PathIndex named;
    EntryList entries; /* of the script's required files */
} Search;

/* A change that is held back leaves its file as it was, so that one may be required too. */
static bool may_be_required(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    return entry->kind == NODE_FILE && entry->node[SIDE_OLD] != NO_NODE &&
           !entry->compared.member && entry->decision != DECISION_KEEP;
}

static bool match(Search *search, const char *path)
{
    char *copy = string_copy(path);
    PathParts parts = {0};
    for (char *rest = copy; rest;)
        array_push(&parts, strsep(&rest, "/"));
    bool any = false;
    for (size_t i = 0; i < search->builder->options->required.count; i++)
        if (pattern_covers(&search->patterns[i], &parts, false))
            any = search->matched[i] = true;
    array_free(&parts);
    free(copy);
    return any;
}

static void find_files(Search *search)
{
    const Plan *plan = search->builder->plan;
    Script *script = &search->builder->script;
    for (EntryId id = ROOT_ENTRY; (id = plan_next(plan, id, true)) != NO_ENTRY;) {
        if (!may_be_required(plan, id))
            continue;
        char *path = plan_path_text(plan, id);
        if (!index_find(&search->named, path, strlen(path)) && match(search, path)) {
            array_push(&script->required, (KnownFile){.path = arena_copy(&script->strings, path)});
            array_push(&search->entries, id);
        }
        free(path);
    }
}

static bool hash_file(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Search *search = context;
    const Plan *plan = search->builder->plan;
    return tree_digest(plan->tree[SIDE_OLD],
                       plan_entry(plan, search->entries.items[index])->node[SIDE_OLD],
                       &search->builder->script.required.items[index].hash, search->work, error) &&
           work_advance(search->work, 1, 0, error);
}

static bool check_matches(const Search *search, Error *error)
{
    const RequiredPatterns *texts = &search->builder->options->required;
    for (size_t i = 0; i < texts->count; i++)
        if (!search->matched[i])
            return error_set(error,
                             "--require %s matches no file of %s that the patch leaves unchanged "
                             "and that is not player-owned; nothing was written",
                             texts->items[i], search->builder->plan->tree[SIDE_OLD]->path);
    return search->entries.count <= LIMIT_SCRIPT_ACTIONS ||
           error_set(error, "the patch would require more than the limit of %d files",
                     LIMIT_SCRIPT_ACTIONS);
}

bool builder_list_required(PatchBuilder *builder, Work *work, Error *error)
{
    const RequiredPatterns *texts = &builder->options->required;
    if (texts->count == 0)
        return true;
    Search search = {.builder = builder,
                     .work = work,
                     .patterns = memory_zeroed(texts->count, sizeof(Pattern)),
                     .matched = memory_zeroed(texts->count, sizeof(bool)),
                     .named = actions_index(&builder->script.actions)};
    bool ok = true;
    for (size_t i = 0; ok && i < texts->count; i++)
        ok = pattern_parse(texts->items[i], &search.patterns[i], error);
    if (ok)
        find_files(&search);
    work_begin(work, "hashing the required files", search.entries.count, 0);
    ok = ok && check_matches(&search, error) &&
         work_each(work, search.entries.count, hash_file, &search, error);
    for (size_t i = 0; i < texts->count; i++)
        pattern_free(&search.patterns[i]);
    free(search.patterns);
    free(search.matched);
    array_free(&search.named);
    array_free(&search.entries);
    return ok;
}
