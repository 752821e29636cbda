#include "studio/view/code/outline.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/base/text.h"
#include "studio/view/code/listing.h"

#define CUT_MARK ", ..."

enum {
    MOST_NAMED = 3,
    MOST_NAMES_BYTES = 56,
    FULL_LINE_BYTES = 100 /* no clause begins after this */
};

typedef enum {
    VERB_CHANGED,
    VERB_ADDED,
    VERB_REMOVED,
    VERB_COUNT
} Verb;

typedef ARRAY(const char *) Names;

typedef struct {
    Names by_kind[ITEM_KIND_COUNT][VERB_COUNT];
    bool differs[SECTION_DATA + 1];
    int64_t growth[SECTION_DATA + 1];
    bool gives_names;
} Survey;

static bool begin_clause(Buffer *out)
{
    if (out->size >= FULL_LINE_BYTES) {
        buffer_append_text(out, text_ends_with(buffer_text(out), CUT_MARK) ? "" : CUT_MARK);
        return false;
    }
    buffer_append_text(out, out->size > 0 ? ", " : "");
    return true;
}

static void append_count(Buffer *out, size_t count, ItemKind kind)
{
    if (kind == ITEM_LIBRARY && count != 1)
        buffer_printf(out, "%zu dependencies", count);
    else
        buffer_printf(out, "%zu %s%s", count, item_kind_noun(kind), text_plural(count));
}

