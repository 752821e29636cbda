#include "player/install/journal.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/io/path.h"
#include "core/io/xml.h"

static void open_with_path(XmlWriter *xml, const char *element, const char *path)
{
    xml_open(xml, element);
    xml_put_names(xml, &(XmlAttribute){"Path", path}, 1);
}

static void write_swap(XmlWriter *xml, const Swap *swap)
{
    open_with_path(xml, "Swap", swap->path);
    xml_put_number(xml, "Slot", swap->slot);
    xml_put_flag(xml, "Out", swap->out);
    if (swap->in)
        xml_put(xml, "In", digest_hex(&swap->digest).text);
    xml_put_flag(xml, "Link", swap->is_link);
    xml_put_flag(xml, "Keep", swap->kept);
    xml_close(xml);
}

static void write_rename(XmlWriter *xml, const Rename *rename)
{
    const XmlAttribute names[] = {{"Path", rename->path}, {"Name", rename->name}};
    xml_open(xml, "Rename");
    xml_put_names(xml, names, COUNT_OF(names));
    xml_put_number(xml, "Slot", rename->slot);
    xml_close(xml);
}

bool journal_write(const Journal *journal, Sink sink, Error *error)
{
    const XmlAttribute versions[] = {{"Old", journal->old_version}, {"New", journal->new_version}};
    XmlWriter *xml = xml_start(sink);
    xml_open(xml, "Journal");
    xml_put_number(xml, "Format",
                   journal->renames.count > 0 ? JOURNAL_FORMAT : JOURNAL_FORMAT_WITHOUT_RENAMES);
    xml_put_names(xml, versions, COUNT_OF(versions));
    xml_put_flag(xml, "KeepBackup", journal->keep_backup);
    for (size_t i = 0; i < journal->swaps.count; i++)
        write_swap(xml, &journal->swaps.items[i]);
    for (size_t i = 0; i < journal->pruned.count; i++) {
        const PrunedFolder *folder = &journal->pruned.items[i];
        open_with_path(xml, "Prune", folder->path);
        xml_put_number(xml, "Mode", folder->access.mode);
        xml_put_number(xml, "Owner", folder->access.owner);
        xml_put_number(xml, "Group", folder->access.group);
        xml_close(xml);
    }
    for (size_t i = 0; i < journal->made.count; i++) {
        open_with_path(xml, "Make", journal->made.items[i]);
        xml_close(xml);
    }
    for (size_t i = 0; i < journal->renames.count; i++)
        write_rename(xml, &journal->renames.items[i]);
    return xml_finish(xml, error);
}

static bool read_name(Journal *journal, const XmlElement *element, const char *name,
                      const char **value, Error *error)
{
    Buffer text = {0};
    const bool ok = xml_name(element, name, &text, error);
    *value = arena_copy(&journal->strings, buffer_text(&text));
    buffer_free(&text);
    return ok;
}

static bool read_root(Journal *journal, const XmlElement *element, Error *error)
{
    unsigned format = 0;
    if (!xml_format(element, JOURNAL_FORMAT, &format, error))
        return false;
    if (!xml_is(element, "Journal") || format == 0)
        return error_format(error, "not a journal");
    return read_name(journal, element, "Old", &journal->old_version, error) &&
           read_name(journal, element, "New", &journal->new_version, error) &&
           xml_flag(element, "KeepBackup", &journal->keep_backup, error);
}

static bool read_swap(Journal *journal, const XmlElement *element, const char *path, Error *error)
{
    const char *hash = xml_attribute(element, "In");
    Swap swap = {.path = path, .in = hash != NULL};
    uint64_t slot = UINT64_MAX;
    if (!xml_number(element, "Slot", &slot, error) || !xml_flag(element, "Out", &swap.out, error) ||
        !xml_flag(element, "Link", &swap.is_link, error) ||
        !xml_flag(element, "Keep", &swap.kept, error))
        return false;
    if (slot > UINT32_MAX || (hash && !digest_parse(DIGEST_SHA256, hash, &swap.digest)))
        return error_format(error, "a damaged <Swap>");
    swap.slot = (uint32_t)slot;
    array_push(&journal->swaps, swap);
    return true;
}

static bool read_pruned(Journal *journal, const XmlElement *element, const char *path, Error *error)
{
    uint64_t mode = 0755, owner = 0, group = 0;
    if (!xml_number(element, "Mode", &mode, error) ||
        !xml_number(element, "Owner", &owner, error) ||
        !xml_number(element, "Group", &group, error))
        return false;
    array_push(&journal->pruned,
               (PrunedFolder){path, {(uint32_t)mode & 07777, (uint32_t)owner, (uint32_t)group}});
    return true;
}

static bool read_rename(Journal *journal, const XmlElement *element, const char *path, Error *error)
{
    const char *name = NULL;
    uint64_t slot = UINT64_MAX;
    if (!read_name(journal, element, "Name", &name, error) ||
        !xml_number(element, "Slot", &slot, error))
        return false;
    if (slot > UINT32_MAX || strchr(name, '/') || path_fault_on_disk(name))
        return error_format(error, "a damaged <Rename>");
    array_push(&journal->renames, (Rename){path, name, (uint32_t)slot});
    return true;
}

static bool read_element(void *context, const XmlElement *element, Error *error)
{
    Journal *journal = context;
    const char *path = NULL;
    if (element->depth == 0)
        return read_root(journal, element, error);
    if (!read_name(journal, element, "Path", &path, error))
        return false;
    const char *fault = path_fault_on_disk(path);
    if (fault)
        return error_format(error, "the path \"%.200s\" %s", path, fault);
    if (xml_is(element, "Swap"))
        return read_swap(journal, element, path, error);
    if (xml_is(element, "Prune"))
        return read_pruned(journal, element, path, error);
    if (xml_is(element, "Rename"))
        return read_rename(journal, element, path, error);
    if (!xml_is(element, "Make"))
        return error_format(error, "unknown element <%s>", element->name);
    array_push(&journal->made, path);
    return true;
}

bool journal_read(Source *source, Journal *journal, Error *error)
{
    return xml_read(source, read_element, journal, error);
}

void journal_free(Journal *journal)
{
    array_free(&journal->swaps);
    array_free(&journal->pruned);
    array_free(&journal->made);
    array_free(&journal->renames);
    arena_free(&journal->strings);
}

static int order_against_swap(const void *path, const void *swap)
{
    return strcmp(path, ((const Swap *)swap)->path);
}

const Swap *journal_find(const Journal *journal, const char *path, size_t size)
{
    if (journal->swaps.count == 0)
        return NULL;
    char *key = string_copy_bytes(path, size);
    const Swap *swap =
        bsearch(key, journal->swaps.items, journal->swaps.count, sizeof(Swap), order_against_swap);
    memory_free(key);
    return swap;
}
