/* Minified JavaScript and CSS, broken into indented lines. */
#include <string.h>

#include "studio/view/text/lexer.h"
#include "studio/view/text/renaming.h"

enum {
    LONG_LINE_BYTES = 300,
    LONG_ONLY_LINE_BYTES = 80,
    LONG_SHARE = 3, /* a file is minified if one byte in so many is in a long line */
    /* A list is broken where its content says, so that an insertion moves few breaks. */
    SHORTEST_LIST_LINE = 30,
    LONGEST_LIST_LINE = 70,
    LIST_BREAK_ODDS = 4
};

typedef struct {
    Lexer lexer;
    Outline outline;
    Lexeme previous;
    size_t width; /* of the line, with each short name as one byte */
    ARRAY(size_t) path_sizes;
} Printer;

static bool is_minified(const Text *text)
{
    const uint32_t count = text_line_count(text);
    size_t long_bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        const size_t size = text_line(text, i).size;
        long_bytes += size > (count == 1 ? LONG_ONLY_LINE_BYTES : LONG_LINE_BYTES) ? size : 0;
    }
    return long_bytes > 0 && long_bytes * LONG_SHARE >= text->bytes.size;
}

static bool recognise_script(const Subject *subject)
{
    static const char *const endings[] = {".js", ".mjs", ".cjs", NULL};
    return subject_is_text_named(subject, endings) && is_minified(subject->text);
}

static bool recognise_style(const Subject *subject)
{
    static const char *const endings[] = {".css", NULL};
    return subject_is_text_named(subject, endings) && is_minified(subject->text);
}

static bool is_among(char mark, const char *marks)
{
    return mark != '\0' && strchr(marks, mark);
}

/* A minifier leaves properties, keys and the language's own names as they are. */
static bool is_short_name(const Printer *printer, const Lexeme *lexeme)
{
    static const char fixed[] = " as do if in of for get let new set try var Map NaN Set URL ";
    const Lexer *lexer = &printer->lexer;
    const char *bytes = stretch_bytes(lexer->text, lexeme->stretch);
    const Lexeme *previous = &printer->previous;
    if (lexer->is_css || lexeme->kind != LEXEME_WORD ||
        lexeme->stretch.size > SHORT_NAME_MOST_BYTES || (*bytes >= '0' && *bytes <= '9') ||
        memchr(bytes, '\\', lexeme->stretch.size))
        return false;
    const bool is_spread = lexeme->stretch.start >= 2 && bytes[-2] == '.';
    const bool is_key = is_among(previous->mark, "{,") && bytes[lexeme->stretch.size] == ':';
    return (previous->mark != '.' || is_spread) && !is_key &&
           !lexer_word_is_among(lexer, lexeme, fixed);
}

static bool ends_list_line(const Printer *printer)
{
    const Text *text = printer->lexer.text;
    const Stretch item = printer->previous.stretch;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < item.size; i++)
        sum += (uint8_t)stretch_bytes(text, item)[i];
    const bool is_value = printer->previous.kind == LEXEME_LITERAL ||
                          is_among(*stretch_bytes(text, item), "0123456789");
    return printer->width >= LONGEST_LIST_LINE ||
           (printer->width >= SHORTEST_LIST_LINE && is_value && sum % LIST_BREAK_ODDS == 0);
}

static bool breaks_before(const Printer *printer, const Lexeme *lexeme)
{
    const char before = printer->previous.mark;
    if (lexeme->mark == '}')
        return before != '{';
    if (before == '}' && !printer->lexer.is_css)
        return lexeme->begins_line || lexeme->mark == '{' ||
               (lexeme->kind == LEXEME_WORD &&
                !lexer_word_is_among(&printer->lexer, lexeme, " else catch finally from "));
    return lexeme->begins_line || before == '{' || before == '}';
}

static bool breaks_after(const Printer *printer, const Lexeme *lexeme)
{
    const bool in_braces = lexer_innermost(&printer->lexer) == BRACKET_BRACE;
    if (lexeme->mark == ',' && !printer->lexer.is_css)
        return in_braces || ends_list_line(printer);
    return lexeme->mark == ';' && in_braces;
}

static void end_line(Printer *printer)
{
    outline_end_line(&printer->outline);
    printer->width = 0;
}

/* In CSS, what stands before the brace is the place of what follows. */
static void enter_block(Printer *printer)
{
    Outline *outline = &printer->outline;
    array_push(&printer->path_sizes, outline->path.size);
    outline->depth++;
    if (!printer->lexer.is_css)
        return;
    const char *selector = buffer_text(&outline->line);
    selector += strspn(selector, " ");
    size_t size = strlen(selector) - strlen("{");
    size -= size > 0 && selector[size - 1] == ' ';
    buffer_append_text(&outline->path, outline->path.size > 0 ? " " : "");
    buffer_append(&outline->path, selector, size);
}

static void print(Printer *printer, const Lexeme *lexeme)
{
    Outline *outline = &printer->outline;
    const bool leaves_block = lexeme->mark == '}' && outline->depth > 0;
    if (breaks_before(printer, lexeme))
        end_line(printer);
    outline->depth -= leaves_block;
    if (lexeme->after_space && outline->line.size > 0)
        buffer_append_byte(&outline->line, ' ');
    outline_copy(outline, lexeme->stretch);
    const size_t size = lexeme->stretch.size;
    const bool is_short = is_short_name(printer, lexeme);
    if (is_short)
        renaming_note(
            outline->rendering, outline->line.size - size, size,
            lexer_word_is_among(&printer->lexer, &printer->previous, " var let const function "));
    printer->width += is_short ? 1 : size;
    if (leaves_block)
        buffer_truncate(&outline->path, printer->path_sizes.items[--printer->path_sizes.count]);
    if (lexeme->mark == '{')
        enter_block(printer);
    if (breaks_after(printer, lexeme))
        end_line(printer);
    printer->previous = *lexeme;
}

static bool render(const Subject *subject, Rendering *rendering, Work *work, Error *error)
{
    Printer printer = {.lexer = {.text = subject->text, .is_css = recognise_style(subject)},
                       .outline = {.source = subject->text, .rendering = rendering}};
    Lexeme lexeme;
    bool ok;
    while ((ok = work_advance(work, 0, 0, error) && lexer_read(&printer.lexer, &lexeme, error)) &&
           lexeme.kind != LEXEME_END && !rendering->overflowed)
        print(&printer, &lexeme);
    outline_finish(&printer.outline);
    lexer_free(&printer.lexer);
    array_free(&printer.path_sizes);
    return ok;
}

const Viewer javascript_viewer = {.name = "minified script",
                                  .style = LINES_REFORMATTED,
                                  .recognise = recognise_script,
                                  .render = render,
                                  .relate = renaming_relate,
                                  .summarise = renaming_summarise};

const Viewer css_viewer = {.name = "minified style sheet",
                           .style = LINES_REFORMATTED,
                           .recognise = recognise_style,
                           .render = render,
                           .summarise = outline_summarise};
