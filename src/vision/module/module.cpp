#include "vision/module/module.h"

namespace regard {
namespace {

class Images final : public ImageLibrary {
 public:
  Images() {
    images::start_vips();
    images::guard_forks();
  }

  std::vector<uint8_t> pixels(std::string_view file, int side) const override {
    const images::VipsUse use;
    return images::read_pixels(file, side);
  }
  Preview preview(std::string_view file, int longest_side) const override {
    const images::VipsUse use;
    return images::read_preview(file, longest_side);
  }
  std::optional<DownloadFailure> download(const std::string& url, int64_t from,
                                          const Taker& take) const override {
    return images::download(url, from, take);
  }
  std::string sha256(std::string_view bytes) const override { return images::sha256(bytes); }
};

}  // namespace

const ImageLibrary* regard_image_library() {
  static const Images library;
  return &library;
}

}  // namespace regard
