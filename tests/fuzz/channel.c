/* Channel files. One that is accepted has valid names, and is written back to the same fields. */
#include "studio/publish/writers.h"
#include "tests/fuzz/fuzz.h"

static void check_round_trip(const Channel *channel)
{
    Error error;
    FeedName name;
    REQUIRE(feed_name_channel(channel->name.text, &name, &error));
    REQUIRE(feed_name_version(channel->version.name.text, &name, &error));
    Buffer first = {0}, second = {0};
    Channel again;
    channel_write_fields(channel, &first);
    REQUIRE(channel_parse_fields(first.bytes, first.size, &again, &error));
    channel_write_fields(&again, &second);
    REQUIRE(buffers_equal(&first, &second));
    buffer_free(&second);
    buffer_free(&first);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error;
    Channel channel;
    REQUIRE(!channel_parse(bytes, size, &(PublicKey){0}, "stable", &channel, &error));
    if (channel_parse(bytes, size, NULL, "stable", &channel, &error))
        check_round_trip(&channel);
    if (channel_parse_fields(bytes, size, &channel, &error))
        check_round_trip(&channel);
    return 0;
}
