#include "vision/image_library.h"

#include "base/fail.h"
#include "os/process.h"

namespace regard {

const ImageLibrary& image_library() {
  static const ImageLibrary* const library = [] {
    const auto [entry, failure] =
        os::load_module(ImageLibrary::kModuleName, "regard_image_library");
    if (entry == nullptr) {
      refuse(
          "pictures need libvips, libcurl and {} ({}); with the .deb install regard-images, with "
          "the wheel install those libraries, and in a checkout run scripts/build. Only "
          "--image-features does without them",
          ImageLibrary::kModuleName, failure);
    }
    return reinterpret_cast<decltype(&regard_image_library)>(entry)();
  }();
  return *library;
}

}  // namespace regard
