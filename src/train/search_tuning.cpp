#include "train/search_tuning.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "faithful/characters.h"

namespace regard {
namespace {

constexpr size_t kFewestTuningPairs = 100, kMostTuningPairs = 1000;
constexpr double kLeastGain = 0.2;       // less is chance
constexpr double kLongestOutput = 1.03;  // of the references, since padding raises chrF
constexpr double kShortOutput = 0.93;    // which no penalty makes up for
constexpr double kNoisyBleu = 10;        // below this, it tells no two searches apart

// Of the targets to their sources, as the network reads them.
double token_ratio(const Codec& codec, const TextCorpus& pairs) {
  double sources = 1, targets = 1;
  for (size_t i = 0; i < pairs.size(); ++i) {
    const SourceTokens read = codec.read_pair({pairs.input(i), pairs.target(i)});
    sources += static_cast<double>(read.size());
    targets += static_cast<double>(codec.read_target(pairs.target(i), read).size());
  }
  return targets / sources;
}

class Tuner {
 public:
  struct Attempt {
    SearchDefaults search;
    double score = 0;
    double length = 0;  // as a share of the references'
  };

  Tuner(const Session& session, const ValidationSet& set)
      : session_(session), set_(set), first_(attempt(session.model().search)), best_(first_) {}

  const Attempt& first() const { return first_; }
  const Attempt& best() const { return best_; }

  // Each says whether the change to the best so far is better still.
  bool try_penalty(double penalty) {
    SearchDefaults search = best_.search;
    search.length_penalty = penalty;
    return consider(search);
  }
  // A word or two may always have a short answer.
  bool try_floor(double ratio) {
    constexpr int kSparedTokens = 3;
    SearchDefaults search = best_.search;
    search.min_length_ratio = std::round(100 * ratio) / 100;
    search.min_length_margin = static_cast<int>(std::ceil(kSparedTokens * ratio));
    return consider(search);
  }

 private:
  Attempt attempt(const SearchDefaults& search) const {
    const std::vector<Hypothesis> answers = set_.answer(session_, search);
    double written = 0, wanted = 0;
    for (size_t i = 0; i < answers.size(); ++i) {
      written += reading_length(answers[i].text);
      wanted += reading_length(set_.references()[i].front());
    }
    return {search, set_.score(answers), written / std::max(wanted, 1.0)};
  }

  bool consider(const SearchDefaults& search) {
    const Attempt tried = attempt(search);
    const double gain = (tried.score - best_.score) * (set_.metric().higher_is_better() ? 1 : -1);
    if (gain < kLeastGain || tried.length > std::max(kLongestOutput, best_.length)) return false;
    best_ = tried;
    return true;
  }

  const Session& session_;
  const ValidationSet& set_;
  Attempt first_, best_;
};

}  // namespace

std::optional<TunedSearch> tune_search(const Session& session, const TextCorpus& valid,
                                       const Hyperparameters& hyper, double pairs_seen) {
  const auto affordable =
      static_cast<size_t>(kTuningShare * pairs_seen / (kTuningSearches * kSearchCost));
  const TextCorpus pairs = valid.sample(std::min(affordable, kMostTuningPairs));
  const ValidationSet set(pairs, hyper);
  if (set.references().size() < kFewestTuningPairs) return std::nullopt;

  Tuner tuner(session, set);
  if (hyper.valid_metric == ValidationMetric::bleu && tuner.first().score < kNoisyBleu) {
    Hyperparameters by_chrf = hyper;
    by_chrf.valid_metric = ValidationMetric::chrf;
    return tune_search(session, valid, by_chrf, pairs_seen);
  }
  if (tuner.first().length > 1) {
    if (tuner.try_penalty(0.5)) tuner.try_penalty(0);
  } else if (tuner.try_penalty(1.5)) {
    tuner.try_penalty(2);
  }
  if (tuner.best().length < kShortOutput) {
    const double ratio = token_ratio(session.model().codec(), pairs);
    for (const double share : {0.9, 1.05, 1.2}) {
      if (!tuner.try_floor(share * ratio) && tuner.best().length >= kShortOutput) break;
    }
  }

  const Options before = values_of(tuner.first().search), after = values_of(tuner.best().search);
  TunedSearch tuned{{{"length-penalty", after.value("length-penalty")}}};
  for (const auto& [name, uses] : after.all()) {
    if (after.value(name) != before.value(name)) tuned.settings.set(name, after.value(name));
  }
  const auto describe = [&](const Tuner::Attempt& attempt) {
    return fmt::format("{} {:.2f} at {:.0f}% of the references' length", set.metric_name(),
                       attempt.score, 100 * attempt.length);
  };
  tuned.outcome = fmt::format("{} gives {}, on {} validation pairs", as_flags(tuned.settings),
                              describe(tuner.best()), set.references().size());
  if (tuner.best().search != tuner.first().search)
    tuned.outcome += "; untuned, " + describe(tuner.first());
  return tuned;
}

}  // namespace regard
