/*
 * The plan: two trees merged into one flat array of entries, each with its change and decision.
 *
 * Entry 0 is the root. As in a Tree, children stand together after their parent, in path order.
 * Unchanged paths are entries too. A change of type is two entries with one name: a delete and an
 * add. Ids never change, but opening a package appends entries and nodes, and moves the arrays:
 * no other thread may read the plan during a call that takes it without const.
 */
#ifndef SHIPDIFF_STUDIO_PLAN_PLAN_H
#define SHIPDIFF_STUDIO_PLAN_PLAN_H

#include "core/base/notes.h"
#include "studio/plan/rules.h"
#include "studio/tree/tree.h"

typedef uint32_t EntryId;
#define ROOT_ENTRY ((EntryId)0)
#define NO_ENTRY ((EntryId)UINT32_MAX)

typedef ARRAY(EntryId) EntryList;

typedef enum {
    SIDE_OLD,
    SIDE_NEW,
    SIDE_COUNT
} Side;

typedef enum {
    CHANGE_NONE,
    CHANGE_ADD,
    CHANGE_DELETE,
    CHANGE_REPLACE,
    CHANGE_MOVE, /* only from plan_action */
    CHANGE_MODE,
    CHANGE_COUNT
} Change;

typedef enum {
    DECISION_INCLUDE,
    DECISION_EXCLUDE,
    DECISION_FORCE,
    DECISION_KEEP
} Decision;

typedef enum {
    MARK_NONE,
    MARK_REVIEWED,
    MARK_REJECTED,
    MARK_STALE /* reviewed or rejected, but as another change */
} Mark;

typedef enum {
    PACKAGE_UNKNOWN, /* nobody has looked yet: see plan_open_package */
    PACKAGE_NO,      /* a plain file, perhaps with a note, or no file */
    PACKAGE_CLOSED,  /* recognised, but not opened yet */
    PACKAGE_OPEN     /* its members are its children */
} PackageState;

/* Where an entry lies. Set when its two sides are compared. */
typedef struct {
    bool member : 1;       /* inside a package, other than one that is a whole side */
    bool object : 1;       /* inside a bundle: it follows that, unless a rule spells its path */
    bool look_only : 1;    /* inside a deleted package: no rule reaches it */
    bool in_unchanged : 1; /* inside an unchanged package: a rule must spell the package's path */
    bool uncovered : 1;    /* an add of a kind that the old side, an MD5 list, leaves out */
    bool may_repeat : 1;   /* an earlier entry may bring the same content */
    bool returning : 1;    /* an add of what players own from another version of the old feed */
} ComparedFlags;

/* What sort of package an entry is. Set when it is opened. */
typedef struct {
    bool both_open : 1;   /* it is open on both sides */
    bool repacked : 1;    /* its members are equal, but not its bytes */
    bool indivisible : 1; /* it cannot be composed: it ships whole or not at all */
    bool bundle : 1;      /* indivisible, as its members refer to each other: it counts once */
    bool refused : 1;     /* it could not be opened, and is taken as a plain file */
    bool ships_whole : 1; /* without --members, the folder form does not take it apart */
} OpenedFlags;

/* What the rules make of an entry. Set by plan_decide and plan_revise. */
typedef struct {
    bool listed : 1;   /* a line of the plan: see plan_next_listed */
    bool composed : 1; /* a package or text with some changes held and some not */
    bool all_held : 1; /* a package whose target is the old one, even if it is listed or forced */
    bool curated : 1;  /* a package with a member that is decided otherwise than itself */
    bool reviewed : 1; /* a `reviewed` rule that is not stale covers it, and no rejection */
    bool stale : 1;    /* a decision or mark on it was made on other content, and not renewed */
} DecidedFlags;

typedef struct {
    NodeId node[SIDE_COUNT]; /* NO_NODE on a side that lacks it */
    EntryId parent, first_child;
    uint32_t child_count;
    uint32_t tally; /* for plan_tally */
    uint8_t kind;   /* NodeKind */
    uint8_t change; /* Change; a folder has one only if it is empty */
    uint8_t given;  /* in a finished plan, its Decision */
    ComparedFlags compared;

    uint8_t package; /* PackageState */
    OpenedFlags opened;

    /* The rest is set by plan_decide. */
    DecidedFlags decided;
    /* Decision. An open package has what its members add up to; a folder what its rule says. */
    uint8_t decision;
    uint32_t rule;   /* a number of RuleNumbers, for plan_rule */
    EntryId partner; /* the other end of a move, or of one that is held at both ends */
} Entry;

