#pragma once

#include <span>
#include <vector>

#include "tokenize/tokenizer.h"

namespace regard {

// The target tokens that a sentence is likely to need: the commonest, and those that go with its
// own tokens. Search can then leave out most of the output layer.
struct Shortlist {
  bool empty() const { return common.empty(); }

  std::span<const Token> partners_of(size_t token) const {
    if (token * width >= partners.size()) return {};
    return std::span(partners).subspan(token * width, width);
  }

  // Appends them, in no order and with repeats.
  void add_candidates(std::vector<Token>& to, std::span<const Token> source) const {
    to.insert(to.end(), common.begin(), common.end());
    for (const Token token : source) {
      to.insert(to.end(), partners_of(token).begin(), partners_of(token).end());
    }
  }

  std::vector<Token> common;
  std::vector<Token> partners;  // [source vocabulary, width], best first, and then EOS tokens
  size_t width = 0;
};

}  // namespace regard
