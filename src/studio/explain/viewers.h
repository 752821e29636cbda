/* The table of viewers. */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_VIEWERS_H
#define SHIPDIFF_STUDIO_EXPLAIN_VIEWERS_H

#include "studio/view/viewer.h"

/* The first that recognises the subject, or NULL. */
const Viewer *viewers_find(const Subject *subject);

#endif