void outline_program(const Program *program, Buffer *out)
{
    static const ItemKind counted[] = {ITEM_MEMBER, ITEM_LIBRARY, ITEM_EXPORT};
    size_t counts[ITEM_KIND_COUNT] = {0};
    bool has_version = false;
    for (size_t i = 0; i < program->items.count; i++) {
        const Item *item = &program->items.items[i];
        counts[item->kind]++;
        if (item->kind == ITEM_HEADER && item->part == 0 &&
            (strcmp(item->name, "format") == 0 || strcmp(item->name, "processor") == 0))
            buffer_printf(out, "%s%s", out->size > 0 ? " for " : "", item->value);
        if (item->kind == ITEM_VERSION && !has_version && text_ends_with(item->name, "version")) {
            buffer_printf(out, ", version %s", item->value);
            has_version = true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(counted); i++)
        if (counts[counted[i]] > 0 && begin_clause(out))
            append_count(out, counts[counted[i]], counted[i]);
}

static void survey_change(Survey *survey, const ItemChange *change)
{
    const Item *old = change->sides[SIDE_OLD], *new = change->sides[SIDE_NEW];
    const Item *item = item_change_item(change);
    Names *found = &survey->by_kind[item->kind][!old   ? VERB_ADDED
                                                : !new ? VERB_REMOVED
                                                       : VERB_CHANGED];
    array_push(found, item->name);
    if (item->kind == ITEM_SECTION && item->role <= SECTION_DATA && item->bytes) {
        survey->differs[item->role] = true;
        survey->growth[item->role] +=
            (int64_t)(new ? new->size : 0) - (int64_t)(old ? old->size : 0);
    }
}

/* A universal file has each change once for each processor. */
static void drop_repeats(Names *names)
{
    size_t kept = 0;
    array_sort(names, order_texts);
    for (size_t i = 0; i < names->count; i++)
        if (kept == 0 || strcmp(names->items[kept - 1], names->items[i]) != 0)
            names->items[kept++] = names->items[i];
    names->count = kept;
}

/* Without parameters, and only if all of them fit. */
static void append_names(const Names *found, Buffer *out)
{
    Buffer names = {0};
    for (size_t i = 0; found->count <= MOST_NAMED && i < found->count; i++) {
        const size_t size = strcspn(found->items[i] + (found->items[i][0] == '('), "(");
        buffer_append_text(&names, i > 0 ? ", " : "");
        buffer_append(&names, found->items[i], size + (found->items[i][0] == '('));
    }
    if (names.size > 0 && names.size <= MOST_NAMES_BYTES)
        buffer_printf(out, " (%s)", buffer_text(&names));
    buffer_free(&names);
}

static void tell_kind(const Survey *survey, ItemKind kind, Buffer *out)
{
    static const char *const verbs[VERB_COUNT] = {"changed", "added", "removed"};
    bool has_noun = false;
    for (Verb verb = 0; verb < VERB_COUNT; verb++) {
        const Names *found = &survey->by_kind[kind][verb];
        if (found->count == 0 || !begin_clause(out))
            continue;
        if (has_noun)
            buffer_printf(out, "%zu", found->count);
        else
            append_count(out, found->count, kind);
        buffer_printf(out, " %s", verbs[verb]);
        if (survey->gives_names)
            append_names(found, out);
        has_noun = true;
    }
}

/* An edited string is one removed and one added. */
static void tell_strings(const Survey *survey, Buffer *out)
{
    const size_t added = survey->by_kind[ITEM_STRING][VERB_ADDED].count;
    const size_t removed = survey->by_kind[ITEM_STRING][VERB_REMOVED].count;
    if (added + removed == 0 || !begin_clause(out))
        return;
    append_count(out, MAX(added, removed), ITEM_STRING);
    buffer_append_text(out, removed == 0 ? " added" : added == 0 ? " removed" : " changed");
}

static void tell_role(const Survey *survey, SectionRole role, const char *noun, Buffer *out)
{
    const int64_t growth = survey->growth[role];
    if (!survey->differs[role] || !begin_clause(out))
        return;
    if (growth == 0)
        buffer_printf(out, "%s changed", noun);
    else
        buffer_printf(out, "%s %s by %s", noun, growth > 0 ? "grew" : "shrank",
                      text_size((uint64_t)imaxabs(growth)).text);
}

static bool has_any(const Survey *survey, ItemKind kind)
{
    const Names *counts = survey->by_kind[kind];
    return counts[VERB_CHANGED].count + counts[VERB_ADDED].count + counts[VERB_REMOVED].count > 0;
}

static bool tell_stated_version(const ProgramChanges *changes, Buffer *out)
{
    for (size_t i = 0; i < changes->items.count; i++) {
        const Item *old = changes->items.items[i].sides[SIDE_OLD];
        const Item *new = changes->items.items[i].sides[SIDE_NEW];
        if (old && new &&new->kind == ITEM_VERSION && text_ends_with(new->name, "version")) {
            buffer_printf(out, "version %s became %s", old->value, new->value);
            return true;
        }
    }
    return false;
}

/* The one that the most strings have. */
static void tell_version_in_strings(const Renumberings *all, Buffer *out)
{
    const Renumbering *best = NULL;
    for (size_t at = 0, run = 0, longest = 0; at < all->count; at += run) {
        run = renumberings_run(all, at);
        if (run > longest && renumbering_is_version(&all->items[at])) {
            longest = run;
            best = &all->items[at];
        }
    }
    if (best)
        renumbering_describe(best, out);
}

static void tell_all(const ProgramChanges *changes, const Survey *survey, Buffer *out)
{
    static const ItemKind order[] = {ITEM_MEMBER, ITEM_LIBRARY, ITEM_FUNCTION, ITEM_IMPORT,
                                     ITEM_EXPORT};
    if (!tell_stated_version(changes, out)) {
        tell_version_in_strings(&changes->renumberings, out);
        tell_kind(survey, ITEM_VERSION, out);
    }
    for (size_t i = 0; i < COUNT_OF(order); i++)
        tell_kind(survey, order[i], out);
    if (!has_any(survey, ITEM_FUNCTION) || !changes->programs[SIDE_NEW]->has_symbols)
        tell_role(survey, SECTION_CODE, "code", out);
    tell_strings(survey, out);
    tell_kind(survey, ITEM_HEADER, out);
    if (!survey->differs[SECTION_CODE] && !has_any(survey, ITEM_STRING) &&
        !has_any(survey, ITEM_VERSION))
        tell_role(survey, SECTION_DATA, "data", out);
    if (out->size == 0)
        tell_kind(survey, ITEM_SECTION, out);
    if (out->size == 0 && changes->tables.count > 0)
        buffer_append_text(out, "tables of symbols, addresses or debug data changed");
    if (changes->other_bytes)
        buffer_append_text(out, "headers, addresses, padding or the order of strings changed");
    if (out->size == 0)
        tell_kind(survey, ITEM_STAMP, out);
}

void outline_changes(const ProgramChanges *changes, Buffer *out)
{
    Survey survey = {.gives_names = true};
    for (size_t i = 0; i < changes->items.count; i++)
        survey_change(&survey, &changes->items.items[i]);
    for (ItemKind kind = 0; kind < ITEM_KIND_COUNT; kind++)
        for (Verb verb = 0; verb < VERB_COUNT; verb++)
            drop_repeats(&survey.by_kind[kind][verb]);
    tell_all(changes, &survey, out);
    /* Where not all fits, the counts matter more than the names. */
    if (text_ends_with(buffer_text(out), CUT_MARK)) {
        survey.gives_names = false;
        buffer_truncate(out, 0);
        tell_all(changes, &survey, out);
    }
    for (ItemKind kind = 0; kind < ITEM_KIND_COUNT; kind++)
        for (Verb verb = 0; verb < VERB_COUNT; verb++)
            array_free(&survey.by_kind[kind][verb]);
}
