#pragma once

#include "vision/image_library.h"

namespace regard::images {

void start_vips();
std::vector<uint8_t> read_pixels(std::string_view file, int side);
ImageLibrary::Preview read_preview(std::string_view file, int longest_side);

// Lets a forked child use libvips. Every use of it must hold a VipsUse, which a fork waits for.
void guard_forks();
struct VipsUse {
  VipsUse();
  VipsUse(const VipsUse&) = delete;
  VipsUse& operator=(const VipsUse&) = delete;
  ~VipsUse();
};

std::optional<ImageLibrary::DownloadFailure> download(const std::string& url, int64_t from,
                                                      const ImageLibrary::Taker& take);
std::string sha256(std::string_view bytes);

}  // namespace regard::images
