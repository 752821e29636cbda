/* One JSON object a line. */
#include "studio/report/json.h"

#include <string.h>

#include "studio/plan/hunks.h"
#include "studio/report/line.h"

void report_json_set_path(json_t *object, const char *key, const char *path, bool encoded)
{
    if (!path)
        return;
    Buffer text = {0};
    if (encoded)
        text_percent_encode(&text, path);
    json_object_set_new(object, key, json_string(encoded ? buffer_text(&text) : path));
    buffer_free(&text);
}

/* Words for people stay as they are, unless they are not UTF-8: then they are spelled out. */
void report_json_set_prose(json_t *object, const char *key, const char *prose)
{
    if (!prose)
        return;
    json_t *value = json_string(prose);
    if (!value) {
        Buffer text = {0};
        text_display(&text, prose, strlen(prose), CHARSET_UTF8);
        value = json_string(buffer_text(&text));
        buffer_free(&text);
    }
    json_object_set_new(object, key, value);
}

static void set_paths(json_t *object, const ReportLine *line)
{
    const EntryId container = plan_container(line->plan, line->entry);
    char *package = container == NO_ENTRY ? NULL : plan_path_text(line->plan, container);
    const bool encoded = text_needs_encoding(line->path) ||
                         (line->from && text_needs_encoding(line->from)) ||
                         (line->pair && text_needs_encoding(line->pair)) ||
                         (package && text_needs_encoding(package));
    report_json_set_path(object, "path", line->path, encoded);
    report_json_set_path(object, "from", line->from, encoded);
    report_json_set_path(object, "pair", line->pair, encoded);
    report_json_set_path(object, "package", package, encoded);
    if (encoded)
        json_object_set_new(object, "encoded", json_true());
    free(package);
}

static void set_size(json_t *object, const char *key, const uint64_t *size)
{
    if (size)
        json_object_set_new(object, key, json_integer((json_int_t)*size));
}

static void set_facts(json_t *object, const ReportLine *line)
{
    static const char *const types[] = {
        [NODE_FILE] = "file", [NODE_LINK] = "link", [NODE_FOLDER] = "folder"};
    const Entry *entry = plan_entry(line->plan, line->entry);
    const Node *old = line->node[SIDE_OLD];
    const Node *new = line->node[SIDE_NEW];
    json_object_set_new(object, "type", json_string(types[entry->kind]));
    set_size(object, "old_size", report_line_size(line, SIDE_OLD));
    set_size(object, "new_size", report_line_size(line, SIDE_NEW));
    if (entry->kind == NODE_FILE && new && !new->mode_unknown &&
        (new->executable || (old && old->executable)))
        json_object_set_new(object, "executable", json_boolean(new->executable));
    if (entry->opened.repacked)
        json_object_set_new(object, "repacked", json_true());
    const HunkChoice *hunks = plan_hunks(line->plan, line->entry);
    if (hunks) {
        json_object_set_new(object, "hunks_shipped", json_integer(hunks->shipped));
        json_object_set_new(object, "hunks_held", json_integer(hunks->held));
    }
}

static int append_json(const char *bytes, size_t size, void *out)
{
    buffer_append(out, bytes, size);
    return 0;
}

static void set_mark(json_t *object, const ReportLine *line)
{
    const Rule *mark = plan_mark_rule(line->whole, line->whole_entry);
    if (!mark)
        return;
    report_json_set_prose(object, "review", mark_name(plan_mark(line->whole, line->whole_entry)));
    report_json_set_prose(object, "by", mark->by);
    report_json_set_prose(object, "at", mark->at);
}

void report_json_append(json_t *object, Buffer *out)
{
    /* ASCII, so that no invisible character reaches a terminal. Only lack of memory fails here. */
    if (json_dump_callback(object, append_json, out, JSON_COMPACT | JSON_ENSURE_ASCII) != 0)
        abort();
    buffer_append_byte(out, '\n');
    json_decref(object);
}

void report_json_line(const ReportLine *line, Buffer *out)
{
    const Rule *rule = plan_rule(line->whole, line->whole_entry);
    json_t *object = json_object();
    json_object_set_new(object, "action", json_string(change_name(line->action)));
    set_paths(object, line);
    json_object_set_new(object, "decision", json_string(decision_name(line->decision)));
    set_facts(object, line);
    report_json_set_prose(object, "reason", rule ? rule->reason : NULL);
    set_mark(object, line);
    report_json_set_prose(object, "note", plan_note(line->plan, line->entry));
    if (line->explanation) {
        report_json_set_prose(object, "summary", line->explanation->summary);
        report_json_set_prose(object, "cosmetic", cosmetic_name(line->explanation->cosmetic));
    }
    report_json_append(object, out);
}
