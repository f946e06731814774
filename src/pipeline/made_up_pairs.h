#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <string>

#include "base/random.h"
#include "base/text_parts.h"
#include "data/text_corpus.h"
#include "regard/results.h"

// For the stages that make the pairs of another run.
namespace regard {

// Tells whether an earlier sitting had the same text. A null corpus counts as empty.
inline std::string key_of(std::initializer_list<const TextCorpus*> corpora) {
  Random key(0);
  for (const TextCorpus* text : corpora) {
    for (size_t i = 0; text != nullptr && i < text->size(); ++i)
      key = key.at(text->source(i)).at(text->target(i));
  }
  return fmt::format("{:x}", key.bits());
}

inline TrainingPair as_training_pair(const Input& source, std::string_view target, bool has_tags) {
  return {std::string(source.text), std::string(target),
          has_tags ? std::optional<std::string>(source.tags) : std::nullopt};
}

// Whether it is fit to learn from.
inline bool is_sound(const Result& translation) {
  return std::ranges::none_of(translation.checks, [](const std::string& check) {
    return is_listed(" lost added repeat cut ", check);
  });
}

}  // namespace regard
