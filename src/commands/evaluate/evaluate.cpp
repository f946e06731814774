#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <array>
#include <limits>
#include <string>
#include "base/fail.h"
#include "base/wording.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/evaluate/test_files.h"
#include "data/link_file.h"
#include "engine/machine.h"
#include "metrics/advice.h"
#include "tables/layout.h"
#include "tables/table_settings.h"
#include "tables/word_files.h"

namespace regard {
namespace {

enum class ResultFormat { text, json };

// Everything that `evaluate` is told.
struct EvaluateSettings {
  TestFiles files{{{"-"}}};
  std::vector<std::string> reference_paths;
  TableSettings reading;
  ResultFormat format = ResultFormat::text;
  std::string metrics = "bleu,chrf";
  EvaluationSettings evaluation;
  bool captions = false;
  bool plain_captions = true;
  LinkOrigin links_from = LinkOrigin::automatic;
  MachineSettings machine;

  void declare(SettingList& list);
  // Fits the rest to what the user has given. Refuses choices that contradict each other.
  void reconcile(const SettingList& list);
};

void EvaluateSettings::declare(SettingList& list) {
  list.group("Files");
  list.add("input", files.output.name, "FILE",
           "The output to score, a sentence a line; - is standard input");
  list.add("reference", reference_paths, "FILE",
           "Right answers: a table, or a file of lines for each alternative");
  list.add("source", files.source.name, "FILE",
           "The text that was translated, which adds kept and looped to the usual metrics; also "
           "for --by-length, word-error and phone-error");
  list.add("format", format, {"text", "json"}, "How to print the scores");
  list.add("output-column", files.output_column, "COLUMN",
           "Read the output, and any baseline, from this column of a table");
  list.add("output-encoding", files.output_encoding, "NAME",
           "The encoding of the output and any baseline, which --encoding does not set");
  reading.declare(list);
  reading.declare_languages(list);

  list.group("Metrics");
  list.add("metrics", metrics, "NAME,...",
           fmt::format("Any of {}", fmt::join(metric_names(), ", ")));
  list.add("tokenize", evaluation.metric_options.tokenize, {"13a", "intl", "char", "zh", "none"},
           "How BLEU finds words, as in sacreBLEU");
  list.add("lowercase", evaluation.metric_options.lowercase, "Ignore case in all but chrF and TER");
  list.add("chrf-lowercase", evaluation.metric_options.chrf_lowercase,
           "Ignore case in chrF and chrF++");
  list.add("chrf-smoothing", evaluation.metric_options.chrf_smoothing,
           {"auto", "effective-order", "epsilon"}, "auto is effective-order, as in sacreBLEU");
  list.add("ter-case-sensitive", evaluation.metric_options.ter_case_sensitive, "Heed case in TER");
  declare_link_origin(list, links_from, "the reference for aer");

  list.add("brevity-penalty", evaluation.metric_options.brevity_penalty,
           "Lower the BLEU of a short output");

  list.group("Pictures");
  list.add("captions", captions, "Read files of captions, and match them by their pictures");
  list.add("plain-captions", plain_captions, "Put captions in lower case, without punctuation");

  list.group("Significance");
  list.add("confidence", evaluation.confidence, "Give each score a 95% bootstrap interval");
  list.add("baseline", files.baseline.name, "FILE",
           "Another output, to compare with by paired bootstrap");
  list.add("resamples", evaluation.resamples, {1, 1'000'000},
           "How many test sets the bootstrap draws");
  list.add("seed", evaluation.seed, {0, std::numeric_limits<int>::max()},
           "The seed of those draws");

  list.group("Sentence length");
  list.add("by-length", evaluation.by_length,
           "Also score the sentences in groups, by source length");
  list.add("length-step", evaluation.length_step, {1, 1'000'000},
           "The width of each group, in words");
  machine.declare_unused(list);
}

void EvaluateSettings::reconcile(const SettingList& list) {
  if (files.references.empty()) {
    for (const std::string& path : reference_paths) files.references.push_back({path});
  }
  MetricTokenizer& tokenize = evaluation.metric_options.tokenize;
  if (!list.is_given(tokenize) && is_chinese(reading.table.target_language))
    tokenize = MetricTokenizer::zh;
  if (captions && !list.is_given(metrics)) metrics = "bleu-1,bleu-2,bleu-3,bleu-4,rouge-l,cider";
  if (!captions && !list.is_given(metrics) && !files.source.name.empty() && !evaluation.by_length)
    metrics += ",kept,looped";
  if (!list.is_given(metrics) && !captions && !files.references.empty()) {
    const Lines& first = files.references.front();
    const TableFormat named = format_by_extension(first.name);
    const bool goes_by_content = !first.lines && named == TableFormat::automatic &&
                                 reading.table.format == TableFormat::automatic &&
                                 !reading.table.names_columns() && files.source.name.empty();
    const WordFile kind =
        goes_by_content ? kind_of_word_file(first.name, reading.table.text) : WordFile::none;
    if (named == TableFormat::conllu || kind == WordFile::treebank) metrics = "accuracy";
    if (named == TableFormat::lexicon || kind >= WordFile::lexicon)
      metrics = "word-error,phone-error";
  }
  if (list.is_given(plain_captions) && !captions)
    refuse("--plain-captions is for --captions; add that");
  if (files.references.empty()) {
    refuse("there is nothing to score against; name the right answers with --reference FILE");
  }
  if (evaluation.by_length && captions) refuse("a picture has no length; leave out --by-length");
  if (evaluation.by_length && !files.has_sources(reading.table)) {
    refuse("--by-length counts source words; name the text that was translated with --source FILE");
  }
  const std::array others{files.output.name, files.baseline.name, files.source.name};
  if (std::ranges::count(others, "-") + std::ranges::count(files.references, "-", &Lines::name) >
      1) {
    refuse(
        "standard input can stand for only one file; name the output with --input FILE, and "
        "give - at most once");
  }
}

// A bootstrap takes a handful of lucky lines for a sure gain.
void advise_on_baseline(const TestSet& set, Listener& listener) {
  constexpr size_t kFewestDifferences = 30;
  size_t differences = 0;
  for (size_t i = 0; i < set.baseline.size(); ++i)
    differences += set.baseline[i] != set.output[i] ? 1 : 0;
  if (differences == 0 || differences >= kFewestDifferences) return;
  listener.warn(fmt::format(
      "the baseline differs on only {}, so the p-value is likely too small; test on more",
      counted(differences, "line")));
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
  const bool uses_sources = std::ranges::any_of(metrics, [](const auto& metric) {
    return metric->counts_sources_once() || metric->reads_source();
  });
  if (!settings.files.source.name.empty() && !settings.evaluation.by_length && !uses_sources) {
    listener.warn(
        "--source is not used; it serves --by-length, word-error, phone-error, kept and looped");
  }
  if (std::ranges::count(names, "phone-error") > 0 && are_single_words(set.references)) {
    listener.warn(
        "no reference has a space, so phone-error takes each for one phone; use edit-distance");
  }
  const auto finds_words = [](const std::string& name) {
    return name.starts_with("bleu") || name == "rouge-l" || name == "cider";
  };
  if (std::ranges::any_of(names, finds_words)) {
    advise_on_tokenizer(set, settings.evaluation.metric_options.tokenize, listener);
  }

  advise_on_baseline(set, listener);

  std::vector<MetricResult> results;
  results.reserve(metrics.size());
  for (const auto& metric : metrics) results.push_back(evaluate(set, *metric, settings.evaluation));
  return results;
}

void run_evaluate(const Options& options, Listener& listener) {
  auto settings = parse_settings<EvaluateSettings>(options);
  settings->reconcile(settings);
  const std::vector<MetricResult> results = read_and_evaluate(*settings, listener);
  listener.write(settings->format == ResultFormat::json ? results_as_json(results)
                                                        : results_as_text(results));
}

}  // namespace

const Command kEvaluateCommand{"evaluate",
                               "Compare output with references by BLEU, chrF and others",
                               "regard evaluate --input output.de --reference test.de",
                               describe_settings<EvaluateSettings>, run_evaluate};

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
