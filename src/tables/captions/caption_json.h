#pragma once

#include "tables/captions/captions.h"

namespace regard {

// COCO's annotations, COCO's results, or Karpathy's splits.
CaptionFile read_caption_json(const std::string& path, const ReadOptions& options);

}  // namespace regard
