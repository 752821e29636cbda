/*
 * Mesa brings LLVM with it, which would slow every start of the program. So only the child loads
 * it, and the program is built and runs without it.
 */
#include "studio/view/media/mesa.h"

#include <dlfcn.h>
#include <string.h>

#include "core/base/memory.h"
#include "studio/inspect/child.h"
#include "studio/view/media/texture_formats.h"

enum {
    GL_TEXTURE_2D = 0x0DE1,
    GL_BYTE = 0x1400,
    GL_UNSIGNED_BYTE = 0x1401,
    GL_RGBA = 0x1908,
    SIGN_BIT = 0x80
};

typedef struct {
    void *(*create_context)(unsigned format, void *shared_with);
    unsigned char (*make_current)(void *context, void *screen, unsigned type, int width,
                                  int height);
    void (*put_image)(unsigned target, int level, unsigned format, int width, int height,
                      int border, int size, const void *bytes);
    void (*get_image)(unsigned target, int level, unsigned format, unsigned type, void *pixels);
    unsigned (*get_error)(void);
} Mesa;

typedef struct {
    Texture texture;
    const uint8_t *bytes;
    Pixel *pixels;
} Request;

/* ISO C has no cast from an object's pointer to a function's. */
static bool find(void *library, const char *name, void *function)
{
    void *symbol = dlsym(library, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol != NULL;
}

static bool load(Mesa *mesa)
{
    /* This driver starts no threads, and compiles nothing. */
    setenv("GALLIUM_DRIVER", "softpipe", true);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    void *library = dlopen("libOSMesa.so.8", RTLD_LAZY);
    return library && find(library, "OSMesaCreateContext", &mesa->create_context) &&
           find(library, "OSMesaMakeCurrent", &mesa->make_current) &&
           find(library, "glCompressedTexImage2D", &mesa->put_image) &&
           find(library, "glGetTexImage", &mesa->get_image) &&
           find(library, "glGetError", &mesa->get_error);
}

/* Zero becomes mid grey, as normal maps have it. */
static void shift_signed(Pixel *pixels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pixels[i] = (Pixel){pixels[i].red ^ SIGN_BIT, pixels[i].green ^ SIGN_BIT,
                            pixels[i].blue ^ SIGN_BIT, UINT8_MAX};
}

static bool decode_confined(const void *context, void *shared)
{
    const Request *request = context;
    const Texture texture = request->texture;
    bool *missing = shared;
    Mesa mesa;
    *missing = !load(&mesa);
    if (*missing)
        return false;
    Pixel screen;
    void *gl = mesa.create_context(GL_RGBA, NULL);
    if (!gl || !mesa.make_current(gl, &screen, GL_UNSIGNED_BYTE, 1, 1))
        return false;
    /* Only OpenGL ES has ETC1, which ETC2 contains. */
    const TextureLayout *layout =
        texture_layout(texture.format == TEXTURE_ETC1 ? TEXTURE_ETC2_RGB : texture.format);
    const bool is_signed = layout->coding == CODING_SIGNED_BLOCKS;
    mesa.put_image(GL_TEXTURE_2D, 0, layout->numbers[NUMBERING_OPENGL], (int)texture.width,
                   (int)texture.height, 0, (int)texture_size(texture), request->bytes);
    mesa.get_image(GL_TEXTURE_2D, 0, GL_RGBA, is_signed ? GL_BYTE : GL_UNSIGNED_BYTE,
                   request->pixels);
    if (is_signed)
        shift_signed(request->pixels, (size_t)texture.width * texture.height);
    return mesa.get_error() == 0;
}

bool mesa_decode(Texture texture, const uint8_t *bytes, Pixel *pixels, Work *work, Error *error)
{
    void *shared = NULL;
    if (!child_share(sizeof(bool), &shared, error))
        return false;
    const Request request = {texture, bytes, pixels};
    const bool ok = child_run_decoder(decode_confined, &request, shared, work, error);
    const bool missing = *(const uint8_t *)shared != 0;
    child_unshare(shared, sizeof(bool));
    if (missing)
        return error_format(error, "%s needs OSMesa, which is not installed (install libosmesa6)",
                            texture_format_name(texture.format));
    return ok;
}
