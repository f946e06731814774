#include "vision/image_library.h"

#include <dlfcn.h>

#include "base/fail.h"

namespace regard {

const ImageLibrary& image_library() {
  static const ImageLibrary* const library = [] {
    void* module = dlopen(ImageLibrary::kModuleName, RTLD_NOW | RTLD_LOCAL);
    void* entry = module != nullptr ? dlsym(module, "regard_image_library") : nullptr;
    if (entry == nullptr) {
      refuse(
          "pictures need libvips, libcurl and {} ({}); with the .deb install regard-images, with "
          "the wheel install those libraries, and in a checkout run scripts/build. Only "
          "--image-features does without them",
          ImageLibrary::kModuleName, dlerror());
    }
    return reinterpret_cast<decltype(&regard_image_library)>(entry)();
  }();
  return *library;
}

}  // namespace regard
