/* The compact form of a patch: one file. shipdiff-compact(5) specifies it. */
#ifndef SHIPDIFF_CORE_PATCH_COMPACT_H
#define SHIPDIFF_CORE_PATCH_COMPACT_H

#include "core/delta/delta.h"
#include "core/patch/patch.h"

#define COMPACT_MAGIC "\x89SDP"

enum {
    COMPACT_MAGIC_BYTES = 4,
    COMPACT_HEADER_BYTES = COMPACT_MAGIC_BYTES + 1,
    COMPACT_LENGTH_BYTES = 4, /* of the manifest, after it */
    COMPACT_CHECKSUM_BYTES = 16,
    COMPACT_COST_UNIT = 256,
};

/* Where an action's output comes from. These numbers are stored; the first two index the deltas. */
typedef enum {
    FROM_MAIN_DELTA,
    FROM_BASELESS_DELTA,
    FROM_OLD_FILE,       /* what another action replaces or deletes */
    FROM_UNCHANGED_FILE, /* an old file whose content stays */
    FROM_TWIN,           /* another action's output, which is in a delta */
    FROM_NOWHERE         /* the action has no output */
} Provenance;

enum {
    COMPACT_DELTAS = 2
};

typedef struct {
    const char *path; /* of the old or unchanged file that is copied */
    uint32_t action;  /* that has the old file, or the twin */
    uint8_t from;     /* Provenance */
    bool is_base;     /* the action's old file is a base of the main delta */
    /* Format 1 has none of the rest. */
    uint32_t cost; /* the output's share of its delta, in COMPACT_COST_UNITs, rounded down */
    uint64_t output_extent, base_extent; /* in the main delta's expanded streams */
} CompactOrigin;

typedef struct {
    uint64_t stored_size; /* 0 if it has no outputs */
    uint64_t target_size; /* of the expanded stream */
    Buffer span_choices;
} CompactDelta;

typedef enum {
    JOINT_OLD,
    JOINT_NEW,
    JOINT_COUNT
} JointSide;

/* What a compact patch holds besides its script. Starts zeroed. */
struct Compact {
    CompactFormat format;
    CompactOrigin *origins; /* by action */
    CompactDelta deltas[COMPACT_DELTAS];
    KnownFiles unchanged_bases;       /* of the main delta; no action names them */
    Digest joint_hashes[JOINT_COUNT]; /* only once read */
    Source *file;                     /* likewise */
};

typedef ARRAY(uint32_t) ActionIds;

/* Whether `path` is a file that begins as a compact patch does. */
bool compact_recognise(const char *path);
/* Checks the checksum, and the signature unless `key` is NULL, and then fills in `patch`. */
MUST_CHECK bool compact_open(const char *path, const PublicKey *key, Patch *patch, Work *work,
                             Error *error);
MUST_CHECK bool compact_open_source(Source *file, const PublicKey *key, Patch *patch, Work *work,
                                    Error *error);
/* Frees what it holds, but not itself. */
void compact_clear(Compact *compact);

/* Both start zeroed but for the format, and need freeing even after a failure. The script is
 * checked. */
MUST_CHECK bool compact_read_manifest(const Buffer *bytes, Script *script, Compact *compact,
                                      Error *error);

/* A file that is forced or kept may hold anything, so it needs no base, and has a whole hash. */
bool compact_stands_alone(const Action *action);
/* The hash that an action has on that side if the joint hash covers it, else NULL. */
const Digest *compact_covered_hash(const Action *action, JointSide side);
/* One hash over the full ones that the joint hash covers: `found`, by action, or the script's own.
 */
Digest compact_joint_hash(const Script *script, JointSide side, const Digest *found);

/* The outputs in a delta, and the actions whose old files are bases, in their streams' order. */
ActionIds compact_delta_outputs(const Script *script, const Compact *compact, Provenance delta);
ActionIds compact_delta_bases(const Script *script, const Compact *compact);
/* All the bases of the main delta, in its stream's order: those, then the unchanged ones. */
KnownFiles compact_base_files(const Script *script, const Compact *compact);
/* Where an action's output comes from in the end: never FROM_TWIN. */
Provenance compact_provenance(const Compact *compact, size_t action);

/*
 * Whether the wanted outputs may turn out not to need every old file that is a base: in format 2,
 * when some output of the main delta is not wanted. Only decoding tells.
 */
bool compact_may_lack_bases(const Patch *patch, const bool *wanted);

/*
 * The old files that decoding the wanted outputs reads, each once, by path. Decoding does not check
 * them: from a wrong one it gives a wrong hash, and cannot say which file was at fault.
 * Those that it may lack are left out.
 */
KnownFiles compact_needed_bases(const Patch *patch, const bool *wanted);

/* patch_decode for this form. No two calls of one callback overlap, and `thread` is always 0. */
MUST_CHECK bool compact_decode(const Patch *patch, const Decoding *decoding, Work *work,
                               Error *error);

#endif
