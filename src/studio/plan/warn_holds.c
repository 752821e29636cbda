/* Warnings that come of holding some changes back while others ship. */
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "studio/formats/formats.h"
#include "studio/plan/hunks.h"
#include "studio/plan/stages.h"
#include "studio/plan/warning_checks.h"

/* A change that is compared with others of the same `key`, `size` and `digest`. */
typedef struct {
    const char *key;
    uint64_t size;
    Digest digest;
    EntryId entry;
    bool held;
} Item;

typedef ARRAY(Item) Items;

typedef struct {
    const Plan *plan;
    Warnings *warnings;
    Work *work;
    bool *in_half_move; /* by entry */
    Items items;
} Checker;

/* The first add and delete of a group that ship, and the first that are held. */
typedef struct {
    EntryId of[2][2]; /* by "is an add", then by "is held" */
} Ends;

static const Ends no_ends = {{{NO_ENTRY, NO_ENTRY}, {NO_ENTRY, NO_ENTRY}}};

static void note_end(const Plan *plan, EntryId id, Ends *ends)
{
    const Entry *entry = plan_entry(plan, id);
    EntryId *end = &ends->of[entry->change == CHANGE_ADD][entry->decision == DECISION_EXCLUDE];
    if (*end == NO_ENTRY && entry->decision != DECISION_KEEP)
        *end = id;
}

static void warn_of_half(const Checker *checker, EntryId held, EntryId ships, const char *what)
{
    const bool add_is_held = plan_entry(checker->plan, held)->change == CHANGE_ADD;
    char *other = plan_path_text(checker->plan, ships);
    warn_at(checker->plan, held, checker->warnings,
            string_format("half of %s: its %s is held while %s is %s, so players get %s", what,
                          add_is_held ? "add" : "delete", other, add_is_held ? "deleted" : "added",
                          add_is_held ? "neither" : "both"));
    free(other);
}

static void warn_of_half_moves(Checker *checker)
{
    const Plan *plan = checker->plan;
    const Twin *twins = plan->twins.items;
    for (size_t first = 0, end = 0; first < plan->twins.count; first = end) {
        Ends ends = no_ends;
        end = moves_group_end(plan, first);
        for (size_t i = first; i < end; i++)
            if (plan_entry(plan, twins[i].entry)->partner == NO_ENTRY)
                note_end(plan, twins[i].entry, &ends);
        for (size_t is_add = 0; is_add < 2; is_add++) {
            const EntryId held = ends.of[is_add][true], ships = ends.of[!is_add][false];
            if (held == NO_ENTRY || ships == NO_ENTRY)
                continue;
            warn_of_half(checker, held, ships, "a move");
            checker->in_half_move[held] = true;
        }
    }
}

static int order_groups(const Item *left, const Item *right)
{
    if (left->size != right->size)
        return ORDER_OF(left->size, right->size);
    return left->key ? strcmp(left->key, right->key) : digest_order(&left->digest, &right->digest);
}

static int order_items(const void *left_item, const void *right_item)
{
    const Item *left = left_item, *right = right_item;
    const int order = order_groups(left, right);
    return order != 0 ? order : ORDER_OF(left->entry, right->entry);
}

static size_t group_end(const Items *items, size_t first)
{
    size_t end = first + 1;
    while (end < items->count && order_groups(&items->items[first], &items->items[end]) == 0)
        end++;
    return end;
}

static int order_item_groups(const void *left, const void *right)
{
    return order_groups(left, right);
}

/*
 * Takes the held items or the others, whichever are fewer, and drops each item that is in no group
 * with one of them. That keeps the sort of the rest short: it cannot be cancelled.
 */
static void drop_unmixed(Items *items)
{
    size_t held = 0, kept = 0;
    for (size_t i = 0; i < items->count; i++)
        held += items->items[i].held;
    Items rare = {0};
    for (size_t i = 0; i < items->count; i++)
        if (items->items[i].held == (held < items->count / 2))
            array_push(&rare, items->items[i]);
    array_sort(&rare, order_item_groups);
    for (size_t i = 0; rare.count > 0 && i < items->count; i++)
        if (bsearch(&items->items[i], rare.items, rare.count, sizeof(Item), order_item_groups))
            items->items[kept++] = items->items[i];
    items->count = kept;
    array_free(&rare);
}

