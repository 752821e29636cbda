/* The sign-off: totals, the heaviest changes, every decision with its reason, and the warnings. */
#include <ctype.h>
#include <string.h>

#include "studio/explain/findings.h"
#include "studio/report/line.h"

enum {
    HEAVIEST_SHOWN = 10
};

/* Whether the byte at `at` could start markup, a link or, at the start of a line, a block. */
static bool needs_escape(const char *text, size_t at)
{
    const char byte = text[at];
    if (byte == '_')
        return at == 0 || !isalnum((uint8_t)text[at - 1]) || !isalnum((uint8_t)text[at + 1]);
    if (byte == ':')
        return text[at + 1] != ' ' && text[at + 1] != '\0';
    if (byte == '.' && at >= 3 && text_starts_with(text + at - 3, "www"))
        return true;
    if (byte == '.' || byte == ')')
        return strspn(text, "0123456789") == at && text[at + 1] == ' ';
    return strchr(at == 0 ? "\\`*[]<>&|~#$@-+=" : "\\`*[]<>&|~#$@", byte) != NULL;
}

static void append_text(Buffer *out, const char *raw)
{
    Buffer shown = {0};
    text_display(&shown, raw, strlen(raw), CHARSET_UTF8);
    const char *text = buffer_text(&shown);
    for (size_t at = 0; at < shown.size; at++) {
        if (text[at] == ' ' && (at == 0 || at + 1 == shown.size))
            buffer_append_text(out, "&#32;");
        else
            buffer_printf(out, "%s%c", needs_escape(text, at) ? "\\" : "", text[at]);
    }
    buffer_free(&shown);
}

static void append_path(const Plan *plan, EntryId entry, Buffer *out)
{
    char *path = plan_path_text(plan, entry);
    append_text(out, path);
    free(path);
}

static void append_row_start(const Plan *plan, EntryId entry, Buffer *out)
{
    const Change action = plan_action(plan, entry);
    buffer_printf(out, "| %s | ", change_name(action));
    if (action == CHANGE_MOVE) {
        append_path(plan, plan_entry(plan, entry)->partner, out);
        buffer_append_text(out, " → ");
    }
    append_path(plan, entry, out);
    buffer_append_text(out, " | ");
}

static void append_totals(const Plan *plan, const Warnings *warnings, uint32_t cosmetic,
                          Buffer *out)
{
    const Tally tally = plan_tally(plan, ROOT_ENTRY);
    buffer_append_text(out, "# Sign-off: ");
    append_text(out, tree_label(plan->tree[SIDE_OLD]));
    buffer_append_text(out, " → ");
    append_text(out, tree_label(plan->tree[SIDE_NEW]));
    buffer_append_text(out, "\n\n- Changes: ");
    report_totals(&tally, out);
    if (cosmetic > 0)
        buffer_printf(out, "\n- Cosmetic: %u of %u", cosmetic, tally.counted);
    buffer_printf(out, "\n- Patch: %s%s\n- Reviewed: %u of %u", plan->finished ? "" : "about ",
                  text_size(tally.cost).text, tally.reviewed, tally.counted);
    if (tally.stale > 0)
        buffer_printf(out, ", with %u stale", tally.stale);
    buffer_printf(out, "\n- Warnings: %zu\n", warnings->count);
}

/* A package counts as one change, with what its members cost together. */
static void append_heaviest(const Plan *plan, Buffer *out)
{
    EntryId heaviest[HEAVIEST_SHOWN + 1];
    size_t count = 0;
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        const uint64_t cost = plan_tally(plan, id).cost;
        if (plan_entry(plan, id)->compared.member || cost == 0)
            continue;
        size_t place = count;
        for (; place > 0 && plan_tally(plan, heaviest[place - 1]).cost < cost; place--)
            heaviest[place] = heaviest[place - 1];
        heaviest[place] = id;
        count += count < HEAVIEST_SHOWN;
    }
    if (count > 0)
        buffer_append_text(out,
                           "\n## Heaviest changes\n\n| action | path | cost |\n|---|---|--:|\n");
    for (size_t i = 0; i < count; i++) {
        append_row_start(plan, heaviest[i], out);
        buffer_printf(out, "%s |\n", text_size(plan_tally(plan, heaviest[i]).cost).text);
    }
}

