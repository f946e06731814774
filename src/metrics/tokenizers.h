#pragma once

#include <array>
#include <string>
#include <string_view>

#include "metrics/metric.h"

namespace regard {

// sacreBLEU's names, in the order of MetricTokenizer.
inline constexpr std::array<std::string_view, 5> kMetricTokenizerNames{"13a", "intl", "char", "zh",
                                                                       "none"};

// Returns `line` with white space wherever a token ends: python::split then gives the tokens.
// These follow sacreBLEU in its quirks too, since a mended tokeniser would give scores that could
// be compared with nobody's.
std::u32string separate_tokens(std::u32string_view line, MetricTokenizer tokenizer);

}  // namespace regard
