/* The sign-off: totals, the heaviest changes, every decision with its reason, and the warnings. */
#include "studio/report/sign_off.h"

#include <string.h>

#include "studio/explain/findings.h"

enum {
    HEAVIEST_SHOWN = 10
};

/* With its first two cells: the action and the path. */
static SectionRow row_of(const Plan *plan, EntryId entry)
{
    const Change action = plan_action(plan, entry);
    SectionRow row = {.cells = {string_copy(change_name(action)), plan_path_text(plan, entry)}};
    if (action == CHANGE_MOVE)
        row.from = plan_path_text(plan, plan_entry(plan, entry)->partner);
    return row;
}

static void add_section(SignOff *sign_off, Section section)
{
    if (section.rows.count > 0)
        array_push(&sign_off->sections, section);
}

static void add_facts(const Report *report, uint32_t cosmetic, Notes *facts)
{
    const Tally tally = plan_tally(report->plan, ROOT_ENTRY);
    Buffer totals = {0}, stale = {0};
    report_totals(&tally, &totals);
    if (tally.stale > 0)
        buffer_printf(&stale, ", with %u stale", tally.stale);
    notes_add(facts, "Changes: %s", buffer_text(&totals));
    if (cosmetic > 0)
        notes_add(facts, "Cosmetic: %u of %u", cosmetic, tally.counted);
    notes_add(facts, "Patch: %s%s", report->plan->finished ? "" : "about ",
              text_size(tally.cost).text);
    notes_add(facts, "Reviewed: %u of %u%s", tally.reviewed, tally.counted, buffer_text(&stale));
    if (report->options.since)
        notes_add(facts, "Each change is listed only if it differs from %s, and against that",
                  since_label(report->options.since));
    notes_add(facts, "Warnings: %zu", report->warnings->count);
    buffer_free(&totals);
    buffer_free(&stale);
}

/* A package counts as one change, with what its members cost together. */
static Section list_heaviest(const Plan *plan)
{
    EntryId heaviest[HEAVIEST_SHOWN + 1];
    size_t count = 0;
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        const uint64_t cost = plan_tally(plan, id).cost;
        if (plan_entry(plan, id)->compared.member || cost == 0)
            continue;
        size_t place = count;
        for (; place > 0 && plan_tally(plan, heaviest[place - 1]).cost < cost; place--)
            heaviest[place] = heaviest[place - 1];
        heaviest[place] = id;
        count += count < HEAVIEST_SHOWN;
    }
    Section section = {.heading = "Heaviest changes",
                       .columns = {"action", "path", "cost"},
                       .ends_in_number = true};
    for (size_t i = 0; i < count; i++) {
        SectionRow row = row_of(plan, heaviest[i]);
        row.cells[2] = string_copy(text_size(plan_tally(plan, heaviest[i]).cost).text);
        array_push(&section.rows, row);
    }
    return section;
}

static char *reason_in_one_line(const Rule *rule)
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
    if (entry->decision != decision ||
        (entry->compared.object && rule == plan_rule(plan, plan_container(plan, id))))
        return false;
    return decision != DECISION_INCLUDE || (rule && rule->kind == RULE_INCLUDE && rule->reason);
}

static Section list_decided(const Plan *plan, Decision decision, const char *heading)
{
    Section section = {.heading = heading, .columns = {"action", "path", "rule", "reason"}};
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        if (!has_row(plan, id, decision))
            continue;
        const Rule *rule = plan_rule(plan, id);
        SectionRow row = row_of(plan, id);
        row.cells[2] = string_copy(rule && !rule->pattern.exact ? rule->text : "");
        row.cells[3] = reason_in_one_line(rule);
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

bool sign_off_make(const Report *report, SignOff *sign_off, Error *error)
{
    const Plan *plan = report->plan;
    const Warnings *warnings = report->warnings;
    Findings findings = {0};
    const bool ok = findings_advance(&findings, &report->explainer, SIZE_MAX, report->work, error);
    const uint32_t cosmetic = findings_count_cosmetic(&findings, 0, plan);
    findings_free(&findings);
    if (!ok)
        return false;
    for (Side side = 0; side < SIDE_COUNT; side++)
        sign_off->labels[side] = tree_label(plan->tree[side]);
    add_facts(report, cosmetic, &sign_off->facts);
    add_section(sign_off, list_heaviest(plan));
    add_section(sign_off, list_decided(plan, DECISION_EXCLUDE, "Held back"));
    add_section(sign_off, list_decided(plan, DECISION_FORCE, "Forced"));
    add_section(sign_off, list_decided(plan, DECISION_KEEP, "Player-owned"));
    add_section(sign_off, list_decided(plan, DECISION_INCLUDE, "Included, with a reason"));
    add_section(sign_off, list_remarks("Warnings", warnings->items, warnings->count));
    add_section(sign_off, list_remarks("Notes", warnings->notes.items, warnings->notes.count));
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
