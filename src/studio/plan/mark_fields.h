/* The key=value fields that only a mark has in the review file: old, new, by and at. */
#ifndef SHIPDIFF_STUDIO_PLAN_MARK_FIELDS_H
#define SHIPDIFF_STUDIO_PLAN_MARK_FIELDS_H

#include "studio/plan/rules.h"

/* False if it is none of them. The first release took any field, so none is an error. */
bool mark_fields_read(Rules *rules, Rule *mark, const char *field);
/* Appends each with a tab before it. */
void mark_fields_render(const Rule *mark, Buffer *out);

#endif
