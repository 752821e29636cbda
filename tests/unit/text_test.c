#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "core/base/text.h"

static void assert_text(Buffer *text, const char *expected)
{
    assert_string_equal(buffer_text(text), expected);
    buffer_free(text);
}

static void a_terminal_gets_only_text(void **state)
{
    (void)state;
    const char name[] = "é\n\033[2J\xe2\x80\x8b\xff";
    Buffer out = {0};
    text_display(&out, name, sizeof name - 1, CHARSET_UTF8);
    assert_text(&out, "é\\n\\x1b[2J\\xe2\\x80\\x8b\\xff");
    text_display(&out, "é", 2, CHARSET_ASCII);
    assert_text(&out, "\\xc3\\xa9");
}

static void paths_are_quoted_as_in_git(void **state)
{
    (void)state;
    Buffer out = {0};
    text_quote_like_git(&out, "a b");
    assert_text(&out, "a b");
    text_quote_like_git(&out, "é\t\"\\");
    assert_text(&out, "\"\\303\\251\\t\\\"\\\\\"");
}

static void percent_encoding_round_trips(void **state)
{
    (void)state;
    assert_false(text_needs_encoding("é 100%"));
    assert_true(text_needs_encoding("a "));
    for (int byte = 1; byte < 256; byte++) {
        const char name[] = {(char)byte, '%', '4', '1', (char)byte, '\0'};
        Buffer encoded = {0}, decoded = {0};
        text_percent_encode(&encoded, name);
        assert_false(text_needs_encoding(buffer_text(&encoded)));
        assert_true(text_percent_decode(&decoded, buffer_text(&encoded)));
        assert_text(&decoded, name);
        buffer_free(&encoded);
    }
    Buffer out = {0};
    assert_false(text_percent_decode(&out, "%00"));
    assert_false(text_percent_decode(&out, "%4"));
}

static void folding_ignores_case_and_composition(void **state)
{
    (void)state;
    Buffer out = {0};
    text_fold(&out, "CAFE\xcc\x81");
    assert_text(&out, "café");
    text_fold(&out, "A\xff");
    assert_text(&out, "a\xff");
}

static void sizes_have_three_digits(void **state)
{
    (void)state;
    assert_string_equal(text_size(999).text, "999 B");
    assert_string_equal(text_size(77107).text, "75.3 KB");
    assert_string_equal(text_size(1048575).text, "1.0 MB");
    assert_string_equal(text_size(UINT64_MAX).text, "16.0 EB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_terminal_gets_only_text),
        cmocka_unit_test(paths_are_quoted_as_in_git),
        cmocka_unit_test(percent_encoding_round_trips),
        cmocka_unit_test(folding_ignores_case_and_composition),
        cmocka_unit_test(sizes_have_three_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
