#include "pipeline/cross_validation.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/task_progress.h"
#include "base/wording.h"
#include "data/hold_out.h"
#include "engine/session.h"
#include "pipeline/made_up_pairs.h"
#include "pipeline/train.h"

namespace regard {
namespace {

std::vector<int> share_out(const TextCorpus& pairs, int folds, Random random) {
  std::map<uint64_t, std::vector<size_t>> sources;  // in a random order
  for (size_t i = 0; i < pairs.size(); ++i)
    sources[random.at(source_key(pairs.source(i), pairs.has_tags())).bits()].push_back(i);
  if (std::ssize(sources) < folds) {
    refuse("{} has {}, too few for {} folds; lower --folds", pairs.name(),
           counted(sources.size(), "different source"), folds);
  }
  std::vector<int> fold_of(pairs.size());
  std::vector<size_t> sizes(folds);
  for (const auto& [key, rows] : sources) {
    const auto smallest = std::ranges::min_element(sizes);
    *smallest += rows.size();
    for (const size_t row : rows) fold_of[row] = static_cast<int>(smallest - sizes.begin());
  }
  return fold_of;
}

// Makes the runs seem one job, and says each warning once.
class RunListener final : public Listener {
 public:
  RunListener(Listener& listener, int runs)
      : listener_(listener), progress_(listener, "percent"), runs_(runs) {}

  void warn(std::string_view message) override {
    if (warned_.emplace(message).second) listener_.warn(message);
  }
  void progress(const Progress& now) override {
    if (now.unit.empty())
      progress_.report(1 + std::lround(99 * (done_ + now.fraction) / runs_), 100);
  }
  bool stop_requested() override { return listener_.stop_requested(); }

  void finish_run() { listener_.note(fmt::format("Trained {} of {} models.", ++done_, runs_)); }

 private:
  Listener& listener_;
  TaskProgress progress_;
  int runs_, done_ = 0;
  std::set<std::string> warned_;
};

Session train_without(const TrainSpec& spec, const TextCorpus& pairs, std::span<const int> folds,
                      int fold, Listener& listener) try {
  std::vector<TrainingPair> others;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (folds[i] != fold)
      others.push_back(as_training_pair(pairs.input(i), pairs.target(i), pairs.has_tags()));
  }
  const TrainingResult run = train(spec, {{PairSource(pairs.name(), others)}}, listener);
  return {open_result(run), spec->machine};
} catch (const Stopped& stopped) {
  std::filesystem::remove_all(std::filesystem::path(stopped.model).parent_path());
  fail("stopped before all the folds were trained");
}

void answer_fold(const Session& session, const TextCorpus& pairs, int fold,
                 CrossValidation::Round& round) {
  std::vector<size_t> rows;
  std::vector<Input> sources;
  std::vector<InputPair> given;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (round.folds[i] != fold) continue;
    rows.push_back(i);
    sources.push_back(pairs.input(i));
    given.push_back({sources.back(), pairs.target(i)});
  }
  const SearchDefaults& search = session.model().search;
  const auto found = session.translate(sources, {.model = search, .remember = false});
  const auto scores = session.score(given, {.length_penalty = search.length_penalty});
  for (size_t r = 0; r < rows.size(); ++r) {
    const Hypothesis& best = found[r].value.hypotheses.front();
    const double lead = best.score - scores[r].value.value.value_or(best.score);
    round.answers[rows[r]] = {best.text, best.confidence, std::max(0.0, lead)};
  }
}

}  // namespace

CrossValidation cross_validate(const TrainSpec& spec, const TextCorpus& pairs, int folds, int seeds,
                               Listener& listener) {
  CrossValidation result;
  RunListener runs(listener, folds * seeds);
  for (int round = 0; round < seeds; ++round) {
    TrainSpec own = spec;
    own->hyper.seed = static_cast<int>((unsigned{1} * spec->hyper.seed + round) & 0x7fffffffU);
    CrossValidation::Round& done = result.rounds.emplace_back(
        CrossValidation::Round{share_out(pairs, folds, Random(own->hyper.seed).at("folds"))});
    done.answers.resize(pairs.size());
    for (int fold = 0; fold < folds; ++fold) {
      const Session session = train_without(own, pairs, done.folds, fold, runs);
      if (round + fold == 0) {
        result.settings = session.model().all_settings();
        for (const std::string& line : summarize(session.model())) listener.note(line);
      }
      answer_fold(session, pairs, fold, done);
      runs.finish_run();
    }
  }
  return result;
}

}  // namespace regard
