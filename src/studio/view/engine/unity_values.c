#include "studio/view/engine/unity_values.h"

#include <string.h>

enum {
    MOST_VALUES = 4000000,
    /* Empty records take no bytes, so a few bytes could claim any number of them. */
    MOST_VALUES_PER_BYTE = 16,
    SPARE_VALUES = 4096
};

typedef struct {
    const UnityFile *file;
    UnityValues *values;
    Scanner scanner;
    bool in_registry; /* managed types repeat the field of the registry, but have no bytes for it */
    Work *work;
    Error *error;
} Decoder;

static bool decode(Decoder *decoder, const UnityField *field, unsigned depth);

static bool has_type(const UnityField *field, const char *type)
{
    return strcmp(field->type, type) == 0;
}

static bool decode_array(Decoder *decoder, const UnityField *array, size_t index, unsigned depth)
{
    Cursor *cursor = &decoder->scanner.cursor;
    const UnityField *element = unity_field_element(array);
    const uint64_t count = scanner_take(&decoder->scanner, 4);
    decoder->values->list.items[index].element = element;
    decoder->values->list.items[index].at = (uint32_t)cursor->at;
    if (unity_field_is_number(element)) {
        cursor_bytes(cursor, count * (uint64_t)element->size);
        return true;
    }
    bool ok = true;
    for (uint64_t i = 0; ok && i < count; i++)
        ok = decode(decoder, element, depth + 1);
    return ok;
}

/* The name of the type in `holder`, a ReferencedObject of which that much is decoded. */
static char *name_part(const Decoder *decoder, size_t holder, const char *part)
{
    UnityValues *values = decoder->values;
    values->list.items[holder].span = (uint32_t)(values->list.count - holder);
    const UnityValue *type = unity_value_child(&values->list.items[holder], "type");
    return unity_value_text(values, unity_value_child(type, part));
}

/* The fields of the object's own class take the place of its `data`. */
static bool decode_managed(Decoder *decoder, size_t holder, unsigned depth)
{
    char *name = name_part(decoder, holder, "class"), *space = name_part(decoder, holder, "ns"),
         *assembly = name_part(decoder, holder, "asm");
    const UnityType *type = unity_file_managed_type(
        decoder->file, &(ManagedType){.class_name = name, .space = space, .assembly = assembly});
    bool ok = type || !*name || strcmp(name, "Terminus") == 0 ||
              error_format(decoder->error, "the class %.200s has no type tree", name);
    for (size_t i = 1; ok && type && i < type->items[0].span; i += type->items[i].span)
        ok = decode(decoder, &type->items[i], depth + 1);
    free(name);
    free(space);
    free(assembly);
    return ok;
}

/* The first version of the registry has no count: its objects go on until one named Terminus. */
static bool decode_until_terminus(Decoder *decoder, const UnityField *field, unsigned depth)
{
    for (bool ended = false; !ended;) {
        const size_t holder = decoder->values->list.count;
        if (!decode(decoder, field, depth))
            return false;
        char *name = name_part(decoder, holder, "class");
        ended = strcmp(name, "Terminus") == 0;
        free(name);
    }
    return true;
}

static bool decode_record(Decoder *decoder, const UnityField *record, size_t index, unsigned depth)
{
    const bool is_registry = has_type(record, "ManagedReferencesRegistry");
    bool ok = true;
    if (is_registry && decoder->in_registry)
        return true;
    decoder->in_registry |= is_registry;
    for (const UnityField *field = record + 1; ok && field < record + record->span;
         field += field->span)
        if (has_type(field, "ReferencedObjectData") && field == record + record->span - 1 &&
            record->span <= MOST_NESTING)
            ok = decode_managed(decoder, index, depth);
        else if (is_registry && has_type(field, "ReferencedObject"))
            ok = decode_until_terminus(decoder, field, depth + 1);
        else
            ok = decode(decoder, field, depth + 1);
    decoder->in_registry &= !is_registry;
    return ok;
}

/* NULL unless the field is an array, or holds one and nothing else. */
static const UnityField *array_of(const UnityField *field)
{
    if (field->kind == FIELD_ARRAY)
        return field;
    return field->span > 1 && field[1].kind == FIELD_ARRAY && field[1].span == field->span - 1 &&
                   strcmp(field[1].name, "Array") == 0
               ? field + 1
               : NULL;
}

