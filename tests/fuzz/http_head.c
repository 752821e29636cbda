/* The head of an HTTP reply. Its redirect keeps to https, and can add no line to a request. */
#include "core/base/memory.h"
#include "core/base/text.h"
#include "player/net/head.h"
#include "player/net/url.h"
#include "tests/fuzz/fuzz.h"

static void check_redirect(const char *location)
{
    Error error;
    Url url = {0}, again = {0};
    REQUIRE(url_parse("https://feed.example/game/channels/stable?token", &url, &error));
    if (url_follow(&url, location, &error)) {
        char *address = string_format("%s%s%s", url.origin, url.path, url.query);
        REQUIRE(text_starts_with(address, "https://") && !strpbrk(address, " \t\r\n\\"));
        REQUIRE(url_parse(address, &again, &error) && strcmp(again.origin, url.origin) == 0);
        memory_free(address);
    }
    url_free(&again);
    url_free(&url);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    ReplyHead head = {0};
    for (size_t start = 0, end = 1; end <= size; end++) {
        if (end == size || bytes[end - 1] == '\n') {
            head_read_line(&head, (const char *)bytes + start, end - start);
            start = end;
        }
    }
    REQUIRE(head.retry_date > 0 || head_wait_seconds(&head) == head.retry_seconds);
    check_redirect(head.location);
    return 0;
}
