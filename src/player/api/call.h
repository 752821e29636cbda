/* Apply, update, recover and rollback, as the library and both programs run them. */
#ifndef SHIPDIFF_PLAYER_API_CALL_H
#define SHIPDIFF_PLAYER_API_CALL_H

#include "player/api/outcome.h"

typedef enum {
    CALL_APPLY,
    CALL_UPDATE,
    CALL_RECOVER,
    CALL_ROLLBACK,
} CallKind;

typedef struct {
    CallKind kind;
    const char *install;
    const char *patch;    /* for CALL_APPLY */
    ApplyOptions options; /* for that and CALL_UPDATE */
    const char *feed;     /* for CALL_UPDATE, like `follow` */
    FollowOptions follow;
} Call;

/* `outcome` starts zeroed. Lack of memory is an outcome too, with the install settled. */
void call_run(const Call *call, Work *work, Outcome *outcome);
/* As outcome_status, but an update that was only found gives 1. */
ExitStatus call_status(const Call *call, const Outcome *outcome);

#endif