_Static_assert(sizeof(Entry) == 40, "a plan may hold millions of entries");

/*
 * What the lines of the plan at and beneath an entry add up to. A package whose members are listed
 * is counted through them, and a move is counted once, at its new path.
 */
typedef struct {
    uint32_t shipped[CHANGE_COUNT]; /* the included and forced lines, by plan_action */
    uint32_t held, forced, kept;
    uint32_t counted;           /* the lines that the counts above are of */
    uint32_t reviewed, stale;   /* of those */
    uint32_t rejected;          /* of those, the rejected ones that would ship */
    uint32_t unreviewed;        /* and all that would ship without being reviewed */
    uint32_t lines;             /* all of them */
    uint64_t cost;              /* estimated bytes in the patch: see plan_take_costs */
    uint64_t may_add, may_save; /* how far building may depart from that: see estimate.h */
} Tally;

/* What a whole file, link or folder takes in a compact patch. The doubt is as in a Tally. */
typedef struct {
    EntryId entry;
    uint64_t bytes, may_add, may_save;
} MeasuredCost;

typedef ARRAY(MeasuredCost) MeasuredCosts;

/* A package ships whole where that is this much smaller than its members and Layout. */
#define PLAN_WHOLE_PACKAGE_SAVING KIB(64)

typedef struct {
    EntryId entry;
    char *text;
} EntryNote;

/* An add or delete whose content is also deleted or added elsewhere in the same container. */
typedef struct {
    EntryId entry;
    uint32_t group; /* the place of its first twin */
} Twin;

/* What a view sets a delete or an add against: see studio/pair/pairs.h. Nothing else reads it. */
typedef struct {
    EntryId entry;  /* or NO_ENTRY */
    uint8_t change; /* Change, from the delete to the add: a replace, a mode or none */
    bool by_path;   /* they are members at one path, in the two ends of a pair of packages */
    bool is_open;   /* they are packages, whose members have been given their counterparts */
} Counterpart;

/*
 * A rule keeps its number when others come and go above it, so no entry need be told. A place is
 * that in the list plus one. 0 is no rule, in both.
 */
typedef struct {
    ARRAY(uint32_t) place_of, number_at;
} RuleNumbers;

typedef struct {
    Tree *tree[SIDE_COUNT];
    ARRAY(Entry) entries;
    ARRAY(Tally) tallies;
    ARRAY(uint64_t) packing_doubts;  /* by tally, as far as any has one: see packing_assess */
    ARRAY(EntryNote) notes;          /* why a package is taken as a plain file, or ships whole */
    ARRAY(Twin) twins;               /* by group, and within one by file name */
    ARRAY(Counterpart) counterparts; /* by entry, as far as any has one */
    ARRAY(const Rule *) marks;       /* by entry, as far as any has one: see plan_mark_rule */
    MeasuredCosts measured;          /* by entry id, ascending */
    const Rules *rules;              /* borrowed from plan_decide */
    bool *rule_matched;              /* for each rule, whether it matches any entry */
    RuleList decided_by;             /* a copy of the rules' list, for plan_revise */
    RuleNumbers numbers;
    bool revisable; /* deciding by it succeeded */
    /* No patch will be written: what is uncovered is not forced, and no line. Decide after it. */
    bool only_checks;

    /* The plan of a patch that exists: its trees are partial, and rules only mark and explain. */
    bool finished;
    uint64_t patch_bytes; /* its real size, which is then the root's cost */
    Notes required;       /* the paths of the unchanged files that it requires */
    void *supply;         /* what the trees' Suppliers read from; the plan owns it */
    void (*free_supply)(void *supply);
} Plan;

/* Reads one folder, package or snapshot. Files on disk are not measured yet. */
MUST_CHECK bool plan_read_tree(const char *path, const PackageReading *reading, Tree **tree,
                               Work *work, Error *error);

