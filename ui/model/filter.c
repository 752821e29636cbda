#include "ui/model/filter.h"

#include <fnmatch.h>
#include <string.h>

#include "core/base/text.h"
#include "studio/plan/hunks.h"
#include "ui/model/joins.h"
#include "ui/model/walk.h"

static bool take_keyword(Filter *filter, const char *word)
{
    const struct {
        const char *word;
        unsigned *set;
        unsigned member;
    } keywords[] = {
        {"add", &filter->actions, CHANGE_ADD},
        {"delete", &filter->actions, CHANGE_DELETE},
        {"replace", &filter->actions, CHANGE_REPLACE},
        {"move", &filter->actions, CHANGE_MOVE},
        {"mode", &filter->actions, CHANGE_MODE},
        {"included", &filter->decisions, DECISION_INCLUDE},
        {"held", &filter->decisions, DECISION_EXCLUDE},
        {"forced", &filter->decisions, DECISION_FORCE},
        {"kept", &filter->decisions, DECISION_KEEP},
        {"reviewed", &filter->states, STATE_REVIEWED},
        {"unreviewed", &filter->states, STATE_UNREVIEWED},
        {"rejected", &filter->states, STATE_REJECTED},
        {"stale", &filter->states, STATE_STALE},
        {"warned", &filter->states, STATE_WARNED},
        {"cosmetic", &filter->states, STATE_COSMETIC},
        {"pair", &filter->states, STATE_PAIRED},
    };
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strcmp(word, keywords[i].word) == 0) {
            *keywords[i].set |= 1U << keywords[i].member;
            return true;
        }
    return false;
}

void filter_set(Filter *filter, const char *typed)
{
    filter_free(filter);
    Buffer folded = {0};
    text_fold(&folded, typed);
    for (const char *at = buffer_text(&folded); *(at += strspn(at, " "));) {
        const bool quoted = *at == '"';
        const size_t size = strcspn(at + quoted, quoted ? "\"" : " ");
        char *word = string_copy_bytes(at + quoted, size);
        at += quoted + size;
        at += *at != '\0';
        if (quoted || !take_keyword(filter, word))
            notes_add(&filter->texts, "%s", word);
        free(word);
        if (!filter->typed)
            filter->typed = string_copy(typed);
    }
    buffer_free(&folded);
}

void filter_free(Filter *filter)
{
    free(filter->typed);
    notes_free(&filter->texts);
    memset(filter, 0, sizeof *filter);
}

static void fold_folders(const Plan *plan, EntryId entry, Buffer *out)
{
    if (entry != ROOT_ENTRY) {
        fold_folders(plan, walk_parent(plan, entry), out);
        text_fold(out, plan_name(plan, entry));
    }
    buffer_append_byte(out, '/');
}

static bool path_matches(const Filter *filter, const Plan *plan, EntryId entry, FoldedPath *path)
{
    if (path->parent_size == 0 || path->parent != walk_parent(plan, entry)) {
        path->parent = walk_parent(plan, entry);
        buffer_truncate(&path->text, 0);
        fold_folders(plan, path->parent, &path->text);
        path->parent_size = path->text.size;
    }
    buffer_truncate(&path->text, path->parent_size);
    text_fold(&path->text, plan_name(plan, entry));
    const char *whole = buffer_text(&path->text);
    bool matches = true;
    for (size_t i = 0; matches && i < filter->texts.count; i++) {
        const char *text = filter->texts.items[i];
        matches = strstr(whole, text) ||
                  (strpbrk(text, "*?[\\") && fnmatch(text, whole + path->parent_size, 0) == 0);
    }
    return matches;
}

static bool allows(unsigned set, unsigned member)
{
    return set == 0 || (set & 1U << member);
}

/* The patch has a pair as an add and a delete, so either word finds it. */
static bool allows_action(const Filter *filter, const Plan *plan, EntryId line)
{
    if (filter->actions == 0)
        return true;
    if (join_other_end(plan, line) != NO_ENTRY && !plan_counterpart(plan, line).by_path)
        return allows(filter->actions, CHANGE_ADD) || allows(filter->actions, CHANGE_DELETE);
    return allows(filter->actions, walk_action(plan, line));
}

static unsigned states_of(const Plan *plan, EntryId line)
{
    const EntryId other = join_other_end(plan, line);
    const DecidedFlags own = plan_entry(plan, line)->decided;
    const DecidedFlags far = other != NO_ENTRY ? plan_entry(plan, other)->decided : own;
    const bool is_paired =
        plan_counterpart(plan, line).entry != NO_ENTRY || join_around(plan, line) != NO_ENTRY;
    const bool is_rejected = plan_mark(plan, line) == MARK_REJECTED ||
                             (other != NO_ENTRY && plan_mark(plan, other) == MARK_REJECTED);
    const FilterState judged = own.reviewed && far.reviewed ? STATE_REVIEWED : STATE_UNREVIEWED;
    return 1U << (is_rejected ? STATE_REJECTED : judged) |
           (own.stale || far.stale ? 1U << STATE_STALE : 0) | (is_paired ? 1U << STATE_PAIRED : 0);
}

bool filter_matches(const Filter *filter, const Plan *plan, EntryId entry, unsigned found_states,
                    FoldedPath *path)
{
    entry = walk_line_of(plan, entry);
    const Entry *found = plan_entry(plan, entry);
    const unsigned states = filter->states ? states_of(plan, entry) | found_states : 0;
    const bool is_decided_so =
        allows(filter->decisions, found->decision) ||
        (plan_hunks(plan, entry) && allows(filter->decisions, DECISION_EXCLUDE));
    if (!allows_action(filter, plan, entry) || !is_decided_so || (filter->states & ~states))
        return false;
    if (filter->texts.count == 0 || path_matches(filter, plan, entry, path))
        return true;
    const EntryId other = walk_other_end(plan, entry);
    return other != NO_ENTRY && path_matches(filter, plan, other, path);
}
