/*
 * The two XML lists of a Unity bundle folder, VersionMD5.xml and VersionNum.xml. Editor scripts
 * and game clients use them too, so a list keeps its own spellings and attributes when rewritten.
 */
#ifndef SHIPDIFF_STUDIO_TREE_LEDGER_H
#define SHIPDIFF_STUDIO_TREE_LEDGER_H

#include "core/base/array.h"
#include "core/base/memory.h"
#include "core/io/digest.h"
#include "core/io/xml.h"

/* Within a platform's folder. */
#define LEDGER_FOLDER "VersionNum"
#define LEDGER_MD5_NAME "VersionMD5.xml"
#define LEDGER_MD5_PATH LEDGER_FOLDER "/" LEDGER_MD5_NAME
#define LEDGER_OLD_MD5_PATH LEDGER_FOLDER "/VersionMD5-old.xml"
#define LEDGER_NUMBERS_PATH LEDGER_FOLDER "/VersionNum.xml"
#define LEDGER_SETTINGS_PATH LEDGER_FOLDER "/shipdiff.xml"
#define LEDGER_SEAL_PATH LEDGER_FOLDER "/VersionNum.assetbundle"

#define LEDGER_MD5_ROOT_ELEMENT "Files"

enum {
    LEDGER_FORMAT = 1
};

typedef enum {
    LEDGER_MD5,    /* <Files> */
    LEDGER_NUMBERS /* <VersionNum> */
} LedgerKind;

/* An element as it was read. */
typedef struct {
    const char *name;
    uint32_t first_attribute, attribute_count; /* in the ledger's `attributes` */
} LedgerElement;

typedef struct {
    const char *name; /* a path that path_fault accepts, with forward slashes */
    Digest md5;       /* among numbers, none if it is not recorded */
    bool unproved;    /* a number of which it is recorded that its content is not known */
    uint32_t number;
    LedgerElement element; /* zeroed in a new row */
} LedgerRow;

/* Starts zeroed, with its `kind`. */
typedef struct {
    LedgerKind kind;
    ARRAY(LedgerRow) rows;   /* in the file's order; no name is there twice */
    ARRAY(uint32_t) by_name; /* for ledger_find */
    LedgerElement root;
    ARRAY(XmlAttribute) attributes;
    Arena strings;
} Ledger;

/* Any damage is an ERROR_FORMAT that names the line. */
MUST_CHECK bool ledger_read(Source *source, Ledger *ledger, Error *error);
MUST_CHECK bool ledger_write(const Ledger *ledger, Sink sink, Error *error);
void ledger_free(Ledger *ledger);

/* NULL if there is none. After rows were added or renamed, ledger_index must come first. */
LedgerRow *ledger_find(const Ledger *ledger, const char *name);
void ledger_index(Ledger *ledger);

/* The first row's element, which new rows are spelled after. */
LedgerElement ledger_usual_row(const Ledger *ledger);

/* Whether an MD5 list covers this path: all but .meta and .xml files and the ledger's folder. */
bool ledger_covers(const char *path);

#endif
