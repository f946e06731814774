#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "base/languages.h"
#include "base/wording.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/outputs.h"
#include "commands/common/training_flags.h"
#include "metrics/advice.h"
#include "metrics/alternatives.h"
#include "metrics/evaluation/bootstrap.h"
#include "metrics/evaluation/evaluation.h"
#include "pipeline/cross_validation.h"
#include "pipeline/training_sources.h"
#include "tables/table_writer.h"
#include "train/ranks.h"

namespace regard {
namespace {

enum class SummaryFormat { text, json };

struct CrossValidateSettings {
  int folds = 5;
  int seeds = 1;
  std::string output, metrics;
  SummaryFormat format = SummaryFormat::text;
  TrainSettings training;

  void declare(SettingList& list) {
    list.group("Cross-validation");
    list.add("folds", folds, {2, 1000}, "Parts of the pairs, each of which is held out once");
    list.add("seeds", seeds, {1, 1000}, "Times to do that, each with other parts and start values");
    list.add("output", output, "FILE",
             "A table of each pair with its held-out answer, the likeliest mistakes first");
    list.add("metrics", metrics, "NAME,...", "As in `evaluate`; by default what suits the pairs");
    list.add("format", format, {"text", "json"}, "How to print the scores");
    training.declare(list);
    // No model is kept, and each has its own pairs.
    const auto withhold = [&](const auto&... fields) { (list[fields].offered_if(false), ...); };
    const TrainSettings& t = training;
    withhold_run_flags(list, t);
    withhold(t.valid, t.files.overwrite, t.files.resume, t.files.save_every, t.files.log,
             t.files.log_every);
    list.mark_common(folds, seeds, output, metrics, format);
  }
};

TextCorpus read_pairs(TrainSpec& spec, Listener& listener) {
  const TextCorpus all = TextCorpus::read(as_sources(spec->train), spec->table_options());
  all.messages().send_to(listener);
  if (const ColumnNames& named = all.languages(); !named.target.empty()) {
    spec.set(spec->text.source_language, with_hyphens(named.source), Origin::data);
    spec.set(spec->text.target_language, with_hyphens(named.target), Origin::data);
  }
  std::vector<size_t> whole;
  for (size_t i = 0; i < all.size(); ++i) {
    if (!is_blank(all.input(i).text) && !is_blank(all.target(i))) whole.push_back(i);
  }
  if (whole.size() < all.size())
    listener.warn("left out " + counted(all.size() - whole.size(), "pair") + " with an empty side");
  return all.select(whole);
}

// The right answers for each pair.
struct Judge {
  explicit Judge(const TextCorpus& pairs) {
    std::vector<std::string> sources, targets;
    for (size_t i = 0; i < pairs.size(); ++i) {
      sources.emplace_back(pairs.is_running_text() ? "" : pairs.source(i));
      targets.emplace_back(pairs.target(i));
    }
    groups = group_by_source(sources, targets);
  }

  const std::vector<std::string>& references(size_t pair) const {
    return groups.references[groups.source_of_row[pair]];
  }
  bool accepts(size_t pair, std::string_view answer) const {
    return error->score(error->statistics(answer, references(pair))) == 0;
  }

  Alternatives groups;
  std::unique_ptr<Metric> error = make_metric("word-error");
};

// The interval is for the mean over the seeds. It comes from drawing sources, so it says how far
// the score depends on which were in the file.
nlohmann::ordered_json summary_of(Metric& metric, const CrossValidation& result, const Judge& judge,
                                  int folds) {
  const Alternatives& groups = judge.groups;
  for (const auto& references : groups.references) metric.expect(references);
  std::vector<Statistics> by_source(groups.sources.size());
  const auto add = [](Statistics& sums, const Statistics& more) {
    sums.resize(more.size());
    add_statistics(sums, more);
  };
  std::vector<std::vector<double>> scores;  // [seed][fold]
  for (const CrossValidation::Round& round : result.rounds) {
    std::vector<Statistics> by_fold(folds);
    for (size_t i = 0; i < round.answers.size(); ++i) {
      const size_t source = groups.source_of_row[i];
      if (metric.counts_sources_once() && groups.first_rows[source] != i) continue;
      const Statistics own = metric.statistics(round.answers[i].text, judge.references(i));
      add(by_source[source], own);
      add(by_fold[round.folds[i]], own);
    }
    scores.emplace_back();
    for (const Statistics& sums : by_fold) scores.back().push_back(metric.score(sums));
  }
  const Bootstrap drawn = bootstrap(metric, by_source);
  const auto [low, high] = confidence_interval(drawn);
  return {{"name", metric.name()},
          {"score", drawn.score},
          {"low", low},
          {"high", high},
          {"folds", scores}};
}

std::string as_text(const nlohmann::ordered_json& summary) {
  std::vector<double> all;
  for (const auto& round : summary["folds"]) all.insert(all.end(), round.begin(), round.end());
  return fmt::format("{} {:.2f} (95% interval {:.2f} to {:.2f}); by fold {:.1f}\n",
                     summary["name"].get<std::string>(), summary["score"].get<double>(),
                     summary["low"].get<double>(), summary["high"].get<double>(),
                     fmt::join(all, " "));
}

// A pair is suspect as far as the models prefer another answer to its target. Of several seeds'
// answers, the surest is shown.
std::string as_table(const TextCorpus& pairs, const CrossValidation& result, const Judge& judge,
                     const std::string& path) {
  std::vector<double> doubts(pairs.size());
  for (const CrossValidation::Round& round : result.rounds) {
    for (size_t i = 0; i < pairs.size(); ++i)
      doubts[i] += round.answers[i].lead / static_cast<double>(result.rounds.size());
  }
  std::vector<size_t> order(pairs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t i) { return std::round(100 * doubts[i]); });

