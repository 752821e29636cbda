#include "studio/view/code/program.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "studio/view/code/demangle.h"
#include "studio/view/code/strings.h"

static const char *keep(Program *program, const char *text)
{
    return span_spend(program->file, strlen(text)) ? arena_copy(&program->names, text) : "";
}

static void add_item(Program *program, Item item)
{
    if (program->items.count >= PROGRAM_MOST_ITEMS)
        span_refuse(program->file, "it has more than 4 million symbols and strings");
    if (!span_ok(program->file))
        return;
    item.name = keep(program, item.name);
    item.value = item.value ? keep(program, item.value) : NULL;
    item.part = program->part;
    array_push(&program->items, item);
}

void program_add(Program *program, ItemKind kind, const char *name, const char *value)
{
    add_item(program, (Item){.kind = (uint8_t)kind, .name = name, .value = value});
}

void program_add_header(Program *program, const char *name, const char *format, ...)
{
    Buffer value = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&value, format, arguments);
    va_end(arguments);
    program_add(program, ITEM_HEADER, name, buffer_text(&value));
    buffer_free(&value);
}

/* Comparing the bytes comes later, but is paid for here. */
static void add_range(Program *program, ItemKind kind, const char *name, Span range,
                      SectionRole role)
{
    if (span_spend(range, range.size))
        add_item(program, (Item){.kind = (uint8_t)kind,
                                 .name = name,
                                 .bytes = range.bytes,
                                 .size = range.size,
                                 .role = (uint8_t)role});
}

void program_add_function(Program *program, const char *name, Span code)
{
    add_range(program, ITEM_FUNCTION, name, code, SECTION_CODE);
}

static int order_starts(const void *left, const void *right)
{
    const FunctionStart *first = left, *second = right;
    const int order = ORDER_OF(first->rest.offset, second->rest.offset);
    return order != 0 ? order : strcmp(second->name, first->name);
}

/* Of several names for one address, the last has the bytes and the others are left out. */
void program_add_function_starts(Program *program, FunctionStarts *starts)
{
    array_sort(starts, order_starts);
    for (size_t i = 0; i < starts->count; i++) {
        const Span rest = starts->items[i].rest;
        const uint64_t gap =
            i + 1 < starts->count ? starts->items[i + 1].rest.offset - rest.offset : rest.size;
        if (gap > 0)
            program_add_function(program, starts->items[i].name,
                                 span_part(rest, 0, MIN(gap, rest.size)));
    }
    array_free(starts);
}

void program_search_range(Program *program, Span range)
{
    if (range.size > 0 && span_spend(range, range.size))
        array_push(&program->text_ranges, (PartRange){range.offset, range.size, program->part});
}

void program_add_address(Program *program, Span field)
{
    if (span_spend(field, sizeof(PartRange)))
        array_push(&program->addresses, (PartRange){field.offset, field.size, program->part});
}

void program_add_section(Program *program, const char *name, Span content, SectionRole role)
{
    add_range(program, ITEM_SECTION, name, content, role);
    if (role == SECTION_DATA)
        program_search_range(program, content);
}

void program_add_unsearched_section(Program *program, const char *name, Span content)
{
    add_range(program, ITEM_SECTION, name, content, SECTION_DATA);
}

void program_add_zeroed_section(Program *program, const char *name, uint64_t size)
{
    add_item(program,
             (Item){.kind = ITEM_SECTION, .name = name, .size = size, .role = SECTION_DATA});
}

const ProcessorName *processor_find(const ProcessorName *names, uint64_t code)
{
    while (names->name && names->code != code)
        names++;
    return names;
}

void program_set_processor(Program *program, const ProcessorName *names, uint64_t code,
                           uint64_t base, uint64_t extent)
{
    names = processor_find(names, code);
    program->parts.items[program->part].processor = (Processor){names->set, base, extent};
    if (names->name)
        program_add(program, ITEM_HEADER, "processor", names->name);
    else
        program_add_header(program, "processor", "number %" PRIu64, code);
}

void program_read_part(Program *program, const char *name, const ProgramFormat *format,
                       Span content)
{
    const uint32_t outer = program->part;
    const char *outer_name = program->parts.items[outer].name;
    char *path = string_format("%s%s%s", outer_name, *outer_name ? "/" : "", name);
    program_add(program, ITEM_MEMBER, name, NULL);
    program->part = (uint32_t)program->parts.count;
    array_push(&program->parts, (Part){.name = keep(program, path)});
    free(path);
    if (format)
        format->read(program, content);
    else
        program_add_section(program, "content", content, SECTION_DATA);
    program->part = outer;
}

