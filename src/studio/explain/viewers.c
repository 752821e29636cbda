#include "studio/explain/viewers.h"

/*
 * Each row names a `const Viewer` that a file beneath studio/view defines. They are asked in this
 * order, so those that go by a signature come before those that go by a name.
 */
/* clang-format off */
#define VIEWERS(ROW)             \
    /* Engines' own data */      \
    ROW(unity_object_viewer)     \
    ROW(unity_stream_viewer)     \
    ROW(godot_resource_viewer)   \
    ROW(godot_settings_viewer)   \
    ROW(godot_texture_viewer)    \
    ROW(godot_script_viewer)     \
    ROW(godot_import_viewer)     \
    ROW(godot_uids_viewer)       \
                                 \
    /* Code */                   \
    ROW(elf_viewer)              \
    ROW(macho_viewer)            \
    ROW(universal_viewer)        \
    ROW(wasm_viewer)             \
    ROW(ar_viewer)          \
                                 \
    /* Managed code */           \
    ROW(assembly_viewer)         \
    ROW(class_viewer)            \
                                 \
    /* All other PE files */     \
    ROW(pe_viewer)               \
                                 \
    /* Pictures and sound */     \
    ROW(texture_viewer)          \
    ROW(sound_viewer)            \
    ROW(picture_viewer)          \
                                 \
    /* Text with a structure */  \
    ROW(javascript_viewer)       \
    ROW(css_viewer)              \
    ROW(json_viewer)             \
    ROW(xml_viewer)

/* clang-format on */

#define DECLARE(viewer) extern const Viewer viewer;
#define LIST(viewer) &(viewer),

VIEWERS(DECLARE)
static const Viewer *const viewers[] = {VIEWERS(LIST)};

const Viewer *viewers_find(const Subject *subject)
{
    for (size_t i = 0; i < COUNT_OF(viewers); i++)
        if (viewers[i]->recognise(subject))
            return viewers[i];
    return NULL;
}
