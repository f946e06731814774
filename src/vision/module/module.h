#pragma once

#include "vision/image_library.h"

namespace regard::images {

void start_vips();
std::vector<uint8_t> read_pixels(std::string_view file, int side);
ImageLibrary::Preview read_preview(std::string_view file, int longest_side);

void download(const std::string& url, const ImageLibrary::Taker& take);

}  // namespace regard::images
