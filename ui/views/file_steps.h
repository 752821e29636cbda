/* Going from file to file in the order of the plan pane, also beneath a row that is folded. */
#ifndef SHIPDIFF_UI_VIEWS_FILE_STEPS_H
#define SHIPDIFF_UI_VIEWS_FILE_STEPS_H

#include "ui/views/browser_state.h"

/* The file after or before the current entry, or NO_ENTRY. It opens pairs of packages on its way.
 */
EntryId file_steps_next(BrowserState *browser, bool forwards);

#endif
