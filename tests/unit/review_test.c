#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "core/io/libraries.h"
#include "studio/plan/review.h"

#define HASH "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

static void assert_renders(const void *bytes, size_t size, const char *expected)
{
    Rules rules = {0};
    Error error;
    if (!review_parse(bytes, size, "r", &rules, &error))
        fail_msg("%s", error.message);
    Buffer text = {0};
    review_render(&rules, &text);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    rules_free(&rules);
}

static void a_file_round_trips(void **state)
{
    (void)state;
    const char *text = "format 1\n# heading\n\nexclude *.pdb\n\n# why\n#\n# more\n"
                       "force /a b\tsha256=" HASH "\tby=ci\nreviewed /c\\ \n\n# the end\n";
    assert_renders(text, strlen(text), text);
    const char *headed = "# heading\nformat 1\nkeep a";
    assert_renders(headed, strlen(headed), "format 1\n# heading\n\nkeep a\n");
}

static void saved_forms_read_alike(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "\xef\xbb\xbf# é\r\nexclude a b\r\n",
        "#é\rexclude a b",
        "FORMAT 1 \n  # é \n\tExclude \t a b \t\n",
    };
    const char *expected = "format 1\n# é\nexclude a b\n";
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_renders(forms[i], strlen(forms[i]), expected);
    assert_renders("\377\376k\0e\0e\0p\0 \0\xe9\0", 14, "format 1\nkeep é\n");
    assert_renders("\376\377\0k\0e\0e\0p\0 \0\xe9", 14, "format 1\nkeep é\n");
    assert_renders("", 0, "format 1\n");
}

static void faults_name_their_line(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {"keep a\r\n\r\nexlude b", "r: line 3: unknown keyword \"exlude\""},
        {"format 2", "r: line 1: format 2 needs a newer"},
        {"format one", "takes a number"},
        {"force ", "needs a pattern"},
        {"force a[", "line 1: a[: a [ is not closed"},
        {"force a # why", "own line"},
        {"force \"a b\"", "no quotes"},
        {"force a\tb", "key=value"},
        {"force a\tsha256=12", "64 hex"},
        {"\xff\xfe!", "UTF-16"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        Rules rules = {0};
        Error error;
        assert_false(review_parse(faults[i][0], strlen(faults[i][0]), "r", &rules, &error));
        if (!strstr(error.message, faults[i][1]))
            fail_msg("%s", error.message);
        assert_int_equal(rules.list.count, 0);
        rules_free(&rules);
    }
}

static void no_text_injects_a_rule(void **state)
{
    (void)state;
    static const char *const names[] = {"a\nforce *b", " a ", "a\tb=c", "a #b", "\"a\"", "a\r"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Rules written = {0}, read = {0};
        Error error;
        Rule *rule = rules_add(&written, RULE_EXCLUDE, names[i], &error);
        assert_non_null(rule);
        rule->reason = "why\nforce *\rforce *";
        Buffer text = {0};
        review_render(&written, &text);
        assert_true(review_parse(text.bytes, text.size, "r", &read, &error));
        assert_int_equal(read.list.count, 1);
        assert_true(segment_matches(&read.list.items[0]->pattern.segments.items[0], names[i]));
        assert_string_equal(read.list.items[0]->reason, "why\nforce *\nforce *");
        buffer_free(&text);
        rules_free(&written);
        rules_free(&read);
    }
}

static void the_default_path_depends_on_both_trees(void **state)
{
    (void)state;
    Error error;
    setenv("XDG_STATE_HOME", "/state", 1);
    char *one = review_default_path("/a", "/b/c", &error);
    char *other = review_default_path("/a/b", "/c", &error);
    assert_memory_equal(one, "/state/shipdiff/", 16);
    assert_string_not_equal(one, other);
    free(one);
    free(other);
    unsetenv("XDG_STATE_HOME");
    unsetenv("HOME");
    assert_null(review_default_path("/a", "/b", &error));
}

int main(void)
{
    libraries_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_round_trips),
        cmocka_unit_test(saved_forms_read_alike),
        cmocka_unit_test(faults_name_their_line),
        cmocka_unit_test(no_text_injects_a_rule),
        cmocka_unit_test(the_default_path_depends_on_both_trees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
