/* The members of a solid archive in their order, and the tree that unpacking them would leave. */
#ifndef SHIPDIFF_STUDIO_TREE_SOLID_MEMBERS_H
#define SHIPDIFF_STUDIO_TREE_SOLID_MEMBERS_H

#include "core/package/package.h"
#include "studio/tree/tree.h"

typedef struct {
    const char *name;      /* a safe path, without a final slash */
    const char *linked_to; /* of a hard link: the earlier member that it is; else NULL */
    uint64_t offset;       /* of its content in the tree's `package` */
    Node node;
} SolidMember;

/* Starts zeroed, but for its budget. */
typedef struct {
    ARRAY(SolidMember) list;
    PackageBudget budget;
    Arena names;
    uint64_t name_bytes;
    bool allows_duplicates; /* of members with one name, the last counts */
} SolidMembers;

void solid_members_free(SolidMembers *members);

/*
 * Checks a member, whose names are as the archive spells them, and charges it to the budget.
 * `*added` holds until the next call, and is NULL for the root's own entry.
 */
MUST_CHECK bool solid_members_add(SolidMembers *members, SolidMember member, SolidMember **added,
                                  Error *error);

/* Gives them to a tree that has only its root. */
MUST_CHECK bool solid_members_graft(SolidMembers *members, Tree *tree, Error *error);

#endif
