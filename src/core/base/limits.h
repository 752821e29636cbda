/* The stated limits. shipdiff(1) lists them; input past one is refused, never cut short. */
#ifndef SHIPDIFF_CORE_BASE_LIMITS_H
#define SHIPDIFF_CORE_BASE_LIMITS_H

enum {
    LIMIT_PATH_BYTES = 4095,
    LIMIT_PATH_DEPTH = 1000,
    LIMIT_TREE_ENTRIES = 20000000,
    LIMIT_SCRIPT_ACTIONS = 2000000,
    LIMIT_SCRIPT_FOLDERS_MIB = 64, /* the full paths of all folders that a script implies */
    LIMIT_XML_MIB = 512,
    LIMIT_REVIEW_MIB = 256,
    LIMIT_FETCHED_LIST_MIB = 64,
    LIMIT_RETRIES = 1000,
    LIMIT_STALL_SECONDS = 86400,
    LIMIT_RETRY_AFTER_SECONDS = 300,
    LIMIT_HELD_OBJECT_MIB = 1024, /* of a feed, where there is no install to download it to */
    LIMIT_JOBS = 1024,
    LIMIT_TEXT_ASSET_MIB = 2047, /* Unity counts its bytes in a signed 32-bit field */
    LIMIT_PACKAGE_NESTING = 8,
    LIMIT_PACKAGE_FRAME_MIB = 128, /* all that is not a member's stored bytes */
    LIMIT_BUNDLE_BLOCK_MIB = 256,  /* an LZ4 block or an LZMA dictionary in a Unity bundle */
    LIMIT_ZIP_WINDOW_MIB = 256,    /* the dictionary of a zip's LZMA, xz or zstd member */
    /* These three count a package together with every package inside it. */
    LIMIT_PACKAGE_MEMBERS = 1000000,
    LIMIT_EXPANSION_FREE_MIB = 512,
    LIMIT_EXPANSION_RATIO = 100,
};

#endif
