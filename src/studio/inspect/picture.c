#include "studio/inspect/picture.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stb_image.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/arithmetic.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum {
    PEEK_BYTES = 10,
    BMP_RESERVED_AT = 6,
    CANCEL_CHECK_MILLISECONDS = 2,
    DECODER_CPU_SECONDS = 20
};

/* Shared with the decoder. Pages that it does not touch cost nothing. */
typedef struct Decoded {
    int width, height;
    int sixteen_bits;
    Pixel pixels[PICTURE_LIMIT_PIXELS];
} Decoded;

/* "BM" starts many a text, so the header's reserved field must be zero too. */
static bool is_bmp(const char head[PEEK_BYTES])
{
    return memcmp(head, "BM", 2) == 0 && memcmp(head + BMP_RESERVED_AT, (char[4]){0}, 4) == 0;
}

bool picture_recognise(Source *source, bool *is_picture, Error *error)
{
    static const char *const marks[] = {"\x89PNG", "\xff\xd8\xff", "GIF87a", "GIF89a"};
    char head[PEEK_BYTES] = {0};
    if (!source_read(source, 0, head, (size_t)MIN(source->size, sizeof head), error))
        return false;
    *is_picture = text_ends_with(source->name, ".tga") || is_bmp(head);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        *is_picture |= memcmp(head, marks[i], strlen(marks[i])) == 0;
    return true;
}

static bool is_too_large(int width, int height)
{
    return (int64_t)width * height > PICTURE_LIMIT_PIXELS;
}

/* A crash here must not run the parent's handlers, reach its files or leave a core. */
static void confine(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    closefrom(0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){DECODER_CPU_SECONDS, DECODER_CPU_SECONDS});
}

static bool decode_confined(const Buffer *file, Decoded *out)
{
    confine();
    const int size = (int)file->size;
    if (!stbi_info_from_memory(file->bytes, size, &out->width, &out->height, NULL))
        return false;
    /* A BMP that is stored from the top has a negative height. */
    out->height = abs(out->height);
    if (is_too_large(out->width, out->height))
        return false;
    out->sixteen_bits = stbi_is_16_bit_from_memory(file->bytes, size);
    /* Xcode stores a build's PNGs as premultiplied BGRA. */
    stbi_convert_iphone_png_to_rgb(true);
    stbi_set_unpremultiply_on_load(true);
    int channels = 0;
    const stbi_uc *pixels = stbi_load_from_memory(file->bytes, size, &out->width, &out->height,
                                                  &channels, STBI_rgb_alpha);
    if (!pixels || is_too_large(out->width, out->height))
        return false;
    memcpy(out->pixels, pixels, (size_t)out->width * (size_t)out->height * sizeof(Pixel));
    return true;
}

static bool await(pid_t child, int *status, Work *work, Error *error)
{
    while (waitpid(child, status, WNOHANG) == 0) {
        if (!work_advance(work, 0, 0, error)) {
            kill(child, SIGKILL);
            waitpid(child, status, 0);
            return false;
        }
        poll(NULL, 0, CANCEL_CHECK_MILLISECONDS);
    }
    return true;
}

static bool decode(const Buffer *file, Picture *picture, Work *work, Error *error)
{
    Decoded *out = mmap(NULL, sizeof *out, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (out == MAP_FAILED)
        return error_system(error, errno, "cannot make room for a picture");
    picture->memory = out;
    const pid_t child = fork();
    if (child < 0)
        return error_system(error, errno, "cannot start the picture decoder");
    if (child == 0)
        _exit(decode_confined(file, out) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = 0;
    if (!await(child, &status, work, error))
        return false;
    if (is_too_large(out->width, out->height))
        return error_format(error, "%dx%d is past the limit of %d pixels", out->width, out->height,
                            PICTURE_LIMIT_PIXELS);
    if (status != 0 || out->width <= 0 || out->height <= 0)
        return error_format(error, "it is damaged, or of a kind that cannot be decoded");
    *picture = (Picture){
        .width = (uint32_t)out->width,
        .height = (uint32_t)out->height,
        .pixels = out->pixels,
        .memory = out,
        .first_frame = strncmp(buffer_text(file), "GIF8", 4) == 0,
        .rounded = out->sixteen_bits,
    };
    return true;
}

bool picture_decode(Source *source, Picture *picture, Work *work, Error *error)
{
    if (source->size > MIB(PICTURE_LIMIT_MIB))
        return error_format(error, "it is past the limit of %d MiB", PICTURE_LIMIT_MIB);
    Buffer file = {0};
    const bool ok = source_copy(source, sink_to_buffer(&file), work, error) &&
                    decode(&file, picture, work, error);
    buffer_free(&file);
    return ok;
}

void picture_free(Picture *picture)
{
    if (picture->memory)
        munmap(picture->memory, sizeof *picture->memory);
    *picture = (Picture){0};
}
