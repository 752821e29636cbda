/* The form of `git diff --name-status`. */
#include "studio/report/line.h"

char report_letter(Change action)
{
    static const char letters[CHANGE_COUNT] = {
        [CHANGE_NONE] = 'M',    [CHANGE_ADD] = 'A',  [CHANGE_DELETE] = 'D',
        [CHANGE_REPLACE] = 'M', [CHANGE_MOVE] = 'R', [CHANGE_MODE] = 'M',
    };
    return letters[action];
}

void report_plain_line(const ReportLine *line, Buffer *out)
{
    buffer_printf(out, "%c\t", report_letter(line->action));
    if (line->from) {
        text_quote_like_git(out, line->from);
        buffer_append_byte(out, '\t');
    }
    text_quote_like_git(out, line->path);
    if (line->explanation) {
        buffer_append_byte(out, '\t');
        report_append_summary(line, out);
    }
    buffer_append_byte(out, '\n');
}
