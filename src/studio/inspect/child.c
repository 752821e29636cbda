#include "studio/inspect/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/array.h"
#include "core/io/file.h"

enum {
    CANCEL_CHECK_MILLISECONDS = 5,
    EXIT_CHECK_MILLISECONDS = 1,
    COMPLAINT_BYTES = 200
};

/* A descriptor is -1 until it is open. */
typedef struct {
    const ChildProgram *program;
    int inputs[CHILD_MOST_INPUTS];
    int complaints; /* a memory file for its stderr */
    int output[2];  /* a pipe */
} Launch;

static bool make_memory_file(Source *content, int *descriptor, Work *work, Error *error)
{
    *descriptor = memfd_create("shipdiff", MFD_CLOEXEC);
    if (*descriptor < 0)
        return error_system(error, errno, "cannot make a memory file");
    FileWriter writer = {*descriptor, "a memory file"};
    return !content || source_copy(content, file_sink(&writer), work, error);
}

static void close_if_open(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static bool say_not_started(const ChildProgram *program, int failure, Error *error)
{
    if (failure == ENOENT && program->package)
        return error_format(error, "%s is not installed (install %s)", program->words[0],
                            program->package);
    return error_format(error, "cannot run %s: %s", program->words[0], strerror(failure));
}

/* In a group of its own, so that killing it also ends what it has started. */
static bool spawn(const Launch *launch, pid_t *child, Error *error)
{
    char paths[CHILD_MOST_INPUTS][32];
    ARRAY(const char *) words = {0};
    array_push(&words, launch->program->words[0]);
    for (const char *const *word = launch->program->words + 1; *word; word++)
        array_push(&words, *word);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (size_t i = 0; i < CHILD_MOST_INPUTS && launch->inputs[i] >= 0; i++) {
        snprintf(paths[i], sizeof paths[i], "/proc/self/fd/%d", launch->inputs[i]);
        array_push(&words, paths[i]);
        /* Onto itself, this only lets the descriptor outlive the exec. */
        posix_spawn_file_actions_adddup2(&actions, launch->inputs[i], launch->inputs[i]);
    }
    array_push(&words, NULL);
    posix_spawn_file_actions_adddup2(&actions, launch->output[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, launch->complaints, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    const int failure = posix_spawnp(child, launch->program->words[0], &actions, &attributes,
                                     (char *const *)words.items, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    array_free(&words);
    return !failure || say_not_started(launch->program, failure, error);
}

static bool read_to_end(const Launch *launch, Buffer *output, Work *work, Error *error)
{
    const char *name = launch->program->words[0];
    while (work_advance(work, 0, 0, error)) {
        struct pollfd readable = {.fd = launch->output[0], .events = POLLIN};
        if (poll(&readable, 1, CANCEL_CHECK_MILLISECONDS) <= 0)
            continue;
        char bytes[KIB(16)];
        const ssize_t size = read(readable.fd, bytes, sizeof bytes);
        if (size == 0)
            return true;
        if (size > 0)
            buffer_append(output, bytes, (size_t)size);
        else if (errno != EINTR)
            return error_system(error, errno, "cannot read from %s", name);
        if (output->size > MIB(CHILD_OUTPUT_MIB))
            return error_format(error, "%s printed more than the limit of %d MiB", name,
                                CHILD_OUTPUT_MIB);
    }
    return false;
}

static void end(pid_t child)
{
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}

static bool await(pid_t child, int *status, Work *work, Error *error)
{
    while (waitpid(child, status, WNOHANG) == 0) {
        if (!work_advance(work, 0, 0, error)) {
            end(child);
            return false;
        }
        poll(NULL, 0, EXIT_CHECK_MILLISECONDS);
    }
    return true;
}

static bool judge(const Launch *launch, int status, Error *error)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) <= launch->program->highest_good_status)
        return true;
    char complaint[COMPLAINT_BYTES + 1] = "";
    const bool complained = pread(launch->complaints, complaint, COMPLAINT_BYTES, 0) > 0;
    return error_format(error, "%s failed%s%.*s", launch->program->words[0], complained ? ": " : "",
                        (int)strcspn(complaint, "\n"), complaint);
}

static bool run(Launch *launch, Buffer *output, Work *work, Error *error)
{
    if (pipe2(launch->output, O_CLOEXEC) != 0)
        return error_system(error, errno, "cannot make a pipe");
    pid_t child = 0;
    if (!spawn(launch, &child, error))
        return false;
    close_if_open(&launch->output[1]);
    if (!read_to_end(launch, output, work, error)) {
        end(child);
        return false;
    }
    int status = 0;
    return await(child, &status, work, error) && judge(launch, status, error);
}

bool child_run_program(const ChildProgram *program, Buffer *output, Work *work, Error *error)
{
    Launch launch = {.program = program, .inputs = {-1, -1}, .complaints = -1, .output = {-1, -1}};
    bool ok = make_memory_file(NULL, &launch.complaints, work, error);
    for (size_t i = 0; ok && i < CHILD_MOST_INPUTS && program->inputs[i]; i++)
        ok = make_memory_file(program->inputs[i], &launch.inputs[i], work, error);
    ok = ok && run(&launch, output, work, error);
    for (size_t i = 0; i < CHILD_MOST_INPUTS; i++)
        close_if_open(&launch.inputs[i]);
    close_if_open(&launch.complaints);
    close_if_open(&launch.output[0]);
    close_if_open(&launch.output[1]);
    return ok;
}

bool child_share(size_t size, void **shared, Error *error)
{
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return error_system(error, errno, "cannot make room for a decoder");
    *shared = memory;
    return true;
}

void child_unshare(void *shared, size_t size)
{
    if (shared)
        munmap(shared, size);
}

/* The cap is on top of what the parent held, which for a sanitizer's shadow is terabytes. */
static void cap_memory(void)
{
    enum {
        DATA_PAGES_FIELD = 5
    };
    char fields[128] = "";
    int descriptor = open("/proc/self/statm", O_RDONLY);
    const bool known = descriptor >= 0 && read(descriptor, fields, sizeof fields - 1) > 0;
    close_if_open(&descriptor);
    char *next = fields;
    rlim_t pages = 0;
    for (int i = 0; i <= DATA_PAGES_FIELD; i++)
        pages = strtoull(next, &next, 10);
    const rlim_t most = pages * (rlim_t)sysconf(_SC_PAGESIZE) + MIB(CHILD_MEMORY_MIB);
    if (known)
        setrlimit(RLIMIT_DATA, &(struct rlimit){most, most});
}

/* A crash here must not run the parent's handlers, reach its files or leave a core. */
static void confine(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    closefrom(0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){CHILD_CPU_SECONDS, CHILD_CPU_SECONDS});
    cap_memory();
}

