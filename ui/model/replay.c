#include "ui/model/replay.h"

#include <string.h>
#include <unistd.h>

#include "ui/model/shipped.h"

static void add_option(Notes *words, const char *name, const char *value)
{
    notes_add(words, "--%s", name);
    if (value)
        notes_add(words, "%s", value);
}

/* Rules that could not be saved are spelled out, so that they are not lost. */
static void add_rules(const Session *session, Notes *words)
{
    if (!session->unsaved && access(session->file.path, F_OK) == 0)
        add_option(words, "review", session->file.path);
    for (size_t i = 0; session->unsaved && i < session->rules.list.count; i++) {
        const Rule *rule = session->rules.list.items[i];
        if (!rule_is_mark(rule))
            add_option(words, rule_kind_name(rule->kind), rule->text);
    }
}

/* As the write screen would propose it now: a build never replaces a shipped tree. */
static void add_shipped(const Session *session, Notes *words)
{
    char *proposal = shipped_propose(session);
    if (proposal || session->build.shipped)
        add_option(words, "shipped", proposal ? proposal : session->build.shipped);
    free(proposal);
}

static void add_operand(Notes *words, const char *path)
{
    notes_add(words, "%s%s", path[0] == '-' ? "./" : "", path);
}

static void add_encoding(const Session *session, Notes *words)
{
    const char *encoding = session->plan->tree[SIDE_NEW]->reading->encoding;
    if (encoding)
        add_option(words, "encoding", encoding);
}

static void add_gates(const BuildOptions *build, Notes *words)
{
    if (build->strict)
        add_option(words, "strict", NULL);
    if (build->require_review)
        add_option(words, "require-review", NULL);
}

static void spell_publish(const Session *session, Notes *words)
{
    const Publishing *fields = &session->last_published;
    char *place = string_format("%s@%s", fields->feed, fields->version);
    notes_add(words, "publish");
    add_operand(words, session->plan->tree[SIDE_NEW]->path);
    add_operand(words, place);
    free(place);
    add_option(words, "channel", fields->channel);
    add_encoding(session, words);
    add_rules(session, words);
    if (session->build.form == FORM_COMPACT_MAX)
        add_option(words, "compact=max", NULL);
    add_option(words, "sign", fields->key_path);
    add_gates(&session->build, words);
}

static void spell_build(const Session *session, Notes *words)
{
    const BuildOptions *build = &session->build;
    notes_add(words, "build");
    for (Side side = 0; side < SIDE_COUNT; side++)
        add_operand(words, session->plan->tree[side]->path);
    notes_add(words, "-o");
    notes_add(words, "%s", build->output);
    add_encoding(session, words);
    add_rules(session, words);
    if (strcmp(build->old_version, build_default_version(session->plan, SIDE_OLD)) != 0)
        add_option(words, "old-version", build->old_version);
    if (strcmp(build->new_version, build_default_version(session->plan, SIDE_NEW)) != 0)
        add_option(words, "new-version", build->new_version);
    add_shipped(session, words);
    if (build->form != FORM_FOLDER)
        add_option(words, build->form == FORM_COMPACT_MAX ? "compact=max" : "compact", NULL);
    if (build->form != FORM_FOLDER && build->format == COMPACT_FORMAT_1)
        add_option(words, "format", "1");
    for (size_t i = 0; i < build->required.count; i++)
        add_option(words, "require", build->required.items[i]);
    if (build->members)
        add_option(words, "members", NULL);
    if (build->no_recompress)
        add_option(words, "no-recompress", NULL);
    if (build->signer)
        add_option(words, "sign", build->signer->path);
    add_gates(build, words);
    if (build->overwrite || session->written.count > 0)
        add_option(words, "overwrite", NULL);
}

void replay_spell(const Session *session, Notes *words)
{
    notes_add(words, "shipdiff");
    if (session->last_published.version)
        spell_publish(session, words);
    else
        spell_build(session, words);
}
