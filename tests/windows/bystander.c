/*
 * Another program on the player's machine. It says "ready", and ends when its input does.
 *
 *     bystander                 only runs
 *     bystander alone PATH      holds a file open, and lets nobody else open it
 *     bystander reading PATH    lets others read it
 *     bystander sharing PATH    lets others do anything
 *     bystander inside PATH     has that as its current folder
 */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

static bool take(const char *how, const char *path)
{
    if (strcmp(how, "inside") == 0)
        return SetCurrentDirectoryA(path);
    DWORD sharing = strcmp(how, "alone") == 0 ? 0 : FILE_SHARE_READ;
    if (strcmp(how, "sharing") == 0)
        sharing |= FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    return CreateFileA(path, GENERIC_READ, sharing, NULL, OPEN_EXISTING, 0, NULL) !=
           INVALID_HANDLE_VALUE;
}

int main(int count, char **words)
{
    if (count == 3 && !take(words[1], words[2]))
        return 1;
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    return 0;
}
