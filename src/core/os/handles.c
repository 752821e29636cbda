#include "core/os/handles.h"

#include "core/base/scope.h"

static void *as_resource(Handle handle)
{
    return (void *)(intptr_t)handle; /* NOLINT(performance-no-int-to-ptr) */
}

static void close_resource(void *resource)
{
    os_close((Handle)(intptr_t)resource);
}

Handle handle_opened(Handle handle)
{
    if (handle != NO_HANDLE)
        scope_hold(as_resource(handle), close_resource);
    return handle;
}

void handle_closing(Handle handle)
{
    scope_drop(as_resource(handle), close_resource);
}
