#include "studio/view/managed/members.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/text.h"

enum {
    TEXT_MOST_BYTES = 1000,
    MOST_NAMED = 3
};

typedef ARRAY(Member) MemberArray;

struct Members {
    Span file; /* only while they are listed */
    MemberArray all;
    Arena texts;
    size_t bytes;
};

typedef enum {
    FATE_CHANGED,
    FATE_ADDED,
    FATE_REMOVED,
    FATE_COUNT
} Fate;

typedef struct {
    size_t counts[MEMBER_KINDS][FATE_COUNT];
    MemberArray named; /* the types, methods, fields and constants */
    const Member *versions[SIDE_COUNT], *note;
    bool touches_code;
} Census;

static const char *const nouns[MEMBER_KINDS] = {
    [MEMBER_TYPE] = "type",           [MEMBER_METHOD] = "method",
    [MEMBER_FIELD] = "field",         [MEMBER_CONSTANT] = "constant",
    [MEMBER_STRING] = "string",       [MEMBER_RESOURCE] = "resource",
    [MEMBER_REFERENCE] = "reference", [MEMBER_ATTRIBUTE] = "attribute",
};

Fingerprint fingerprint_number(Fingerprint before, uint64_t number)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
    const uint64_t product = ((before + golden_ratio) ^ number) * golden_ratio;
    return product ^ product >> 32;
}

Fingerprint fingerprint_bytes(Fingerprint before, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        before = fingerprint_number(before, ((const uint8_t *)bytes)[i]);
    return before;
}

void fingerprint_describe(Fingerprint fingerprint, Buffer *out)
{
    buffer_printf(out, "#%08" PRIx32, (uint32_t)fingerprint);
}

void member_text_shorten(Buffer *text)
{
    if (text->size <= TEXT_MOST_BYTES)
        return;
    const Fingerprint whole = fingerprint_bytes(0, text->bytes, text->size);
    size_t size = TEXT_MOST_BYTES - sizeof "... #12345678";
    while (size > 0 && (text->bytes[size] & 0xc0) == 0x80)
        size--;
    buffer_truncate(text, size);
    buffer_append_text(text, "... ");
    fingerprint_describe(whole, text);
}

void member_flags_describe(uint32_t flags, const FlagWord *words, Buffer *out)
{
    uint32_t rest = flags;
    for (; words->word; words++)
        if ((flags & words->mask) == words->value) {
            buffer_printf(out, "%s%s", words->word, *words->word ? " " : "");
            rest &= ~words->mask;
        }
    if (rest != 0)
        buffer_printf(out, "flags 0x%" PRIx32 " ", rest);
}

void member_real_describe(uint64_t bits, size_t width, Buffer *out)
{
    const uint32_t narrow_bits = (uint32_t)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    const bool is_narrow = width == sizeof narrow;
    char text[sizeof "-1.2345678901234567e+308" + 8];
    for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, is_narrow ? (double)narrow : wide);
        if (is_narrow ? strtof(text, NULL) == narrow : strtod(text, NULL) == wide)
            break;
    }
    buffer_append_text(out, text);
}

static const char *keep(Members *members, const char *text)
{
    if (!text || !*text)
        return "";
    size_t size = strlen(text);
    members->bytes += size;
    span_spend(members->file, size);
    while (size > 0 && text[size - 1] == ' ')
        size--;
    return arena_copy_bytes(&members->texts, text, size);
}

void members_add(Members *members, Member member)
{
    members->bytes += sizeof member;
    if (members->bytes > MIB(RENDERING_LIMIT_MIB))
        span_refuse(members->file, "it declares too much to list");
    if (span_ok(members->file))
        array_push(&members->all,
                   (Member){member.kind, keep(members, member.place), keep(members, member.name),
                            keep(members, member.signature), keep(members, member.value)});
}

static int order_identities(const Member *left, const Member *right)
{
    int order = ORDER_OF(left->place[0] == '(', right->place[0] == '(');
    if (order == 0)
        order = strcmp(left->place, right->place);
    if (order == 0)
        order = ORDER_OF(left->kind, right->kind);
    if (order == 0)
        order = strcmp(left->name, right->name);
    return order != 0 ? order : strcmp(left->signature, right->signature);
}

