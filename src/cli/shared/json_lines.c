#include "cli/shared/json_lines.h"

#include <inttypes.h>

#include "core/os/terminal.h"

/* Frees `line`. */
static void print_line(Buffer *line)
{
    (void)!os_write_stdout(buffer_text(line), line->size);
    buffer_free(line);
}

void json_print_progress(void *context, shipdiff_phase phase, uint64_t done, uint64_t total)
{
    static const char *const names[] = {
        [SHIPDIFF_DOWNLOAD] = "download",
        [SHIPDIFF_CHECK] = "check",
        [SHIPDIFF_STAGE] = "stage",
        [SHIPDIFF_COMMIT] = "commit",
    };
    (void)context;
    Buffer line = {0};
    buffer_printf(&line, "{\"phase\":\"%s\",\"done\":%" PRIu64 ",\"total\":%" PRIu64 "}\n",
                  names[phase], done, total);
    print_line(&line);
}

void json_print_result(shipdiff_result result, const char *message)
{
    static const char *const names[] = {
        [SHIPDIFF_UPDATED] = "updated",     [SHIPDIFF_CURRENT] = "current",
        [SHIPDIFF_AVAILABLE] = "available", [SHIPDIFF_REFUSED] = "refused",
        [SHIPDIFF_ERROR] = "error",
    };
    Buffer line = {0};
    buffer_printf(&line, "{\"result\":\"%s\",\"message\":\"", names[result]);
    for (; *message; message++) {
        if (*message == '\n' || *message == '"' || *message == '\\')
            buffer_append_byte(&line, '\\');
        buffer_append_byte(&line, *message == '\n' ? 'n' : (uint8_t)*message);
    }
    buffer_append_text(&line, "\"}\n");
    print_line(&line);
}