/* Compares two folders, packages or snapshots. The result is decided as with no rules. */
MUST_CHECK bool plan_compare(const char *old_path, const char *new_path,
                             const PackageReading *reading, Plan **plan, Work *work, Error *error);
void plan_free(Plan *plan);

/*
 * Decides every entry afresh. It reads only to open an unchanged package whose path a rule spells.
 * `rules` must stay as it is until the next call.
 */
MUST_CHECK bool plan_decide(Plan *plan, const Rules *rules, Work *work, Error *error);

/*
 * Gives the result of plan_decide after the list of the plan's own rules was edited, and is quick
 * if only a few exact rules came or went. Appends to `tops` the entries at and beneath which
 * anything may differ; elsewhere only the tallies above them do.
 */
MUST_CHECK bool plan_revise(Plan *plan, EntryList *tops, Work *work, Error *error);

/*
 * Hashes the entries that rules have a `content` for, sets each rule's `stale`, and decides the
 * plan again. Call it once after comparing and deciding. A stale decision still holds.
 */
MUST_CHECK bool plan_find_stale(Plan *plan, Rules *rules, Work *work, Error *error);

/*
 * Looks inside a file that comparing had no need to open. Afterwards its `package` is PACKAGE_OPEN
 * or PACKAGE_NO, and its members are decided. No other entry changes.
 */
MUST_CHECK bool plan_open_package(Plan *plan, EntryId entry, Work *work, Error *error);
/* The same for many, at the cost of deciding once. One that cannot be read is a plain file. */
MUST_CHECK bool plan_open_packages(Plan *plan, const EntryList *entries, Work *work, Error *error);

/* Adds a line for each decision that cannot be honoured. With any, no patch can be written. */
void plan_find_conflicts(const Plan *plan, Notes *conflicts);

/* Adds a line on what became of the uncovered entries, if there are any. */
void plan_note_uncovered(const Plan *plan, Notes *notes);

static inline const Entry *plan_entry(const Plan *plan, EntryId entry)
{
    return &plan->entries.items[entry];
}

/* For a pass in path order that reads the nodes of only some entries, which no processor foresees.
 * gcc would drop a call to it as having no effect.
 */
static ALWAYS_INLINE void plan_read_ahead(const Plan *plan, EntryId entry)
{
    const size_t ahead = (size_t)entry + 64;
    const NodeId node =
        ahead < plan->entries.count ? plan->entries.items[ahead].node[SIDE_NEW] : NO_NODE;
    if (node != NO_NODE)
        __builtin_prefetch(&plan->tree[SIDE_NEW]->nodes.items[node]);
}

static inline Counterpart plan_counterpart(const Plan *plan, EntryId entry)
{
    return entry < plan->counterparts.count ? plan->counterparts.items[entry]
                                            : (Counterpart){.entry = NO_ENTRY};
}

/* Sets it for both ends. With NO_ENTRY, it parts the entry from the counterpart that it has. */
void plan_set_counterpart(Plan *plan, EntryId entry, Counterpart other);
/* How the entry differs from its counterpart or, without one, from its other side. */
Change plan_shown_change(const Plan *plan, EntryId entry);

/* NULL on a side that lacks the entry. */
const Node *plan_node(const Plan *plan, EntryId entry, Side side);
/* False for a node of that side whose size a list does not tell. It must not be shown as 0. */
bool plan_knows_size(const Plan *plan, Side side, const Node *node);
const char *plan_name(const Plan *plan, EntryId entry);
void plan_path(const Plan *plan, EntryId entry, Buffer *out);
/* The caller frees it. */
NEVER_NULL char *plan_path_text(const Plan *plan, EntryId entry);
/* The same, but a member's starts inside its container. */
NEVER_NULL char *plan_inner_path_text(const Plan *plan, EntryId entry);

/*
 * Whether plan_open_content has anything to open. A snapshot has no bytes, but the other side
 * lends its own where the content is the same.
 */
bool plan_has_bytes(const Plan *plan, EntryId entry, Side side);
/* The content on a side that has the file or link; see tree_open_content. */
MUST_CHECK bool plan_open_content(const Plan *plan, EntryId entry, Side side, Source **content,
                                  Error *error);

