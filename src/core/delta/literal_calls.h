/*
 * New x86 code calls the same few functions again and again, but by relative addresses, which never
 * repeat. Written as their goals, they do.
 */
#ifndef SHIPDIFF_CORE_DELTA_LITERAL_CALLS_H
#define SHIPDIFF_CORE_DELTA_LITERAL_CALLS_H

#include "core/delta/segment.h"

/* Whether the segment's literals would repeat more with goals than they do now. */
bool literal_calls_want_goals(const Segment *segment);

/* Both change the literals in place, and each undoes the other. */
void literal_calls_to_goals(Segment *segment);
void literal_calls_from_goals(Segment *segment);

#endif
