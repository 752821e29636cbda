/* The totals in the browser's header, where other figures leave them little room. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#include "ui/views/entry.h"

static void assert_drawn(const Tally *tally, int width, const char *expected)
{
    Canvas canvas = {0};
    Pen pen = area_pen(canvas_reset(&canvas, width, 1), 0);
    entry_draw_totals(tally, &pen);
    const int length = (int)strlen(expected);
    for (int x = 0; x < width; x++)
        assert_int_equal(canvas.cells[x].points[0], x < length ? expected[x] : ' ');
    canvas_free(&canvas);
}

static void a_figure_is_whole_or_absent(void **state)
{
    (void)state;
    static const char *const steps[] = {"",
                                        "+144",
                                        "+144 -57",
                                        "+144 -57 ~572",
                                        "+144 -57 ~572   1200 held",
                                        "+144 -57 ~572   1200 held  1 kept",
                                        "+144 -57 ~572   1200 held  1 kept  patch 0 B"};
    const size_t count = sizeof steps / sizeof *steps;
    const Tally tally = {
        .shipped = {[CHANGE_ADD] = 144, [CHANGE_DELETE] = 57, [CHANGE_REPLACE] = 572},
        .held = 1200,
        .kept = 1};
    for (size_t width = 1, step = 0; width <= strlen(steps[count - 1]); width++) {
        step += width == strlen(steps[step + 1]);
        assert_drawn(&tally, (int)width, steps[step]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_figure_is_whole_or_absent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
