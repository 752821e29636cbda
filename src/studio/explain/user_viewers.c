#include "studio/explain/user_viewers.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/io/file.h"
#include "studio/files/paths.h"
#include "studio/inspect/child.h"

#define BLANKS " \t"

enum {
    MOST_EXTENSION_BYTES = 32
};

/* Quotes group words, as in a shell. A pattern keeps its backslashes, which are its own escapes. */
static bool take_word(const char **at, bool is_pattern, Buffer *word, Error *error)
{
    char quote = '\0';
    for (; **at && (quote || !strchr(BLANKS, **at)); (*at)++) {
        const char byte = **at;
        if (byte == '\\' && quote != '\'' && (*at)[1]) {
            buffer_append(word, *at + !is_pattern, 1U + is_pattern);
            (*at)++;
        } else if (byte == quote) {
            quote = '\0';
        } else if (!quote && (byte == '"' || byte == '\'')) {
            quote = byte;
        } else if (!quote && !is_pattern && strchr("|;<>`", byte)) {
            return error_set(
                error, "no shell reads the command, so %c means nothing; name a script", byte);
        } else {
            buffer_append_byte(word, (uint8_t)byte);
        }
    }
    *at += strspn(*at, BLANKS);
    return !quote || error_set(error, "the quote %c is not closed", quote);
}

static bool parse_line(const char *line, UserViewer *viewer, Error *error)
{
    Buffer word = {0};
    bool ok = take_word(&line, true, &word, error) &&
              pattern_parse(buffer_text(&word), &viewer->pattern, error) &&
              (*line || error_set(error, "a command must follow the pattern"));
    while (ok && *line) {
        buffer_truncate(&word, 0);
        const char *home = strncmp(line, "~/", 2) == 0 ? getenv("HOME") : NULL;
        if (home) {
            buffer_append_text(&word, home);
            line++;
        }
        ok = take_word(&line, false, &word, error);
        notes_add(&viewer->words, "%s", buffer_text(&word));
    }
    array_push(&viewer->words, NULL);
    buffer_free(&word);
    return ok;
}

bool user_viewers_parse(Source *file, UserViewers *viewers, Error *error)
{
    Text text = {0};
    ContentKind kind = CONTENT_TEXT;
    bool ok = text_read(file, NULL, &text, &kind, NULL, error) &&
              (kind == CONTENT_TEXT || error_set(error, "%s: it is not text", file->name));
    for (uint32_t i = 0; ok && i < text_line_count(&text); i++) {
        const TextLine line = text_line(&text, i);
        char *copy = string_copy_bytes(line.bytes, line.size);
        const char *start = copy + strspn(copy, BLANKS);
        if (*start && *start != '#') {
            UserViewer viewer = {0};
            ok = parse_line(start, &viewer, error) ||
                 error_prefix(error, "%s:%u", file->name, i + 1);
            array_push(viewers, viewer);
        }
        free(copy);
    }
    text_free(&text);
    if (!ok)
        user_viewers_free(viewers);
    return ok;
}

bool user_viewers_load(UserViewers *viewers, Error *error)
{
    const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    const bool has_config = config && config[0] == '/';
    if (!has_config && (!home || !*home))
        return true;
    char *path = has_config ? string_format("%s/shipdiff/viewers", config)
                            : string_format("%s/.config/shipdiff/viewers", home);
    Source *file = NULL;
    const bool ok = access(path, F_OK) != 0 ||
                    (source_open(path, &file, error) && user_viewers_parse(file, viewers, error));
    source_release(file);
    free(path);
    return ok;
}

void user_viewers_free(UserViewers *viewers)
{
    for (size_t i = 0; i < viewers->count; i++) {
        pattern_free(&viewers->items[i].pattern);
        notes_free(&viewers->items[i].words);
    }
    array_free(viewers);
}

