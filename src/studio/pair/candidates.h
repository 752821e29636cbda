/* The stages of finding pairs, for the files of this folder alone. */
#ifndef SHIPDIFF_STUDIO_PAIR_CANDIDATES_H
#define SHIPDIFF_STUDIO_PAIR_CANDIDATES_H

#include "studio/pair/name_shape.h"
#include "studio/pair/pairs.h"
#include "studio/pair/sketch.h"

#define NO_CANDIDATE UINT32_MAX

typedef struct {
    EntryId entry;
    Side side; /* the old one for a delete */
    /* It stays, and lies near a delete or an add: what it has in it is boilerplate. */
    bool is_bystander;
    bool is_sketched;
    uint32_t match; /* the place of the other end, or NO_CANDIDATE */
    Change change;  /* of an add with a match: how it differs from that */
    NameShape shape;
    Sketch sketch;
} Candidate;

typedef enum {
    STAGE_NAMES,
    STAGE_CONTENTS,
    STAGE_DONE
} PairingStage;

/* Deletes and adds that may pair with one another: those of one container. */
typedef struct {
    ARRAY(Candidate) candidates;
    PairingStage stage;
    bool reads; /* names left both a delete and an add that have bytes */
} Pairing;

/* Adds a deleted or added file. */
void pairing_add(Pairing *pairing, const Plan *plan, EntryId entry);
/* After a cancel, the next call goes on from where it was. */
MUST_CHECK bool pairing_run(Pairing *pairing, const Plan *plan, PairingStage until, Work *work,
                            Error *error);
void pairing_apply(const Pairing *pairing, Plan *plan);
void pairing_free(Pairing *pairing);

/* The shape of an entry's path within its container. */
NameShape pairing_shape_of(const Plan *plan, EntryId entry);
/* Matches the names that leave no doubt. It reads no file. */
MUST_CHECK bool pairing_match_names(Pairing *pairing, const Plan *plan, Work *work, Error *error);
/* Matches those left by their sketches. */
MUST_CHECK bool pairing_match_sketches(Pairing *pairing, const Plan *plan, Work *work,
                                       Error *error);

/* How an added file differs from a deleted one. If either cannot be read, that is a replace. */
MUST_CHECK bool pairing_compare(const Plan *plan, EntryId deleted, EntryId added, Change *change,
                                Work *work, Error *error);

#endif
