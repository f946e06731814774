#pragma once

#include <initializer_list>
#include <string_view>

#include "metrics/metric.h"
#include "metrics/scores/ngrams.h"

namespace regard {

// sacreBLEU's names, in the order of MetricTokenizer.
inline const std::initializer_list<std::string_view> kMetricTokenizerNames{"13a", "intl", "char",
                                                                           "zh", "none"};

inline std::string_view name_of(MetricTokenizer tokenizer) {
  return kMetricTokenizerNames.begin()[static_cast<size_t>(tokenizer)];
}

// Returns `line` with white space wherever a token ends: python::split then gives the tokens.
// These follow sacreBLEU in its quirks too, since a mended tokeniser would give scores that could
// be compared with nobody's.
std::u32string separate_tokens(std::u32string_view line, MetricTokenizer tokenizer);

// A symbol for each token of a line, after `tokenize` and `lowercase`.
std::u32string spell_tokens(std::string_view line, const MetricOptions& options,
                            WordSymbols& symbols);

}  // namespace regard
