/* From a decided plan to a patch that has been proved. */
#ifndef SHIPDIFF_STUDIO_BUILD_BUILD_H
#define SHIPDIFF_STUDIO_BUILD_BUILD_H

#include "core/delta/delta.h"
#include "studio/build/signer.h"
#include "studio/plan/plan.h"

typedef enum {
    FORM_FOLDER,
    FORM_COMPACT,
    FORM_COMPACT_MAX,
    FORM_COUNT
} PatchForm;

typedef struct {
    const char *const *items;
    size_t count;
} RequiredPatterns;

/* All but `output` may be left zero. */
typedef struct {
    const char *output;
    const char *old_version, *new_version;
    const char *shipped;  /* where to write the target as well */
    const Signer *signer; /* unlocked */
    PatchForm form;
    CompactFormat format;      /* zero for the newest */
    RequiredPatterns required; /* see --require */
    bool members;              /* use member actions even where the whole package is smaller */
    bool no_recompress;
    bool require_review; /* for the front ends too: see gate_find_objections */
    bool strict;         /* for the front ends, which then write nothing while there is a warning */
    bool overwrite;
    bool for_feed; /* which keeps the target, so that no shipped tree is needed */
    bool reports_costs;
} BuildOptions;

/* Starts zeroed. */
typedef struct {
    uint64_t patch_bytes;
    MeasuredCosts costs; /* of a compact patch, with `reports_costs` */
    Notes notes; /* after a success, what the operator should know; else what stopped the write */
} BuildReport;

/* The version label of a side when none is given: see tree_label. */
const char *build_default_version(const Plan *plan, Side side);

/* Refuses options that do not go together, and malformed patterns. It needs no comparison. */
MUST_CHECK bool build_check_options(const BuildOptions *options, Error *error);

/* Refuses outputs that cannot be used, and a snapshot as NEW. It needs no comparison. */
MUST_CHECK bool build_check_outputs(const char *old_path, const char *new_path,
                                    const BuildOptions *options, Error *error);

/* Refuses a plan whose whole target cannot be written. `notes` gets the conflicts. */
MUST_CHECK bool build_check_target(const Plan *plan, Notes *notes, Work *work, Error *error);

/* Writes the patch whole, or leaves nothing. Other threads may read the plan meanwhile. */
MUST_CHECK bool build_patch(const Plan *plan, const BuildOptions *options, BuildReport *report,
                            Work *work, Error *error);

/* Gives the report of an unsigned compact patch, without writing or proving one. */
MUST_CHECK bool build_measure(const Plan *plan, const BuildOptions *options, BuildReport *report,
                              Work *work, Error *error);

#endif
