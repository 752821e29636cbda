/*
 * How work survives a lack of memory, although no allocation fails for its caller.
 *
 * A scope knows every block, handle and foreign object that its threads hold. An allocation that
 * fails does not return: the scope releases all of them, and scope_run gives false. No clean-up
 * code runs on the way, so to an install it is a crash, which the journal already provides for.
 */
#ifndef SHIPDIFF_CORE_BASE_SCOPE_H
#define SHIPDIFF_CORE_BASE_SCOPE_H

#include <pthread.h>
#include <stdbool.h>

#include "core/base/attributes.h"

typedef struct Scope Scope;
typedef void ScopeBody(void *context);
typedef void ScopeRelease(void *resource);

/* False if memory ran out. What a `body` that returns has not freed belongs to the caller. */
MUST_CHECK bool scope_run(ScopeBody *body, void *context);

/* For other threads to join with. NULL outside any scope. */
Scope *scope_current(void);
/*
 * Runs `body` as a part of `scope`, which may be NULL. After false, the thread that owns the scope
 * must wait for all others, and call scope_out_of_memory.
 */
MUST_CHECK bool scope_join(Scope *scope, ScopeBody *body, void *context);

/* Outside a scope these do nothing. Drop a resource before releasing it; `release` is its kind. */
void scope_hold(void *resource, ScopeRelease *release);
void scope_drop(void *resource, ScopeRelease *release);

/* Leaves the scope. Outside one it ends the process, in the way that a program has set. */
_Noreturn void scope_out_of_memory(void);
void scope_set_last_resort(void (*end_process)(void));

/*
 * A mutex that is let go when its holder leaves the scope. Whoever takes it next leaves too, so no
 * thread sees what was half done. Release locks in the reverse order of taking them.
 */
typedef struct Lock {
    pthread_mutex_t mutex;
    struct Lock *taken_before; /* by the same thread */
} Lock;

void lock_init(Lock *lock);
void lock_destroy(Lock *lock);
void lock_take(Lock *lock);
void lock_release(Lock *lock);

#endif
