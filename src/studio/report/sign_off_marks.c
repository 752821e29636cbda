/* The sign-off's sections on who looked at what, and on what nobody has accepted. */
#include <string.h>

#include "studio/report/sign_off_parts.h"

typedef struct {
    const char *name;         /* or NULL */
    const char *first, *last; /* the times of the marks, or NULL */
    uint32_t marks[MARK_STALE + 1];
} Reviewer;

typedef ARRAY(Reviewer) Reviewers;

/* As the tally counts: a package through its members, but a bundle and a held move once. */
static bool is_counted(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    const Tally tally = plan_tally(plan, id);
    if (entry->compared.object || tally.counted == 0)
        return false;
    return entry->package != PACKAGE_OPEN || entry->opened.bundle || tally.lines == 1;
}

static const char *or_nothing(const char *text)
{
    return text ? text : "";
}

static Reviewer *find_reviewer(Reviewers *reviewers, const char *name)
{
    for (size_t i = 0; i < reviewers->count; i++)
        if (strcmp(or_nothing(reviewers->items[i].name), or_nothing(name)) == 0)
            return &reviewers->items[i];
    array_push(reviewers, (Reviewer){.name = name});
    return &reviewers->items[reviewers->count - 1];
}

static void count_mark(Reviewer *reviewer, Mark mark, const char *at)
{
    reviewer->marks[mark]++;
    if (at && (!reviewer->first || strcmp(at, reviewer->first) < 0))
        reviewer->first = at;
    if (at && (!reviewer->last || strcmp(at, reviewer->last) > 0))
        reviewer->last = at;
}

static int order_by_name(const void *left, const void *right)
{
    return strcmp(or_nothing(((const Reviewer *)left)->name),
                  or_nothing(((const Reviewer *)right)->name));
}

static SectionRow row_of_reviewer(const Reviewer *reviewer)
{
    return (SectionRow){.cells = {
                            string_copy(reviewer->name ? reviewer->name : "(not named)"),
                            string_copy(or_nothing(reviewer->first)),
                            string_copy(or_nothing(reviewer->last)),
                            string_format("%u", reviewer->marks[MARK_REVIEWED]),
                            string_format("%u", reviewer->marks[MARK_REJECTED]),
                            string_format("%u", reviewer->marks[MARK_STALE]),
                        }};
}

Section sign_off_reviewers(const Plan *plan)
{
    Reviewers reviewers = {0};
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        const Rule *rule = plan_mark_rule(plan, id);
        if (rule && is_counted(plan, id))
            count_mark(find_reviewer(&reviewers, rule->by), plan_mark(plan, id), rule->at);
    }
    array_sort(&reviewers, order_by_name);
    Section section = {.heading = "Reviewers",
                       .columns = {"name", "first", "last", "reviewed", "rejected", "stale"}};
    for (size_t i = 0; i < reviewers.count; i++)
        array_push(&section.rows, row_of_reviewer(&reviewers.items[i]));
    array_free(&reviewers);
    return section;
}

static SectionRow row_with_rule(const Plan *plan, EntryId id, const Rule *rule)
{
    SectionRow row = sign_off_row(plan, id, NULL);
    row.cells[2] = string_copy(or_nothing(rule ? rule->by : NULL));
    row.cells[3] = string_copy(or_nothing(rule ? rule->at : NULL));
    row.cells[4] = sign_off_reason(rule);
    return row;
}

Section sign_off_rejected(const Plan *plan)
{
    Section section = {.heading = "Rejected", .columns = {"action", "path", "by", "at", "reason"}};
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        if (plan_mark(plan, id) != MARK_REJECTED || !is_counted(plan, id))
            continue;
        SectionRow row = row_with_rule(plan, id, plan_mark_rule(plan, id));
        row.flag = plan_tally(plan, id).rejected > 0 ? "still ships" : NULL;
        array_push(&section.rows, row);
    }
    return section;
}

Section sign_off_stale(const Plan *plan)
{
    Section section = {.heading = "Stale", .columns = {"action", "path", "by", "at", "reason"}};
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        const bool by_mark = plan_mark(plan, id) == MARK_STALE;
        if (!plan_entry(plan, id)->decided.stale && !(by_mark && is_counted(plan, id)))
            continue;
        const Rule *rule = by_mark ? plan_mark_rule(plan, id) : plan_rule(plan, id);
        SectionRow row = row_with_rule(plan, id, rule);
        row.flag = rule ? rule_kind_name(rule->kind) : NULL;
        array_push(&section.rows, row);
    }
    return section;
}

static bool is_unreviewed(const Plan *plan, EntryId id)
{
    return is_counted(plan, id) && plan_tally(plan, id).unreviewed > 0;
}

Section sign_off_unreviewed(const Plan *plan)
{
    Section section = {.heading = "Not reviewed", .columns = {"action", "path"}};
    MovedFolders folders = moved_folders_find(plan, is_unreviewed);
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        if (!is_unreviewed(plan, id))
            continue;
        const MovedFolder *folder = moved_folder_of(&folders, plan, id);
        if (!folder || folder->first == id)
            array_push(&section.rows, sign_off_row(plan, id, folder));
    }
    array_free(&folders);
    return section;
}
