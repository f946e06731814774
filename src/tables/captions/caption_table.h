#pragma once

#include "tables/captions/captions.h"

namespace regard {

// In bytes, as a path may be. Each of its captions holds a copy.
constexpr size_t kLongestPictureName = 4096;

// Unless the options name columns, the pictures are in the one that holds their file names. The
// captions are in those whose names begin with "caption", or else in the one with the most words.
CaptionFile read_caption_table(const std::string& path, const TableOptions& options);

// With spaces for its tabs and line ends.
std::string as_one_line(const std::string& text);

// Without the white space around it, or Flickr's "#0".
std::string picture_name_in(std::string_view cell);

}  // namespace regard
