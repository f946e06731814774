#include "api/score.h"

#include "api/job.h"
#include "api/symbol_warnings.h"
#include "base/config_file.h"
#include "base/fail.h"
#include "search/pair_scorer.h"
#include "tables/pairs.h"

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

struct ScoredRow : PairScorer::Pair {
  bool is_answered = true;  // a title or a header is not

  size_t bytes() const { return (source.tokens.size() + target.size()) * sizeof(Token); }
};

ScoredRow read_row(const TextPair& text, const PairScorer& scorer) {
  if (!text.is_answered()) return {{}, false};
  if (!text.was_cut) return {scorer.read(text.source, text.target)};
  return {{.warning = fmt::format("the line is longer than {} MiB, so it was not scored; split it",
                                  LineReader::kMaxLineBytes >> 20)}};
}

}  // namespace

std::vector<OptionInfo> score_options() { return describe_settings<ScoreSettings>(); }

void run_score(const Options& options, Listener& listener) {
  auto settings = read_settings<ScoreSettings>(with_config(options));
  require(!settings.model.empty(), "the model", "--model FILE");
  require(!settings.input.empty(), "the pairs to score", "--input SOURCE TARGET");
  Backend backend = settings.machine.make_backend();
  const ModelData model = load_model(settings.model, backend);
  const auto reader =
      open_pairs(settings.input, settings.reading.for_model(model), ReadMode::streamed);
  std::vector<std::string> inputs = settings.input;
  inputs.insert(inputs.end(), {settings.model, config_path(options)});
  Results results(settings.output, inputs, listener);

  PairScorer scorer(backend, model, settings.scoring);
  SymbolWarnings symbols(listener);
  const auto read = [&]() -> std::optional<ScoredRow> {
    TextPair text;
    if (!reader->next(text)) return std::nullopt;
    ScoredRow row = read_row(text, scorer);
    if (!row.warning.empty()) listener.warn(reader->where() + ": " + row.warning);
    symbols.check(row.novelty, [&] { return reader->where(); });
    return row;
  };
  answer_in_groups<ScoredRow>(*reader, read, [&](const std::vector<ScoredRow>& rows) {
    std::string lines;
    for (const std::optional<double>& score : scorer(answered<PairScorer::Pair>(rows))) {
      lines += score ? fmt::format("{:.6f}\n", *score) : "\n";
    }
    results.write(lines);
  });
  results.commit();
  symbols.finish();
  if (settings.input.size() == 1) report_reading(*reader, listener);
  report_profile(backend, listener);
}

}  // namespace regard
