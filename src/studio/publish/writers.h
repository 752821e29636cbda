/* The text of channel files and catalogs. core/feed reads it. */
#ifndef SHIPDIFF_STUDIO_PUBLISH_WRITERS_H
#define SHIPDIFF_STUDIO_PUBLISH_WRITERS_H

#include "core/feed/channel.h"
#include "studio/build/signer.h"

void catalog_write(const Catalog *catalog, Buffer *out);
void channel_write_fields(const Channel *channel, Buffer *out);
/* The whole file, into an empty buffer. */
MUST_CHECK bool channel_write(const Channel *channel, const Signer *signer, Buffer *out,
                              Error *error);

#endif
