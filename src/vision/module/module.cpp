#include "vision/module/module.h"

namespace regard {
namespace {

class Images final : public ImageLibrary {
 public:
  Images() { images::start_vips(); }

  std::vector<uint8_t> pixels(std::string_view file, int side) const override {
    return images::read_pixels(file, side);
  }
  Preview preview(std::string_view file, int longest_side) const override {
    return images::read_preview(file, longest_side);
  }
  void download(const std::string& url, const Taker& take) const override {
    images::download(url, take);
  }
};

}  // namespace

const ImageLibrary* regard_image_library() {
  static const Images library;
  return &library;
}

}  // namespace regard
