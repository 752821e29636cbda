#include "ui/model/hunk_state.h"

#include "studio/plan/hunks.h"
#include "ui/model/decide.h"

void hunk_state_free(HunkState *state)
{
    fragments_free(&state->fragments);
    hunk_map_free(&state->map);
    free(state->ships);
    *state = (HunkState){0};
}

void hunk_state_attach(HunkState *state, const Preview *preview)
{
    if (state->serial != preview->serial)
        hunk_state_free(state);
    state->serial = preview->serial;
}

bool hunk_state_follow(HunkState *state, const Plan *plan, const Preview *preview)
{
    const EntryId entry = preview->loading;
    if (!state->was_mapped && hunk_map_make(plan, entry, &preview->explanation,
                                            state->has_fragments ? &state->fragments : NULL,
                                            &state->map, &state->failure))
        state->ships = memory_zeroed(state->map.first_rows.count + 1, sizeof(bool));
    state->was_mapped = true;
    if (!state->ships)
        return false;
    const HunkChoice *choice = plan_hunks(plan, entry);
    state->recognised = !choice || hunk_map_recognise(&state->map, choice, state->ships);
    for (size_t i = 0; !choice && i < state->map.first_rows.count; i++)
        state->ships[i] = plan_entry(plan, entry)->decision != DECISION_EXCLUDE;
    return true;
}

/* The rule that decides the entry and names it, or NULL. */
static const Rule *own_rule(const Plan *plan, EntryId entry)
{
    const Rule *rule = plan_rule(plan, entry);
    return rule && plan_find_named(plan, &rule->pattern) == entry ? rule : NULL;
}

static Digest digest_of_side(const HunkState *state, Side side)
{
    const Buffer *file = &state->map.files[side];
    return digest_of_bytes(DIGEST_SHA256, buffer_text(file), file->size);
}

/* The file has just been held back, which cleared its earlier rules. This takes that hold's place.
 */
static void add_hunks_rule(const HunkState *state, Session *session, EntryId entry,
                           const HunkChoice *choice, const char *reason)
{
    RuleList *list = &session->rules.list;
    if (list->count > 0 && own_rule(session->plan, entry) == list->items[list->count - 1])
        list->count--;
    char *path = plan_path_text(session->plan, entry);
    Rule *rule = rules_add_path(&session->rules, RULE_HUNKS, path);
    free(path);
    rule->reason = reason;
    rule->hunks = *choice;
    rule->sides = SIDES_BOTH;
    rule->old_content = digest_of_side(state, SIDE_OLD);
    rule->content = digest_of_side(state, SIDE_NEW);
}

bool hunk_state_toggle(HunkState *state, Session *session, EntryId entry, size_t first, size_t end,
                       HunkOutcome *outcome, Error *error)
{
    bool any_ships = false;
    for (size_t part = first; part < end; part++)
        any_ships |= state->ships[part];
    for (size_t part = first; part < end; part++)
        state->ships[part] = !any_ships;
    if (!hunk_map_choose(&state->map, state->ships, &session->rules.strings, outcome, error))
        return false;
    const Rule *earlier = own_rule(session->plan, entry);
    const char *reason = earlier ? earlier->reason : NULL;
    const bool is_partial = outcome->choice.shipped > 0 && !outcome->is_new_file;
    EntryList targets = {0};
    array_push(&targets, entry);
    session_begin_step(session, entry);
    bool ok = decide_entries(session, &targets, outcome->is_new_file ? WISH_INCLUDE : WISH_EXCLUDE,
                             error);
    if (ok && is_partial) {
        add_hunks_rule(state, session, entry, &outcome->choice, reason);
        ok = session_decide(session, error);
    } else if (ok && reason && !outcome->is_new_file) {
        ok = decide_reason(session, &targets, reason, error);
    }
    array_free(&targets);
    return ok;
}
