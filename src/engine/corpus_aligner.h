#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "align/dictionary.h"
#include "align/hmm/hmm_aligner.h"
#include "engine/machine.h"
#include "engine/pair_aligner.h"

namespace regard {

// Aligns with no model: it takes all the pairs, learns from them, and then gives their links.
class CorpusAligner {
 public:
  CorpusAligner(const AlignerSettings& settings, const MachineSettings& machine);

  // A pair that is too long is kept as an empty one, and this says so.
  std::vector<Warning> add(std::string_view source, std::string_view target);
  int64_t size() const { return bitext_.size(); }
  // Whether words are counted on a side whose texts are mostly one word, which links say little of.
  bool lacks_spaces(int side) const;

  // Gives `use` the alignments of the first `count` pairs, in order and some at a time. Their
  // weights take far more room than their links, and are there only if they are asked for.
  void align(int64_t count, bool with_weights, Listener& listener,
             const std::function<void(std::span<Alignment>)>& use) const;
  Dictionary derive_dictionary(Listener& listener) const;

 private:
  using BatchUser = std::function<void(std::span<const Bitext::Pair>, std::span<Alignment>)>;
  void align_batches(int64_t count, bool with_weights, Listener& listener,
                     const BatchUser& use) const;
  std::vector<int32_t> numbers_of(std::span<const std::string_view> units);

  AlignerSettings settings_;
  Backend backend_;  // for its threads
  Bitext bitext_;
  int64_t filled_pairs_ = 0;
  BySide<int64_t> units_{};
};

}  // namespace regard
