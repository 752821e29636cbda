/* A PackedScene's tables, as the nodes and connections that they stand for. */
#ifndef SHIPDIFF_STUDIO_VIEW_ENGINE_GODOT_SCENE_H
#define SHIPDIFF_STUDIO_VIEW_ENGINE_GODOT_SCENE_H

#include "studio/view/engine/godot_values.h"

/* `bundled` is the value of the property of that name. Damage is an ERROR_FORMAT. */
MUST_CHECK bool godot_write_scene(const GodotReader *reader, const GodotValue *bundled,
                                  Sheet *sheet);

#endif