/* Sorts the items, and keeps the groups in which one is held and one is not. */
static void keep_mixed_groups(Items *items)
{
    size_t kept = 0;
    drop_unmixed(items);
    array_sort(items, order_items);
    for (size_t first = 0, end = 0; first < items->count; first = end) {
        size_t held = 0;
        end = group_end(items, first);
        for (size_t i = first; i < end; i++)
            held += items->items[i].held;
        for (size_t i = first; held > 0 && held < end - first && i < end; i++)
            items->items[kept++] = items->items[i];
    }
    items->count = kept;
}

/* The path with each run of digits as one zero; NULL if it has none. */
static const char *key_without_digits(const Plan *plan, EntryId id, Buffer *path, Arena *keys)
{
    size_t size = 0;
    bool in_digits = false, any = false;
    buffer_truncate(path, 0);
    plan_path(plan, id, path);
    for (size_t at = 0; at < path->size; at++) {
        const bool is_digit = isdigit(path->bytes[at]);
        if (!is_digit || !in_digits)
            path->bytes[size++] = is_digit ? '0' : path->bytes[at];
        any |= in_digits = is_digit;
    }
    return any ? arena_copy_bytes(keys, path->bytes, size) : NULL;
}

/* Such as lib-1.2.jar and lib-1.3.jar. Among many, one that ships beside the held one will do. */
static bool warn_of_half_pairs(Checker *checker, Error *error)
{
    const Plan *plan = checker->plan;
    Arena keys = {0};
    Buffer path = {0};
    bool ok = true;
    for (EntryId id = ROOT_ENTRY; ok && (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        const Entry *entry = plan_entry(plan, id);
        const bool is_end = (entry->change == CHANGE_ADD || entry->change == CHANGE_DELETE) &&
                            entry->partner == NO_ENTRY;
        const char *key = is_end ? key_without_digits(plan, id, &path, &keys) : NULL;
        if (key)
            array_push(
                &checker->items,
                (Item){.key = key, .entry = id, .held = entry->decision == DECISION_EXCLUDE});
        ok = work_advance(checker->work, 0, 0, error);
    }
    if (!ok)
        checker->items.count = 0;
    keep_mixed_groups(&checker->items);
    for (size_t first = 0, end = 0; first < checker->items.count; first = end) {
        Ends ends = no_ends;
        end = group_end(&checker->items, first);
        for (size_t i = first; i < end; i++)
            note_end(plan, checker->items.items[i].entry, &ends);
        for (size_t is_add = 0; is_add < 2; is_add++) {
            const EntryId held = ends.of[is_add][true], ships = ends.of[!is_add][false];
            if (held != NO_ENTRY && ships != NO_ENTRY && ends.of[is_add][false] == NO_ENTRY &&
                !checker->in_half_move[held])
                warn_of_half(checker, held, ships, "a pair of names that differ only in digits");
        }
    }
    checker->items.count = 0;
    buffer_free(&path);
    arena_free(&keys);
    return ok;
}

/* Content that cannot be read is like no other. */
static bool hash_item(void *context, size_t index, unsigned thread, Error *error)
{
    (void)thread;
    const Checker *checker = context;
    Item *item = &checker->items.items[index];
    if (plan_fingerprint(checker->plan, item->entry, &item->digest, checker->work, error))
        return true;
    item->digest = digest_of_bytes(DIGEST_SHORT, &item->entry, sizeof item->entry);
    return error->kind == ERROR_FORMAT;
}

static bool holds_hunks(const Plan *plan, EntryId id)
{
    const HunkChoice *choice = plan_hunks(plan, id);
    return choice && choice->held > 0;
}

/* Holding a whole package says nothing of the licence text or the like that others hold too. */
static bool is_held_for_itself(const Plan *plan, EntryId id)
{
    const Entry *entry = plan_entry(plan, id);
    return (entry->decision == DECISION_EXCLUDE || holds_hunks(plan, id)) &&
           (entry->change == CHANGE_ADD || entry->change == CHANGE_REPLACE) &&
           (!entry->compared.member || plan_entry(plan, plan_container(plan, id))->decided.curated);
}

/* Only a TextAsset has a file's very bytes. */
static void add_text_assets(const Plan *plan, EntryId bundle, Items *items)
{
    const EntryId end = plan_next(plan, bundle, false);
    for (EntryId id = bundle; (id = plan_next(plan, id, true)) != end;)
        if (warn_is_new_object(plan, id, "TextAsset") && plan_node(plan, id, SIDE_NEW)->size > 0)
            array_push(items, (Item){.size = plan_node(plan, id, SIDE_NEW)->size, .entry = id});
}

static bool warn_of_leaks(Checker *checker, Error *error)
{
    const Plan *plan = checker->plan;
    Items *items = &checker->items;
    for (EntryId id = ROOT_ENTRY; (id = warn_next(plan, id)) != NO_ENTRY;) {
        const Entry *entry = plan_entry(plan, id);
        if (entry->child_count > 0 && !work_advance(checker->work, 0, 0, error))
            return false;
        if (entry->opened.bundle && warn_arrives(plan, id))
            add_text_assets(plan, id, items);
        const bool held = is_held_for_itself(plan, id);
        if (entry->kind == NODE_FILE && (held || warn_arrives(plan, id)) &&
            (!entry->decided.composed || holds_hunks(plan, id)) && entry->partner == NO_ENTRY &&
            plan_node(plan, id, SIDE_NEW)->size > 0)
            array_push(
                items,
                (Item){.size = plan_node(plan, id, SIDE_NEW)->size, .entry = id, .held = held});
    }
    keep_mixed_groups(items);
    if (!work_each(checker->work, items->count, hash_item, checker, error))
        return false;
    keep_mixed_groups(items);
    for (size_t first = 0, end = 0; first < items->count; first = end) {
        size_t ships = first;
        end = group_end(items, first);
        while (items->items[ships].held)
            ships++;
        char *other = plan_path_text(plan, items->items[ships].entry);
        for (size_t i = first; i < end; i++)
            if (items->items[i].held)
                warn_at(plan, items->items[i].entry, checker->warnings,
                        string_format(holds_hunks(plan, items->items[i].entry)
                                          ? "has hunks held back, but all of it ships as %s"
                                          : "is held back, but the same content ships as %s",
                                      other));
        free(other);
    }
    return true;
}

static bool has_jar_signature(const Plan *plan, EntryId package)
{
    const EntryId folder = plan_child(plan, package, "META-INF", true);
    for (uint32_t i = 0; folder != NO_ENTRY && i < plan_entry(plan, folder)->child_count; i++)
        if (fnmatch("*.@(SF|RSA|DSA|EC)",
                    plan_name(plan, plan_entry(plan, folder)->first_child + i),
                    FNM_CASEFOLD | FNM_EXTMATCH) == 0)
            return true;
    return false;
}

/* An APK's signing block ends with these words, just before the zip directory. */
static bool has_apk_signature(const Checker *checker, EntryId id, bool *is_signed, Error *error)
{
    static const char magic[] = "APK Sig Block 42";
    char found[sizeof magic - 1] = "";
    Source *content = NULL;
    Package *package = NULL;
    const bool ok =
        plan_open_content(checker->plan, id, SIDE_NEW, &content, error) &&
        formats_open_in_tree(content, checker->plan->tree[SIDE_NEW]->reading, NULL, &package,
                             checker->work, error) &&
        (package->members.count == 0 || package->members.items[0].record < sizeof found ||
         source_read(package->source, package->members.items[0].record - sizeof found, found,
                     sizeof found, error));
    *is_signed = memcmp(found, magic, sizeof found) == 0;
    package_free(package);
    source_release(content);
    return ok;
}

static bool warn_of_signatures(const Checker *checker, Error *error)
{
    const Plan *plan = checker->plan;
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        if (!plan_entry(plan, id)->decided.composed || plan_hunks(plan, id))
            continue;
        bool is_signed = has_jar_signature(plan, id);
        if (!is_signed && !has_apk_signature(checker, id, &is_signed, error))
            return false;
        if (is_signed)
            warn_at(plan, id, checker->warnings,
                    string_copy("is signed, and with some members held back its "
                                "signature will not verify"));
    }
    return true;
}

bool warn_of_holds(const Plan *plan, Warnings *warnings, Work *work, Error *error)
{
    Checker checker = {.plan = plan,
                       .warnings = warnings,
                       .work = work,
                       .in_half_move = memory_zeroed(plan->entries.count, sizeof(bool))};
    warn_of_half_moves(&checker);
    const bool ok = warn_of_half_pairs(&checker, error) && warn_of_leaks(&checker, error) &&
                    warn_of_signatures(&checker, error);
    array_free(&checker.items);
    free(checker.in_half_move);
    return ok;
}
