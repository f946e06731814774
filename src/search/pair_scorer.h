#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "search/oov_report.h"
#include "search/search_settings.h"

namespace regard {

struct ScoringSettings {
  double length_penalty = 0;
  int max_input_length = 0;
  int max_output_length = 10'000;
  int batch_size = kScoredTogether;

  void declare(SettingList& list);
};

// Raw pairs in, log-probabilities out. One scorer serves one caller.
class PairScorer {
 public:
  // One with no source gets no score.
  struct Pair {
    SourceTokens source;
    std::vector<Token> target;
    std::string warning;
    OovReport oov;
  };

  PairScorer(Backend& backend, const ModelFile& model, const ScoringSettings& settings);

  Pair read(std::string_view source, std::string_view target) const;
  std::vector<std::optional<double>> operator()(std::span<const Pair* const> pairs);

 private:
  const ModelFile* model_;
  ScoringSettings settings_;
  Context context_;
};

}  // namespace regard
