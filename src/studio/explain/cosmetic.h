/* Proofs that a change alters nothing that matters. shipdiff(1) lists what each kind ignores. */
#ifndef SHIPDIFF_STUDIO_EXPLAIN_COSMETIC_H
#define SHIPDIFF_STUDIO_EXPLAIN_COSMETIC_H

#include "studio/explain/change.h"

/* Whether there could be a proof: the entry has two sides, which differ in content alone. */
bool cosmetic_is_possible(const Plan *plan, EntryId entry);

/* Both give COSMETIC_NONE unless there is a proof. What is damaged has none. */
MUST_CHECK bool cosmetic_prove(const Explainer *explainer, EntryId entry, Cosmetic *cosmetic,
                               Work *work, Error *error);
MUST_CHECK bool cosmetic_prove_open(const Plan *plan, EntryId entry, OpenChange *change,
                                    Cosmetic *cosmetic, Work *work, Error *error);

/* "only line ends differ", and so on. */
const char *cosmetic_describe(Cosmetic cosmetic);

/* What the viewer proves of the contents alone, whatever else changed. `*cosmetic` starts as none.
 */
MUST_CHECK bool cosmetic_ask_viewer(OpenChange *change, Cosmetic *cosmetic, Work *work,
                                    Error *error);

#endif
