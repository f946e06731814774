#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "data/text_corpus.h"
#include "support/refusal.h"
#include "support/scratch.h"

namespace regard::testing {

using Strings = std::vector<std::string>;

// Each pair as "source|target".
inline Strings listed(const TextCorpus& text) {
  Strings pairs;
  for (size_t i = 0; i < text.size(); ++i) {
    pairs.push_back(std::string(text.source(i)) + '|' + std::string(text.target(i)));
  }
  return pairs;
}

inline TextCorpus corpus_in(std::string_view contents, const TableOptions& options = {},
                            std::string_view name = "table") {
  const Scratch scratch;
  return TextCorpus::read({{scratch.write(name, contents)}}, options);
}

inline Strings pairs_in(std::string_view contents, const TableOptions& options = {},
                        std::string_view name = "table") {
  return listed(corpus_in(contents, options, name));
}

inline std::string note_on(std::string_view contents, const TableOptions& options = {}) {
  return corpus_in(contents, options).messages().notes.at(0);
}

inline std::string refusal_of(std::string_view contents, const TableOptions& options = {},
                              std::string_view name = "table") {
  return refusal([&] { corpus_in(contents, options, name); });
}

}  // namespace regard::testing
