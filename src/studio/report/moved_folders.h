/* Folders that moved: one that is gone and one that is new, and files that kept their place. */
#ifndef SHIPDIFF_STUDIO_REPORT_MOVED_FOLDERS_H
#define SHIPDIFF_STUDIO_REPORT_MOVED_FOLDERS_H

#include "studio/plan/plan.h"

typedef struct {
    EntryId from, to;
    EntryId first;  /* of its moves, in path order */
    uint32_t files; /* at least two */
    uint64_t bytes;
    uint64_t cost, may_save; /* as in a Tally */
} MovedFolder;

typedef ARRAY(MovedFolder) MovedFolders;

typedef bool EntryFilter(const Plan *plan, EntryId entry);

/* Gathers the moves among the lines that pass `filter`. */
MovedFolders moved_folders_find(const Plan *plan, EntryFilter *filter);
/* The folder that stands for a line which passed the filter, or NULL. */
const MovedFolder *moved_folder_of(const MovedFolders *folders, const Plan *plan, EntryId entry);
/* With a final slash. The caller frees it. */
NEVER_NULL char *moved_folder_path(const Plan *plan, EntryId folder);

#endif
