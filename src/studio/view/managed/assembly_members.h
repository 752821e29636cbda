/* The types of a .NET assembly, their members, and its references and resources. */
#ifndef SHIPDIFF_STUDIO_VIEW_MANAGED_ASSEMBLY_MEMBERS_H
#define SHIPDIFF_STUDIO_VIEW_MANAGED_ASSEMBLY_MEMBERS_H

#include "studio/view/managed/members.h"
#include "studio/view/managed/metadata.h"

/* The place of all that lies in no type. */
#define ASSEMBLY_PLACE "(assembly)"

/* The file must be loaded. */
void assembly_list_members(const Metadata *metadata, Members *members);

#endif