static void take_stamps(Program *program, const ProgramFormat *format)
{
    Stamps stamps = {0};
    Buffer value = {0};
    uint64_t end = program->content.size;
    format->find_stamps(program->file, &stamps);
    for (size_t i = 0; i < stamps.count; i++) {
        if (!stamps.items[i].name)
            continue;
        buffer_truncate(&value, 0);
        stamp_describe(&stamps.items[i], &value);
        program_add(program, ITEM_STAMP, stamps.items[i].name, buffer_text(&value));
    }
    for (size_t i = 0; i < stamps.count && span_spend(program->file, stamps.items[i].field.size);
         i++) {
        const Span field = stamps.items[i].field;
        memset(program->content.bytes + field.offset, 0, field.size);
        if (stamps.items[i].form == STAMP_TRAILER && field.offset + field.size == end)
            end = field.offset;
    }
    program->digest = digest_of_bytes(DIGEST_SHA256, program->content.bytes, end);
    buffer_free(&value);
    array_free(&stamps);
}

/* They differ whenever anything moves, and their low bytes would join the string before them. */
static void take_addresses(Program *program)
{
    for (size_t i = 0; i < program->addresses.count; i++) {
        const PartRange *field = &program->addresses.items[i];
        memset(program->content.bytes + field->offset, 0, field->size);
    }
    array_free(&program->addresses);
}

static void add_string(void *context, const char *text, bool is_wide)
{
    program_add(context, ITEM_STRING, text, is_wide ? "UTF-16" : NULL);
}

static void take_strings(Program *program)
{
    for (size_t i = 0; i < program->text_ranges.count; i++) {
        const PartRange *range = &program->text_ranges.items[i];
        program->part = range->part;
        if (span_spend(program->file, range->size))
            strings_take(program->content.bytes + range->offset, range->size, add_string, program);
    }
}

static bool demangle_items(Program *program, Work *work, Error *error)
{
    NameSlots slots = {0};
    for (size_t i = 0; i < program->items.count; i++) {
        Item *item = &program->items.items[i];
        if (item->kind == ITEM_IMPORT || item->kind == ITEM_EXPORT || item->kind == ITEM_FUNCTION)
            array_push(&slots, &item->name);
    }
    const bool ok = demangle_names(&slots, &program->names, work, error);
    array_free(&slots);
    return ok;
}

int program_order_groups(const Program *left_program, const Item *left,
                         const Program *right_program, const Item *right)
{
    const int order = strcmp(left_program->parts.items[left->part].name,
                             right_program->parts.items[right->part].name);
    return order != 0 ? order : ORDER_OF(left->kind, right->kind);
}

int program_order_items(const Program *left_program, const Item *left, const Program *right_program,
                        const Item *right)
{
    int order = program_order_groups(left_program, left, right_program, right);
    if (order == 0)
        order = strcmp(left->name, right->name);
    /* There the value only tells two of one name apart. */
    if (order == 0 && (left->kind == ITEM_STRING || left->kind == ITEM_IMPORT))
        order = strcmp(left->value ? left->value : "", right->value ? right->value : "");
    return order;
}

static int order_indices(uint32_t left, uint32_t right, const void *context)
{
    const Program *program = context;
    return program_order_items(program, &program->items.items[left], program,
                               &program->items.items[right]);
}

/* Items of one name keep the file's order. A string or a symbol is listed once. */
static void sort_program(Program *program)
{
    const size_t count = program->items.count;
    uint32_t *order = memory_zeroed(count + 1, sizeof *order);
    Item *sorted = memory_zeroed(count + 1, sizeof *sorted);
    size_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    sort_indices(order, count, order_indices, program);
    for (size_t i = 0; i < count; i++) {
        const Item *item = &program->items.items[order[i]];
        const bool may_repeat =
            item->kind != ITEM_STRING && item->kind != ITEM_IMPORT && item->kind != ITEM_EXPORT;
        if (may_repeat || i == 0 || order_indices(order[i - 1], order[i], program) != 0)
            sorted[kept++] = *item;
    }
    array_free(&program->items);
    program->items.items = sorted;
    program->items.count = program->items.capacity = kept;
    free(order);
}

bool program_read(const ProgramFormat *format, Source *source, Program *program, Work *work,
                  Error *error)
{
    if (!source_copy(source, sink_to_buffer(&program->content), work, error))
        return false;
    Image image;
    program->file = image_open(&image, source, work);
    program->file.bytes = program->content.bytes;
    array_push(&program->parts, (Part){.name = ""});
    format->read(program, program->file);
    take_stamps(program, format);
    take_addresses(program);
    take_strings(program);
    image_close(&image);
    program->file = (Span){0};
    if (!image_check(&image, error) || !demangle_items(program, work, error))
        return false;
    sort_program(program);
    return work_advance(work, 0, 0, error);
}

void program_free(Program *program)
{
    buffer_free(&program->content);
    array_free(&program->items);
    array_free(&program->parts);
    array_free(&program->text_ranges);
    arena_free(&program->names);
}
