#ifndef SHIPDIFF_CORE_IO_LIBRARIES_H
#define SHIPDIFF_CORE_IO_LIBRARIES_H

/* Readies libxml2. Call it once, before any thread starts. */
void libraries_start(void);

#endif
