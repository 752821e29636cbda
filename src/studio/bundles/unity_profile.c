#include "studio/bundles/unity_profile.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>

#include "core/base/memory.h"

#define RELEASE(year, stream, patch) ((year)*1000000ULL + (stream)*1000ULL + (patch))

/* A bare "2019.4" means this release, the first that is known to align its archives. */
#define DEFAULT_STREAM "2019.4"
#define DEFAULT_VERSION "2019.4.24f1"

typedef struct {
    uint64_t since;
    UnityLayout layout;
    /* Where no editor-built file shows the layout: an older version, which those clients load. */
    const char *written_as;
} Era;

static const Era eras[] = {
    /* archive, pads blocks, file, data offset, alignment, path flags, plain name flags */
    {RELEASE(2017, 4, 0), {6, false, 17, 4096, 8, 3, true}, NULL},
    {RELEASE(2018, 1, 0), {6, false, 17, 4096, 8, 7, true}, NULL},
    {RELEASE(2018, 3, 0), {6, false, 17, 4096, 8, 7, false}, NULL},
    {RELEASE(2019, 1, 0), {6, false, 17, 4096, 8, 7, false}, "2018.4.0f1"},
    {RELEASE(2019, 3, 0), {6, false, 21, 4096, 8, 7, false}, NULL},
    {RELEASE(2019, 4, 0), {6, false, 21, 4096, 8, 7, false}, "2019.3.13f1"},
    {RELEASE(2019, 4, 24), {7, false, 21, 4096, 8, 7, false}, NULL},
    {RELEASE(2020, 1, 0), {7, false, 21, 4096, 8, 7, false}, DEFAULT_VERSION},
    {RELEASE(2020, 3, 0), {7, false, 22, 4096, 8, 7, false}, NULL},
    {RELEASE(2021, 3, 2), {7, true, 22, 4096, 8, 7, false}, NULL},
    /* Like all before 2021.3.2, this release takes the flag for padding to mean encryption. */
    {RELEASE(2022, 1, 0), {7, false, 22, 4096, 8, 7, false}, "2021.3.1f1"},
    {RELEASE(2022, 1, 1), {7, true, 22, 4096, 8, 7, false}, "2021.3.8f1"},
    {RELEASE(2022, 3, 0), {8, true, 22, 0, 8, 7, false}, NULL},
    {RELEASE(2023, 1, 0), {8, true, 22, 0, 8, 7, false}, "2022.3.0f1"},
    {RELEASE(6000, 0, 0), {8, true, 22, 0, 16, 7, false}, NULL},
    {RELEASE(6000, 1, 0), {8, true, 22, 0, 16, 7, false}, "6000.0.0f1"},
};

enum {
    PART_YEAR = 1,
    PART_STREAM,
    PART_REST,
    PART_PATCH,
    PART_BUILD,
    PART_COUNT
};

/* Gives the release's number, and its name with all parts spelled out. */
static bool parse_version(const char *text, uint64_t *release, UnityProfile *profile)
{
    regex_t syntax;
    regmatch_t parts[PART_COUNT];
    if (regcomp(&syntax,
                "^([1-9][0-9]{0,3})\\.([0-9])(\\.([0-9]{1,3})([abfp][0-9]{1,2}(c[0-9]{1,2})?)?)?$",
                REG_EXTENDED) != 0)
        return false;
    const bool matches = regexec(&syntax, text, PART_COUNT, parts, 0) == 0;
    regfree(&syntax);
    if (!matches)
        return false;
    const bool has_patch = parts[PART_PATCH].rm_so >= 0;
    *release = RELEASE(strtoul(text, NULL, 10), strtoul(text + parts[PART_STREAM].rm_so, NULL, 10),
                       has_patch ? strtoul(text + parts[PART_PATCH].rm_so, NULL, 10) : 0);
    return snprintf(profile->version, sizeof profile->version, "%s%s%s", text,
                    has_patch ? "" : ".0", parts[PART_BUILD].rm_so >= 0 ? "" : "f1") > 0;
}

bool unity_profile_find(const char *version, UnityProfile *profile, Error *error)
{
    if (!version || strcmp(version, DEFAULT_STREAM) == 0)
        version = DEFAULT_VERSION;
    uint64_t release = 0;
    if (!parse_version(version, &release, profile) ||
        (release >= RELEASE(2024, 0, 0) && release < RELEASE(6000, 0, 0)))
        return error_set(
            error, "'%s' is not a Unity version; give one such as 2022.3, 2022.3.10f1 or 6000.0",
            version);
    if (release < RELEASE(5, 3, 0))
        return error_set(error, "Unity %s cannot load UnityFS bundles; build them in its editor",
                         version);
    if (release < eras[0].since)
        return error_set(error,
                         "Unity %s lays out its assets in an older way; bundles can be written "
                         "for 2017.4 and later",
                         version);
    const Era *era = &eras[COUNT_OF(eras) - 1];
    while (era->since > release)
        era--;
    profile->layout = era->layout;
    if (era->written_as)
        memcpy(profile->version, era->written_as, strlen(era->written_as) + 1);
    return true;
}

bool unity_versions_agree(const char *one, const char *other)
{
    Error unknown;
    UnityProfile first, second;
    return unity_profile_find(one, &first, &unknown) &&
           unity_profile_find(other, &second, &unknown) &&
           strcmp(first.version, second.version) == 0;
}
