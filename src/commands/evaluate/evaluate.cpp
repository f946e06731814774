#include <algorithm>

#include "base/fail.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/evaluate/caption_set.h"
#include "commands/evaluate/evaluate_settings.h"
#include "commands/evaluate/link_set.h"
#include "metrics/advice.h"

namespace regard {
namespace {

bool are_single_words(const References& references) {
  return std::ranges::none_of(references, [](const std::vector<std::string>& alternatives) {
    return alternatives.front().find(' ') != std::string::npos;
  });
}

void advise_on_tokenizer(const TestSet& set, MetricTokenizer tokenizer, Listener& listener) {
  if (tokenizer != MetricTokenizer::none && looks_tokenized(set.output)) {
    listener.warn(
        "the output looks tokenised already (many lines end in \" .\"), so its BLEU cannot be "
        "compared with scores on plain text; detokenise it, or use --tokenize none if the "
        "references are tokenised too");
  }
  if (splits_chinese_badly(tokenizer, set.references)) {
    listener.warn(
        "the references are mostly Chinese, so BLEU will take whole clauses for words; use "
        "--tokenize zh");
  } else if (tokenizer == MetricTokenizer::v13a && are_single_words(set.references)) {
    listener.warn(
        "each reference is one word, and BLEU is for sentences; use --metrics "
        "accuracy,edit-distance");
  }
}

std::vector<MetricResult> read_and_evaluate(const EvaluateSettings& settings, Listener& listener) {
  const std::vector<std::string> names = listed_metrics(settings.metrics);
  std::vector<std::unique_ptr<Metric>> metrics;
  metrics.reserve(names.size());
  for (const std::string& name : names)
    metrics.push_back(make_metric(name, settings.evaluation.metric_options));

  const bool scores_links = std::ranges::count(names, "aer") > 0;
  if (scores_links && names.size() > 1) {
    refuse("aer scores links and the other metrics score text; ask for it alone");
  }
  const TableOptions& table = settings.reading.table;
  const TestSet set =
      scores_links ? read_link_set(settings.files, settings.links_from, table.text, listener)
      : settings.captions
          ? read_caption_set(settings.files, table, settings.plain_captions, listener)
          : read_test_set(settings.files, table, listener);
  const bool groups_sources = std::ranges::any_of(
      metrics, [](const auto& metric) { return metric->counts_sources_once(); });
  if (!settings.files.source.name.empty() && !settings.evaluation.by_length && !groups_sources) {
    listener.warn("--source is not used; it serves --by-length, word-error and phone-error");
  }
  const auto finds_words = [](const std::string& name) {
    return name.starts_with("bleu") || name == "rouge-l" || name == "cider";
  };
  if (std::ranges::any_of(names, finds_words)) {
    advise_on_tokenizer(set, settings.evaluation.metric_options.tokenize, listener);
  }

  std::vector<MetricResult> results;
  results.reserve(metrics.size());
  for (const auto& metric : metrics) results.push_back(evaluate(set, *metric, settings.evaluation));
  return results;
}

}  // namespace

std::vector<OptionInfo> evaluate_options() { return describe_settings<EvaluateSettings>(); }

void run_evaluate(const Options& options, Listener& listener) {
  auto settings = parse_settings<EvaluateSettings>(options);
  settings->reconcile(settings);
  const std::vector<MetricResult> results = read_and_evaluate(*settings, listener);
  listener.write(settings->format == ResultFormat::json ? results_as_json(results)
                                                        : results_as_text(results));
}

std::vector<MetricScore> evaluate(const TestTexts& texts, const Options& options,
                                  Listener& listener) {
  auto settings = parse_settings<EvaluateSettings>(options);
  settings->files.references = texts.references;
  for (const auto part : {&TestTexts::output, &TestTexts::source, &TestTexts::baseline}) {
    if (!(texts.*part).name.empty()) settings->files.*part = texts.*part;
  }
  settings->reconcile(settings);
  std::vector<MetricScore> scores;
  for (const MetricResult& result : read_and_evaluate(*settings, listener)) {
    scores.push_back({result.name, result.overall.output.score, result_as_json(result)});
  }
  return scores;
}

}  // namespace regard
