/* The ledger files that a fetch goes by: the server's, and the list that the folder has. */
#ifndef SHIPDIFF_STUDIO_BUNDLES_FETCH_LISTS_H
#define SHIPDIFF_STUDIO_BUNDLES_FETCH_LISTS_H

#include "player/install/install.h"
#include "player/net/download.h"
#include "studio/tree/ledger.h"

typedef enum {
    LIST_MD5,
    LIST_NUMBERS,
    LIST_SEAL,
    LIST_COUNT
} ListFile;

extern const char *const list_paths[LIST_COUNT];

/* Starts zeroed. Only the MD5 list must be on the server; another that is not has no source. */
typedef struct {
    Source *files[LIST_COUNT];
    Digest md5s[LIST_COUNT];
} Lists;

MUST_CHECK bool lists_download(Server *server, Lists *lists, Error *error);
bool lists_equal(const Lists *left, const Lists *right);
void lists_free(Lists *lists);

/* Reads the MD5 list. Damage, and numbers or a seal that disagree, are an ERROR_FORMAT. */
MUST_CHECK bool lists_read(const Lists *lists, Ledger *bundles, Error *error);
/* Leaves `bundles` empty if the folder has no list. */
MUST_CHECK bool lists_read_installed(const Install *install, Ledger *bundles, Error *error);

#endif
