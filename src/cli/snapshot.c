#include <inttypes.h>

#include "cli/commands.h"
#include "cli/shared/console.h"
#include "cli/shared/task.h"
#include "core/base/text.h"
#include "studio/build/record.h"

static bool write_snapshot(const Request *request, Error *error)
{
    const char *output = request->studio->build.output;
    RecordReport report = {0};
    Task task;
    task_start(&task, request);
    const bool ok = record_snapshot(request->operands.items[0], request_reading(request), output,
                                    &report, &task.work, error);
    task_finish(&task);
    if (ok && report.has_doubts && !request->quiet)
        console_say("without --encoding, such as CP437, CP932 or GBK, some names of %s stay bytes",
                    request->operands.items[0]);
    return ok && (request->quiet ||
                  console_print_line(error, "Wrote %s: a snapshot of %" PRIu64 " file%s, %s",
                                     output, report.files, text_plural(report.files),
                                     text_size(report.bytes).text));
}

ExitStatus command_snapshot(const Request *request)
{
    Error error;
    const bool ok = (request->studio->build.output ||
                     error_set(&error, "snapshot needs -o FILE, the file to write")) &&
                    write_snapshot(request, &error);
    return ok ? STATUS_DONE : console_fail(&error);
}
