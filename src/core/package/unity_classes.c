#include "core/package/unity_classes.h"

#include "core/base/memory.h"

static const UnityClass classes[] = {
    {1, false, "GameObject"},
    {4, false, "Transform"},
    {20, false, "Camera"},
    {21, true, "Material"},
    {23, false, "MeshRenderer"},
    {28, true, "Texture2D"},
    {33, false, "MeshFilter"},
    {43, true, "Mesh"},
    {48, true, "Shader"},
    {49, true, "TextAsset"},
    {74, true, "AnimationClip"},
    {83, true, "AudioClip"},
    {89, true, "Cubemap"},
    {91, true, "AnimatorController"},
    {102, false, "TextMesh"},
    {114, false, "MonoBehaviour"},
    {115, true, "MonoScript"},
    {128, true, "Font"},
    {142, true, "AssetBundle"},
    {150, true, "PreloadData"},
    {213, true, "Sprite"},
    {222, false, "CanvasRenderer"},
    {223, false, "Canvas"},
    {224, false, "RectTransform"},
    {290, true, "AssetBundleManifest"},
};

UnityClass unity_class(int32_t id)
{
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (classes[i].id == id)
            return classes[i];
    return (UnityClass){.id = id};
}
