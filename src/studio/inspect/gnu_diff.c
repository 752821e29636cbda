#include "studio/inspect/gnu_diff.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/io/file.h"

/* A Hunk's three numbers. */
#define HUNK_FORMAT "%de %dn %dN\n"

enum {
    CANCEL_CHECK_MILLISECONDS = 5
};

static bool make_memory_file(const Buffer *text, int *descriptor, Error *error)
{
    *descriptor = memfd_create("shipdiff-text", MFD_CLOEXEC);
    if (*descriptor < 0)
        return error_system(error, errno, "cannot make a memory file");
    FileWriter writer = {*descriptor, "a memory file"};
    return sink_write(file_sink(&writer), text->bytes, text->size, error);
}

static bool spawn(const int inputs[SIDE_COUNT], int output, pid_t *child, Error *error)
{
    char paths[SIDE_COUNT][32];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        snprintf(paths[side], sizeof paths[side], "/proc/self/fd/%d", inputs[side]);
        /* Onto itself, this only lets the descriptor outlive the exec. */
        posix_spawn_file_actions_adddup2(&actions, inputs[side], inputs[side]);
    }
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    char *const words[] = {"diff",
                           "--text",
                           "--unchanged-group-format=",
                           "--old-group-format=" HUNK_FORMAT,
                           "--new-group-format=" HUNK_FORMAT,
                           "--changed-group-format=" HUNK_FORMAT,
                           paths[SIDE_OLD],
                           paths[SIDE_NEW],
                           NULL};
    const int failure = posix_spawnp(child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return !failure || error_system(error, failure, "cannot run diff (install diffutils)");
}

static bool read_to_end(int descriptor, Buffer *output, Work *work, Error *error)
{
    while (work_advance(work, 0, 0, error)) {
        struct pollfd readable = {.fd = descriptor, .events = POLLIN};
        if (poll(&readable, 1, CANCEL_CHECK_MILLISECONDS) <= 0)
            continue;
        char bytes[4096];
        const ssize_t size = read(descriptor, bytes, sizeof bytes);
        if (size == 0)
            return true;
        if (size > 0)
            buffer_append(output, bytes, (size_t)size);
        else if (errno != EINTR)
            return error_system(error, errno, "cannot read from diff");
    }
    return false;
}

static bool collect(pid_t child, int descriptor, Buffer *output, Work *work, Error *error)
{
    const bool ok = read_to_end(descriptor, output, work, error);
    if (!ok)
        kill(child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return ok && ((WIFEXITED(status) && WEXITSTATUS(status) <= 1) ||
                  error_set(error, "the program diff failed; it must be GNU diff"));
}

static bool run(const int inputs[SIDE_COUNT], Buffer *output, Work *work, Error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_system(error, errno, "cannot make a pipe");
    pid_t child = 0;
    bool ok = spawn(inputs, ends[1], &child, error);
    close(ends[1]);
    ok = ok && collect(child, ends[0], output, work, error);
    close(ends[0]);
    return ok;
}

static bool parse_hunks(const char *text, Hunks *hunks, Error *error)
{
    while (*text) {
        char *end = NULL;
        Hunk hunk = {.old_start = (uint32_t)strtoul(text, &end, 10)};
        for (Side side = 0; side < SIDE_COUNT; side++)
            hunk.count[side] = (uint32_t)strtoul(end, &end, 10);
        if (*end != '\n')
            return error_set(error, "the program diff is not understood; it must be GNU diff");
        array_push(hunks, hunk);
        text = end + 1;
    }
    return true;
}

bool gnu_diff_run(const Buffer *old_text, const Buffer *new_text, Hunks *hunks, Work *work,
                  Error *error)
{
    int inputs[SIDE_COUNT] = {-1, -1};
    Buffer output = {0};
    const bool ok = make_memory_file(old_text, &inputs[SIDE_OLD], error) &&
                    make_memory_file(new_text, &inputs[SIDE_NEW], error) &&
                    run(inputs, &output, work, error) &&
                    parse_hunks(buffer_text(&output), hunks, error);
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (inputs[side] >= 0)
            close(inputs[side]);
    buffer_free(&output);
    return ok;
}
