#include "studio/plan/hunks.h"

#include <inttypes.h>

#include "core/base/limits.h"
#include "core/base/text.h"

bool plan_can_take_hunks(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    return !plan->finished && found->kind == NODE_FILE && found->change == CHANGE_REPLACE &&
           found->package != PACKAGE_OPEN && !found->compared.object;
}

const HunkChoice *plan_hunks(const Plan *plan, EntryId entry)
{
    const Entry *found = plan_entry(plan, entry);
    return found->decided.composed && found->package != PACKAGE_OPEN
               ? &plan_rule(plan, entry)->hunks
               : NULL;
}

char *hunks_describe(const HunkChoice *choice)
{
    const uint32_t all = choice->shipped + choice->held;
    return string_format("%" PRIu32 " of %" PRIu32 " hunk%s", choice->shipped, all,
                         text_plural(all));
}

bool hunks_read_side(Source *content, Buffer *bytes, Error *error)
{
    if (content->size > MIB(SPLICES_LIMIT_MIB))
        return error_set(error, "it is past the limit of %d MiB for hunks", SPLICES_LIMIT_MIB);
    return source_append(content, 0, (size_t)content->size, bytes, error);
}

static bool has_digest(const Buffer *bytes, const Digest *expected)
{
    const Digest digest = digest_of_bytes(DIGEST_SHA256, buffer_text(bytes), bytes->size);
    return digest_equal(&digest, expected);
}

static bool read_decided_side(Source *content, const Digest *expected, Buffer *bytes, Error *error)
{
    return hunks_read_side(content, bytes, error) &&
           (has_digest(bytes, expected) ||
            error_set(error, "it has changed since its hunks were chosen"));
}

bool hunks_compose(const Plan *plan, EntryId entry, Source *const contents[SIDE_COUNT],
                   Source **composed, Error *error)
{
    const Rule *rule = plan_rule(plan, entry);
    Buffer old = {0}, new = {0}, result = {0};
    Splices splices = {0};
    char *path = plan_path_text(plan, entry);
    const bool ok =
        read_decided_side(contents[SIDE_OLD], &rule->old_content, &old, error) &&
        read_decided_side(contents[SIDE_NEW], &rule->content, &new, error) &&
        splices_parse(rule->hunks.splices, &splices, error) &&
        splices_apply(&splices, &rule->hunks.ends, &old, &new, &result, error) &&
        (rule->hunks.result.kind == DIGEST_NONE || has_digest(&result, &rule->hunks.result) ||
         error_set(error, "the rule's ranges do not give its result=; choose the hunks again"));
    if (ok)
        *composed = source_from_buffer(&result, path);
    else
        error_prefix(error, "cannot compose %s", path);
    free(path);
    array_free(&splices);
    buffer_free(&result);
    buffer_free(&new);
    buffer_free(&old);
    return ok;
}
