#include "cli/commands.h"

#include "cli/shared/apply.h"
#include "cli/shared/update.h"

static const Command browse_command = {
    .name = "browse",
    .operands = {"OLD", "NEW"},
    .sole_operand = "RELEASES",
    .option_groups = OPTIONS_RULES | OPTIONS_BUILD | OPTIONS_SINCE,
    .run = command_browse,
    .summary = "Choose what ships, in the terminal",
    .details = "Shows the old tree, the new tree and the plan. Space holds a change back, f\n"
               "forces an entry, w writes the patch, and ? lists every key. Each decision is\n"
               "saved at once. The word \"browse\" may be left out.\n"
               "RELEASES is a folder of versions, or a feed: pick any two, and H shows an\n"
               "entry's history. OLD and NEW are folders, archives, snapshots or FEED@VERSION.",
    .example = "game-1.0 game-1.1 --review 1.1.review",
};

static const Command *const commands[] = {
    &browse_command,
    &(const Command){
        .name = "diff",
        .operands = {"OLD", "NEW"},
        .option_groups = OPTIONS_RULES | OPTIONS_REPORT | OPTIONS_SINCE,
        .run = command_diff,
        .summary = "List what changed",
        .details = "Prints A (add), D (delete), M (modify) or R (move), a tab and the path for\n"
                   "each change that would ship. OLD and NEW are folders, archives, snapshots or\n"
                   "FEED@VERSION. Exits with 1 if a change would ship, 0 if none, 2 for trouble,\n"
                   "and 3 if a rejected change, --strict or --require-review would stop a build.",
        .example = "diff game-1.0 game-1.1 --exclude '*.pdb' --stat",
    },
    &(const Command){
        .name = "build",
        .operands = {"OLD", "NEW"},
        .required = "-o PATCH",
        .option_groups = OPTIONS_RULES | OPTIONS_BUILD,
        .run = command_build,
        .summary = "Write a patch",
        .details = "Writes the folder PATCH, with update.xml and the new files, or with --compact\n"
                   "one file, and checks it against OLD. If anything fails, no patch is left.\n"
                   "Exits with 0 when done, 1 if a rejected change, --strict or --require-review\n"
                   "stops it, 2 for trouble.",
        .example = "build game-1.0 game-1.1 -o patch-1.1 --review 1.1.review",
    },
    &(const Command){
        .name = "show",
        .operands = {"PATCH"},
        .option_groups = OPTIONS_SHOW | OPTIONS_REPORT,
        .run = command_show,
        .summary = "Look into a patch, and sign it off",
        .details = "On a terminal, opens the browser read-only: r marks an entry reviewed, X\n"
                   "rejects it, and # gives a reason. When piped, or with a format, lists the\n"
                   "changes as diff does. With --old, files are compared with their old versions.\n"
                   "Exits with 0, with 2 for trouble, or with 3 where diff does.",
        .example = "show patch-1.1 --old game-1.0 --review sign-off.review",
    },
    &(const Command){
        .name = "log",
        .operands = {"RELEASES", "PATH"},
        .option_groups = OPTIONS_LOG,
        .run = command_log,
        .summary = "List the versions in which a file changed",
        .details = "Prints the version, A, D, M or R, and the path, oldest first. RELEASES is a\n"
                   "folder of versions, or a feed. PATH is a file, folder or member inside them,\n"
                   "and is followed through moves, and where it was renamed and edited.",
        .example = "log . bin/game.exe",
    },
    &(const Command){
        .name = "publish",
        .operands = {"BUILD", "FEED@VERSION"},
        .required = "--sign SECRET_KEY",
        .option_groups = OPTIONS_RULES | OPTIONS_PUBLISH | OPTIONS_CHANNEL | OPTIONS_SIGN,
        .run = command_publish,
        .summary = "Add a version to a feed",
        .details = "Compares BUILD with the channel's version, applies the rules, and adds the\n"
                   "result to the folder FEED, with a patch. The first version makes the feed.\n"
                   "The default channel is stable. Copy FEED to any web server; shipdiff-feed(5)\n"
                   "says in which order.",
        .example = "publish game-1.1 feed@1.1 --channel beta --sign studio.key",
    },
    &(const Command){
        .name = "promote",
        .operands = {"FEED@VERSION"},
        .required = "--channel NAME --sign SECRET_KEY",
        .option_groups = OPTIONS_PROMOTE | OPTIONS_CHANNEL | OPTIONS_SIGN,
        .run = command_promote,
        .summary = "Point a channel at a version",
        .details = "Points the channel, new or not, at any version that the feed has. An earlier\n"
                   "one takes a bad release back. The channel's players get a patch either way.",
        .example = "promote feed@1.1 --channel stable --sign studio.key",
    },
    &(const Command){
        .name = "prune",
        .operands = {"FEED"},
        .required = "--last N --sign SECRET_KEY",
        .option_groups = OPTIONS_PRUNE | OPTIONS_SIGN,
        .run = command_prune,
        .summary = "Remove a feed's old versions",
        .details = "Keeps the N newest versions and each channel's, and deletes what only the\n"
                   "others need. Players who have a pruned version still update.",
        .example = "prune feed --last 10 --sign studio.key",
    },
    &apply_command,
    &recover_command,
    &rollback_command,
    &update_command,
    &(const Command){
        .name = "snapshot",
        .operands = {"TREE"},
        .required = "-o FILE",
        .option_groups = OPTIONS_SNAPSHOT,
        .run = command_snapshot,
        .summary = "Record a build's names and hashes",
        .details =
            "Writes the names, sizes and hashes of the folder or archive TREE, but not its\n"
            "bytes. The snapshot can stand for OLD, so that the old build need not be kept,\n"
            "and \"shipdiff diff SNAPSHOT INSTALL\" checks an install.",
        .example = "snapshot game-1.0 -o 1.0.snapshot",
    },
    &(const Command){
        .name = "bundles pack",
        .operands = {"ROOT"},
        .required = "--platform NAME --from RESOURCES",
        .option_groups = OPTIONS_PLATFORM | OPTIONS_PACK | OPTIONS_UNITY,
        .run = command_bundles_pack,
        .summary = "Make a Unity bundle of each resource",
        .details = "Writes each file under --from as a TextAsset bundle in ROOT/NAME. A bundle\n"
                   "whose resource did not change is left untouched.",
        .example = "bundles pack cdn --platform Android --from Assets/Resources",
    },
    &(const Command){
        .name = "bundles md5",
        .operands = {"ROOT"},
        .required = "--platform NAME",
        .option_groups = OPTIONS_PLATFORM | OPTIONS_LIST,
        .run = command_bundles_md5,
        .summary = "List the bundles' MD5s",
        .details = "Writes ROOT/NAME/VersionNum/VersionMD5.xml. A list that differs is kept as\n"
                   "VersionMD5-old.xml. What --exclude matches is left out, in later runs too.",
        .example = "bundles md5 cdn --platform Android",
    },
    &(const Command){
        .name = "bundles number",
        .operands = {"ROOT"},
        .required = "--platform NAME",
        .option_groups = OPTIONS_PLATFORM,
        .run = command_bundles_number,
        .summary = "Bump the numbers of changed bundles",
        .details = "Writes VersionNum.xml: a new bundle gets 1, and a changed one its number plus\n"
                   "1. A removed one keeps its line. Repeating it changes nothing.",
        .example = "bundles number cdn --platform Android",
    },
    &(const Command){
        .name = "bundles seal",
        .operands = {"ROOT"},
        .required = "--platform NAME",
        .option_groups = OPTIONS_PLATFORM | OPTIONS_UNITY,
        .run = command_bundles_seal,
        .summary = "Pack the numbers for the game",
        .details = "Writes VersionNum.assetbundle, which holds VersionNum.xml as a TextAsset.",
        .example = "bundles seal cdn --platform Android",
    },
    &(const Command){
        .name = "bundles all",
        .operands = {"ROOT"},
        .required = "--platform NAME",
        .option_groups = OPTIONS_PLATFORM | OPTIONS_PACK | OPTIONS_UNITY,
        .run = command_bundles_all,
        .summary = "Run pack, md5, number and seal",
        .details = "Runs the four steps in order; without --from, the last three, as for bundles\n"
                   "that the Unity editor built.",
        .example = "bundles all cdn --platform Android --from Assets/Resources",
    },
    &(const Command){
        .name = "bundles browse",
        .operands = {"ROOT"},
        .option_groups = OPTIONS_PACK | OPTIONS_UNITY,
        .run = command_bundles_browse,
        .summary = "See what would be bumped, and run the steps",
        .details = "Shows each platform's bundles and the steps that are due. p, m, n and s run\n"
                   "pack, md5, number and seal, a runs them all, and ? lists every key.",
        .example = "bundles browse cdn --from Assets/Resources",
    },
    &(const Command){
        .name = "bundles fetch",
        .operands = {"URL", "DIR"},
        .option_groups = OPTIONS_FETCH | OPTIONS_PROGRESS,
        .run = command_bundles_fetch,
        .summary = "Update a folder of bundles from a web server",
        .details = "Downloads what DIR lacks from the platform folder at URL, four bundles at a\n"
                   "time unless --jobs says otherwise. Checks each MD5, and changes DIR all at\n"
                   "once or not at all. The next fetch resumes what an interrupted one had begun.",
        .example = "bundles fetch https://example.com/bundles/Android bundles",
    },
    NULL,
};

const Program program = {
    .name = "shipdiff",
    .introduction = "Usage: shipdiff OLD NEW [OPTIONS]\n"
                    "       shipdiff RELEASES [OPTIONS]\n"
                    "       shipdiff COMMAND ...\n\n"
                    "Shows what changed between two builds, lets you choose what ships,\n"
                    "and gets it to players: as a patch (build, then apply), or through\n"
                    "a signed feed (publish, then update). With no command, it browses.\n",
    .commands = commands,
    .implied = &browse_command,
    .options = studio_options,
};
