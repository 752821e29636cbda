#include "core/delta/segment.h"

void segment_free(Segment *segment)
{
    array_free(&segment->matches);
    array_free(&segment->edits);
    buffer_free(&segment->literals);
}
