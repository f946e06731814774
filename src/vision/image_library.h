#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace regard {

// What needs libvips or libcurl. It lives in a module, so that the program starts without them.
// Threads may share it. A fault is thrown as std::runtime_error, and its text is a cause alone.
class ImageLibrary {
 public:
  static constexpr const char* kModuleName = "libregard_images.so";
  static constexpr int64_t kMostPixels = 120'000'000;

  struct Preview {
    std::string address;  // a data: URL
    int width = 0;
    int height = 0;
  };

  virtual ~ImageLibrary() = default;

  // `file` is the bytes of one.
  // The whole picture, upright and on white, squeezed to a square of red, green and blue bytes.
  virtual std::vector<uint8_t> pixels(std::string_view file, int side) const = 0;
  // The same with its proportions kept, as a JPEG.
  virtual Preview preview(std::string_view file, int longest_side) const = 0;

  // Calls take(the next bytes, the whole size or 0). What it throws comes back out.
  using Taker = std::function<void(std::string_view, int64_t)>;
  virtual void download(const std::string& url, const Taker& take) const = 0;
};

extern "C" const ImageLibrary* regard_image_library();

// Loads the module on first use. Refuses if it is missing.
const ImageLibrary& image_library();

}  // namespace regard
