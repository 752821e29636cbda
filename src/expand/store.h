/* Where the bytes of a stream lie: in its files, or in one scratch file. Any thread may use it. */
#ifndef SHIPDIFF_EXPAND_STORE_H
#define SHIPDIFF_EXPAND_STORE_H

#include "expand/expand.h"

#define IN_SCRATCH UINT32_MAX

typedef struct {
    uint64_t offset, size;
    uint32_t file; /* its index in the list, or IN_SCRATCH */
} Region;

typedef struct Store Store;

NEVER_NULL Store *store_new(FileList files);
void store_free(Store *store);

/* Finds all of a file. One that can only be read forwards is copied to scratch. */
MUST_CHECK bool store_locate(Store *store, size_t file, Region *region, Error *error);
/* The result may not outlive the store. */
MUST_CHECK bool store_open(Store *store, Region region, Source **source, Error *error);
MUST_CHECK bool store_read(Store *store, Region region, void *bytes, Error *error);

/* Fills a region of scratch from its start. More than fits is an ERROR_FORMAT. */
typedef struct {
    Store *store;
    Region left;
} RegionWriter;

MUST_CHECK bool store_reserve(Store *store, uint64_t size, Region *region, Error *error);
Sink region_sink(RegionWriter *writer);
MUST_CHECK bool store_add(Store *store, const Buffer *bytes, Region *region, Error *error);

#endif