/* The first child of this name and sort, or NO_ENTRY. A file that became a link has a second. */
EntryId plan_child(const Plan *plan, EntryId parent, const char *name, bool is_folder);
/* That second entry, the add, given the first; else NO_ENTRY. */
EntryId plan_namesake(const Plan *plan, EntryId entry);
/* The file or link at `path`, else the folder, else NO_ENTRY. */
EntryId plan_find(const Plan *plan, const char *path);
/* The entry that an exact pattern names, as plan_find gives it; NO_ENTRY for any other pattern. */
EntryId plan_find_named(const Plan *plan, const Pattern *pattern);
/* The innermost package that holds a member; NO_ENTRY for any other entry. */
EntryId plan_container(const Plan *plan, EntryId entry);

/* What a decision on the entry is made on: for an object its bundle, else the entry itself. */
EntryId plan_decided_entry(const Plan *plan, EntryId entry);

/* Compares in path order. */
int plan_order(const Plan *plan, EntryId left, EntryId right);
/* The entry after this one in path order, or NO_ENTRY. */
EntryId plan_next(const Plan *plan, EntryId entry, bool descend);

/*
 * The next line of the plan in path order; start from ROOT_ENTRY. The lines are the changes, held
 * ones too, and what is forced or kept although unchanged. A package comes before its members.
 * Those of a package that is new are lines only once one of them is held or forced. A move is one
 * line, at its new path.
 */
EntryId plan_next_listed(const Plan *plan, EntryId entry);

/* The side whose version of a file, link or empty folder the target holds, if that side has one. */
Side plan_target_side(const Plan *plan, EntryId id);
/* Whether that side states no mode for its file, and the old side has none to lend it. */
bool plan_lacks_mode(const Plan *plan, EntryId id, Side side);
/* Whether the target holds the entry; for a folder, whether it holds it or anything beneath it. */
bool plan_in_target(const Plan *plan, EntryId id);

/* What a line does. An unchanged entry is a replace if forced, and an add if kept. */
Change plan_action(const Plan *plan, EntryId id);
/* Whether the entry is a line that is included or forced. */
bool plan_ships(const Plan *plan, EntryId id);
/*
 * Takes over a compact patch's costs, which the tallies then add up. With none, they are again
 * those of the folder form.
 */
void plan_take_costs(Plan *plan, MeasuredCosts *costs);
Tally plan_tally(const Plan *plan, EntryId id);
/* The last rule that covers the entry, or NULL. */
const Rule *plan_rule(const Plan *plan, EntryId entry);
/* Its place in the list plus one, or 0. */
uint32_t plan_rule_place(const Plan *plan, EntryId entry);
/*
 * A rejection outweighs every other mark. A move also has that of its old path, and a package that
 * is one line has that of a member.
 */
Mark plan_mark(const Plan *plan, EntryId entry);
/* The rule that gives the entry that mark, or NULL. */
const Rule *plan_mark_rule(const Plan *plan, EntryId entry);
/* Whether the entry is a line that players would get: one that ships, or a kept file that is new
 * or changed. These are what a review must cover. */
bool plan_reaches_players(const Plan *plan, EntryId id);
/* Why a package is taken as a plain file or ships whole, or NULL. */
const char *plan_note(const Plan *plan, EntryId entry);

/* What a decision on a file or link is made on: its new content, or if deleted its old one. */
MUST_CHECK bool plan_fingerprint(const Plan *plan, EntryId entry, Digest *digest, Work *work,
                                 Error *error);

/* What a mark on a file or link is made on. A digest is none where its side cannot tell. */
typedef struct {
    MarkedSides sides;
    Digest content; /* as plan_fingerprint */
    Digest old_content;
} MarkedChange;

/* `entry` is the first of its name. A file that became a link is one change, from one to the other.
 */
MUST_CHECK bool plan_fingerprint_change(const Plan *plan, EntryId entry, MarkedChange *change,
                                        Work *work, Error *error);

/* "old" or "new". */
const char *side_name(Side side);
/* The words of the JSON report: "add", "delete", ...; "include", "exclude", ... */
const char *change_name(Change change);
const char *decision_name(Decision decision);
/* "reviewed", "rejected" or "stale"; NULL for none. */
const char *mark_name(Mark mark);

#endif