  const Dialect dialect =
      format_by_extension(path) == TableFormat::csv ? Dialect{TableFormat::csv, ","} : Dialect{};
  const auto line = [&](std::vector<std::string> cells) {
    if (!pairs.has_tags()) cells.erase(cells.begin() + 2);
    return table_line(dialect, cells);
  };
  std::string table = table_opening(dialect) + line({"source", "target", "features", "answer",
                                                     "right", "confidence", "doubt"});
  for (const size_t i : order) {
    const HeldOutAnswer& answer =
        std::ranges::max_element(result.rounds, {}, [&](const auto& round) {
          return round.answers[i].confidence;
        })->answers[i];
    const Input source = pairs.input(i);
    table += line({std::string(source.text), std::string(pairs.target(i)), std::string(source.tags),
                   answer.text, judge.accepts(i, answer.text) ? "yes" : "no",
                   fmt::format("{:.2f}", answer.confidence), fmt::format("{:.2f}", doubts[i])});
  }
  return table;
}

std::vector<std::unique_ptr<Metric>> metrics_named(const std::string& names,
                                                   MetricOptions options) {
  std::vector<std::unique_ptr<Metric>> metrics;
  for (const std::string& name : listed_metrics(names)) {
    if (name == "aer" || metrics.emplace_back(make_metric(name, options))->reads_source())
      refuse("{} is no score for cross-validation; leave it out of --metrics", name);
  }
  return metrics;
}

void run_cross_validate(const Options& options, Listener& listener) {
  const auto parsed = parse_settings<CrossValidateSettings>(options);
  const CrossValidateSettings& settings = *parsed;
  TrainSpec spec = training_of(parsed);
  require(!spec->train.empty(), "the pairs", "--train FILE");
  if (ranks_of_this_job().size() > 1) refuse("cross-validate is for one process; leave out mpirun");
  if (!settings.metrics.empty()) metrics_named(settings.metrics, {});  // a refusal should not wait
  if (settings.output == "-") refuse("the scores go to standard output; give --output a file");
  const std::vector<std::string> inputs = files_read(*spec, {as_sources(spec->train)});
  std::optional<Output> table;
  if (!settings.output.empty()) table.emplace(settings.output, inputs, listener);

  const TextCorpus pairs = read_pairs(spec, listener);
  const CrossValidation result =
      cross_validate(spec, pairs, settings.folds, settings.seeds, listener);
  const Judge judge(pairs);
  if (table) {
    table->write(as_table(pairs, result, judge, settings.output));
    table->commit();
  } else {
    listener.note("With --output FILE.tsv, it also lists the likeliest mistakes in your pairs.");
  }

  const std::string names = settings.metrics.empty()
                                ? usual_metrics(result.settings.value("valid-metric"))
                                : settings.metrics;
  const auto trained =
      read_settings<Hyperparameters>({{"valid-tokenize", result.settings.value("valid-tokenize")}});
  auto summaries = nlohmann::ordered_json::array();
  std::string text;
  for (const auto& metric : metrics_named(names, {.tokenize = trained.valid_tokenize})) {
    summaries.push_back(summary_of(*metric, result, judge, settings.folds));
    text += as_text(summaries.back());
  }
  listener.write(settings.format == SummaryFormat::json ? summaries.dump(1) + '\n' : text);
}

}  // namespace

const Command kCrossValidateCommand{
    "cross-validate", "Score what training can learn from your pairs, and find their mistakes",
    "regard cross-validate --train words.tsv --output checked.tsv --max-time 1m",
    describe_settings<CrossValidateSettings>, run_cross_validate};

}  // namespace regard
