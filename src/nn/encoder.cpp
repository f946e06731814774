#include "nn/encoder.h"

namespace regard {

SourceText::SourceText(std::span<const EncoderInput> sentences, std::optional<int32_t> eos) {
  for (const EncoderInput& sentence : sentences) {
    assert(!sentence.tokens.empty());
    const int length = static_cast<int>(sentence.tokens.size()) + (eos ? 1 : 0);
    spans.insert(spans.end(), {static_cast<int32_t>(tokens.size()), length});
    lengths.push_back(length);
    tokens.insert(tokens.end(), sentence.tokens.begin(), sentence.tokens.end());
    if (eos) tokens.push_back(*eos);
    copies.insert(copies.end(), sentence.copies.begin(), sentence.copies.end());
    copies.resize(tokens.size(), -1);
    languages.resize(tokens.size(), sentence.language);
    for (int s = 0; s < length; ++s) {
      positions.push_back(s);
      seeds.push_back(row_seed(sentence.example, s));
    }
  }
}

Memory SourceText::memory(Context& cx, Var states) const {
  return {.states = states,
          .spans = cx.indices(spans, 2),
          .longest = std::ranges::max(lengths),
          .copies = cx.indices(copies)};
}

}  // namespace regard
