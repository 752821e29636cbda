/* Reading a snapshot. */
#include "studio/tree/snapshot.h"

#include <strings.h>

#include "core/base/limits.h"
#include "core/base/memory.h"
#include "core/io/path.h"
#include "core/io/xml.h"

typedef struct {
    Tree *tree;
    Arena paths;
    ARRAY(TreeItem) items;
} Reader;

bool snapshot_recognise(Source *source)
{
    return xml_has_root(source, SNAPSHOT_ROOT_ELEMENT);
}

/* A mistyped attribute would otherwise pass for an absent one. `known` ends with NULL. */
static bool check_attributes(const XmlElement *element, const char *const *known, Error *error)
{
    for (size_t i = 0; i < element->attribute_count; i++) {
        const char *name = element->attributes[i].name;
        const char *const *match = known;
        while (*match && strcasecmp(*match, name) != 0)
            match++;
        if (!*match && strcasecmp(name, "Encoded") != 0)
            return error_format(error, "<%s> has the unknown attribute %s", element->name, name);
    }
    return true;
}

static bool read_root(Tree *tree, const XmlElement *root, Error *error)
{
    unsigned format = 0;
    Buffer label = {0};
    if (!xml_is(root, SNAPSHOT_ROOT_ELEMENT))
        return error_format(error, "not a snapshot: its root is <%s>", root->name);
    const bool ok = xml_format(root, SNAPSHOT_FORMAT, &format, error) &&
                    (format > 0 || error_format(error, "<%s> lacks Format", root->name)) &&
                    check_attributes(root, (const char *[]){"Format", "Name", NULL}, error) &&
                    xml_name(root, "Name", &label, error);
    tree->label = buffer_take_text(&label);
    return ok;
}

static bool read_file(Tree *tree, const XmlElement *element, Node *node, Error *error)
{
    static const char *const known[] = {"Path", "Size", "Hash", "Executable", "ModeUnknown", NULL};
    const char *hash = xml_attribute(element, "Hash");
    Listed listed = {0};
    if (!check_attributes(element, known, error))
        return false;
    if (!hash || !xml_attribute(element, "Size"))
        return error_format(error, "<%s> lacks %s", element->name, hash ? "Size" : "Hash");
    if (!digest_parse(DIGEST_SHA256, hash, &listed.digest))
        return error_format(error, "Hash=\"%.80s\" is not 64 hex digits", hash);
    *node = tree_list(tree, NODE_FILE, listed);
    bool mode_unknown = false;
    const bool ok =
        xml_number(element, "Size", &node->size, error) &&
        (node->size <= INT64_MAX || error_format(error, "no file can have this Size")) &&
        xml_flag(element, "Executable", &node->executable, error) &&
        xml_flag(element, "ModeUnknown", &mode_unknown, error);
    node->mode_unknown = mode_unknown;
    return ok;
}

static bool read_link(Tree *tree, const XmlElement *element, Node *node, Error *error)
{
    Buffer target = {0};
    const bool ok = check_attributes(element, (const char *[]){"Path", "Target", NULL}, error) &&
                    xml_name(element, "Target", &target, error) &&
                    ((target.size > 0 && target.size <= LIMIT_PATH_BYTES) ||
                     error_format(error, "no symlink can have this Target"));
    if (ok)
        *node = tree_list_link(tree, buffer_text(&target));
    buffer_free(&target);
    return ok;
}

static bool read_node(Tree *tree, const XmlElement *element, Node *node, Error *error)
{
    if (xml_is(element, "File"))
        return read_file(tree, element, node, error);
    if (xml_is(element, "Link"))
        return read_link(tree, element, node, error);
    *node = (Node){.kind = NODE_FOLDER, .origin = ORIGIN_LISTED};
    return xml_is(element, "Folder")
               ? check_attributes(element, (const char *[]){"Path", NULL}, error)
               : error_format(error, "unknown element <%s>", element->name);
}

static bool add_item(Reader *reader, Buffer *path, Node node, Error *error)
{
    if (!path_check(buffer_text(path), path->size, error))
        return false;
    if (reader->items.count == LIMIT_TREE_ENTRIES)
        return error_format(error, "more than the limit of %d entries", LIMIT_TREE_ENTRIES);
    if (path_is_within(buffer_text(path), PATH_STATE_FOLDER))
        return true;
    if (node.kind == NODE_FOLDER)
        buffer_append_byte(path, '/');
    array_push(&reader->items, (TreeItem){arena_copy(&reader->paths, buffer_text(path)), node});
    return true;
}

static bool read_element(void *context, const XmlElement *element, Error *error)
{
    Reader *reader = context;
    if (element->depth == 0)
        return read_root(reader->tree, element, error);
    if (element->depth > 1)
        return error_format(error, "<%s> stands inside another entry", element->name);
    Node node;
    Buffer path = {0};
    const bool ok = read_node(reader->tree, element, &node, error) &&
                    xml_name(element, "Path", &path, error) && add_item(reader, &path, node, error);
    buffer_free(&path);
    return ok;
}

bool snapshot_read(Source *source, Tree *tree, Error *error)
{
    Reader reader = {.tree = tree};
    tree->nodes.items[ROOT_NODE].origin = ORIGIN_LISTED;
    const bool ok = xml_read(source, read_element, &reader, error) &&
                    (tree_graft(tree, ROOT_NODE, reader.items.items, reader.items.count, error) ||
                     error_prefix(error, "%s", source->name));
    array_free(&reader.items);
    arena_free(&reader.paths);
    return ok;
}
