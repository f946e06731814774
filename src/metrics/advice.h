#pragma once

#include <span>
#include <string>
#include <string_view>

#include "metrics/metric.h"

// Signs that BLEU is about to be computed with the wrong tokeniser.
namespace regard {

// Whether many lines end in a full stop that stands apart: 100 of them, as in sacreBLEU, or most
// of a small file.
bool looks_tokenized(std::span<const std::string> lines);

// Whether most letters are Han ideographs, with no spaces between words.
bool looks_like_unspaced_chinese(const References& references);

bool are_single_words(const References& references);

// Whether a language's code, such as zh-Hant, calls for the zh tokeniser.
bool is_chinese(std::string_view language);

inline bool splits_chinese_badly(MetricTokenizer tokenizer, const References& references) {
  return tokenizer != MetricTokenizer::zh && tokenizer != MetricTokenizer::character &&
         looks_like_unspaced_chinese(references);
}

// The metrics to show for a model that has this --valid-metric.
std::string usual_metrics(std::string_view validated);

}  // namespace regard
