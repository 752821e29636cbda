#include "studio/bundles/settings.h"

#include <string.h>

#include "core/base/text.h"
#include "studio/bundles/unity_profile.h"

#define ROOT_ELEMENT "Settings"
#define EXCLUDE_ELEMENT "Exclude"

enum {
    SETTINGS_FORMAT = 1
};

static bool read_root(BundleSettings *settings, const XmlElement *element, Error *error)
{
    unsigned format = 0;
    UnityProfile profile;
    if (!xml_is(element, ROOT_ELEMENT))
        return error_format(error, "its root is <%s>, not <" ROOT_ELEMENT ">", element->name);
    const char *unity = xml_attribute(element, "Unity");
    settings->unity = unity ? arena_copy(&settings->unlisted.strings, unity) : NULL;
    return xml_format(element, SETTINGS_FORMAT, &format, error) &&
           unity_profile_find(unity, &profile, error);
}

static bool read_element(void *context, const XmlElement *element, Error *error)
{
    if (element->depth == 0)
        return read_root(context, element, error);
    if (element->depth > 1 || !xml_is(element, EXCLUDE_ELEMENT))
        return error_format(error, "unknown element <%s>", element->name);
    const char *pattern = xml_attribute(element, "Pattern");
    return pattern ? settings_exclude(context, pattern, error)
                   : error_format(error, "<%s> lacks Pattern", element->name);
}

bool settings_read(Source *source, BundleSettings *settings, Error *error)
{
    return xml_read(source, read_element, settings, error);
}

bool settings_write(const BundleSettings *settings, Sink sink, Error *error)
{
    XmlWriter *xml = xml_start(sink);
    xml_open(xml, ROOT_ELEMENT);
    xml_put_number(xml, "Format", SETTINGS_FORMAT);
    if (settings->unity)
        xml_put(xml, "Unity", settings->unity);
    for (size_t i = 0; i < settings->unlisted.list.count; i++) {
        xml_open(xml, EXCLUDE_ELEMENT);
        xml_put(xml, "Pattern", settings->unlisted.list.items[i]->text);
        xml_close(xml);
    }
    return xml_finish(xml, error);
}

void settings_free(BundleSettings *settings)
{
    rules_free(&settings->unlisted);
}

bool settings_exclude(BundleSettings *settings, const char *pattern, Error *error)
{
    for (size_t i = 0; i < settings->unlisted.list.count; i++)
        if (strcmp(settings->unlisted.list.items[i]->text, pattern) == 0)
            return true;
    if (text_needs_encoding(pattern))
        return error_set(error, "%s: XML cannot carry this pattern; spell such bytes as \\xHH",
                         pattern);
    return rules_add(&settings->unlisted, RULE_EXCLUDE, pattern, error) ||
           error_prefix(error, "%s", pattern);
}

bool settings_excludes(const BundleSettings *settings, const char *path)
{
    char *names = string_copy(path), *rest = NULL;
    PathParts parts = {0};
    for (char *name = strtok_r(names, "/", &rest); name; name = strtok_r(NULL, "/", &rest))
        array_push(&parts, name);
    bool excluded = false;
    for (size_t i = 0; !excluded && i < settings->unlisted.list.count; i++)
        excluded = pattern_covers(&settings->unlisted.list.items[i]->pattern, &parts, false);
    array_free(&parts);
    free(names);
    return excluded;
}
