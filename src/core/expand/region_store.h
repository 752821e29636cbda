/* Where the bytes of a stream lie: in its files, or in one scratch file. Any thread may use it. */
#ifndef SHIPDIFF_CORE_EXPAND_REGION_STORE_H
#define SHIPDIFF_CORE_EXPAND_REGION_STORE_H

#include "core/expand/expand.h"

#define IN_SCRATCH UINT32_MAX

typedef struct {
    uint64_t offset, size;
    uint32_t file; /* its index in the list, or IN_SCRATCH */
} Region;

typedef struct RegionStore RegionStore;

NEVER_NULL RegionStore *region_store_new(FileList files, const Work *work);
void region_store_free(RegionStore *store);

/* Finds all of a file. One that can only be read forwards is copied to scratch. */
MUST_CHECK bool region_store_locate(RegionStore *store, size_t file, Region *region, Error *error);
/* The result may not outlive the store. */
MUST_CHECK bool region_store_open(RegionStore *store, Region region, Source **source, Error *error);
MUST_CHECK bool region_store_read(RegionStore *store, Region region, void *bytes, Error *error);
MUST_CHECK bool region_store_crc(RegionStore *store, Region region, uint32_t *crc, Work *work,
                                 Error *error);

/* Fills a region of scratch from its start. More than fits is an ERROR_FORMAT. */
typedef struct {
    RegionStore *store;
    Region left;
} RegionWriter;

MUST_CHECK bool region_store_reserve(RegionStore *store, uint64_t size, Region *region,
                                     Error *error);
Sink region_sink(RegionWriter *writer);
MUST_CHECK bool region_store_add(RegionStore *store, const Buffer *bytes, Region *region,
                                 Error *error);

#endif
