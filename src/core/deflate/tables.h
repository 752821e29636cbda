/* Corrections to the codes of a dynamic block, and to the way in which its header spells them. */
#ifndef SHIPDIFF_CORE_DEFLATE_TABLES_H
#define SHIPDIFF_CORE_DEFLATE_TABLES_H

#include "core/deflate/corrections.h"
#include "core/io/deflate_block.h"

bool tables_equal(const BlockForm *left, const BlockForm *right);

/*
 * Turns the codes of `form`, which are a prediction, into those of `actual`, and makes its header.
 * `uses` is NULL if the tokens are not known yet. Follows a miss. False for damage.
 */
MUST_CHECK bool tables_code(Corrections *corrections, const BlockUses *uses,
                            const BlockForm *actual, BlockForm *form);

#endif
