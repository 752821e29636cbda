/* Checking a server's certificate against authorities that are not in Windows' store. */
#ifndef SHIPDIFF_CORE_OS_TRUST_WIN32_H
#define SHIPDIFF_CORE_OS_TRUST_WIN32_H

#include "core/os/native_win32.h"

#include <wincrypt.h>

/*
 * Gives 0 if one of the certificates in the text `pem` vouches that this one is `host`'s, or else
 * the ERROR_WINHTTP_SECURE_ code of the cause. It needs no scope, so WinHTTP's threads may call it.
 */
MUST_CHECK DWORD trust_check(const CERT_CONTEXT *certificate, const wchar_t *host, const char *pem);

#endif
