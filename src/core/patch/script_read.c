/*
 * Reading update.xml, as `build` writes it and as people type it. Whatever `build` writes that the
 * leniency here would alter, it percent-encodes, so one reader serves both.
 */
#include <string.h>

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/path.h"
#include "core/io/xml.h"
#include "core/patch/script.h"

typedef enum {
    IN_NOTHING, /* an element that has no children */
    IN_ROOT,
    IN_UPDATE_ACTIONS,
    IN_FILE_ACTIONS,
    IN_PACKAGE_ACTIONS,
} Context;

typedef struct {
    Script *script;
    Context open[4]; /* by depth */
    bool has_versions;
    Buffer text;
} Reader;

/* Besides the path, Encoded and Force. */
static const char *const attributes_of[ACTION_KIND_COUNT] = {
    [ACTION_ADD] = "From NewHash Executable",
    [ACTION_DELETE] = "OldHash OldMD5 OldTarget",
    [ACTION_REPLACE] = "From OldHash OldMD5 NewHash Executable",
    [ACTION_KEEP] = "From NewHash Executable",
    [ACTION_LINK] = "Target OldTarget Keep",
    [ACTION_FOLDER] = "Keep",
    [ACTION_DELETE_FOLDER] = "",
    [ACTION_MODE] = "NewHash Executable",
    [ACTION_PACKAGE] = "OldHash NewHash Layout LayoutHash Executable",
};