const UserViewer *user_viewers_find(const UserViewers *viewers, const char *path)
{
    if (viewers->count == 0)
        return NULL;
    char *copy = string_copy(path), *rest = copy;
    PathParts parts = {0};
    while (rest)
        array_push(&parts, strsep(&rest, "/"));
    const UserViewer *found = NULL;
    for (size_t i = viewers->count; !found && i-- > 0;)
        if (pattern_covers(&viewers->items[i].pattern, &parts, false))
            found = &viewers->items[i];
    array_free(&parts);
    free(copy);
    return found;
}

/* A script may be careless with its argument, so nothing else of a name from a tree gets there. */
static const char *plain_extension(const char *name)
{
    const char *dot = strrchr(name, '.');
    for (const char *at = dot ? dot + 1 : ""; *at; at++)
        if (!isascii(*at) || !isalnum((uint8_t)*at) || at - dot > MOST_EXTENSION_BYTES)
            return "";
    return dot ? dot : "";
}

static bool write_copy(Source *content, const char *path, Work *work, Error *error)
{
    FileWriter writer;
    return file_create(&writer, AT_FDCWD, path, S_IRUSR, path, error) &&
           file_close(&writer, source_copy(content, file_sink(&writer), work, error), error);
}

static bool run_on(const UserViewer *viewer, const char *path, Buffer *output, Work *work,
                   Error *error)
{
    ARRAY(const char *) words = {0};
    for (size_t i = 0; i + 1 < viewer->words.count; i++)
        array_push(&words, viewer->words.items[i]);
    array_push(&words, path);
    array_push(&words, NULL);
    const bool ok = child_run_program(&(ChildProgram){.words = words.items}, output, work, error);
    array_free(&words);
    return ok;
}

/* Each copy lies in a folder of its own, which would make the two sides differ. */
static void add_line(Rendering *rendering, TextLine line, const char *folder)
{
    Buffer kept = {0};
    const char *at = line.bytes, *end = line.bytes + line.size;
    for (const char *found; (found = memmem(at, (size_t)(end - at), folder, strlen(folder)));
         at = found + strlen(folder))
        buffer_append(&kept, at, (size_t)(found - at));
    buffer_append(&kept, at, (size_t)(end - at));
    rendering_add_line(rendering, buffer_text(&kept), kept.size);
    buffer_free(&kept);
}

static bool take_lines(Buffer *output, const char *folder, Rendering *rendering, Work *work,
                       Error *error)
{
    Source *printed = source_from_buffer(output, "a viewer's output");
    Text text = {0};
    ContentKind kind = CONTENT_TEXT;
    const bool ok =
        text_read(printed, NULL, &text, &kind, work, error) &&
        (kind == CONTENT_TEXT ||
         error_format(error, "its viewer printed no text of at most %d MiB", TEXT_LIMIT_MIB));
    char *prefix = string_format("%s/", folder);
    for (uint32_t i = 0; i < text_line_count(&text); i++)
        add_line(rendering, text_line(&text, i), prefix);
    free(prefix);
    text_free(&text);
    source_release(printed);
    return ok;
}

bool user_viewer_render(const UserViewer *viewer, const Subject *subject, Rendering *rendering,
                        Work *work, Error *error)
{
    const char *scratch = getenv("TMPDIR");
    char *folder = string_format("%s/shipdiff-XXXXXX", scratch && *scratch ? scratch : "/tmp");
    if (!mkdtemp(folder)) {
        free(folder);
        return error_system(error, errno, "cannot make a folder for the viewer's copy");
    }
    char *path = string_format("%s/copy%s", folder, plain_extension(subject->name));
    Buffer output = {0};
    const bool ok = write_copy(subject->content, path, work, error) &&
                    run_on(viewer, path, &output, work, error) &&
                    take_lines(&output, folder, rendering, work, error);
    Error unremoved;
    const bool removed = path_remove_all(folder, ok ? error : &unremoved);
    buffer_free(&output);
    free(path);
    free(folder);
    return ok && removed;
}
