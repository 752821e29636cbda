/* A place for the shipped tree, without which the next patch would start from the wrong side. */
#ifndef SHIPDIFF_UI_MODEL_SHIPPED_H
#define SHIPDIFF_UI_MODEL_SHIPPED_H

#include "ui/model/session.h"

/* An unused name beside the patch. NULL if nothing is held, or the operator has chosen already. */
MUST_CHECK char *shipped_propose(const Session *session);

#endif
