/* Prefix codes for deflate, with ties and overlong codes settled as Info-ZIP settles them. */
#ifndef SHIPDIFF_CORE_IO_HUFFMAN_H
#define SHIPDIFF_CORE_IO_HUFFMAN_H

#include <stdint.h>

enum {
    HUFFMAN_MAX_SYMBOLS = 288,
    HUFFMAN_MAX_BITS = 15
};

typedef struct {
    unsigned count;                       /* no symbol from here on has a code */
    uint8_t lengths[HUFFMAN_MAX_SYMBOLS]; /* 0 for a symbol without a code */
    uint16_t words[HUFFMAN_MAX_SYMBOLS];  /* the first bit to send is the lowest */
} HuffmanCode;

/* `uses` has a count for each of `symbols`. At least two of them get a code. */
void huffman_build(HuffmanCode *code, const uint32_t *uses, unsigned symbols, unsigned max_bits);

/* Fills in the canonical words for the code's `count` and `lengths`. */
void huffman_assign_words(HuffmanCode *code);

/* How many bits the words take, when used as often as `uses` says. */
uint32_t huffman_cost(const HuffmanCode *code, const uint32_t *uses);

#endif
