/* A patch as a plan, so that the reports and panes of a comparison serve it too. */
#ifndef SHIPDIFF_STUDIO_SHOW_TO_PLAN_H
#define SHIPDIFF_STUDIO_SHOW_TO_PLAN_H

#include "studio/plan/plan.h"

/*
 * Checks every payload, and gives a `finished` plan whose two trees hold only what the script
 * names, under its version labels. The plan keeps the patch open.
 *
 * `key_path` is NULL, or a public key that must have signed the patch.
 * `old_path` is NULL, or a tree that supplies the old sizes and bytes. A file there that is not
 * what the patch expects supplies nothing, and earns a line in `mismatches`.
 */
MUST_CHECK bool patch_to_plan(const char *path, const char *key_path, const char *old_path,
                              const PackageReading *reading, Plan **plan, Notes *mismatches,
                              Work *work, Error *error);

#endif