static void append_reason(const Rule *rule, Buffer *out)
{
    char *reason = string_copy(rule && rule->reason ? rule->reason : "");
    for (char *line_end = reason; (line_end = strchr(line_end, '\n'));)
        *line_end = ' ';
    append_text(out, reason);
    free(reason);
}

/*
 * A bundle's row stands for the objects that follow its rule. What ships although the rule over it
 * is no include, as the members of a forced package do, is not included for that rule's reason.
 */
static bool has_row(const Plan *plan, EntryId id, Decision decision)
{
    const Entry *entry = plan_entry(plan, id);
    const Rule *rule = plan_rule(plan, id);
    if (entry->decision != decision ||
        (entry->compared.object && rule == plan_rule(plan, plan_container(plan, id))))
        return false;
    return decision != DECISION_INCLUDE || (rule && rule->kind == RULE_INCLUDE && rule->reason);
}

static void append_decided(const Plan *plan, Decision decision, const char *heading, Buffer *out)
{
    bool first = true;
    for (EntryId id = ROOT_ENTRY; (id = plan_next_listed(plan, id)) != NO_ENTRY;) {
        if (!has_row(plan, id, decision))
            continue;
        const Rule *rule = plan_rule(plan, id);
        if (first)
            buffer_printf(out, "\n## %s\n\n| action | path | rule | reason |\n|---|---|---|---|\n",
                          heading);
        first = false;
        append_row_start(plan, id, out);
        if (rule && !rule->pattern.exact)
            append_text(out, rule->text);
        buffer_append_text(out, " | ");
        append_reason(rule, out);
        buffer_append_text(out, plan_entry(plan, id)->decided.stale ? " **(stale)** |\n" : " |\n");
    }
}

static void append_remarks(const char *heading, const Warning *items, size_t count, Buffer *out)
{
    if (count > 0)
        buffer_printf(out, "\n## %s\n\n", heading);
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(out, "- ");
        append_text(out, items[i].text);
        buffer_append_byte(out, '\n');
    }
}

static void append_change(const ReportLine *line, Buffer *out)
{
    const char *cosmetic = cosmetic_name(line->explanation->cosmetic);
    append_row_start(line->plan, line->entry, out);
    append_text(out, line->explanation->summary);
    if (line->pair) {
        buffer_append_text(out, line->node[SIDE_NEW] ? " (was " : " (now ");
        append_text(out, line->pair);
        buffer_append_byte(out, ')');
    }
    buffer_printf(out, " | %s |\n", cosmetic ? cosmetic : "");
}

static bool write_changes(const Report *report, Buffer *out, Error *error)
{
    if (!report->options.explains || plan_tally(report->plan, ROOT_ENTRY).lines == 0)
        return true;
    buffer_append_text(
        out, "\n## What ships\n\n| action | path | change | cosmetic |\n|---|---|---|---|\n");
    return report_flush(report, out, error) &&
           report_lines(
               report, (LineFormat){append_change, .only_shipped = true, .explained = true}, error);
}

bool report_markdown(const Report *report, Error *error)
{
    const Plan *plan = report->plan;
    const Warnings *warnings = report->warnings;
    Findings findings = {0};
    const bool ok = findings_advance(&findings, &report->explainer, SIZE_MAX, report->work, error);
    const uint32_t cosmetic = findings_count_cosmetic(&findings, 0, plan);
    findings_free(&findings);
    if (!ok)
        return false;
    Buffer out = {0};
    append_totals(plan, warnings, cosmetic, &out);
    append_heaviest(plan, &out);
    append_decided(plan, DECISION_EXCLUDE, "Held back", &out);
    append_decided(plan, DECISION_FORCE, "Forced", &out);
    append_decided(plan, DECISION_KEEP, "Player-owned", &out);
    append_decided(plan, DECISION_INCLUDE, "Included, with a reason", &out);
    append_remarks("Warnings", warnings->items, warnings->count, &out);
    append_remarks("Notes", warnings->notes.items, warnings->notes.count, &out);
    return write_changes(report, &out, error) && report_flush(report, &out, error);
}
