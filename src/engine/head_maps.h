#pragma once

#include <vector>

#include "model_file/model_file.h"
#include "models/teacher_forcing.h"
#include "tokenize/shown_tokens.h"

namespace regard {

struct HeadMap {
  HeadSite site = HeadSite::encoder;
  int layer = 0, head = 0;
  std::vector<AttentionRow> rows;  // for each token that attends
};

// What every head of every layer does as a model reads one pair. Of an ensemble in one file, they
// are the first member's.
struct HeadMaps {
  std::vector<ShownToken> source;
  std::vector<ShownToken> target;  // as it is written, so the last is EOS
  std::vector<HeadMap> maps;
};

// There are none if the model has no heads, if the source is blank, or if they would hold over
// `most_weights`. Of a line that is translated sentence by sentence, they are the first sentence's.
HeadMaps head_maps(Backend& backend, const ModelFile& model, const InputPair& pair,
                   size_t most_weights);

}  // namespace regard
