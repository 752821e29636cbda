/* The libraries that a program needs. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "studio/formats/executable.h"

/* Of the first `size` bytes of one of the fuzzer's seeds, or of all if that is 0. */
static ExecutableLibraries libraries_of(const char *seed, uint64_t size)
{
    Error error;
    Source *whole = NULL;
    ExecutableLibraries libraries = {0};
    const int folder_size = (int)(strrchr(__FILE__, '/') - __FILE__);
    char *path = string_format("%.*s/../fuzz/seeds/code/%s", folder_size, __FILE__, seed);
    assert_true(source_open(path, &whole, &error));
    Source *start = source_slice(whole, 0, size ? size : whole->size, seed);
    assert_true(executable_list_libraries(start, &libraries, NULL, &error));
    source_release(start);
    source_release(whole);
    free(path);
    return libraries;
}

static void expect(const char *seed, const char *needed, const char *soname)
{
    ExecutableLibraries libraries = libraries_of(seed, 0);
    assert_int_equal(libraries.needed.count, 1);
    assert_string_equal(libraries.needed.items[0], needed);
    assert_string_equal(libraries.soname ? libraries.soname : "", soname);
    assert_int_equal(libraries.is_pe, !*soname);
    executable_libraries_free(&libraries);
}

static void test_each_width_and_byte_order(void **state)
{
    (void)state;
    expect("elf", "engine", "game");
    expect("elf-big", "engine", "game");
    expect("pe", "engine.dll", "");
    expect("pe-32", "engine.dll", "");
}

static void test_other_and_damaged_files_need_nothing(void **state)
{
    (void)state;
    assert_int_equal(libraries_of("wasm", 0).needed.count, 0);
    assert_int_equal(libraries_of("elf", 100).needed.count, 0);
    assert_int_equal(libraries_of("pe", 1024).needed.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_width_and_byte_order),
        cmocka_unit_test(test_other_and_damaged_files_need_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
