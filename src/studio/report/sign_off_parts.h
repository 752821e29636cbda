/* What the files that fill in a sign-off share. */
#ifndef SHIPDIFF_STUDIO_REPORT_SIGN_OFF_PARTS_H
#define SHIPDIFF_STUDIO_REPORT_SIGN_OFF_PARTS_H

#include "studio/report/moved_folders.h"
#include "studio/report/sign_off.h"

/* With its first two cells: the action and the path. `folder` is NULL, or stands for the entry. */
SectionRow sign_off_row(const Plan *plan, EntryId entry, const MovedFolder *folder);
/* The rule may be NULL. The caller frees it. */
NEVER_NULL char *sign_off_reason(const Rule *rule);
/* Takes the section, and drops it if it is empty. */
void sign_off_add(SignOff *sign_off, Section section);

Section sign_off_reviewers(const Plan *plan);
Section sign_off_rejected(const Plan *plan);
Section sign_off_stale(const Plan *plan);
Section sign_off_unreviewed(const Plan *plan);

#endif