static bool decode(Decoder *decoder, const UnityField *field, unsigned depth)
{
    UnityValues *values = decoder->values;
    Cursor *cursor = &decoder->scanner.cursor;
    const UnityField *array = array_of(field);
    const size_t index = values->list.count;
    if (depth > MOST_NESTING)
        return error_format(decoder->error, "it nests past the limit of %d", MOST_NESTING);
    if (index == MOST_VALUES)
        return error_format(decoder->error, "it has more than %d fields", MOST_VALUES);
    if (index > SPARE_VALUES + MOST_VALUES_PER_BYTE * cursor->size)
        return error_format(decoder->error, "it has far more fields than bytes");
    array_push(&values->list, (UnityValue){.field = field, .at = (uint32_t)cursor->at});
    bool ok = work_advance(decoder->work, 0, 0, decoder->error);
    if (array)
        ok = ok && decode_array(decoder, array, index, depth);
    else if (field->span > 1)
        ok = ok && decode_record(decoder, field, index, depth);
    else if (field->size > 0)
        cursor_bytes(cursor, (uint64_t)field->size);
    UnityValue *value = &values->list.items[index];
    value->span = (uint32_t)(values->list.count - index);
    value->size = (uint32_t)cursor->at - value->at;
    if (field->aligns || (array && array->aligns))
        scanner_align(&decoder->scanner);
    return ok && (!cursor->overrun ||
                  error_format(decoder->error, "it ends within its field %.200s", field->name));
}

static bool read_as(UnityAsset asset, const UnityType *type, UnityValues *values, Work *work,
                    Error *error)
{
    const UnityObject *object = asset.object;
    if (type->count == 0)
        return error_format(error, "its type tree is damaged");
    values->list.count = 0;
    Decoder decoder = {.file = asset.file, .values = values, .work = work, .error = error};
    decoder.scanner = unity_value_scan(values, &(UnityValue){.size = (uint32_t)object->size});
    if (!decode(&decoder, type->items, 0))
        return false;
    scanner_align(&decoder.scanner);
    const size_t left = values->bytes.size - decoder.scanner.cursor.at;
    return left == 0 || error_format(error, "its type tree leaves %zu bytes unexplained", left);
}

bool unity_values_read(UnityAsset asset, UnityValues *values, Work *work, Error *error)
{
    const UnityObject *object = asset.object;
    if (object->size > MIB(SUBJECT_LIMIT_MIB))
        return error_format(error, "it is past the limit of %d MiB", SUBJECT_LIMIT_MIB);
    if (!source_append(asset.assets->stream, object->offset, object->size, &values->bytes, error))
        return false;
    values->big_endian = asset.file->objects.big_endian;
    if (object->tree != UNITY_NO_TREE)
        return read_as(asset, &asset.file->types.items[object->tree], values, work, error);
    /* A guess is right if the object fills it exactly. */
    const uint32_t version = asset.file->objects.version;
    for (size_t i = 0; unity_type_assume(object->class_id, version, i, &values->assumed); i++) {
        if (read_as(asset, &values->assumed, values, work, error))
            return true;
        if (error->kind != ERROR_FORMAT)
            return false;
        array_free(&values->assumed);
    }
    return error_format(error, "it was built without type trees");
}

void unity_values_free(UnityValues *values)
{
    array_free(&values->assumed);
    buffer_free(&values->bytes);
    array_free(&values->list);
}

const UnityValue *unity_value_child(const UnityValue *parent, const char *name)
{
    if (!parent || parent->element)
        return NULL;
    for (const UnityValue *child = parent + 1; child < parent + parent->span; child += child->span)
        if (strcmp(child->field->name, name) == 0)
            return child;
    return NULL;
}

Scanner unity_value_scan(const UnityValues *values, const UnityValue *value)
{
    const uint8_t *bytes = (const uint8_t *)buffer_text(&values->bytes);
    return (Scanner){{.bytes = bytes + (value ? value->at : 0), .size = value ? value->size : 0},
                     values->big_endian};
}

int64_t unity_value_integer(const UnityValues *values, const UnityValue *value)
{
    if (!value || !unity_field_is_number(value->field))
        return 0;
    Scanner scanner = unity_value_scan(values, value);
    return value->field->kind == FIELD_SIGNED ? scanner_take_signed(&scanner, value->size)
                                              : (int64_t)scanner_take(&scanner, value->size);
}

char *unity_value_text(const UnityValues *values, const UnityValue *value)
{
    const Cursor text = unity_value_scan(values, value).cursor;
    return string_copy_bytes(text.bytes, text.size);
}
