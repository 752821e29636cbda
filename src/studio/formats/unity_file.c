/*
 * A SerializedFile outside a bundle: a player's level0, *.assets and globalgamemanagers. It has no
 * signature, so it is known by a header that agrees with itself. It is only read.
 */
#include <ctype.h>

#include "core/base/arithmetic.h"
#include "core/base/binary.h"
#include "core/package/unity.h"
#include "studio/formats/formats.h"

enum {
    OLDEST_VERSION = 9,
    FIRST_WIDE_VERSION = 22,
    LAST_PLAUSIBLE_VERSION = 40, /* a newer one than can be read is claimed, for the note */
    NARROW_HEADER_BYTES = 20,
    WIDE_HEADER_BYTES = 48,
    EDITOR_PEEK_BYTES = 8
};

/* Players' files have no type trees to name their settings and the components of their scenes. */
static const char *name_class(int32_t class_id)
{
    static const struct {
        int32_t id;
        const char *name;
    } classes[] = {
        {5, "TimeManager"},
        {11, "AudioManager"},
        {13, "InputManager"},
        {19, "Physics2DSettings"},
        {30, "GraphicsSettings"},
        {47, "QualitySettings"},
        {50, "Rigidbody2D"},
        {54, "Rigidbody"},
        {55, "PhysicsManager"},
        {58, "CircleCollider2D"},
        {60, "PolygonCollider2D"},
        {61, "BoxCollider2D"},
        {64, "MeshCollider"},
        {65, "BoxCollider"},
        {78, "TagManager"},
        {81, "AudioListener"},
        {82, "AudioSource"},
        {94, "ScriptMapper"},
        {95, "Animator"},
        {104, "RenderSettings"},
        {108, "Light"},
        {111, "Animation"},
        {116, "MonoManager"},
        {120, "LineRenderer"},
        {126, "NavMeshProjectSettings"},
        {129, "PlayerSettings"},
        {135, "SphereCollider"},
        {136, "CapsuleCollider"},
        {137, "SkinnedMeshRenderer"},
        {141, "BuildSettings"},
        {143, "CharacterController"},
        {147, "ResourceManager"},
        {157, "LightmapSettings"},
        {196, "NavMeshSettings"},
        {198, "ParticleSystem"},
        {199, "ParticleSystemRenderer"},
        {212, "SpriteRenderer"},
        {218, "Terrain"},
        {225, "CanvasGroup"},
        {310, "UnityConnectSettings"},
    };
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (classes[i].id == class_id)
            return classes[i].name;
    return NULL;
}

/* The header's first four numbers. From version 22 on, the other three are 0 and follow later. */
static bool is_plausible(const uint8_t peek[FORMAT_PEEK_BYTES], uint64_t version)
{
    const uint64_t metadata_size = binary_load_be(peek, 4), size = binary_load_be(peek + 4, 4),
                   data_offset = binary_load_be(peek + 12, 4);
    if (version < OLDEST_VERSION || version > LAST_PLAUSIBLE_VERSION)
        return false;
    if (version >= FIRST_WIDE_VERSION)
        return metadata_size == 0 && size == 0 && data_offset == 0;
    return metadata_size > 0 && metadata_size < data_offset && data_offset <= size;
}

/* As "5.6.7f1" and "2022.3.1f1" do, and the "0.0.0" of a build that hides it. */
static bool starts_editor_version(const uint8_t text[EDITOR_PEEK_BYTES])
{
    size_t digits = 0;
    while (digits < 4 && isdigit(text[digits]))
        digits++;
    return digits > 0 && text[digits] == '.' && isdigit(text[digits + 1]) &&
           text[digits + 2] == '.';
}

static bool recognise(Source *source, const PackageReading *reading,
                      const uint8_t peek[FORMAT_PEEK_BYTES], bool *recognised, Error *error)
{
    (void)reading;
    const uint64_t version = binary_load_be(peek + 8, 4);
    const size_t header_size =
        version >= FIRST_WIDE_VERSION ? WIDE_HEADER_BYTES : NARROW_HEADER_BYTES;
    uint8_t start[WIDE_HEADER_BYTES + EDITOR_PEEK_BYTES];
    *recognised = false;
    if (!is_plausible(peek, version) || source->size < header_size + EDITOR_PEEK_BYTES)
        return true;
    if (!source_read(source, 0, start, header_size + EDITOR_PEEK_BYTES, error))
        return false;
    const uint8_t endianness = start[FORMAT_PEEK_BYTES];
    *recognised = endianness <= 1 && starts_editor_version(start + header_size);
    return true;
}

static bool read_directory(Package *package, PackageBudget *budget, Work *work, Error *error)
{
    return unity_add_objects(package, name_class, budget, work, error);
}

/* Nothing is encoded: the stream that the objects lie in is the file. */
static bool unwrap(Source *file, const PackageReading *reading, Source **stream, Error *error)
{
    (void)reading, (void)error;
    *stream = source_retain(file);
    return true;
}

const PackageFormat unity_file_format = {
    .name = "Unity",
    .recognise = recognise,
    .read_directory = read_directory,
    .unwrap = unwrap,
    .linked_members = true,
    .is_more_than_members = true,
};
