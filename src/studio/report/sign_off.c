/* The sign-off: totals, the heaviest changes, every decision with its reason, and the warnings. */
#include "studio/report/sign_off.h"

#include <string.h>

#include "studio/build/digests.h"
#include "studio/explain/findings.h"
#include "studio/pair/pairs.h"
#include "studio/plan/estimate.h"
#include "studio/plan/hunks.h"
#include "studio/report/sign_off_parts.h"

enum {
    HEAVIEST_SHOWN = 10
};

typedef struct {
    EntryId entry;
    const MovedFolder *folder; /* that stands for it, or NULL */
    Tally tally;
} Weight;

SectionRow sign_off_row(const Plan *plan, EntryId entry, const MovedFolder *folder)
{
    const Change action = plan_action(plan, entry);
    SectionRow row = {.cells = {string_copy(change_name(action))}};
    if (folder) {
        char *to = moved_folder_path(plan, folder->to);
        row.cells[SECTION_PATH_COLUMN] = string_format("%s (%u files)", to, folder->files);
        row.from = moved_folder_path(plan, folder->from);
        free(to);
        return row;
    }
    row.cells[SECTION_PATH_COLUMN] = plan_path_text(plan, entry);
    if (action == CHANGE_MOVE)
        row.from = plan_path_text(plan, plan_entry(plan, entry)->partner);
    return row;
}

void sign_off_add(SignOff *sign_off, Section section)
{
    if (section.rows.count > 0)
        array_push(&sign_off->sections, section);
}

static void add_facts(const Report *report, uint32_t cosmetic, uint32_t pairs, Notes *facts)
{
    const Tally tally = plan_tally(report->plan, ROOT_ENTRY);
    Buffer totals = {0}, stale = {0};
    report_totals(&tally, &totals);
    if (tally.stale > 0)
        buffer_printf(&stale, ", with %u stale", tally.stale);
    notes_add(facts, "Changes: %s", buffer_text(&totals));
    if (pairs > 0)
        notes_add(facts, "Renamed and edited: %u, counted above as both added and deleted", pairs);
    if (cosmetic > 0)
        notes_add(facts, "Cosmetic: %u of %u", cosmetic, tally.counted);
    notes_add(facts, "Patch: %s",
              estimate_long(&tally, report->plan->finished ? "" : "about ").text);
    notes_add(facts, "Reviewed: %u of %u%s", tally.reviewed, tally.counted, buffer_text(&stale));
    if (tally.rejected > 0)
        notes_add(facts, "Rejected, but not held back: %u", tally.rejected);
    if (report->options.since)
        notes_add(facts, "Each change is listed only if it differs from %s, and against that",
                  since_label(report->options.since));
    notes_add(facts, "Warnings: %zu", report->warnings->count);
    buffer_free(&totals);
    buffer_free(&stale);
}

static uint64_t weight_of(const Weight *weight)
{
    return weight->tally.cost + weight->tally.may_add;
}

/* A package counts as one change, with what its members cost together. So does a moved folder. */
static Section list_heaviest(const Plan *plan)
{
    MovedFolders folders = moved_folders_find(plan, plan_ships);
    Weight heaviest[HEAVIEST_SHOWN + 1];
    size_t count = 0;
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        const MovedFolder *folder =
            plan_ships(plan, id) ? moved_folder_of(&folders, plan, id) : NULL;
        const Weight weight = {id, folder,
                               folder ? (Tally){.cost = folder->cost, .may_save = folder->may_save}
                                      : plan_tally(plan, id)};
        if (plan_entry(plan, id)->compared.member || weight.tally.cost == 0 ||
            (folder && folder->first != id))
            continue;
        size_t place = count;
        for (; place > 0 && weight_of(&heaviest[place - 1]) < weight_of(&weight); place--)
            heaviest[place] = heaviest[place - 1];
        heaviest[place] = weight;
        count += count < HEAVIEST_SHOWN;
    }
    Section section = {.heading = "Heaviest changes",
                       .columns = {"action", "path", "cost"},
                       .ends_in_number = true};
    for (size_t i = 0; i < count; i++) {
        SectionRow row = sign_off_row(plan, heaviest[i].entry, heaviest[i].folder);
        row.cells[2] = string_copy(estimate_long(&heaviest[i].tally, "").text);
        array_push(&section.rows, row);
    }
    array_free(&folders);
    return section;
}

char *sign_off_reason(const Rule *rule)
{
    char *reason = string_copy(rule && rule->reason ? rule->reason : "");
    for (char *line_end = reason; (line_end = strchr(line_end, '\n'));)
        *line_end = ' ';
    return reason;
}

/*
 * A bundle's row stands for the objects that follow its rule. What ships although the rule over it
 * is no include, as the members of a forced package do, is not included for that rule's reason.
 */
static bool has_row(const Plan *plan, EntryId id, Decision decision)
{
    const Entry *entry = plan_entry(plan, id);
    const Rule *rule = plan_rule(plan, id);
    if (plan_hunks(plan, id))
        return decision == DECISION_EXCLUDE;
    if (entry->decision != decision ||
        (entry->compared.object && rule == plan_rule(plan, plan_container(plan, id))))
        return false;
    return decision != DECISION_INCLUDE || (rule && rule->kind == RULE_INCLUDE && rule->reason);
}

static char *describe_rule(const Plan *plan, EntryId id)
{
    const Rule *rule = plan_rule(plan, id);
    if (!plan_hunks(plan, id))
        return string_copy(rule && !rule->pattern.exact ? rule->text : "");
    char *count = hunks_describe(&rule->hunks);
    char *text = string_format("ships %s", count);
    free(count);
    return text;
}

