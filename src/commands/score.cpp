#include "commands/score.h"

#include "base/fail.h"
#include "commands/common/job.h"
#include "commands/common/pair_stream.h"
#include "search/pair_scorer.h"
#include "settings/config_file.h"

namespace regard {
namespace {

struct ScoreSettings {
  std::string model;
  std::vector<std::string> input;
  std::string output = "-";
  TableSettings reading;
  ScoringSettings scoring;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", model, "FILE", "The model");
    list.add("input", input, "PAIRS", "Two line-aligned files, or one table");
    list.add("output", output, "FILE", "Where the scores go");
    reading.declare(list);
    reading.declare_languages(list);
    scoring.declare(list);
    machine.declare(list);
  }
};

PairScorer::Pair pair_to_score(const TextPair& text, const PairScorer& scorer) {
  if (!text.was_cut) return scorer.read(text.source, text.target);
  return {.warning = fmt::format("the line is longer than {} MiB, so it was not scored; split it",
                                 LineReader::kMaxLineBytes >> 20)};
}

}  // namespace

std::vector<OptionInfo> score_options() { return describe_settings<ScoreSettings>(); }

void run_score(const Options& options, Listener& listener) {
  auto settings = read_settings<ScoreSettings>(with_config(options));
  require(!settings.model.empty(), "the model", "--model FILE");
  require(!settings.input.empty(), "the pairs to score", "--input SOURCE TARGET");
  Backend backend = settings.machine.make_backend();
  const ModelFile model = load_model(settings.model, backend);
  std::vector<std::string> inputs = settings.input;
  inputs.insert(inputs.end(), {settings.model, config_path(options)});
  Results results(settings.output, inputs, listener);

  PairScorer scorer(backend, model, settings.scoring);
  const auto prepare = [&](const TextPair& text) {
    PairScorer::Pair pair = pair_to_score(text, scorer);
    const size_t tokens = pair.source.tokens.size() + pair.target.size();
    return PreparedPair<PairScorer::Pair>{std::move(pair), tokens * sizeof(Token)};
  };
  const auto answer = [&](std::span<const PairScorer::Pair* const> pairs) {
    std::string lines;
    for (const std::optional<double>& score : scorer(pairs)) {
      lines += score ? fmt::format("{:.6f}\n", *score) : "\n";
    }
    return lines;
  };
  answer_pairs<PairScorer::Pair>(settings.input, table_options_for(model, settings.reading.table),
                                 prepare, answer, results, listener);
  report_profile(backend, listener);
}

}  // namespace regard
