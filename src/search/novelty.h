#pragma once

#include <string>
#include <vector>

#include "models/model.h"

namespace regard {

// What a line has that its model's training did not prepare it for.
struct Novelty {
  std::vector<std::string> unseen;  // as in Source
  bool lacks_tags = false;
};

inline Novelty novelty_of(const Source& line, const Model& model) {
  // A vocabulary that was cut short has taught the model what an unknown word is.
  const bool expects_unknowns =
      model.source->kind() == TokenKind::word &&
      (model.training.contains("vocabulary-size") || model.training.value("min-count") != "1");
  return {expects_unknowns ? std::vector<std::string>() : line.unseen,
          model.tags && !line.tokens.empty() && std::ssize(line.tokens) == line.text_tokens};
}

}  // namespace regard
