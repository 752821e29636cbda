/*
 * Drives player/update/remote.h for test_remote.py, in a scope, and writes what it gets to "got".
 *
 *     remote_client FEED RETRIES channel NAME
 *     remote_client FEED RETRIES held|kept HASH SIZE
 *     remote_client FEED RETRIES parts [HASH SIZE OFFSET PART_SIZE PART_HASH]...
 *
 * Downloads go to the folder "install".
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/scope.h"
#include "core/io/file.h"
#include "core/os/folders.h"
#include "player/update/remote.h"

enum {
    CHANNEL_BYTES = 2048,
    WORDS_OF_A_PART = 5
};

typedef struct {
    char **words; /* they end with NULL */
    Work work;
    bool ok;
    Error error;
} Run;

static Digest hash_of(const char *hex)
{
    Digest hash = {0};
    return digest_parse(DIGEST_SHA256, hex, &hash) ? hash : (Digest){0};
}

static ObjectRef object_of(char **words)
{
    return (ObjectRef){hash_of(words[0]), strtoull(words[1], NULL, 10)};
}

static bool get_parts(Remote *remote, char **words, Sink out, Error *error)
{
    ARRAY(RemotePart) parts = {0};
    for (; *words; words += WORDS_OF_A_PART)
        array_push(&parts, (RemotePart){object_of(words), strtoull(words[2], NULL, 10),
                                        strtoull(words[3], NULL, 10), hash_of(words[4])});
    bool ok = remote_fetch(remote, parts.items, parts.count, error);
    for (size_t i = 0; ok && i < parts.count; i++) {
        Source *source = NULL;
        ok = remote_open_part(remote, &parts.items[i], &source, error) &&
             source_copy(source, out, NULL, error);
        source_release(source);
    }
    array_free(&parts);
    return ok;
}

static bool get(Remote *remote, char **words, Sink out, Error *error)
{
    if (strcmp(words[0], "parts") == 0)
        return get_parts(remote, words + 1, out, error);
    Buffer text = {0};
    Source *source = NULL;
    bool ok;
    if (strcmp(words[0], "channel") == 0) {
        ok = remote_channel(remote, words[1], CHANNEL_BYTES, &text, error) &&
             sink_write(out, buffer_text(&text), text.size, error);
    } else {
        const ObjectRef object = object_of(words + 1);
        ok =
            remote_object(remote, &object, &source, error) && source_copy(source, out, NULL, error);
    }
    source_release(source);
    buffer_free(&text);
    return ok;
}

static void run_client(void *context)
{
    Run *run = context;
    DownloadOptions options = DOWNLOAD_USUAL;
    options.retries = (unsigned)strtoul(run->words[1], NULL, 10);
    FileWriter out;
    Remote *remote = NULL;
    os_remove_file(CURRENT_FOLDER, "got");
    if (!file_create(&out, CURRENT_FOLDER, "got", 0666, "got", &run->error))
        return;
    const Handle root = os_open_folder(CURRENT_FOLDER, "install", OS_FOLLOW_LINK);
    bool ok = remote_open(run->words[0], options, &run->work, &remote, &run->error);
    if (ok && strcmp(run->words[2], "held") != 0)
        remote_keep_in(remote, root, "install");
    ok = ok && get(remote, run->words + 2, file_sink(&out), &run->error);
    if (ok)
        remote_discard(remote);
    remote_close(remote);
    os_close(root);
    run->ok = file_close(&out, ok, &run->error);
}

int main(int count, char **arguments)
{
    Run run = {.words = arguments + 1};
    if (count < 5 || !scope_run(run_client, &run))
        return 3;
    if (run.ok)
        printf("%" PRIu64 "\n", (uint64_t)run.work.progress.bytes);
    else
        printf("%s\n", run.error.message);
    return run.ok ? 0 : 2;
}
