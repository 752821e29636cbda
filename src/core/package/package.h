/* Files that hold other files. Each format fills in the struct of core/package/format.h. */
#ifndef SHIPDIFF_CORE_PACKAGE_PACKAGE_H
#define SHIPDIFF_CORE_PACKAGE_PACKAGE_H

#include "core/base/array.h"
#include "core/base/memory.h"
#include "core/io/codec.h"
#include "core/io/digest.h"
#include "core/package/reading.h"

#define NO_MEMBER UINT32_MAX

typedef enum {
    MEMBER_FILE,
    MEMBER_LINK, /* its content is the target's text */
    MEMBER_FOLDER
} MemberKind;

/* What is unsure about a member's name, from the least to the most. */
typedef enum {
    DOUBT_NONE,
    DOUBT_ENCODING, /* it is not UTF-8, and nothing says what it is */
    DOUBT_BACKSLASH /* so a backslash in it may be a separator, or half of a character */
} NameDoubt;

typedef struct {
    const char *name; /* as the package spells it; a folder's record ends in a slash */
    Stored stored;
    uint64_t start;  /* of its own header, if one precedes the stored bytes; else of those */
    uint64_t record; /* where its entry in the directory is */
    /* Where the little-endian number is that moves with the member. A width of 0 means none. */
    uint64_t offset_field;
    uint8_t offset_width;
    uint8_t kind;  /* MemberKind */
    uint8_t doubt; /* NameDoubt */
    bool executable, mode_unknown, setuid, setgid;
} Member;

typedef struct {
    const PackageFormat *format;
    const PackageReading *reading;
    Source *source;        /* what the members lie in: the file, or its decoded stream */
    ARRAY(Member) members; /* in the order of the package's directory */
    uint32_t *by_name;     /* the members' indices, sorted by name */
    uint32_t *by_offset;   /* and in the order of their stored bytes, which never overlap */
    Member root; /* a zip's record of ".", which is no member; without one, its name is NULL */
    Arena names;
} Package;

/* What an outermost package, with all the packages inside it, may still claim. */
typedef struct {
    uint64_t members, content_bytes;
} PackageBudget;

PackageBudget package_budget(const PackageReading *reading, uint64_t outermost_size);

/*
 * Finds the format from a peek at the bytes; NULL means a plain file. Of a sequential source it
 * reads only the start, unless that is an executable's.
 */
MUST_CHECK bool package_recognise(Source *source, const PackageReading *reading,
                                  const PackageFormat **format, Error *error);

/*
 * Reads the directory, and retains `source` or a seekable copy of it. What is no package, is not
 * fully understood, or exceeds `budget` is an ERROR_FORMAT whose message gives the cause in a few
 * words, without the package's name. A NULL `budget` is that of an outermost package.
 */
MUST_CHECK bool package_open(Source *source, const PackageReading *reading, PackageBudget *budget,
                             Package **package, Work *work, Error *error);
void package_free(Package *package);
/* The part of opening that fills in `by_offset`, and refuses members that overlap. */
MUST_CHECK bool package_index_offsets(Package *package, Error *error);

/* Is given a name as the package spells it, which may be no safe path, and has no final NUL. */
typedef struct {
    bool (*visit)(void *context, const char *name, size_t size, Error *error);
    void *context;
} NameVisitor;

/*
 * Visits the names in the directory of a package that package_open may refuse. Where the directory
 * cannot be read, or read on, that is an ERROR_FORMAT.
 */
MUST_CHECK bool package_list_names(Source *source, const PackageReading *reading,
                                   NameVisitor visitor, Work *work, Error *error);

uint32_t package_find(const Package *package, const char *name);
NEVER_NULL Source *package_open_member(const Package *package, uint32_t member);
/* The same, read from `container`: another view of the package's bytes, such as a window. */
NEVER_NULL Source *package_open_member_through(const Package *package, uint32_t member,
                                               Source *container);

/* One member of a package that is being composed. */
typedef struct {
    const Package *package; /* whose record it takes; NULL for a member made from `name` */
    const char *name;
    uint32_t member;
    bool replaced; /* its content comes from the ContentOpener, not from the record's member */
} Pick;

/*
 * Writes a package of exactly these members, in this order, in the format of `model` and with what
 * it has besides members, such as a stub or a comment. The same picks give the same bytes.
 */
MUST_CHECK bool package_compose(const Package *model, const Pick *picks, size_t count,
                                ContentOpener contents, Sink sink, Work *work, Error *error);

#endif