#if defined(__clang__) && __clang_major__ < 18
#if __has_feature(address_sanitizer)
#define FORK_LEAVES_ALLOCATOR_LOCKED
#endif
#endif

#ifdef FORK_LEAVES_ALLOCATOR_LOCKED
void asan_lock_allocator(void) __asm__("_ZN6__asan18asan_mz_force_lockEv");
void asan_unlock_allocator(void) __asm__("_ZN6__asan20asan_mz_force_unlockEv");
#endif

/* Unlike the C library, an older ASan lets the child inherit a lock that another thread holds. */
static pid_t fork_with_usable_allocator(void)
{
#ifdef FORK_LEAVES_ALLOCATOR_LOCKED
    asan_lock_allocator();
    const pid_t child = fork();
    asan_unlock_allocator();
    return child;
#else
    return fork();
#endif
}

bool child_run_decoder(ChildDecoder *decode, const void *context, void *shared, Work *work,
                       Error *error)
{
    const pid_t child = fork_with_usable_allocator();
    if (child < 0)
        return error_system(error, errno, "cannot start a decoder");
    if (child == 0) {
        confine();
        _exit(decode(context, shared) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = 0;
    return await(child, &status, work, error) &&
           (status == 0 ||
            error_format(error, "it is damaged, or of a kind that cannot be decoded"));
}
