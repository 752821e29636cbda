/*
 * What a package format provides. To add one, write its file and list it in studio/formats. A
 * change to what a format of format_1_reading recognises, lists or composes must leave that reading
 * as it is.
 */
#ifndef SHIPDIFF_CORE_PACKAGE_FORMAT_H
#define SHIPDIFF_CORE_PACKAGE_FORMAT_H

#include "core/package/package.h"

enum {
    FORMAT_PEEK_BYTES = 16
};

/* Is given a stretch of raw deflate, with the size of its content. */
typedef struct {
    void (*visit)(void *context, const Stored *block);
    void *context;
} BlockVisitor;

struct PackageFormat {
    const char *name;

    /*
     * `peek` holds the first bytes, then zeros if the source is shorter. Of a sequential source
     * it reads only the start, unless `peek` makes the format likely.
     */
    bool (*recognise)(Source *source, const PackageReading *reading,
                      const uint8_t peek[FORMAT_PEEK_BYTES], bool *recognised, Error *error);

    /*
     * Gives package_add each member of `package->source`, which is seekable, by the rules of
     * `package->reading`. Names and the places of stored bytes are checked for it. Offset fields
     * must overlap no member and no other field.
     */
    bool (*read_directory)(Package *package, PackageBudget *budget, Work *work, Error *error);

    /* As package_list_names, of a seekable source. NULL if names are known only by unpacking. */
    bool (*list_names)(Source *source, const PackageReading *reading, NameVisitor visitor,
                       Error *error);

    /*
     * As package_compose, once the picks' names and formats have been checked. NULL for a format
     * that is only read.
     */
    bool (*compose)(const Package *model, const Pick *picks, size_t count, ContentOpener contents,
                    Sink sink, Work *work, Error *error);

    /*
     * For a format whose members are `wrapped`, else NULL. Its read_directory puts the decoded
     * stream in the place of `package->source`, and this opens that again from the seekable file.
     */
    bool (*unwrap)(Source *file, const PackageReading *reading, Source **stream, Error *error);

    /*
     * For a format whose members in CODEC_SUPPLIED are made of deflated blocks, else NULL. Visits
     * those of one such member in order, so that a compact patch can open them.
     */
    bool (*list_blocks)(Source *package, const Member *member, BlockVisitor visitor, Error *error);

    /* Members refer to each other, so the package is decided and shipped as one entry. */
    bool linked_members;

    /* What is no member counts too, as a program does. So as a side it is a plain file. */
    bool is_more_than_members;
};

extern const PackageFormat pak_format;
extern const PackageFormat pck_format;
extern const PackageFormat unity_format;
extern const PackageFormat zip_format;

/* Checks `member`, whose name has `name_size` bytes and is copied, and charges it to `budget`. */
MUST_CHECK bool package_add(Package *package, Member member, size_t name_size,
                            PackageBudget *budget, Error *error);

/* Of members that share a name, keeps the last. The others' bytes become part of the frame. */
void package_drop_superseded(Package *package);

/* Refuses content that `budget` has no room for. */
MUST_CHECK bool package_check_content_size(const PackageReading *reading, uint64_t size,
                                           const PackageBudget *budget, Error *error);

/* Refuses a frame, or a part of one, that is past the limit. */
MUST_CHECK bool package_check_frame_size(const PackageReading *reading, uint64_t size,
                                         Error *error);

#endif
