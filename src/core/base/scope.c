#include "core/base/scope.h"

#include <setjmp.h>
#include <stdatomic.h>

#include "core/base/holdings.h"

struct Scope {
    pthread_mutex_t mutex; /* of `holdings` */
    Holdings holdings;
    atomic_bool exhausted;
};

/* One thread's part in a scope. */
typedef struct {
    Scope *scope;
    Lock *last_lock;
    jmp_buf way_out;
} Member;

/* Not _Thread_local: a library that is loaded late gets that from malloc, and aborts without. */
static pthread_key_t member_key;
static atomic_bool has_member_key;

static void (*last_resort)(void);

static void make_member_key(void)
{
    has_member_key = pthread_key_create(&member_key, NULL) == 0;
}

static Member *this_member(void)
{
    return has_member_key ? pthread_getspecific(member_key) : NULL;
}

Scope *scope_current(void)
{
    const Member *member = this_member();
    return member ? member->scope : NULL;
}

static bool run_until_jump(Member *member, ScopeBody *body, void *context)
{
    if (setjmp(member->way_out) != 0)
        return false;
    body(context);
    return true;
}

bool scope_join(Scope *scope, ScopeBody *body, void *context)
{
    if (!scope) {
        body(context);
        return true;
    }
    Member *outer = this_member();
    Member member = {.scope = scope};
    const bool ok =
        pthread_setspecific(member_key, &member) == 0 && run_until_jump(&member, body, context);
    pthread_setspecific(member_key, outer);
    return ok;
}

bool scope_run(ScopeBody *body, void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_member_key);
    Scope scope = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    const bool ok = has_member_key && scope_join(&scope, body, context);
    if (!ok)
        holdings_release_all(&scope.holdings);
    holdings_free(&scope.holdings);
    pthread_mutex_destroy(&scope.mutex);
    return ok;
}

void scope_hold(void *resource, ScopeRelease *release)
{
    Scope *scope = scope_current();
    if (!scope)
        return;
    pthread_mutex_lock(&scope->mutex);
    const bool held = holdings_add(&scope->holdings, (Holding){resource, release});
    pthread_mutex_unlock(&scope->mutex);
    if (!held) {
        release(resource);
        scope_out_of_memory();
    }
}

void scope_drop(void *resource, ScopeRelease *release)
{
    Scope *scope = scope_current();
    if (!scope)
        return;
    pthread_mutex_lock(&scope->mutex);
    holdings_remove(&scope->holdings, (Holding){resource, release});
    pthread_mutex_unlock(&scope->mutex);
}

void scope_out_of_memory(void)
{
    Member *member = this_member();
    if (!member) {
        if (last_resort)
            last_resort();
        __builtin_trap();
    }
    member->scope->exhausted = true;
    for (Lock *lock; (lock = member->last_lock);) {
        member->last_lock = lock->taken_before;
        pthread_mutex_unlock(&lock->mutex);
    }
    longjmp(member->way_out, 1);
}

void scope_set_last_resort(void (*end_process)(void))
{
    last_resort = end_process;
}

void lock_init(Lock *lock)
{
    pthread_mutex_init(&lock->mutex, NULL);
}

void lock_destroy(Lock *lock)
{
    pthread_mutex_destroy(&lock->mutex);
}

void lock_take(Lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
    Member *member = this_member();
    if (!member)
        return;
    lock->taken_before = member->last_lock;
    member->last_lock = lock;
    if (member->scope->exhausted)
        scope_out_of_memory();
}

void lock_release(Lock *lock)
{
    Member *member = this_member();
    if (member)
        member->last_lock = lock->taken_before;
    pthread_mutex_unlock(&lock->mutex);
}
