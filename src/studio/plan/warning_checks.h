/* The checks behind warnings_find, for this folder and studio/audit alone. */
#ifndef SHIPDIFF_STUDIO_PLAN_WARNING_CHECKS_H
#define SHIPDIFF_STUDIO_PLAN_WARNING_CHECKS_H

#include "studio/plan/warnings.h"

/* Adds "PATH: text". It takes over `text`. */
void warn_at(const Plan *plan, EntryId entry, Warnings *warnings, char *text);

/* The same for a note. */
void warn_note_at(const Plan *plan, EntryId entry, Warnings *warnings, char *text);

/* The next entry in path order that a decision can bear on: a line, or part of a new package. */
EntryId warn_next(const Plan *plan, EntryId id);

/* Whether the patch brings this file, link or empty folder as the new tree has it. */
bool warn_arrives(const Plan *plan, EntryId id);

/* Whether it is an object of this class that a bundle adds or replaces. */
bool warn_is_new_object(const Plan *plan, EntryId id, const char *class_name);

bool warn_is_junk(const char *name);

/* Junk, and names that other systems cannot hold. */
MUST_CHECK bool warn_of_names(const Plan *plan, Warnings *warnings, Work *work, Error *error);

/* A folder around a whole build, which was probably not meant to be part of its paths. */
void warn_of_top_folders(const Plan *plan, Warnings *warnings);

/* Zip names in an encoding that nobody has stated. */
void warn_of_encodings(const Plan *plan, Warnings *warnings);

/* What holding back some changes and not others may break. */
MUST_CHECK bool warn_of_holds(const Plan *plan, Warnings *warnings, Work *work, Error *error);

/*
 * Exclude rules that cannot reach into a package that ships. Sets `explained`, by rule, for those
 * that get a warning.
 */
MUST_CHECK bool warn_of_reach(const Plan *plan, Warnings *warnings, bool *explained, Work *work,
                              Error *error);

/* What a file has in the new tree and will not have in an install: special bits and hard links. */
void warn_of_losses(const Plan *plan, Warnings *warnings);

#endif
