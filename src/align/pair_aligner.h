#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "align/aligner.h"
#include "align/two_way_links.h"
#include "search/oov_report.h"

namespace regard {

struct AlignerSettings {
  Units units;
  Aligner::Method method;
  Combination combine = Combination::geometric_mean;
  double threshold = -1;
  int max_input_length = 0;
  int batch_size = kScoredTogether;

  void declare(SettingList& list);
  // Fits the rest to what the user has `chosen`. Refuses choices that contradict each other.
  void reconcile(const Options& chosen, bool two_way);
};

// Raw pairs in, links out: by one model's attention, or by that of one for each direction. One
// aligner serves one caller.
class PairAligner {
 public:
  struct Pair {
    Aligner::Pair forward, backward;
    std::string warning;
    OovReport oov;
  };

  // The models must have attention, and `reverse` may be null.
  PairAligner(Backend& backend, const ModelFile& model, const ModelFile* reverse,
              const AlignerSettings& settings);

  Pair read(std::string_view source, std::string_view target) const;
  // It gets no links.
  Pair too_long() const;
  // Without their warnings.
  std::vector<Alignment> operator()(std::span<const Pair* const> pairs);

 private:
  std::vector<UnitAttention> attend(Aligner& aligner, std::span<const Pair* const> pairs,
                                    Aligner::Pair Pair::*direction) const;

  const ModelFile *model_, *reverse_;
  AlignerSettings settings_;
  Aligner forward_;
  std::optional<Aligner> backward_;
};

}  // namespace regard
