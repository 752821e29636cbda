#include "cli/reporting.h"

#include <unistd.h>

#include "cli/shared/console.h"
#include "cli/shared/task.h"
#include "core/os/terminal.h"

ReportOptions reporting_options(const Request *request)
{
    return (ReportOptions){.format = request->studio->format,
                           .explains = request->studio->explains,
                           .charset = os_terminal_charset(),
                           .is_on_terminal = isatty(STDOUT_FILENO)};
}

bool reporting_print(const Comparison *comparison, const Request *request, Error *error)
{
    ReportOptions options = reporting_options(request);
    options.since = comparison->since;
    /* The report comes out as it is made, so a line of progress would get in its way. */
    Request quiet = *request;
    quiet.quiet = true;
    Task task;
    task_start(&task, &quiet);
    const bool ok = report_write(comparison->plan, &comparison->warnings, options, console_sink(),
                                 &task.work, error);
    task_finish(&task);
    return ok && work_advance(&task.work, 0, 0, error);
}
