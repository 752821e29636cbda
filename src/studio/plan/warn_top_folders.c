/* An archive often wraps the build in a folder that is named after its version. */
#include <ctype.h>
#include <string.h>

#include "studio/plan/warning_checks.h"

/* The folder that is all there is, apart from what a Mac's archiver adds; else NO_NODE. */
static NodeId only_top_folder(const Tree *tree)
{
    const Node *root = tree_node(tree, ROOT_NODE);
    const NodeId mac = tree_child(tree, ROOT_NODE, "__MACOSX", true);
    if (tree_is_listed(tree) || root->child_count != (mac == NO_NODE ? 1 : 2))
        return NO_NODE;
    const NodeId top = root->first_child + (root->first_child == mac);
    return tree_node(tree, top)->kind == NODE_FOLDER ? top : NO_NODE;
}

/* Whether `other` has at its root most of what lies in `top`, and nothing named like `top`. */
static bool lies_a_level_deeper(const Tree *tree, NodeId top, const Tree *other)
{
    const Node *folder = tree_node(tree, top);
    size_t shared = 0;
    for (NodeId id = folder->first_child; id - folder->first_child < folder->child_count; id++)
        shared += tree_child(other, ROOT_NODE, tree_name(tree, id),
                             tree_node(tree, id)->kind == NODE_FOLDER) != NO_NODE;
    return shared * 2 > folder->child_count &&
           tree_child(other, ROOT_NODE, tree_name(tree, top), true) == NO_NODE;
}

/* As game-1.0 is, or b1234 in b1234.zip; x64 and data are not. */
static bool is_named_by_version(const Tree *tree, NodeId top)
{
    const char *name = tree_name(tree, top);
    for (const char *at = name; *at; at++)
        if (isdigit((uint8_t)at[0]) && at[1] == '.' && isdigit((uint8_t)at[2]))
            return true;
    const char *archive = tree_label(tree);
    return strpbrk(name, "0123456789") && strncmp(archive, name, strlen(name)) == 0;
}

/* As it is typed: folders that Windows tools name often have a space. */
static char *spell_path(const Tree *tree, NodeId top)
{
    char *path = tree_full_path(tree, top);
    const char *quote = !strpbrk(path, " '()&") ? "" : strchr(path, '\'') ? "\"" : "'";
    char *spelled = string_format("%s%s%s", quote, path, quote);
    free(path);
    return spelled;
}

static char *advise_on_one(const Tree *tree, NodeId top, const char *trouble)
{
    char *path = spell_path(tree, top);
    char *text = string_format("%s; to take what is in it, give %s", trouble, path);
    free(path);
    return text;
}

static char *advise_on_both(const Tree *old, NodeId old_top, const Tree *new, NodeId new_top)
{
    if ((!old->package && !new->package) ||
        strcmp(tree_name(old, old_top), tree_name(new, new_top)) == 0)
        return NULL;
    if (old->feed && !new->feed) /* no path leads into a published version */
        return advise_on_one(new, new_top,
                             "the top folder has another name than the published one, so every "
                             "file would move");
    char *old_path = spell_path(old, old_top), *new_path = spell_path(new, new_top);
    char *text = string_format("the top folders differ in name; to compare what is in them, give "
                               "%s and %s",
                               old_path, new_path);
    free(old_path);
    free(new_path);
    return text;
}

/* NULL if nothing is amiss. */
static char *advise(const Tree *old, const Tree *new)
{
    static const char one_sided[] = "only one side has a top folder around its files";
    const NodeId old_top = only_top_folder(old), new_top = only_top_folder(new);
    const bool old_is_wrapped = old->package && old_top != NO_NODE;
    const bool new_is_wrapped = new->package &&new_top != NO_NODE;
    if (new_is_wrapped && lies_a_level_deeper(new, new_top, old))
        return advise_on_one(new, new_top, one_sided);
    if (old_is_wrapped && lies_a_level_deeper(old, old_top, new))
        return advise_on_one(old, old_top, one_sided);
    if (old_top != NO_NODE && new_top != NO_NODE)
        return advise_on_both(old, old_top, new, new_top);
    if (new_is_wrapped && tree_node(old, ROOT_NODE)->child_count == 0 &&
        is_named_by_version(new, new_top))
        return advise_on_one(new, new_top,
                             "players would get a top folder that is named after this version");
    return NULL;
}

void warn_of_top_folders(const Plan *plan, Warnings *warnings)
{
    char *text = advise(plan->tree[SIDE_OLD], plan->tree[SIDE_NEW]);
    if (text)
        array_push(warnings, (Warning){NO_ENTRY, text});
}
