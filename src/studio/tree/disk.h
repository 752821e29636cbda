/*
 * A tree on disk. Scanning lists names and kinds alone; a file's size, mode and stamp are measured
 * when it is first opened, which spares a system call for each file.
 */
#ifndef SHIPDIFF_STUDIO_TREE_DISK_H
#define SHIPDIFF_STUDIO_TREE_DISK_H

#include <sys/stat.h>

#include "studio/tree/tree.h"

/* The real path of a folder, file, ARCHIVE/FOLDER or FEED@VERSION, as typed. NULL on error. */
MUST_CHECK char *disk_resolve_root(const char *path, Error *error);

/* "a FIFO", "a socket" or "a device", for a DT_ constant of dirent.h. */
const char *disk_special_kind_name(unsigned type);

/* Lists the folder of a tree that has only its root. A FIFO, socket or device is an error. */
MUST_CHECK bool disk_scan(Tree *tree, Work *work, Error *error);

/* The caller closes the descriptor. */
MUST_CHECK bool disk_open_folder(const Tree *tree, NodeId node, int *folder, Error *error);

/*
 * Opens a file or link in the open `folder`, and records what it finds in the node. Threads may
 * measure different nodes at once.
 */
MUST_CHECK bool disk_measure(Tree *tree, NodeId node, int folder, Source **content, Error *error);

/* Measures every file and link of a scanned tree. */
MUST_CHECK bool disk_measure_all(Tree *tree, Work *work, Error *error);

/* Opens a measured file or link again, and fails if it changed. */
MUST_CHECK bool disk_reopen(const Tree *tree, NodeId node, Source **content, Error *error);

/* Fails if any file or folder of a measured tree has changed. It names a file before its folder. */
MUST_CHECK bool disk_check_unchanged(const Tree *tree, Work *work, Error *error);

/* Sums up the identity, size and times of a file. It tells change, never equality. */
uint32_t disk_stamp(const struct stat *status);

/* Whether two nodes are hard links to one file. Such nodes also have the same stamp. */
bool disk_same_file(const Tree *tree, NodeId left, NodeId right);

#endif
