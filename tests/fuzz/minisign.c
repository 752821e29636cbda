/* Keys and signatures. A signature that is accepted is written, and reads back the same. */
#include "core/patch/minisign.h"
#include "studio/build/secret_key.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    Error error;
    PublicKey public_key;
    SecretKey secret_key;
    Signature first, second;
    (void)!minisign_parse_public_key(bytes, size, &public_key, &error);
    (void)!secret_key_parse(bytes, size, &secret_key, &error);
    if (minisign_parse_signature(bytes, size, &first, &error)) {
        Buffer written = {0};
        minisign_format_signature(&first, &written);
        REQUIRE(minisign_parse_signature(written.bytes, written.size, &second, &error));
        REQUIRE(memcmp(first.of_file, second.of_file, sizeof first.of_file) == 0);
        REQUIRE(memcmp(first.of_comment, second.of_comment, sizeof first.of_comment) == 0);
        buffer_free(&written);
    }
    return 0;
}
