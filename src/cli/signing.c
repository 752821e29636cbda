#include "cli/signing.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <termios.h>
#include <unistd.h>

#include "cli/shared/console.h"

enum {
    PASSWORD_BYTES = 1024
};

/* Byte by byte, so that no stdio buffer keeps a copy. `interrupt` is a byte that cancels, or -1. */
static bool read_line(const char *path, int interrupt, char *password, Error *error)
{
    for (size_t size = 0; size < PASSWORD_BYTES; size++) {
        const ssize_t count = read(STDIN_FILENO, &password[size], 1);
        if (count < 0)
            return error_system(error, errno, "%s: cannot read its password", path);
        if (count == 0 && size == 0)
            return error_set(error, "%s: is encrypted, and standard input gave no password", path);
        if (count == 0 || password[size] == '\n') {
            password[size - (size > 0 && password[size - 1] == '\r')] = '\0';
            return true;
        }
        if ((uint8_t)password[size] == interrupt)
            return error_raise(error, ERROR_CANCELLED, "cancelled");
    }
    return error_set(error, "%s: the password is longer than the limit of %d bytes", path,
                     PASSWORD_BYTES - 1);
}

/* getpass would ignore Ctrl-C, and a password piped in from a terminal session. */
static bool read_password(const char *path, char *password, Error *error)
{
    struct termios before;
    if (tcgetattr(STDIN_FILENO, &before) != 0)
        return read_line(path, -1, password, error);
    /* Ctrl-C ends the line instead of the process, so the echo always comes back. */
    struct termios hidden = before;
    hidden.c_lflag &= ~(tcflag_t)(ECHO | ISIG);
    hidden.c_cc[VEOL] = before.c_cc[VINTR];
    if (tcsetattr(STDIN_FILENO, TCSANOW, &hidden) != 0)
        return error_system(error, errno, "cannot hide the password");
    console_say("type the password of %s, then Enter", path);
    const bool ok = read_line(path, before.c_cc[VINTR], password, error);
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &before);
    return ok;
}

bool signing_prepare(const Request *request, Signer *signer, BuildOptions *options, Error *error)
{
    const char *path = request->studio->secret_key_path;
    if (!path)
        return true;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* a core file would hold the key */
    char password[PASSWORD_BYTES] = "";
    const bool ok = signer_load(path, signer, error) &&
                    (!signer->key.encrypted || read_password(path, password, error)) &&
                    signer_unlock(signer, password, error);
    explicit_bzero(password, sizeof password);
    options->signer = signer;
    return ok;
}
