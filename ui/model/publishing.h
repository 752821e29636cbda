/* Where a session's target would be published, and whether it can be. */
#ifndef SHIPDIFF_UI_MODEL_PUBLISHING_H
#define SHIPDIFF_UI_MODEL_PUBLISHING_H

#include "studio/publish/publish.h"
#include "ui/model/session.h"

/* Fills in what is not chosen yet, from the old side, the new version's label and --sign. */
void publishing_propose(Session *session);

/* The signer is NULL unless the chosen key is that of --sign, which is unlocked already. */
PublishOptions publishing_options(const Session *session);

/* As publish_check. It also refuses an old side that is not the channel's version. */
MUST_CHECK bool publishing_check(const Session *session, bool *channel_is_new, Error *error);

#endif
