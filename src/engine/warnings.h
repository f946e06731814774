#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "model_file/model_file.h"
#include "regard/wording.h"

namespace regard {

enum class WarningCode {
  input_cut,       // to `tokens`
  unseen_symbols,  // which are the `symbols`
  missing_tags,
  output_at_limit,
  source_cut,       // in scoring, to `tokens`
  source_empty,     // in scoring
  target_too_long,  // to score, with its `tokens`
  pair_too_long,    // to align, by the limit of `tokens`
};

// A doubt about one answer.
struct Warning {
  WarningCode code;
  int tokens = 0;
  std::vector<std::string> symbols;

  // Whether training did not prepare the model for the input.
  bool is_out_of_vocabulary() const {
    return code == WarningCode::unseen_symbols || code == WarningCode::missing_tags;
  }
  std::string text(const Wording& wording) const;
};

// Adds such a warning, if the source calls for one.
void check_vocabulary(const SourceTokens& source, const ModelFile& model,
                      std::vector<Warning>& warnings);

// `Value` is a Result, a PairScore or an Alignment, whose own warnings are for a front end to word.
template <class Value>
struct Answer {
  Value value;
  std::vector<Warning> warnings;

  bool has(WarningCode code) const {
    return std::ranges::count(warnings, code, &Warning::code) > 0;
  }
};

template <class Answered>
auto worded(std::vector<Answered> answers, const Wording& wording) {
  std::vector<decltype(Answered::value)> values(answers.size());
  for (size_t i = 0; i < answers.size(); ++i) {
    values[i] = std::move(answers[i].value);
    for (const Warning& warning : answers[i].warnings)
      values[i].warnings.push_back(warning.text(wording));
  }
  return values;
}

}  // namespace regard
