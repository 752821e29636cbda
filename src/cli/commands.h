/* The commands that only shipdiff has. To add one, give it a file, a line here and a row in
 * commands.c. */
#ifndef SHIPDIFF_CLI_COMMANDS_H
#define SHIPDIFF_CLI_COMMANDS_H

#include "cli/options.h"

ExitStatus command_browse(const Request *request);
ExitStatus command_diff(const Request *request);
ExitStatus command_build(const Request *request);
ExitStatus command_show(const Request *request);
ExitStatus command_log(const Request *request);
ExitStatus command_publish(const Request *request);
ExitStatus command_promote(const Request *request);
ExitStatus command_prune(const Request *request);
ExitStatus command_snapshot(const Request *request);
ExitStatus command_bundles_pack(const Request *request);
ExitStatus command_bundles_md5(const Request *request);
ExitStatus command_bundles_number(const Request *request);
ExitStatus command_bundles_seal(const Request *request);
ExitStatus command_bundles_all(const Request *request);
ExitStatus command_bundles_browse(const Request *request);
ExitStatus command_bundles_fetch(const Request *request);

#endif
