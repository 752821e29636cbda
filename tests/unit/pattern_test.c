#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "core/base/memory.h"
#include "studio/plan/pattern.h"

/* The parsed form: L, G or D before each segment, and its flags as slashes at the ends. */
static void assert_form(const char *text, const char *expected)
{
    Pattern pattern;
    Error error;
    assert_true(pattern_parse(text, &pattern, &error));
    Buffer form = {0};
    for (size_t i = 0; i < pattern.segments.count; i++)
        buffer_printf(&form, "%s%c:%s", i > 0 || pattern.anchored ? "/" : "",
                      "LGD"[pattern.segments.items[i].kind], pattern.segments.items[i].text);
    buffer_printf(&form, "%s%s", pattern.containers_only ? "/" : "", pattern.exact ? " exact" : "");
    assert_string_equal(buffer_text(&form), expected);
    buffer_free(&form);
    pattern_free(&pattern);
}

static bool matches(const char *glob, const char *name)
{
    Pattern pattern;
    Error error;
    assert_true(pattern_parse(glob, &pattern, &error));
    const bool matched = segment_matches(&pattern.segments.items[0], name);
    pattern_free(&pattern);
    return matched;
}

static void each_meaning_has_one_form(void **state)
{
    (void)state;
    static const char *const forms[][2] = {
        {"a", "L:a"},
        {"a/", "L:a/"},
        {"/a", "/L:a exact"},
        {"./a", "/L:a exact"},
        {"a//./b", "/L:a/L:b exact"},
        {"*.pdb", "G:*.pdb"},
        {"**/a", "L:a"},
        {"/**/**/a/", "L:a/"},
        {"a/**", "/L:a/G:*"},
        {"**", "G:*"},
        {"a/**/**/b", "/L:a/D:**/L:b"},
        {"**/a/b", "/D:**/L:a/L:b"},
        {"a**", "G:a**"},
        {"\\*\\x41\\\\", "L:*A\\"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_form(forms[i][0], forms[i][1]);
}

static void globs_take_whole_characters(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        /* glob, a name that matches, a name that does not */
        {"*.pdb", ".pdb", "a.PDB"},
        {"a*b*c", "abbcbc", "abcb"},
        {"?", "é", "ab"},
        {"*??", "a語", "語"},
        {"?", "\xff", "\xc3\xc3"},
        {"[à-ü]", "é", "\xe9"},
        {"*[!é]", "éa", "aé"},
        {"[^a-c]", "d", "b"},
        {"[]-]", "]", "a"},
        {"[a\\]]", "]", "\\"},
        {"[[:digit:]x]", "7", "a"},
        {"*\\xa9", "é", "e"},
        {"*[\\x80-\\xff]*", "aéb", "aeb"},
        {"\\**", "*a", "a*"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!matches(cases[i][0], cases[i][1]) || matches(cases[i][0], cases[i][2]))
            fail_msg("%s", cases[i][0]);
}

static void many_stars_do_not_multiply(void **state)
{
    (void)state;
    char name[256] = {0};
    memset(name, 'a', sizeof name - 1);
    assert_false(matches("*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b", name));
}

static void faults_name_their_cause(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {"", "empty"},
        {"/", "no entry"},
        {"a/../b", ".."},
        {"a[b", "not closed"},
        {"[]", "not closed"},
        {"[a-", "not closed"},
        {"[z-a]", "backwards"},
        {"[[:word:]]", "class"},
        {"a\\x00", "\\x00"},
        {"a\\", "backslash"},
        {"\\x4", "not an escape"},
        {"config\\game.ini", "/ between folders"},
        {"!a", "include"},
        {"a\\/b", "slash"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        Pattern pattern;
        Error error;
        assert_false(pattern_parse(faults[i][0], &pattern, &error));
        if (!strstr(error.message, faults[i][1]))
            fail_msg("%s: %s", faults[i][0], error.message);
    }
}

static void any_name_has_an_exact_pattern(void **state)
{
    (void)state;
    for (int byte = 1; byte < 256; byte++) {
        const char name[] = {(char)byte, 'x', (char)byte, '\0'};
        if (byte == '/')
            continue;
        Buffer text = {0};
        pattern_for_path(&text, name);
        assert_null(strpbrk(buffer_text(&text), "\t\r\n\x1b\xff"));
        assert_int_not_equal(text.bytes[text.size - 1], ' ');
        char *expected = string_format("/L:%s exact", name);
        assert_form(buffer_text(&text), expected);
        free(expected);
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_meaning_has_one_form),
        cmocka_unit_test(globs_take_whole_characters),
        cmocka_unit_test(many_stars_do_not_multiply),
        cmocka_unit_test(faults_name_their_cause),
        cmocka_unit_test(any_name_has_an_exact_pattern),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
