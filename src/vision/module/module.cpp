#include "vision/module/module.h"

namespace regard {
namespace {

class Images final : public ImageLibrary {
 public:
  Images() { images::start_vips(); }

  std::vector<uint8_t> pixels(const std::string& path, int side) const override {
    return images::read_pixels(path, side);
  }
  Preview preview(const std::string& path, int longest_side) const override {
    return images::read_preview(path, longest_side);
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
