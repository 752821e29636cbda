/* Apply, recover and rollback, as the library and both programs run them. */
#ifndef SHIPDIFF_PLAYER_API_CALL_H
#define SHIPDIFF_PLAYER_API_CALL_H

#include "player/api/outcome.h"

typedef enum {
    CALL_APPLY,
    CALL_RECOVER,
    CALL_ROLLBACK,
} CallKind;

typedef struct {
    CallKind kind;
    const char *install;
    const char *patch; /* for CALL_APPLY, like `options` */
    ApplyOptions options;
} Call;

/* `outcome` starts zeroed. Lack of memory is an outcome too, with the install settled. */
void call_run(const Call *call, Work *work, Outcome *outcome);

#endif
