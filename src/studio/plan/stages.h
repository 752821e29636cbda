/* The stages of comparing and deciding, for the files of this folder alone. */
#ifndef SHIPDIFF_STUDIO_PLAN_STAGES_H
#define SHIPDIFF_STUDIO_PLAN_STAGES_H

#include "core/package/package.h"
#include "studio/plan/plan.h"

/* Entries that one merge made: the root's descendants, or a package's. */
typedef struct {
    EntryId first, end;
} EntryRange;

/* The packages that hold a range of members, by Side. NULL for the entries beneath the root. */
typedef struct {
    Source *side[SIDE_COUNT];
} Containers;

static inline Entry *plan_edit(Plan *plan, EntryId entry)
{
    return &plan->entries.items[entry];
}

static inline bool entry_brings_content(const Entry *entry)
{
    return entry->change == CHANGE_ADD || entry->change == CHANGE_REPLACE;
}

/* The children that share a name: a deleted file or link, an added one, and a folder. */
typedef struct {
    EntryId items[3];
    size_t count;
} Namesakes;

Namesakes plan_children_named(const Plan *plan, EntryId parent, const char *name);

/* Reads one tree, or OLD and NEW. Only as a pair may they be plain files. */
MUST_CHECK bool sides_read(const char *const *paths, size_t count, const PackageReading *reading,
                           Tree **trees, Work *work, Error *error);

/* Gives `entry` its descendants. A file on both sides is left as CHANGE_NONE, to be compared. */
EntryRange merge_descendants(Plan *plan, EntryId entry);
/* The same for the root, which it makes. */
EntryRange merge_trees(Plan *plan);

/* Sets `uncovered` beneath the root. */
void uncovered_mark(Plan *plan, EntryRange range);

/* Measures and compares the files and links beneath the root, and recognises changed packages. */
MUST_CHECK bool files_compare(Plan *plan, EntryRange range, Work *work, Error *error);

/* Makes the members of `file`, the package at tree->path, the contents of the tree. */
MUST_CHECK bool members_open_side(Tree *tree, Source *file, Work *work, Error *error);
/* Opens a package that is PACKAGE_UNKNOWN or PACKAGE_CLOSED, and the changed ones inside it. */
MUST_CHECK bool members_open(Plan *plan, EntryId entry, Work *work, Error *error);

/* Sets `ships_whole`. It reads both directories, so call it before the members take memory. */
MUST_CHECK bool packing_find_whole(Plan *plan, EntryId id, const Containers *files, Work *work,
                                   Error *error);
/*
 * Notes the most that a changed package's Layout may hold for unchanged members. `recompressed` is
 * the size of those that are stored otherwise than before.
 */
MUST_CHECK bool packing_assess(Plan *plan, EntryId id, const Package *old, const Package *new,
                               uint64_t recompressed, Error *error);
/* Sets `may_repeat`. */
MUST_CHECK bool repeats_mark(Plan *plan, Work *work, Error *error);

MUST_CHECK bool moves_find_twins(Plan *plan, EntryRange range, const Containers *containers,
                                 Work *work, Error *error);
/* The place in `twins` after the last of this twin's group. */
size_t moves_group_end(const Plan *plan, size_t twin);
/* Sets `partner` from the decisions, for the whole groups between these places. */
void moves_pair(Plan *plan, size_t from, size_t to);

/* The last rules that match an entry itself, each as its place in the list plus one, or 0. */
typedef struct {
    uint32_t deciding; /* include, exclude or force */
    uint32_t exact;    /* of those, one that names this very path */
    uint32_t keep;
    uint32_t reviewed, rejected; /* not the last, but as marks_stronger chooses */
} RuleMatch;

/* In pages, of which those that no rule touches are NULL: one key must not clear megabytes. */
typedef ARRAY(RuleMatch *) RuleMatches;
#define MATCHES_PER_PAGE 1024

static inline RuleMatch match_of(const RuleMatches *matches, EntryId id)
{
    const size_t page = id / MATCHES_PER_PAGE;
    return page < matches->count && matches->items[page]
               ? matches->items[page][id % MATCHES_PER_PAGE]
               : (RuleMatch){0};
}

void matches_free(RuleMatches *matches);

/*
 * Gives a RuleMatch for each entry, and sets `rule_matched`. Given `tops`, they are complete only
 * for those entries and what is above and beneath them.
 */
MUST_CHECK bool match_rules(Plan *plan, const EntryList *tops, RuleMatches *matches, Work *work,
                            Error *error);

/* Of two marks of one kind, each a place in the list plus one or 0, the one that counts. */
uint32_t marks_stronger(const Plan *plan, uint32_t left, uint32_t right);
/* Sets what plan_mark_rule gives, and `reviewed`. The rule may be NULL. */
void marks_set(Plan *plan, EntryId id, const Rule *rule);

/* Before deciding. `places` gives each rule's present place by its earlier one; NULL starts anew.
 */
void decide_number_rules(Plan *plan, const uint32_t *places);
/* Decides an entry that is no member, and all beneath it. */
void decide_beneath(Plan *plan, const RuleMatches *matches, EntryId top);
/* Sets `decided_by` and `revisable`. */
void decide_note_rules(Plan *plan, bool succeeded);

/* Sets `listed` and the tallies from the decisions. */
void tally_lines(Plan *plan);
/* The same, where decisions differ only at and beneath these entries, which are no members. */
void tally_around(Plan *plan, const EntryList *tops);

/* Sets `returning`. Call it before packages are opened. */
void ownership_mark(Plan *plan);

#endif