static int order_members(const void *left_member, const void *right_member)
{
    const Member *left = left_member, *right = right_member;
    const int order = order_identities(left, right);
    return order != 0 ? order : strcmp(left->value, right->value);
}

static void sort_distinct(MemberArray *all)
{
    size_t count = 0;
    array_sort(all, order_members);
    for (size_t i = 0; i < all->count; i++)
        if (count == 0 || order_members(&all->items[count - 1], &all->items[i]) != 0)
            all->items[count++] = all->items[i];
    all->count = count;
}

static void free_members(void *extra)
{
    Members *members = extra;
    array_free(&members->all);
    arena_free(&members->texts);
    free(members);
}

static void render_member(const Member *member, Rendering *rendering)
{
    const char *noun = nouns[member->kind];
    rendering_set_place(rendering, "%s", member->place);
    rendering_printf(rendering, "%s%s%s%s%s%s", noun ? noun : "", noun ? " " : "", member->name,
                     member->signature, *member->value ? ": " : "", member->value);
}

bool members_render(const Subject *subject, void (*list)(Span file, Members *members),
                    Rendering *rendering, Work *work, Error *error)
{
    Image image;
    Members *members = memory_zeroed(1, sizeof *members);
    rendering->extra = members;
    rendering->free_extra = free_members;
    members->file = span_load(image_open(&image, subject->content, work));
    list(members->file, members);
    bool ok = image_check(&image, error);
    image_close(&image);
    members->file = (Span){0};
    if (ok)
        sort_distinct(&members->all);
    for (size_t i = 0; ok && i < members->all.count; i++) {
        render_member(&members->all.items[i], rendering);
        ok = work_advance(work, 0, 0, error);
    }
    return ok;
}

/* Which of two sorted lists is to advance, as an order. One must have more. */
static int order_next(const MemberArray *old, size_t i, const MemberArray *new, size_t k,
                      bool by_value)
{
    if (i == old->count || k == new->count)
        return i == old->count ? 1 : -1;
    return by_value ? order_members(&old->items[i], &new->items[k])
                    : order_identities(&old->items[i], &new->items[k]);
}

static void drop_common(const MemberArray *old, const MemberArray *new,
                        MemberArray rest[SIDE_COUNT])
{
    for (size_t i = 0, k = 0; i < old->count || k < new->count;) {
        const int order = order_next(old, i, new, k, true);
        if (order < 0)
            array_push(&rest[SIDE_OLD], old->items[i]);
        else if (order > 0)
            array_push(&rest[SIDE_NEW], new->items[k]);
        i += order <= 0;
        k += order >= 0;
    }
}

static void count_fates(const MemberArray *old, const MemberArray *new, Census *census)
{
    for (size_t i = 0, k = 0; i < old->count || k < new->count;) {
        const int order = order_next(old, i, new, k, false);
        const Member *member = order < 0 ? &old->items[i] : &new->items[k];
        const Fate moved = order < 0 ? FATE_REMOVED : FATE_ADDED;
        census->counts[member->kind][order == 0 ? FATE_CHANGED : moved]++;
        if (member->kind <= MEMBER_CONSTANT)
            array_push(&census->named, *member);
        census->touches_code |= member->kind <= MEMBER_STRING;
        if (member->kind == MEMBER_VERSION && order == 0 && !census->versions[SIDE_OLD]) {
            census->versions[SIDE_OLD] = &old->items[i];
            census->versions[SIDE_NEW] = member;
        }
        if ((member->kind == MEMBER_VERSION || member->kind == MEMBER_NOTE) && !census->note)
            census->note = member;
        i += order <= 0;
        k += order >= 0;
    }
}

