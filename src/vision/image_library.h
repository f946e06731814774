#pragma once

#include <cstdint>
#include <functional>
#include <optional>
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

  struct Chunk {
    std::string_view bytes;
    int64_t offset = 0;
    int64_t file_size = 0;  // or 0 if the server does not say
    std::string sha256;     // of the file, if the server says
  };
  struct DownloadFailure {
    std::string cause;
    long status = 0;  // HTTP's, if there was an answer
    bool is_transient = false;
  };
  // One attempt. It asks for the bytes from `from` on, but a server may send them all. What `take`
  // throws comes back out.
  using Taker = std::function<void(const Chunk&)>;
  virtual std::optional<DownloadFailure> download(const std::string& url, int64_t from,
                                                  const Taker& take) const = 0;
  // In lower-case hex.
  virtual std::string sha256(std::string_view bytes) const = 0;
};

extern "C" const ImageLibrary* regard_image_library();

// Loads the module on first use. Refuses if it is missing.
const ImageLibrary& image_library();

}  // namespace regard
