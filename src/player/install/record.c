#include "player/install/record.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"
#include "core/io/path.h"

#define COUNTER_FILES "seen-"
#define LISTING_FILE "listing"
#define VERSION_FILE "version"
#define VERSION_DRAFT "version.draft"
#define VERSION_HEADING "shipdiff-version 1\n"

enum {
    VERSION_FILE_BYTES = 4096
};

static bool fail(const Install *install, Error *error)
{
    return error_system(error, errno, "%s/" PATH_STATE_FOLDER "/" RECORD_FOLDER, install->path);
}

/* Gives NO_HANDLE if there is none. */
static bool open_record(const Install *install, Handle *record, Error *error)
{
    const Handle state = os_enter_folder(install->root, PATH_STATE_FOLDER);
    *record =
        state == NO_HANDLE ? NO_HANDLE : os_open_folder(state, RECORD_FOLDER, OS_STOP_AT_LINK);
    os_close(state);
    return *record != NO_HANDLE || errno == ENOENT || fail(install, error);
}

static bool make_record(const Install *install, Handle *record, Error *error)
{
    if (!open_record(install, record, error))
        return false;
    if (*record != NO_HANDLE)
        return true;
    const Handle state = path_make_and_open_folder(install->root, PATH_STATE_FOLDER);
    const bool ok = (state != NO_HANDLE &&
                     (*record = path_make_and_open_folder(state, RECORD_FOLDER)) != NO_HANDLE &&
                     os_sync(state) && os_sync(install->root)) ||
                    fail(install, error);
    os_close(state);
    return ok;
}

static bool write_file(const Install *install, Handle record, const char *name, const char *text,
                       Error *error)
{
    FileWriter writer;
    return file_create(&writer, record, name, 0666, install->path, error) &&
           file_close(&writer,
                      sink_write(file_sink(&writer), text, strlen(text), error) &&
                          (os_sync(writer.handle) || fail(install, error)),
                      error);
}

RecordedVersion record_parse_version(const char *text)
{
    RecordedVersion version = {0};
    DigestText hex = {0};
    const size_t digits = sizeof hex.text - 1;
    if (strncmp(text, VERSION_HEADING, strlen(VERSION_HEADING)) != 0)
        return version;
    text += strlen(VERSION_HEADING);
    const size_t size = strcspn(text, "\n");
    if (size <= digits + 1 || text[digits] != ' ' || text[size] != '\n')
        return version;
    memcpy(hex.text, text, digits);
    char *rest = NULL;
    version.listing.size = strtoull(text + digits + 1, &rest, 10);
    if (*rest == ' ' && digest_parse(DIGEST_SHA256, hex.text, &version.listing.hash))
        version.name = string_copy_bytes(rest + 1, strcspn(rest + 1, "\n"));
    return version;
}

RecordedVersion record_version(const Install *install)
{
    Error unknown;
    Handle record = NO_HANDLE;
    Source *file = NULL;
    Buffer text = {0};
    const bool is_read = open_record(install, &record, &unknown) && record != NO_HANDLE &&
                         source_open_at(record, VERSION_FILE, install->path, &file, &unknown) &&
                         file->size <= VERSION_FILE_BYTES &&
                         source_append(file, 0, (size_t)file->size, &text, &unknown);
    const RecordedVersion version = record_parse_version(is_read ? buffer_text(&text) : "");
    buffer_free(&text);
    source_release(file);
    os_close(record);
    return version;
}

bool record_set_version(const Install *install, const char *name, const ObjectRef *listing,
                        Error *error)
{
    Handle record = NO_HANDLE;
    char *text = string_format(VERSION_HEADING "%s %" PRIu64 " %s\n",
                               digest_hex(&listing->hash).text, listing->size, name);
    const bool ok =
        record_forget_version(install, error) && make_record(install, &record, error) &&
        path_remove_tree(record, VERSION_DRAFT, error) &&
        write_file(install, record, VERSION_DRAFT, text, error) &&
        (os_rename(record, VERSION_DRAFT, record, VERSION_FILE) || fail(install, error));
    os_close(record);
    memory_free(text);
    return ok;
}

