#include "studio/encode/script_write.h"

#include "core/io/xml.h"

static void put_hash(XmlWriter *xml, const char *name, const Digest *hash)
{
    if (hash->kind != DIGEST_NONE)
        xml_put(xml, name, digest_hex(hash).text);
}

static void open_action(XmlWriter *xml, const Action *action)
{
    const ActionSpelling spelling = action_spelling(action->kind);
    const bool is_package = action->kind == ACTION_PACKAGE;
    const XmlAttribute names[] = {{spelling.path_attribute, action->path},
                                  {"Target", action->target},
                                  {"OldTarget", action->old_target}};
    xml_open(xml, spelling.element);
    if (action->payload && !is_package)
        xml_put(xml, "From", action->payload);
    xml_put_names(xml, names, COUNT_OF(names));
    put_hash(xml, action->old_hash.kind == DIGEST_MD5 ? "OldMD5" : "OldHash", &action->old_hash);
    put_hash(xml, "NewHash", &action->new_hash);
    if (action->payload && is_package)
        xml_put(xml, "Layout", action->payload);
    put_hash(xml, "LayoutHash", &action->layout_hash);
    if (action->executable || action->kind == ACTION_MODE)
        xml_put(xml, "Executable", action->executable ? "true" : "false");
    xml_put_flag(xml, XML_EXTENSION_PREFIX ":KeepMode", action->keeps_mode);
    xml_put_flag(xml, "Force", action->forced);
    xml_put_flag(xml, "Keep", action->kept && action->kind != ACTION_KEEP);
}

static void write_actions(XmlWriter *xml, const Script *script, bool packages)
{
    for (size_t i = 0; i < script->actions.count; i++) {
        const Action *action = &script->actions.items[i];
        if ((action->kind == ACTION_PACKAGE) != packages)
            continue;
        open_action(xml, action);
        for (uint32_t member = 0; member < action->member_count; member++) {
            open_action(xml, &script->members.items[action->first_member + member]);
            xml_close(xml);
        }
        xml_close(xml);
    }
}

static void write_required(XmlWriter *xml, const KnownFiles *required)
{
    for (size_t i = 0; i < required->count; i++) {
        const KnownFile *file = &required->items[i];
        xml_open(xml, "Require");
        xml_put_names(xml, &(XmlAttribute){"Where", file->path}, 1);
        put_hash(xml, file->hash.kind == DIGEST_MD5 ? "OldMD5" : "OldHash", &file->hash);
        xml_close(xml);
    }
}

static void put_tree_digests(XmlWriter *xml, const TreeDigests *digests)
{
    for (TreeRole role = 0; role < TREE_ROLE_COUNT; role++) {
        char *name = string_format(XML_EXTENSION_PREFIX ":%s", tree_digest_spelling(role));
        put_hash(xml, name, &digests->of[role]);
        free(name);
    }
}

static bool has_extensions(const Script *script)
{
    for (TreeRole role = 0; role < TREE_ROLE_COUNT; role++)
        if (script->digests.of[role].kind != DIGEST_NONE)
            return true;
    for (size_t i = 0; i < script->actions.count; i++)
        if (script->actions.items[i].keeps_mode)
            return true;
    return false;
}

bool script_write(const Script *script, Sink sink, Error *error)
{
    const XmlAttribute versions[] = {{"Old", script->old_version}, {"New", script->new_version}};
    char *resources = string_format("./%s/", script->resources);
    XmlWriter *xml = xml_start(sink);
    xml_open(xml, "VersionCompare");
    xml_put_number(xml, "Format", SCRIPT_FORMAT);
    if (has_extensions(script))
        xml_put(xml, "xmlns:" XML_EXTENSION_PREFIX, XML_EXTENSION_NAMESPACE);
    xml_open(xml, "Version");
    xml_put_names(xml, versions, COUNT_OF(versions));
    put_tree_digests(xml, &script->digests);
    xml_close(xml);
    xml_open(xml, "Resource");
    xml_put(xml, "Path", resources);
    xml_close(xml);
    write_required(xml, &script->required);
    xml_open(xml, "UpdateActions");
    xml_open(xml, "FileActions");
    write_actions(xml, script, false);
    xml_close(xml);
    write_actions(xml, script, true);
    free(resources);
    return xml_finish(xml, error);
}
