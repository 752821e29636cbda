/* Whatever is done to the rules, revising the plan and its rows gives what starting over gives. */
#include <fcntl.h>

#include "core/io/file.h"
#include "studio/files/paths.h"
#include "studio/files/replace.h"
#include "studio/formats/formats.h"
#include "studio/plan/plan.h"
#include "ui/model/rows.h"
#include "zip_maker.h"

static uint32_t random_below(uint64_t *seed, size_t limit)
{
    *seed = *seed * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (uint32_t)((*seed >> 33) % limit);
}

/* So few contents that many files are twins, and many unchanged. */
static const char *random_content(uint64_t *seed)
{
    static const char *const contents[] = {"one", "one", "two", "three"};
    return contents[random_below(seed, COUNT_OF(contents))];
}

static Buffer random_zip(uint64_t *seed)
{
    static const char *const names[] = {"a", "b", "d/a", "d/b"};
    TestMember members[COUNT_OF(names)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (random_below(seed, 4) > 0)
            members[count++] = (TestMember){names[i], .content = random_content(seed)};
    return make_zip(members, count, (ZipStyle){0});
}

static void fill_folder(const char *folder, unsigned depth, uint64_t *seed)
{
    Error error;
    assert_ok(path_make_folders(folder, &error), error);
    for (const char *name = "abdz"; *name; name++) {
        char *path = string_format("%s/%c", folder, *name);
        const uint32_t roll = random_below(seed, 6);
        Buffer content = *name == 'z' ? random_zip(seed) : (Buffer){0};
        if (*name != 'z')
            buffer_append_text(&content, random_content(seed));
        if (depth > 0 && roll >= (*name == 'd' ? 1 : 4))
            fill_folder(path, depth - 1, seed);
        else if (roll == 1)
            assert_ok(path_make_folders(path, &error), error);
        else if (roll > 0)
            assert_ok(file_replace_with_bytes(path, content.bytes, content.size, &error), error);
        buffer_free(&content);
        free(path);
    }
}

static void add_random_rule(const Plan *plan, Rules *rules, uint64_t *seed)
{
    static const char *const patterns[] = {"a", "*", "d/", "/d/**/b", "/*/a", "/z/a", "/d/z/d"};
    const RuleKind kind = random_below(seed, RULE_KIND_COUNT);
    Error error;
    if (random_below(seed, 8) == 0) {
        assert_non_null(
            rules_add(rules, kind, patterns[random_below(seed, COUNT_OF(patterns))], &error));
        return;
    }
    char *path = plan_path_text(plan, 1 + random_below(seed, plan->entries.count - 1));
    rules_add_path(rules, kind, path)->stale = random_below(seed, 8) == 0;
    free(path);
}

static void edit_rules(const Plan *plan, Rules *rules, uint64_t *seed)
{
    RuleList *list = &rules->list;
    if (random_below(seed, 16) >= list->count) {
        add_random_rule(plan, rules, seed);
        return;
    }
    const size_t at = random_below(seed, list->count);
    Rule *rule = list->items[at];
    memmove(list->items + at, list->items + at + 1, (list->count - at - 1) * sizeof(Rule *));
    list->items[list->count - 1] = rule;
    list->count -= random_below(seed, 4) > 0;
}

static void describe(const Plan *plan, Buffer *out)
{
    for (EntryId id = ROOT_ENTRY; id < plan->entries.count; id++) {
        const Entry *entry = plan_entry(plan, id);
        const Tally tally = plan_tally(plan, id);
        buffer_printf(out, "\n%u: %d%d%d%d%d%d %d %u %u", id, entry->decided.listed,
                      entry->decided.composed, entry->decided.all_held, entry->decided.curated,
                      entry->decided.reviewed, entry->decided.stale, entry->decision,
                      plan_rule_place(plan, id), entry->partner);
        for (Change change = 0; change < CHANGE_COUNT; change++)
            buffer_printf(out, " %u", tally.shipped[change]);
        buffer_printf(out, " %u %u %u %u %u %u %u %zu ", tally.held, tally.forced, tally.kept,
                      tally.counted, tally.reviewed, tally.stale, tally.lines, (size_t)tally.cost);
        buffer_printf(out, "%u %u %p ", tally.rejected, tally.unreviewed,
                      (const void *)plan_mark_rule(plan, id));
    }
    for (size_t i = 0; i < plan->rules->list.count; i++)
        buffer_printf(out, "%d", plan->rule_matched[i]);
}

/* Two views of one plan: the first follows each revision, the second is listed afresh. */
typedef struct {
    Rows followed, listed;
} Views;

static void change_view(Rows *rows, uint64_t seed)
{
    static const char *const filters[] = {"", "", "unreviewed", "held", "stale", "move", "d/"};
    rows_set_filter(rows, filters[random_below(&seed, COUNT_OF(filters))]);
    rows_sort_by_cost(rows, random_below(&seed, 2));
    rows_show_unchanged(rows, random_below(&seed, 4) == 0);
}

static void describe_rows(const Rows *rows, Buffer *out)
{
    for (size_t row = 0; row < rows->tree.count; row++)
        buffer_printf(out, " %u", rows->tree.items[row]);
    for (size_t row = 0; row < rows->lines.count; row++) {
        assert_int_equal(rows_row_of(rows, rows_line_at(rows, row)), row);
        buffer_printf(out, " [%u]", rows_line_at(rows, row));
    }
}

static void follow_and_check(Views *views, const EntryList *tops)
{
    Buffer followed = {0}, listed = {0};
    rows_follow_decision(&views->followed, tops);
    rows_follow_decision(&views->listed, &(EntryList){(EntryId[]){ROOT_ENTRY}, .count = 1});
    describe_rows(&views->followed, &followed);
    describe_rows(&views->listed, &listed);
    assert_string_equal(buffer_text(&followed), buffer_text(&listed));
    buffer_free(&followed);
    buffer_free(&listed);
}

/* True if it took the short way. */
static bool revise_and_check(Plan *plan, const Rules *rules, Views *views)
{
    Error error;
    EntryList tops = {0};
    Buffer revised = {0}, decided = {0};
    assert_ok(plan_revise(plan, &tops, NULL, &error), error);
    describe(plan, &revised);
    assert_ok(plan_decide(plan, rules, NULL, &error), error);
    describe(plan, &decided);
    assert_string_equal(buffer_text(&revised), buffer_text(&decided));
    follow_and_check(views, &tops);
    const bool was_short = tops.count > 0 && tops.items[0] != ROOT_ENTRY;
    array_free(&tops);
    buffer_free(&revised);
    buffer_free(&decided);
    return was_short;
}

static Plan *random_plan(const char *folder, uint64_t *seed)
{
    char *old_path = string_format("%s/old", folder), *new_path = string_format("%s/new", folder);
    Plan *plan = NULL;
    Error error;
    fill_folder(old_path, 2, seed);
    fill_folder(new_path, 2, seed);
    assert_ok(plan_compare(old_path, new_path, &current_reading, &plan, NULL, &error), error);
    free(old_path);
    free(new_path);
    return plan;
}

static void revising_equals_deciding(void **state)
{
    (void)state;
    enum {
        PLANS = 10,
        STEPS = 200,
        STEPS_IN_VIEW = 10
    };
    size_t short_ways = 0;
    for (uint64_t round = 0; round < PLANS; round++) {
        char folder[] = "revise-XXXXXX";
        assert_non_null(mkdtemp(folder));
        uint64_t seed = round;
        Plan *plan = random_plan(folder, &seed);
        Rules rules = {0};
        Error error;
        assert_ok(plan_decide(plan, &rules, NULL, &error), error);
        Views views = {0};
        rows_build(&views.followed, plan);
        rows_build(&views.listed, plan);
        for (size_t step = 0; step < STEPS; step++) {
            if (step % STEPS_IN_VIEW == 0) {
                change_view(&views.followed, seed);
                change_view(&views.listed, seed);
            }
            for (uint32_t edits = 1 + random_below(&seed, 3); edits > 0; edits--)
                edit_rules(plan, &rules, &seed);
            short_ways += revise_and_check(plan, &rules, &views);
        }
        rows_free(&views.followed);
        rows_free(&views.listed);
        plan_free(plan);
        rules_free(&rules);
        assert_ok(path_remove_all(folder, &error), error);
    }
    assert_true(short_ways > PLANS * STEPS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(revising_equals_deciding)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
