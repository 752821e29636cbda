/* Writing the folder form: update.xml, and whole files and members in Resource/. */
#ifndef SHIPDIFF_STUDIO_BUILD_FOLDER_FORM_H
#define SHIPDIFF_STUDIO_BUILD_FOLDER_FORM_H

#include "studio/build/actions.h"
#include "studio/build/payloads.h"

/* Gives the builder's actions their payloads, and writes the patch into the empty `folder`. */
MUST_CHECK bool folder_form_write(PatchBuilder *builder, int folder, BuildReport *report,
                                  Work *work, Error *error);

/*
 * Sets `found` for each action that is folder_form_add_package's. The plan may have opened more
 * than format 1 does; unless it is composed, such a package ships as any plain file.
 */
MUST_CHECK bool folder_form_find_packages(const PatchBuilder *builder, bool *found, Work *work,
                                          Error *error);

/* Ships a package by its members if that is the better way, and else whole. */
MUST_CHECK bool folder_form_add_package(PatchBuilder *builder, size_t action, Payloads *payloads,
                                        Work *work, Error *error);

#endif
