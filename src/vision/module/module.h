#pragma once

#include "vision/image_library.h"

namespace regard::images {

void start_vips();
std::vector<uint8_t> read_pixels(const std::string& path, int side);
ImageLibrary::Preview read_preview(const std::string& path, int longest_side);

void download(const std::string& url, const ImageLibrary::Taker& take);

}  // namespace regard::images