static Section list_decided(const Plan *plan, Decision decision, const char *heading)
{
    Section section = {.heading = heading, .columns = {"action", "path", "rule", "reason"}};
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        if (!has_row(plan, id, decision))
            continue;
        const Rule *rule = plan_rule(plan, id);
        SectionRow row = sign_off_row(plan, id, NULL);
        row.cells[2] = describe_rule(plan, id);
        row.cells[3] = sign_off_reason(rule);
        row.flag = plan_entry(plan, id)->decided.stale ? "stale" : NULL;
        array_push(&section.rows, row);
    }
    return section;
}

static Section list_remarks(const char *heading, const Warning *items, size_t count)
{
    Section section = {.heading = heading};
    for (size_t i = 0; i < count; i++)
        array_push(&section.rows, (SectionRow){.cells = {string_copy(items[i].text)}});
    return section;
}

static Section list_required(const Plan *plan)
{
    Section section = {.heading = "Required unchanged"};
    for (size_t i = 0; i < plan->required.count; i++)
        array_push(&section.rows, (SectionRow){.cells = {string_copy(plan->required.items[i])}});
    return section;
}

static bool count_pairs(Plan *plan, uint32_t *count, Work *work, Error *error)
{
    const bool ok = pairs_find(plan, work, error);
    for (EntryId id = ROOT_ENTRY; id < plan->counterparts.count; id++) {
        const EntryId other = plan_counterpart(plan, id).entry;
        *count += other != NO_ENTRY && plan_entry(plan, id)->change == CHANGE_ADD &&
                  plan_ships(plan, id) && plan_ships(plan, other);
    }
    array_free(&plan->counterparts);
    return ok;
}

/* What was found outweighs what a patch states, but a difference is worth stressing. */
static SectionRow row_of_digest(const char *name, const Digest *found, const Digest *stated)
{
    const Digest *digest = found->kind != DIGEST_NONE ? found : stated;
    const bool differs = stated->kind != DIGEST_NONE && !digest_equal(digest, stated);
    return (SectionRow){
        .cells = {string_copy(name),
                  string_copy(digest->kind != DIGEST_NONE ? digest_hex(digest).text : "unknown")},
        .flag = differs ? "the patch states another" : NULL};
}

static Section list_digests(const PlanDigests *digests)
{
    static const char *const names[TREE_ROLE_COUNT] = {
        [TREE_OLD] = "old tree", [TREE_NEW] = "new tree", [TREE_TARGET] = "target"};
    Section section = {.heading = "Digests", .columns = {"of", "SHA-256"}};
    array_push(&section.rows, row_of_digest("changes", &digests->changes, &(Digest){0}));
    for (TreeRole role = 0; role < TREE_ROLE_COUNT; role++)
        array_push(&section.rows,
                   row_of_digest(names[role], &digests->found.of[role], &digests->stated.of[role]));
    return section;
}

bool sign_off_make(const Report *report, SignOff *sign_off, Error *error)
{
    const Plan *plan = report->plan;
    const Warnings *warnings = report->warnings;
    Findings findings = {0};
    const bool ok = findings_advance(&findings, &report->explainer, SIZE_MAX, report->work, error);
    const uint32_t cosmetic = findings_count_cosmetic(&findings, 0, plan);
    findings_free(&findings);
    PlanDigests digests = {0};
    uint32_t pairs = 0;
    if (!ok || !count_pairs(report->plan, &pairs, report->work, error) ||
        !plan_digests(plan, &digests, report->work, error))
        return false;
    for (Side side = 0; side < SIDE_COUNT; side++)
        sign_off->labels[side] = tree_label(plan->tree[side]);
    add_facts(report, cosmetic, pairs, &sign_off->facts);
    sign_off_add(sign_off, list_digests(&digests));
    sign_off_add(sign_off, sign_off_reviewers(plan));
    sign_off_add(sign_off, sign_off_rejected(plan));
    sign_off_add(sign_off, sign_off_stale(plan));
    sign_off_add(sign_off, list_heaviest(plan));
    sign_off_add(sign_off, list_decided(plan, DECISION_EXCLUDE, "Held back"));
    sign_off_add(sign_off, list_decided(plan, DECISION_FORCE, "Forced"));
    sign_off_add(sign_off, list_decided(plan, DECISION_KEEP, "Player-owned"));
    sign_off_add(sign_off, list_required(plan));
    sign_off_add(sign_off, list_decided(plan, DECISION_INCLUDE, "Included, with a reason"));
    sign_off_add(sign_off, list_remarks("Warnings", warnings->items, warnings->count));
    sign_off_add(sign_off, list_remarks("Notes", warnings->notes.items, warnings->notes.count));
    sign_off_add(sign_off, sign_off_unreviewed(plan));
    return true;
}

static void free_row(SectionRow *row)
{
    for (size_t column = 0; column < SECTION_MOST_COLUMNS; column++)
        free(row->cells[column]);
    free(row->from);
}

void sign_off_free(SignOff *sign_off)
{
    for (size_t i = 0; i < sign_off->sections.count; i++) {
        Section *section = &sign_off->sections.items[i];
        for (size_t row = 0; row < section->rows.count; row++)
            free_row(&section->rows.items[row]);
        array_free(&section->rows);
    }
    array_free(&sign_off->sections);
    notes_free(&sign_off->facts);
    *sign_off = (SignOff){0};
}