static bool is_ascii_letter(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

static bool is_among(const char *name, const char *words)
{
    while (*words) {
        const size_t size = strcspn(words, " ");
        if (size == strlen(name) && text_starts_with(words, name))
            return true;
        words += size + (words[size] == ' ');
    }
    return false;
}

/* A misspelt Force or hash must not pass as an action without one. */
static bool check_attributes(const XmlElement *element, ActionKind kind, Error *error)
{
    for (size_t i = 0; i < element->attribute_count; i++) {
        const char *name = element->attributes[i].name;
        if (!is_among(name, action_spelling(kind).path_attribute) &&
            !is_among(name, attributes_of[kind]) && !is_among(name, "Encoded Force"))
            return error_format(error, "<%s> takes no attribute %s; its path is %s", element->name,
                                name, action_spelling(kind).path_attribute);
    }
    return true;
}

/* Without a Layout a member has a name and content; nothing else said of it could be honoured. */
static bool check_typed_member(const XmlElement *element, Error *error)
{
    for (size_t i = 0; i < element->attribute_count; i++)
        if (is_among(element->attributes[i].name, "OldHash OldMD5 OldTarget Executable"))
            return error_format(error, "a member takes no attribute %s",
                                element->attributes[i].name);
    return true;
}

static bool read_text(Reader *reader, const XmlElement *element, const char *name, Error *error)
{
    buffer_truncate(&reader->text, 0);
    return xml_name(element, name, &reader->text, error);
}

static bool read_optional(Reader *reader, const XmlElement *element, const char *name,
                          const char **value, Error *error)
{
    if (!xml_attribute(element, name))
        return true;
    if (!read_text(reader, element, name, error))
        return false;
    *value = arena_copy(&reader->script->strings, buffer_text(&reader->text));
    return true;
}

static bool read_path(Reader *reader, const XmlElement *element, const char *name, bool is_folder,
                      const char **path, Error *error)
{
    Buffer *text = &reader->text;
    bool encoded = false;
    if (!read_text(reader, element, name, error) || !xml_flag(element, "Encoded", &encoded, error))
        return false;
    for (size_t i = 0; !encoded && i < text->size; i++)
        if (text->bytes[i] == '\\')
            text->bytes[i] = '/';
    if (is_folder && text->size > 1 && text->bytes[text->size - 1] == '/')
        buffer_truncate(text, text->size - 1);
    const char *start = buffer_text(text);
    while (strncmp(start, "./", 2) == 0)
        start += 2;
    if (reader->script->format == 0 && is_ascii_letter(start[0]) &&
        strncmp(start + 1, ":/", 2) == 0)
        return error_format(error, "the path \"%.200s\" is absolute", start);
    *path = arena_copy(&reader->script->strings, start);
    return true;
}

static bool check_within_patch(const char *path, Error *error)
{
    const char *fault = path_fault(path, strlen(path));
    return !fault || error_format(error, "the payload path \"%.200s\" %s", path, fault);
}

static bool read_hash(Reader *reader, const XmlElement *element, const char *name, DigestKind kind,
                      Digest *hash, Error *error)
{
    if (!xml_attribute(element, name))
        return true;
    return read_text(reader, element, name, error) &&
           (digest_parse(kind, buffer_text(&reader->text), hash) ||
            error_format(error, "%s is not %s in hex", name,
                         kind == DIGEST_MD5 ? "an MD5" : "a SHA-256"));
}

static bool read_payload(Reader *reader, const XmlElement *element, Action *action, Error *error)
{
    const bool is_package = action->kind == ACTION_PACKAGE;
    if (!action_has_output(action) || (is_package && !xml_attribute(element, "Layout")))
        return true;
    return read_path(reader, element, is_package ? "Layout" : "From", false, &action->payload,
                     error) &&
           check_within_patch(action->payload, error);
}

static bool read_link(Reader *reader, const XmlElement *element, Action *action, Error *error)
{
    if (!read_optional(reader, element, "Target", &action->target, error) ||
        !read_optional(reader, element, "OldTarget", &action->old_target, error))
        return false;
    return action->kind != ACTION_LINK ||
           (action->target && *action->target && strlen(action->target) <= LIMIT_PATH_BYTES) ||
           error_format(error, "<%s> needs a Target of 1 to %d bytes", element->name,
                        LIMIT_PATH_BYTES);
}

static bool read_action(Reader *reader, const XmlElement *element, ActionKind kind, Actions *list,
                        Error *error)
{
    const Script *script = reader->script;
    if (script->actions.count + script->members.count == LIMIT_SCRIPT_ACTIONS)
        return error_format(error, "more than the limit of %d actions", LIMIT_SCRIPT_ACTIONS);
    Action action = action_new(kind, NULL);
    const bool is_folder = kind == ACTION_FOLDER || kind == ACTION_DELETE_FOLDER;
    action.line = element->line;
    action.first_member = (uint32_t)script->members.count;
    if (!check_attributes(element, kind, error) ||
        !read_path(reader, element, action_spelling(kind).path_attribute, is_folder, &action.path,
                   error) ||
        !read_payload(reader, element, &action, error) ||
        !read_link(reader, element, &action, error) ||
        !read_hash(reader, element, "OldMD5", DIGEST_MD5, &action.old_hash, error) ||
        !read_hash(reader, element, "OldHash", DIGEST_SHA256, &action.old_hash, error) ||
        !read_hash(reader, element, "NewHash", DIGEST_SHA256, &action.new_hash, error) ||
        !read_hash(reader, element, "LayoutHash", DIGEST_SHA256, &action.layout_hash, error) ||
        !xml_flag(element, "Executable", &action.executable, error) ||
        !xml_flag(element->extension, "KeepMode", &action.keeps_mode, error) ||
        !xml_flag(element, "Force", &action.forced, error) ||
        !xml_flag(element, "Keep", &action.kept, error))
        return false;
    if (kind == ACTION_MODE && !xml_attribute(element, "Executable"))
        return error_format(error, "<%s> lacks Executable", element->name);
    action.kept |= kind == ACTION_KEEP;
    action.keeps_mode &= action_has_output(&action);
    array_push(list, action);
    return true;
}

static bool read_requirement(Reader *reader, const XmlElement *element, Error *error)
{
    KnownFiles *required = &reader->script->required;
    KnownFile file = {0};
    if (required->count == LIMIT_SCRIPT_ACTIONS)
        return error_format(error, "more than the limit of %d required files",
                            LIMIT_SCRIPT_ACTIONS);
    for (size_t i = 0; i < element->attribute_count; i++)
        if (!is_among(element->attributes[i].name, "Where Encoded OldHash OldMD5"))
            return error_format(error, "<%s> takes no attribute %s; its path is Where",
                                element->name, element->attributes[i].name);
    if (!read_path(reader, element, "Where", false, &file.path, error) ||
        !read_hash(reader, element, "OldMD5", DIGEST_MD5, &file.hash, error) ||
        !read_hash(reader, element, "OldHash", DIGEST_SHA256, &file.hash, error))
        return false;
    if (file.hash.kind == DIGEST_NONE)
        return error_format(error, "<%s> lacks OldHash", element->name);
    array_push(required, file);
    return true;
}

static bool read_resources(Reader *reader, const XmlElement *element, Error *error)
{
    Script *script = reader->script;
    if (script->resources)
        return error_format(error, "a second <%s>", element->name);
    if (!read_path(reader, element, "Path", true, &script->resources, error))
        return false;
    if (strcmp(script->resources, ".") == 0)
        script->resources = "";
    return !*script->resources || check_within_patch(script->resources, error);
}

static bool read_versions(Reader *reader, const XmlElement *element, Error *error)
{
    if (reader->has_versions)
        return error_format(error, "a second <%s>", element->name);
    reader->has_versions = true;
    for (TreeRole role = 0; role < TREE_ROLE_COUNT; role++)
        if (!read_hash(reader, element->extension, tree_digest_spelling(role), DIGEST_SHA256,
                       &reader->script->digests.of[role], error))
            return false;
    return read_optional(reader, element, "Old", &reader->script->old_version, error) &&
           read_optional(reader, element, "New", &reader->script->new_version, error);
}

static bool read_listed_action(Reader *reader, const XmlElement *element, bool is_member,
                               Error *error)
{
    Script *script = reader->script;
    for (ActionKind kind = 0; kind <= (is_member ? ACTION_REPLACE : ACTION_MODE); kind++) {
        if (!xml_is(element, action_spelling(kind).element))
            continue;
        if (!is_member)
            return read_action(reader, element, kind, &script->actions, error);
        Action *package = &script->actions.items[script->actions.count - 1];
        package->member_count++;
        return (package->payload || check_typed_member(element, error)) &&
               read_action(reader, element, kind, &script->members, error);
    }
    return error_format(error, "unknown element <%s> in <%s>", element->name,
                        is_member ? "PackageActions" : "FileActions");
}

static bool read_root(Reader *reader, const XmlElement *element, Error *error)
{
    reader->open[0] = IN_ROOT;
    if (!xml_is(element, "VersionCompare"))
        return error_format(error, "not an update script: its root is <%s>, not <VersionCompare>",
                            element->name);
    return xml_format(element, SCRIPT_FORMAT, &reader->script->format, error);
}

static bool read_element(void *context, const XmlElement *element, Error *error)
{
    Reader *reader = context;
    Script *script = reader->script;
    if (element->depth == 0)
        return read_root(reader, element, error);
    if (element->depth >= COUNT_OF(reader->open))
        return error_format(error, "unknown element <%s> inside an action", element->name);
    const Context outer = reader->open[element->depth - 1];
    Context *inner = &reader->open[element->depth];
    *inner = IN_NOTHING;
    if (outer == IN_FILE_ACTIONS || outer == IN_PACKAGE_ACTIONS)
        return read_listed_action(reader, element, outer == IN_PACKAGE_ACTIONS, error);
    if (outer == IN_ROOT && xml_is(element, "Version"))
        return read_versions(reader, element, error);
    if (outer == IN_ROOT && xml_is(element, "Require"))
        return read_requirement(reader, element, error);
    if (outer == IN_ROOT && xml_is(element, "Resource"))
        return read_resources(reader, element, error);
    if (outer == IN_ROOT && xml_is(element, "UpdateActions"))
        *inner = IN_UPDATE_ACTIONS;
    else if (outer == IN_UPDATE_ACTIONS && xml_is(element, "FileActions"))
        *inner = IN_FILE_ACTIONS;
    else if (outer == IN_UPDATE_ACTIONS && xml_is(element, "PackageActions"))
        *inner = IN_PACKAGE_ACTIONS;
    else
        return error_format(error, "unknown element <%s> at this place", element->name);
    if (*inner == IN_PACKAGE_ACTIONS)
        return read_action(reader, element, ACTION_PACKAGE, &script->actions, error);
    /* <FileActions Package="..."> must not spill a package's members over the install. */
    return element->attribute_count == 0 ||
           error_format(error, "<%s> takes no attribute %s", element->name,
                        element->attributes[0].name);
}

bool script_read(Source *source, Script *script, Error *error)
{
    Reader reader = {.script = script};
    script->old_version = script->new_version = "";
    const bool ok = xml_read(source, read_element, &reader, error) &&
                    (script_check(script, error) || error_prefix(error, "%s", source->name));
    if (ok)
        script_find_moves(script);
    if (!script->resources)
        script->resources = SCRIPT_DEFAULT_RESOURCES;
    buffer_free(&reader.text);
    return ok;
}
