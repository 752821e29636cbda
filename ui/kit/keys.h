/* Keys, as the terminal reports them. */
#ifndef SHIPDIFF_UI_KIT_KEYS_H
#define SHIPDIFF_UI_KIT_KEYS_H

/* A typed byte stands for itself, so text arrives one byte at a time in any encoding. */
typedef int Key;

#define KEYS_CONTROL(letter) ((letter)&0x1f)

enum {
    KEYS_NONE = 0,
    KEYS_TAB = '\t',
    KEYS_ENTER = '\n',
    KEYS_ESCAPE = 0x1b,
    KEYS_BACKSPACE = 0x7f,
    KEYS_FIRST_NAMED = 0x100,
    KEYS_UP = KEYS_FIRST_NAMED,
    KEYS_DOWN,
    KEYS_LEFT,
    KEYS_RIGHT,
    KEYS_PAGE_UP,
    KEYS_PAGE_DOWN,
    KEYS_HOME,
    KEYS_END,
    KEYS_DELETE,
    KEYS_BACK_TAB,
};

#endif