static void describe_counts(const Census *census, const char *const verbs[FATE_COUNT], Buffer *out)
{
    for (MemberKind kind = 0; kind < MEMBER_VERSION; kind++) {
        bool has_noun = false;
        for (Fate fate = 0; fate < FATE_COUNT; fate++) {
            const size_t count = census->counts[kind][fate];
            if (count == 0)
                continue;
            buffer_printf(out, "%s%zu", out->size > 0 ? ", " : "", count);
            if (!has_noun)
                buffer_printf(out, " %s%s", nouns[kind], text_plural(count));
            buffer_append_text(out, verbs[fate]);
            has_noun = true;
        }
    }
}

/* Its name without the types of its parameters, which a parameter's constant has in it. */
static void name_member(const Member *member, bool with_type, Buffer *out)
{
    const char *dot = strrchr(member->place, '.');
    if (with_type || member->kind == MEMBER_TYPE)
        buffer_append_text(out, dot ? dot + 1 : member->place);
    if (member->kind == MEMBER_TYPE)
        return;
    buffer_append_text(out, with_type && member->name[0] != '.' ? "." : "");
    buffer_append(out, member->name, strcspn(member->name, "("));
}

/* A compiler's own names, as of lambdas, tell a tester least. */
static int order_interest(const void *left_member, const void *right_member)
{
    const Member *left = left_member, *right = right_member;
    return ORDER_OF(strpbrk(left->name, "<$") || strchr(left->place, '<'),
                    strpbrk(right->name, "<$") || strchr(right->place, '<'));
}

static bool is_among(const Buffer *name, const Buffer *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(buffer_text(name), buffer_text(&names[i])) == 0)
            return true;
    return false;
}

/* Overloads share a name, which is said once. */
static void name_few(MemberArray *named, bool with_types, Buffer *out)
{
    Buffer said[MOST_NAMED] = {{0}};
    size_t count = 0, more = 0;
    array_sort(named, order_interest);
    for (size_t i = 0; i < named->count; i++) {
        Buffer name = {0};
        name_member(&named->items[i], with_types, &name);
        const bool is_new = !is_among(&name, said, count);
        if (is_new && count < MOST_NAMED) {
            said[count++] = name;
            continue;
        }
        more += is_new;
        buffer_free(&name);
    }
    for (size_t i = 0; i < count; i++) {
        buffer_printf(out, "%s%s", i == 0 ? ": " : ", ", buffer_text(&said[i]));
        buffer_free(&said[i]);
    }
    if (more > 0)
        buffer_printf(out, " and %zu more", more);
}

static void describe_changes(Census *census, bool has_many_types, Buffer *out)
{
    static const char *const verbs[FATE_COUNT] = {" changed", " added", " removed"};
    const Member *old = census->versions[SIDE_OLD], *new = census->versions[SIDE_NEW];
    if (!census->touches_code)
        buffer_append_text(out, "no method changed");
    const size_t size = out->size;
    describe_counts(census, verbs, out);
    name_few(&census->named, has_many_types, out);
    if (old)
        buffer_printf(out, "; %s %s became %s", old->name, old->value, new->value);
    else if (out->size == size && census->note)
        buffer_printf(out, "; %s changed", census->note->name);
    else if (out->size == size)
        buffer_append_text(out, "; bytes that are not listed differ");
}

static bool has_many_places(const MemberArray *all)
{
    return all->count > 0 && strcmp(all->items[0].place, all->items[all->count - 1].place) != 0;
}

void members_summarise(const ViewDiff *diff, Buffer *out)
{
    static const char *const no_verbs[FATE_COUNT] = {"", "", ""};
    const Members *old = diff->sides[SIDE_OLD].extra, *new = diff->sides[SIDE_NEW].extra;
    const MemberArray none = {0};
    MemberArray rest[SIDE_COUNT] = {{0}, {0}};
    Census census = {0};
    drop_common(old ? &old->all : &none, new ? &new->all : &none, rest);
    count_fates(&rest[SIDE_OLD], &rest[SIDE_NEW], &census);
    if (!old || !new)
        describe_counts(&census, no_verbs, out);
    else
        describe_changes(&census, has_many_places(&new->all), out);
    array_free(&census.named);
    array_free(&rest[SIDE_OLD]);
    array_free(&rest[SIDE_NEW]);
}
