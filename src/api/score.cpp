#include "api/score.h"

#include "api/job.h"
#include "api/symbol_warnings.h"
#include "base/config_file.h"
#include "base/fail.h"
#include "models/model.h"
#include "search/beam_search.h"
#include "search/scoring.h"
#include "search/search_settings.h"
#include "tables/pairs.h"

namespace regard {
namespace {

struct ScoreSettings {
  std::string model;
  std::vector<std::string> input;
  std::string output = "-";
  TableSettings reading;
  double length_penalty = 0;
  int max_input_length = 0;
  int max_output_length = 10'000;
  int batch_size = kScoredTogether;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", model, "FILE", "The model");
    list.add("input", input, "PAIRS", "Two line-aligned files, or one table");
    list.add("output", output, "FILE", "Where the scores go");
    reading.declare(list);
    reading.declare_languages(list);
    list.group("Scoring");
    list.add("length-penalty", length_penalty, {0, 10},
             "Divide each log-probability by the target's length to this power");
    list.add("max-input-length", max_input_length, {1, kMostTokens},
             "Source tokens that are read; by default as many as in translating");
    list.add("max-output-length", max_output_length, {1, kMostTokens},
             "A longer target gets a warning and a blank line");
    list.add("batch-size", batch_size, {1, 10000}, "Pairs scored together");
    machine.declare(list);
  }
};

// A pair with no source has no score.
struct Pair {
  Source source;
  std::vector<Token> target;
  bool is_answered = true;  // a title or a header is not

  size_t bytes() const { return (source.tokens.size() + target.size()) * sizeof(Token); }
};

Pair encode(const TextPair& text, const Model& model, const ScoreSettings& settings,
            const PairReader& reader, Listener& listener) {
  const auto warn = [&](const std::string& message) {
    listener.warn(reader.where() + ": " + message);
  };
  if (!text.is_answered()) return {.is_answered = false};
  if (text.was_cut) {
    warn(fmt::format("the line is longer than {} MiB, so it was not scored; split it",
                     LineReader::kMaxLineBytes >> 20));
    return {};
  }
  const Codec codec = model.codec();
  Pair pair{codec.read(text.source, settings.max_input_length)};
  pair.target = codec.read_target(text.target, pair.source);
  if (std::ssize(pair.target) > settings.max_output_length) {
    warn(fmt::format("the target has {} tokens, so it was not scored; raise --max-output-length",
                     pair.target.size()));
    return {};
  }
  if (pair.source.tokens.empty() && !pair.target.empty()) {
    warn("the source is empty, so the pair has no score");
  }
  if (pair.source.was_cut) {
    warn(fmt::format("only the first {} tokens of the source were read; raise --max-input-length",
                     settings.max_input_length));
  }
  return pair;
}

}  // namespace

std::vector<OptionInfo> score_options() { return describe_settings<ScoreSettings>(); }

void run_score(const Options& options, Listener& listener) {
  auto settings = read_settings<ScoreSettings>(with_config(options));
  require(!settings.model.empty(), "the model", "--model FILE");
  require(!settings.input.empty(), "the pairs to score", "--input SOURCE TARGET");
  Backend backend = settings.machine.make_backend();
  const Model model = load_model(settings.model, backend);
  if (settings.max_input_length == 0) {
    settings.max_input_length = read_settings<ModelSearch>(model.search).max_input_length;
  }
  const auto reader =
      open_pairs(settings.input, settings.reading.for_model(model), ReadMode::streamed);
  std::vector<std::string> inputs = settings.input;
  inputs.insert(inputs.end(), {settings.model, config_path(options)});
  Results results(settings.output, inputs, listener);

  Context cx(backend);
  SymbolWarnings symbols(listener);
  const auto read = [&]() -> std::optional<Pair> {
    TextPair text;
    if (!reader->next(text)) return std::nullopt;
    Pair pair = encode(text, model, settings, *reader, listener);
    symbols.check(novelty_of(pair.source, model), [&] { return reader->where(); });
    return pair;
  };
  answer_in_groups<Pair>(*reader, read, [&](const std::vector<Pair>& pairs) {
    std::vector<Example> examples(pairs.size());
    for (size_t i = 0; i < pairs.size(); ++i) {
      examples[i] = {pairs[i].source.tokens, pairs[i].target, 0, pairs[i].source.copies};
    }
    const std::vector<double> totals =
        log_probabilities(cx, *model.network, examples, settings.batch_size);
    std::string lines;
    for (size_t i = 0; i < pairs.size(); ++i) {
      if (!pairs[i].is_answered) continue;
      const double score =
          normalized_score(totals[i], pairs[i].target.size(), settings.length_penalty);
      lines += pairs[i].source.tokens.empty() ? "\n" : fmt::format("{:.6f}\n", score);
    }
    results.write(lines);
  });
  results.commit();
  symbols.finish();
  if (settings.input.size() == 1) report_reading(*reader, listener);
  report_profile(backend, listener);
}

}  // namespace regard
