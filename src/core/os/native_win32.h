/*
 * What the Windows files of core/os share. They use the native API, since only that opens a name
 * relative to a folder's handle: no length limit applies, and no junction above is followed anew.
 */
#ifndef SHIPDIFF_CORE_OS_NATIVE_WIN32_H
#define SHIPDIFF_CORE_OS_NATIVE_WIN32_H

#define WIN32_NO_STATUS
#include <windows.h>
#undef WIN32_NO_STATUS
#include <ntstatus.h>
#include <winternl.h>

#include "core/os/files.h"

/* Windows promises that a handle's value fits in 32 bits. */
static inline HANDLE native_handle(Handle handle)
{
    return LongToHandle(handle);
}

/* These set errno and give false. The first gives true for a status that is no failure. */
bool native_succeeded(NTSTATUS status);
bool native_fail_with_last_error(void);
bool native_fail(int code);

/* The caller frees the result. Bytes that are not UTF-8 fail with EILSEQ. */
MUST_CHECK wchar_t *native_wide(const char *text);

/* A name as the kernel takes it. */
typedef struct {
    HANDLE root; /* NULL if `text` is a whole path */
    UNICODE_STRING text;
} NativeName;

/* Refuses a `name` that would lead anywhere but to an entry of `folder`. Free it either way. */
MUST_CHECK bool native_name(Handle folder, const char *name, NativeName *native);
void native_name_free(NativeName *native);

typedef struct {
    ACCESS_MASK access; /* besides reading its attributes */
    ULONG options;
    bool creates;
    bool follows_link;
    bool is_alone; /* fails with EBUSY if anyone else has it open */
} Opening;

/* Unless it is followed, a link is opened itself. This does not wait for other programs. */
MUST_CHECK Handle native_open(Handle folder, const char *name, Opening opening);

/*
 * For reading a file or using a folder. A link that is not followed fails with ELOOP. It waits a
 * moment for other programs.
 */
MUST_CHECK Handle native_open_content(Handle folder, const char *name, Opening opening);

/* For renaming or removing the entry itself. `is_alone` is as in an Opening. */
MUST_CHECK Handle native_open_to_move(Handle folder, const char *name, bool is_alone, OsKind *kind);

/* The kind of what native_open gave for this name. */
MUST_CHECK bool native_kind(Handle handle, Handle folder, const char *name, OsKind *kind);

/* The whole path of `name` in `folder`, for calls that take no handle. The caller frees it. */
MUST_CHECK wchar_t *native_whole_path(Handle folder, const char *name);

/*
 * Virus scanners and indexers open a file for a moment, above all one that was just written. This
 * sleeps a little and adds that to `*waited_ms`; it is false once that is too long. It keeps errno.
 */
bool native_wait(unsigned *waited_ms);

#endif
