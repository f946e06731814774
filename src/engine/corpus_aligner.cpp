#include "engine/corpus_aligner.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/task_progress.h"

namespace regard {

CorpusAligner::CorpusAligner(const AlignerSettings& settings, const MachineSettings& machine)
    : settings_(settings), backend_(machine.on_the_processor().make_backend()) {
  if (settings_.max_input_length == 0)
    settings_.max_input_length = SearchDefaults().max_input_length;
  if (settings_.max_input_length > ForwardBackward::kMostWords) {
    refuse(
        "with no model, a side can have at most {} words; lower the limit on length, and split "
        "longer pairs into sentences",
        ForwardBackward::kMostWords);
  }
}

std::vector<int32_t> CorpusAligner::numbers_of(std::span<const std::string_view> units) {
  std::vector<int32_t> numbers;
  numbers.reserve(units.size());
  for (const std::string_view unit : units) numbers.push_back(bitext_.number_of(unit));
  return numbers;
}

std::vector<Warning> CorpusAligner::add(std::string_view source, std::string_view target) {
  const auto sources = split_units(source, settings_.units.source);
  const auto targets = split_units(target, settings_.units.target);
  if (std::cmp_greater(std::max(sources.size(), targets.size()), settings_.max_input_length)) {
    bitext_.add({}, {});
    return {{WarningCode::pair_too_long, settings_.max_input_length}};
  }
  if (!sources.empty() && !targets.empty()) {
    ++filled_pairs_;
    units_[kSourceSide] += std::ssize(sources);
    units_[kTargetSide] += std::ssize(targets);
  }
  const std::vector<int32_t> first = numbers_of(sources);  // before the target's, with any compiler
  bitext_.add(first, numbers_of(targets));
  return {};
}

bool CorpusAligner::lacks_spaces(int side) const {
  const Unit unit = side == kSourceSide ? settings_.units.source : settings_.units.target;
  return unit == Unit::word && 2 * units_[side] < 3 * filled_pairs_;
}

void CorpusAligner::align_batches(int64_t count, bool with_weights, Listener& listener,
                                  const BatchUser& use) const {
  const TaskProgress progress(listener, "pairs gone over");
  int64_t done = 0, total = 0;
  const auto report = [&] {
    if (listener.stop_requested()) fail("stopped before the links were learnt");
    progress.report(done, total + count);
  };
  const HmmAligner hmm(bitext_, backend_.workers.get(), [&](int64_t so_far, int64_t in_all) {
    done = so_far;
    total = in_all;
    report();
  });

  const double threshold = settings_.threshold_for(LinkWeights::learnt, true);
  bitext_.for_each_batch(1, [&](std::span<const Bitext::Pair> pairs) {
    pairs = pairs.first(std::clamp<int64_t>(count - pairs.front().index, 0, std::ssize(pairs)));
    if (pairs.empty()) return;
    std::vector<Alignment> found(pairs.size(), {.reverse_attention = UnitAttention()});
    hmm.align(pairs, [&](size_t i, HmmAligner::Posteriors posteriors) {
      auto& [backward, forward] = posteriors;
      found[i].links = combine_links(forward, backward, settings_.combine, threshold);
      if (!with_weights) return;
      found[i].attention = std::move(forward);
      found[i].reverse_attention = std::move(backward);
    });
    use(pairs, found);
    done += std::ssize(pairs);
    report();
  });
}

void CorpusAligner::align(int64_t count, bool with_weights, Listener& listener,
                          const std::function<void(std::span<Alignment>)>& use) const {
  align_batches(count, with_weights, listener, [&](auto /*pairs*/, auto found) { use(found); });
}

Dictionary CorpusAligner::derive_dictionary(Listener& listener) const {
  LinkCounter counter;
  align_batches(size(), false, listener, [&](auto pairs, auto found) {
    for (size_t i = 0; i < pairs.size(); ++i) {
      const auto word = [&](int side, int position) {
        return bitext_.index().text_of(pairs[i].spellings[side][position]);
      };
      for (const Link link : found[i].links)
        counter.add_words(word(kSourceSide, link.source), word(kTargetSide, link.target));
    }
  });
  return counter.dictionary();
}

}  // namespace regard
