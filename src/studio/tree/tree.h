/*
 * A tree: a folder, the inside of a package, or a snapshot, as a flat array of nodes.
 *
 * Node 0 is the root. A node's children stand together, after it, and are sorted by name with a
 * folder's name counted as "name/": so a walk meets full paths in byte order. The members of a
 * package that has been opened are the children of its file node.
 */
#ifndef SHIPDIFF_STUDIO_TREE_TREE_H
#define SHIPDIFF_STUDIO_TREE_TREE_H

#include "core/base/array.h"
#include "core/io/codec.h"
#include "core/io/digest.h"
#include "core/package/reading.h"
#include "studio/tree/streams.h"

typedef uint32_t NodeId;
#define ROOT_NODE ((NodeId)0)
#define NO_NODE ((NodeId)UINT32_MAX)
/* It is checked between folders, so it leaves room in a 32-bit offset for one more. */
#define TREE_MOST_NAME_BYTES (UINT32_MAX / 2)

typedef enum {
    NODE_FILE,
    NODE_LINK, /* its content is the target's text */
    NODE_FOLDER
} NodeKind;

/* Where a node's bytes are. */
typedef enum {
    ORIGIN_DISK,
    ORIGIN_PACKAGE,
    ORIGIN_LISTED, /* a list tells of it, as a snapshot does; its bytes may be nowhere */
} NodeOrigin;

typedef struct {
    uint64_t size;
    uint32_t name; /* offset into the tree's names */
    NodeId parent, first_child;
    uint32_t child_count;
    union {
        uint32_t stamp;  /* ORIGIN_DISK: tells whether the file was touched since it was measured */
        uint32_t stored; /* ORIGIN_PACKAGE: index into the tree's `stored` */
        uint32_t listed; /* an ORIGIN_LISTED file or link: index into the tree's `listed` */
    };
    uint8_t kind;   /* NodeKind */
    uint8_t origin; /* NodeOrigin */
    bool executable;
    bool mode_unknown : 1; /* a member without a Unix mode */
    bool player_owned : 1; /* a feed's listing says so */
    /* What a file has that no patch carries. */
    bool setuid : 1, setgid : 1;
    bool hard_linked : 1; /* it has another name, in this tree or outside it */
    unsigned doubt : 2;   /* NameDoubt, of a member's path */
} Node;

_Static_assert(sizeof(Node) <= 32, "a tree may have millions of nodes");

/* What a list says of a file or link. */
typedef struct {
    Digest digest;
    bool size_unknown; /* the node's size is then 0 */
    bool supplied;     /* the tree's Supplier has the bytes */
    uint32_t target;   /* a link's: offset into the tree's names */
} Listed;

/* Opens the listed files that are marked `supplied`, on the terms of tree_open_content. */
typedef struct {
    bool (*open)(void *context, NodeId node, Source **content, Error *error);
    void *context;
    void (*close)(void *context); /* called with the tree's end; NULL if the context is borrowed */
} Supplier;

typedef struct {
    char *path;       /* as the user gave it */
    char *real_path;  /* absolute, without symlinks; it may lead on into an archive */
    char *label;      /* what a list calls the tree that it describes, else NULL */
    char *feed;       /* of a version in a feed: the feed's real path; else NULL */
    int folder;       /* the root of a tree on disk, else -1 */
    Source *package;  /* what the members lie in, of a tree that is a file; else NULL */
    bool is_md5_list; /* see studio/tree/md5_list.h */
    const PackageReading *reading; /* borrowed: how its packages are opened */
    bool has_doubts;               /* some node has a `doubt` */
    ARRAY(Node) nodes;
    ARRAY(Stored) stored;
    ARRAY(Listed) listed;
    Supplier supplier;
    Streams *streams; /* NULL until it has members that are `wrapped` */
    Buffer names;
} Tree;

/* A tree with only its root folder, and the current reading. */
NEVER_NULL Tree *tree_new(const char *path, const char *real_path);
void tree_free(Tree *tree);

/* The pointers hold until the tree grows. */
static inline const Node *tree_node(const Tree *tree, NodeId node)
{
    return &tree->nodes.items[node];
}

static inline const char *tree_name(const Tree *tree, NodeId node)
{
    return (const char *)tree->names.bytes + tree->nodes.items[node].name;
}

/* Whether the whole tree is a mere list, such as a snapshot. A feed's version has its bytes. */
static inline bool tree_is_listed(const Tree *tree)
{
    return tree_node(tree, ROOT_NODE)->origin == ORIGIN_LISTED && !tree->feed;
}

/* What the tree is called: its `label`, else the last part of its real path. */
const char *tree_label(const Tree *tree);

/* The order of siblings. */
int tree_order_names(const char *left, bool left_is_folder, const char *right,
                     bool right_is_folder);

NodeId tree_child(const Tree *tree, NodeId parent, const char *name, bool is_folder);
/* The file or link at `path`, else the folder, else NO_NODE. */
NodeId tree_find(const Tree *tree, const char *path);

/* Appends the path from `ancestor` down to `node`. */
void tree_path(const Tree *tree, NodeId ancestor, NodeId node, Buffer *out);
/* The path as the user would type it, for messages. The caller frees it. */
NEVER_NULL char *tree_full_path(const Tree *tree, NodeId node);

/* Adds `node` as the next child of `parent`, whose children must be the last nodes so far. */
NodeId tree_append(Tree *tree, NodeId parent, const char *name, size_t name_size, Node node);

/* Listed nodes, for tree_append or tree_graft. The caller sets a file's size and mode. */
Node tree_list(Tree *tree, NodeKind kind, Listed listed);
Node tree_list_link(Tree *tree, const char *target);
/* NULL for a folder, and for a node of another origin. */
const Listed *tree_listed(const Tree *tree, NodeId id);

typedef struct {
    const char *path; /* a folder's ends in a slash */
    Node node;        /* its name and links are filled in */
} TreeItem;

/*
 * Gives the childless node `parent` these descendants, with the folders that their paths imply.
 * Reorders `items`. An unsafe path, or one used twice, is an ERROR_FORMAT and changes nothing.
 */
MUST_CHECK bool tree_graft(Tree *tree, NodeId parent, TreeItem *items, size_t count, Error *error);

/* Whether tree_open_content has anything to open: false for a file in a snapshot. */
bool tree_has_bytes(const Tree *tree, NodeId node);
/*
 * Opens the content of a file or link, at any depth of packages. Fails if the file on disk changed
 * after it was measured. Any number of threads may call it while the tree does not grow; the
 * Source does not depend on the tree.
 */
MUST_CHECK bool tree_open_content(const Tree *tree, NodeId node, Source **content, Error *error);
/* The listed digest, of whatever kind, if there is one; else the content's SHA-256. */
MUST_CHECK bool tree_digest(const Tree *tree, NodeId node, Digest *digest, Work *work,
                            Error *error);
/*
 * Reading checks only a compressed member against its CRC. This checks an uncompressed one, of a
 * tree that is a package. It passes any other node.
 */
MUST_CHECK bool tree_verify_member(const Tree *tree, NodeId id, Work *work, Error *error);
/* Appends a link's target to the empty `target`. */
MUST_CHECK bool tree_read_link(const Tree *tree, NodeId node, Buffer *target, Error *error);

/* For an ORIGIN_PACKAGE node: the node of its package, and its content given what it lies in. */
NodeId tree_container(const Tree *tree, NodeId node);
NEVER_NULL Source *tree_open_member(const Tree *tree, NodeId node, Source *container);

#endif
