/* The review file and its patterns. What is accepted is rendered, and reads back the same. */
#include "studio/plan/review.h"
#include "tests/fuzz/fuzz.h"

static void try_patterns(const Rules *rules)
{
    for (size_t i = 0; i < rules->list.count; i++) {
        const Rule *rule = rules->list.items[i];
        const Pattern *pattern = &rule->pattern;
        REQUIRE(pattern->segments.count > 0);
        REQUIRE(pattern->segments.items[pattern->segments.count - 1].kind != SEGMENT_ANY_DEPTH);
        for (size_t at = 0; at < pattern->segments.count; at++)
            segment_matches(&pattern->segments.items[at], rules->list.items[0]->text);
    }
}

static void try_hunks(const HunkChoice *choice)
{
    Error error;
    Buffer file = {0}, composed = {0};
    Splices splices = {0};
    buffer_append_text(&file, "one\r\ntwo\nthree\rand a last line without an end");
    REQUIRE(splices_parse(choice->splices, &splices, &error) && splices.count == choice->shipped);
    if (splices_apply(&splices, &choice->ends, &file, &file, &composed, &error))
        REQUIRE(composed.size <= file.size * (1 + splices.count * SPLICE_END_BYTES));
    array_free(&splices);
    buffer_free(&composed);
    buffer_free(&file);
}

static void check_round_trip(const Rules *rules)
{
    Error error;
    Buffer text = {0};
    Rules again = {0};
    review_render(rules, &text);
    REQUIRE(review_parse(text.bytes, text.size, "rendered", &again, &error));
    REQUIRE(again.list.count == rules->list.count);
    for (size_t i = 0; i < rules->list.count; i++) {
        const Rule *before = rules->list.items[i], *after = again.list.items[i];
        REQUIRE(before->kind == after->kind && strcmp(before->text, after->text) == 0);
        REQUIRE(digest_equal(&before->content, &after->content));
        REQUIRE(digest_equal(&before->old_content, &after->old_content));
        REQUIRE(before->sides == after->sides);
        REQUIRE(before->by ? after->by && strcmp(before->by, after->by) == 0 : !after->by);
        if (after->kind == RULE_HUNKS)
            try_hunks(&after->hunks);
    }
    rules_free(&again);
    buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error;
    Rules rules = {0};
    if (review_parse(bytes, size, "review", &rules, &error)) {
        try_patterns(&rules);
        check_round_trip(&rules);
    }
    rules_free(&rules);
    return 0;
}
