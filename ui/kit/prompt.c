#include "ui/kit/prompt.h"

#include <string.h>

#include "core/base/arithmetic.h"

enum {
    SECRET_BYTES = 1024
};

typedef struct {
    Screen *screen;
    const char *label;
    Buffer text;
    size_t caret;
    bool is_secret;
    PromptAnswer *answer;
    void *context;
} Prompt;

static bool continues_character(const Prompt *prompt, size_t at)
{
    return at < prompt->text.size && (prompt->text.bytes[at] & 0xc0) == 0x80;
}

static size_t before_caret(const Prompt *prompt)
{
    size_t at = prompt->caret - (prompt->caret > 0);
    while (at > 0 && continues_character(prompt, at))
        at--;
    return at;
}

static size_t after_caret(const Prompt *prompt)
{
    size_t at = MIN(prompt->caret + 1, prompt->text.size);
    while (continues_character(prompt, at))
        at++;
    return at;
}

static void erase(Prompt *prompt, size_t start, size_t end)
{
    Buffer *text = &prompt->text;
    memmove(text->bytes + start, text->bytes + end, text->size - end);
    buffer_truncate(text, text->size - (end - start));
    prompt->caret = start;
}

static void insert(Prompt *prompt, uint8_t byte)
{
    Buffer *text = &prompt->text;
    buffer_extend(text, 1);
    uint8_t *place = text->bytes + prompt->caret++;
    memmove(place + 1, place, text->size - prompt->caret);
    *place = byte;
}

static void type_key(void *state, Key key)
{
    Prompt *prompt = state;
    screen_tell(prompt->screen, STYLE_PLAIN, NULL);
    if (key == KEYS_LEFT)
        prompt->caret = before_caret(prompt);
    else if (key == KEYS_RIGHT)
        prompt->caret = after_caret(prompt);
    else if (key == KEYS_HOME || key == KEYS_CONTROL('a'))
        prompt->caret = 0;
    else if (key == KEYS_END || key == KEYS_CONTROL('e'))
        prompt->caret = prompt->text.size;
    else if (key == KEYS_BACKSPACE)
        erase(prompt, before_caret(prompt), prompt->caret);
    else if (key == KEYS_DELETE)
        erase(prompt, prompt->caret, after_caret(prompt));
    else if (key >= ' ' && key < KEYS_FIRST_NAMED)
        insert(prompt, (uint8_t)key);
}

static void act(void *state, KeyAction action)
{
    Prompt *prompt = state;
    if (action != ACTION_ACCEPT) {
        erase(prompt, 0, prompt->text.size);
        return;
    }
    const size_t size = prompt->text.size;
    char *text = buffer_take_text(&prompt->text);
    const Prompt closed = *prompt;
    screen_pop(closed.screen);
    closed.answer(closed.context, text);
    explicit_bzero(text, size);
    free(text);
}

static void draw_line(void *state, Pen pen)
{
    const Prompt *prompt = state;
    pen_printf(&pen, STYLE_KEY, " %s ", prompt->label);
    if (prompt->is_secret) {
        pen_text(&pen, STYLE_DIM, "(not shown)");
        return;
    }
    Pen head = pen;
    pen_take_right(&head, 1);
    char *before = string_copy_bytes(prompt->text.bytes, prompt->caret);
    pen_text_tail(&head, STYLE_PLAIN, before);
    free(before);
    pen.x = head.x;
    if (pen_room(&pen) > 0) {
        pen.canvas->caret_x = pen.x;
        pen.canvas->caret_y = pen.y;
    }
    pen_text(&pen, STYLE_PLAIN, buffer_text(&prompt->text) + prompt->caret);
}

static void draw_question(void *state, Pen pen)
{
    const Prompt *prompt = state;
    pen_printf(&pen, STYLE_WARNING, " %s", prompt->label);
}

static void destroy(void *state)
{
    Prompt *prompt = state;
    if (prompt->is_secret && prompt->text.bytes)
        explicit_bzero(prompt->text.bytes, prompt->text.capacity);
    buffer_free(&prompt->text);
    free(prompt);
}

static Prompt *prompt_new(Screen *screen, const char *label, const char *text, PromptAnswer *answer,
                          void *context)
{
    Prompt *prompt = memory_alloc(sizeof *prompt);
    *prompt = (Prompt){.screen = screen,
                       .label = label,
                       .caret = strlen(text),
                       .answer = answer,
                       .context = context};
    memcpy(buffer_extend(&prompt->text, prompt->caret), text, prompt->caret);
    return prompt;
}

static const ViewType line_type = {.keymap = KEYMAP_PROMPT,
                                   .draw_status = draw_line,
                                   .act = act,
                                   .type_key = type_key,
                                   .destroy = destroy};

void prompt_open(Screen *screen, const char *label, const char *text, PromptAnswer *answer,
                 void *context)
{
    screen_push(screen, &line_type, prompt_new(screen, label, text, answer, context));
}

void prompt_open_secret(Screen *screen, const char *label, PromptAnswer *answer, void *context)
{
    Prompt *prompt = prompt_new(screen, label, "", answer, context);
    prompt->is_secret = true;
    /* A buffer that grows leaves copies behind. */
    buffer_extend(&prompt->text, SECRET_BYTES);
    buffer_truncate(&prompt->text, 0);
    screen_push(screen, &line_type, prompt);
}

void prompt_ask(Screen *screen, const char *question, PromptAnswer *yes, void *context)
{
    static const ViewType type = {
        .keymap = KEYMAP_QUESTION, .draw_status = draw_question, .act = act, .destroy = destroy};
    screen_push(screen, &type, prompt_new(screen, question, "", yes, context));
}

const char *prompt_keep_path(Arena *strings, const char *text)
{
    const char *home = strncmp(text, "~/", 2) == 0 ? getenv("HOME") : NULL;
    char *path = home ? string_format("%s%s", home, text + 1) : string_copy(text);
    const char *kept = arena_copy(strings, path);
    free(path);
    return kept;
}
