#include "cli/difftool.h"

#include <fnmatch.h>
#include <string.h>

#include "core/io/path.h"
#include "studio/formats/formats.h"
#include "studio/plan/plan.h"

/* The name that git gives to mkdtemp. */
#define SCRATCH_PATTERN "*/git-difftool.??????"

static char *scratch_folder_of(const char *path, const char *side_pattern)
{
    char *real = realpath(path, NULL);
    char *folder = real && fnmatch(side_pattern, real, 0) == 0
                       ? string_copy_bytes(real, (size_t)(path_leaf(real) - real) - 1)
                       : NULL;
    free(real);
    return folder;
}

char *difftool_scratch_folder(const char *old_path, const char *new_path)
{
    char *left = scratch_folder_of(old_path, SCRATCH_PATTERN "/left");
    char *right = scratch_folder_of(new_path, SCRATCH_PATTERN "/right");
    if (!left || !right || strcmp(left, right) != 0) {
        free(left);
        left = NULL;
    }
    free(right);
    return left;
}

/* Git writes a tracked symlink as a plain file, so any link here stands for a work tree's file. */
bool difftool_check_side(const char *path, Error *error)
{
    Tree *tree = NULL;
    bool ok = plan_read_tree(path, &current_reading, &tree, NULL, error);
    for (NodeId node = ROOT_NODE; ok && node < tree->nodes.count; node++)
        if (tree_node(tree, node)->kind == NODE_LINK)
            ok = error_set(error, "git passed symlinks in place of the work tree's files; add "
                                  "--no-symlinks to git difftool");
    tree_free(tree);
    return ok;
}