bool record_forget_version(const Install *install, Error *error)
{
    Handle record = NO_HANDLE;
    const bool ok =
        open_record(install, &record, error) &&
        (record == NO_HANDLE ||
         ((os_remove_file(record, VERSION_FILE) || errno == ENOENT) && os_sync(record)) ||
         fail(install, error));
    os_close(record);
    return ok;
}

Source *record_open_listing(const Install *install, const ObjectRef *listing)
{
    Error absent;
    Handle record = NO_HANDLE;
    Source *file = NULL;
    Digest digest;
    const bool is_it = open_record(install, &record, &absent) && record != NO_HANDLE &&
                       source_open_at(record, LISTING_FILE, install->path, &file, &absent) &&
                       file->size == listing->size &&
                       digest_of_source(DIGEST_SHA256, file, &digest, NULL, &absent) &&
                       digest_equal(&digest, &listing->hash);
    os_close(record);
    if (is_it)
        return file;
    source_release(file);
    return NULL;
}

bool record_keep_listing(const Install *install, Source *listing, Error *error)
{
    Handle record = NO_HANDLE;
    FileWriter writer;
    const bool ok =
        make_record(install, &record, error) && path_remove_tree(record, LISTING_FILE, error) &&
        file_create(&writer, record, LISTING_FILE, 0666, install->path, error) &&
        file_close(&writer, source_copy(listing, file_sink(&writer), NULL, error), error);
    os_close(record);
    return ok;
}

/*
 * A counter is the name of an empty file, so that the new one can be there before the old one goes:
 * Windows has no rename that replaces a file.
 */
static char *counter_prefix(const PublicKey *key, const char *channel)
{
    Buffer both = {0};
    buffer_append(&both, key->point, sizeof key->point);
    buffer_append_text(&both, channel);
    const Digest digest = digest_of_bytes(DIGEST_SHA256, both.bytes, both.size);
    buffer_free(&both);
    return string_format(COUNTER_FILES "%.32s-", digest_hex(&digest).text);
}

/* 0 for any other name. */
static uint64_t counter_of(const char *name, const char *prefix)
{
    const size_t size = strlen(prefix);
    return strncmp(name, prefix, size) == 0 ? strtoull(name + size, NULL, 10) : 0;
}

bool record_counter(const Install *install, const PublicKey *key, const char *channel,
                    uint64_t *counter, Error *error)
{
    Handle record = NO_HANDLE;
    Notes names = {0};
    char *prefix = counter_prefix(key, channel);
    const bool ok = open_record(install, &record, error) &&
                    (record == NO_HANDLE || os_list(record, ".", &names) || fail(install, error));
    *counter = 0;
    for (size_t i = 0; i < names.count; i++)
        if (counter_of(names.items[i], prefix) > *counter)
            *counter = counter_of(names.items[i], prefix);
    memory_free(prefix);
    notes_free(&names);
    os_close(record);
    return ok;
}

bool record_knows_only(const Install *install, const PublicKey *key, const char *channel)
{
    Error unknown;
    Handle record = NO_HANDLE;
    Notes names = {0};
    char *prefix = counter_prefix(key, channel);
    bool is_only = open_record(install, &record, &unknown) && record != NO_HANDLE &&
                   os_list(record, ".", &names);
    for (size_t i = 0; is_only && i < names.count; i++)
        is_only = !text_starts_with(names.items[i], COUNTER_FILES) ||
                  counter_of(names.items[i], prefix) > 0;
    memory_free(prefix);
    notes_free(&names);
    os_close(record);
    return is_only;
}

bool record_raise_counter(const Install *install, const PublicKey *key, const char *channel,
                          uint64_t counter, Error *error)
{
    Handle record = NO_HANDLE;
    Notes earlier = {0};
    char *prefix = counter_prefix(key, channel);
    char *name = string_format("%s%" PRIu64, prefix, counter);
    const bool ok = make_record(install, &record, error) &&
                    (os_list(record, ".", &earlier) || fail(install, error)) &&
                    write_file(install, record, name, "", error) &&
                    (os_sync(record) || fail(install, error));
    for (size_t i = 0; ok && i < earlier.count; i++)
        if (counter_of(earlier.items[i], prefix) > 0)
            os_remove_file(record, earlier.items[i]);
    memory_free(name);
    memory_free(prefix);
    notes_free(&earlier);
    os_close(record);
    return ok;
}
