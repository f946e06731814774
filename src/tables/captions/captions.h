#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tables/table_options.h"

namespace regard {

struct Caption {
  std::string image;  // empty in COCO's results, which have only the id
  std::string text;   // may be empty
  std::string id;     // COCO's, as JSON
  std::string split;  // Karpathy's: train, val or test
};

struct CaptionFile {
  std::vector<Caption> captions;
  std::vector<std::string> notes, warnings;
};

// A table of image and caption, in which Flickr's "#0" may follow a name; two line-aligned files;
// or a .json file of COCO's annotations, COCO's results, or Karpathy's splits.
CaptionFile read_captions(const std::vector<std::string>& files, const TableOptions& options);

// The same, where the pictures must have names.
CaptionFile read_named_captions(const std::vector<std::string>& files, const TableOptions& options);

// A file with a picture's name on each line, in order and each once.
std::vector<std::string> read_image_list(const std::string& path, const ReadOptions& options);

// In lower case and without punctuation, as captions are usually learnt and scored.
std::string plain_caption(std::string_view text);

}  // namespace regard
