#ifndef SHIPDIFF_CORE_OS_ENCODINGS_H
#define SHIPDIFF_CORE_OS_ENCODINGS_H

/* Lets libxml2 read the encodings that the system knows. Call it once, after xmlInitParser. */
void os_add_xml_encodings(void);

#endif
