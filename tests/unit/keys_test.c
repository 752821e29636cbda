/* The man pages name just the keys that work. A line `.\" keys: VIEW` marks each list of them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "core/base/memory.h"
#include "ui/kit/actions.h"

#define EVERY_VIEW "every view"

/* A set of names is their text, with a blank on both sides of each. */
static void add_names(Buffer *names, const char *words, size_t size)
{
    buffer_append_byte(names, ' ');
    for (const char *at = words; at < words + size; at++) {
        if (strncmp(at, "\\&", 2) == 0)
            at++;
        else
            buffer_append_byte(names, (uint8_t)*at);
    }
    buffer_append_byte(names, ' ');
}

static void add_listed_keys(const char *page, const char *view, Buffer *names)
{
    char *path = string_format("%s/man/%s", getenv("srcdir"), page);
    char *mark = string_format(".\\\" keys: %s\n", view);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    bool inside = false;
    for (char line[256]; fgets(line, sizeof line, file);) {
        inside = strcmp(line, mark) == 0 || (inside && strcmp(line, ".El\n") != 0);
        if (!inside || strncmp(line, ".It ", strlen(".It ")) != 0)
            continue;
        const char *keys = line + strlen(".It ");
        keys += strncmp(keys, "Ic ", strlen("Ic ")) == 0 ? strlen("Ic ") : 0;
        const char *end = strstr(keys, " Ta ");
        add_names(names, keys, end ? (size_t)(end - keys) : strcspn(keys, "\n"));
    }
    fclose(file);
    free(mark);
    free(path);
}

static void add_bound_keys(Keymap keymap, Buffer *names)
{
    for (const Binding *binding = NULL; (binding = actions_next(keymap, binding));)
        for (size_t i = 0; i < BINDING_KEYS && binding->keys[i]; i++) {
            buffer_append_byte(names, ' ');
            actions_name_key(names, binding->keys[i]);
            buffer_append_byte(names, ' ');
        }
}

static void assert_within(const Buffer *some, const Buffer *all, const char *view,
                          const char *fault)
{
    for (const char *at = buffer_text(some); *(at += strspn(at, " ")); at += strcspn(at, " ")) {
        char *name = string_format(" %.*s ", (int)strcspn(at, " "), at);
        if (!strstr(buffer_text(all), name))
            fail_msg("%s:%s%s", view, name, fault);
        free(name);
    }
}

static void the_manual_lists_the_keys_of_each_view(void **state)
{
    (void)state;
    static const struct {
        const char *page, *view;
        Keymap keymap;
    } lists[] = {
        {"shipdiff.1", "panes", KEYMAP_PANES | KEYMAP_QUITS},
        {"shipdiff.1", "write screen", KEYMAP_WRITE},
        {"shipdiff.1", "publish screen", KEYMAP_PUBLISH},
        {"shipdiff.1", "inspector", KEYMAP_INSPECT},
        {"shipdiff.1", "releases", KEYMAP_PICKER | KEYMAP_FEED},
        {"shipdiff.1", "promote screen", KEYMAP_PROMOTE},
        {"shipdiff-bundles.1", "platforms", KEYMAP_PLATFORMS},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        Buffer listed = {0}, bound = {0};
        add_listed_keys("shipdiff.1", EVERY_VIEW, &listed);
        add_listed_keys(lists[i].page, lists[i].view, &listed);
        add_bound_keys(lists[i].keymap, &bound);
        assert_within(&bound, &listed, lists[i].view, "is not in the manual");
        assert_within(&listed, &bound, lists[i].view, "is in the manual, but does nothing");
        buffer_free(&listed);
        buffer_free(&bound);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_manual_lists_the_keys_of_each_view)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
