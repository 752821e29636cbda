/* What the libFuzzer targets share. A target aborts where a parser breaks its contract. */
#ifndef SHIPDIFF_TESTS_FUZZ_H
#define SHIPDIFF_TESTS_FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/arithmetic.h"
#include "core/io/libraries.h"
#include "core/io/source.h"

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

__attribute__((constructor)) static void start_libraries(void)
{
    libraries_start();
}

static inline bool buffers_equal(const Buffer *left, const Buffer *right)
{
    return left->size == right->size &&
           memcmp(buffer_text(left), buffer_text(right), left->size) == 0;
}

/* XORs the input onto good bytes, so that a small input reaches deep into a format. */
static inline Buffer overlay(const Buffer *good, const uint8_t *bytes, size_t size)
{
    Buffer mixed = {0};
    for (size_t i = 0; i < MAX(good->size, size); i++)
        buffer_append_byte(&mixed,
                           (i < good->size ? good->bytes[i] : 0) ^ (i < size ? bytes[i] : 0));
    return mixed;
}

#endif
