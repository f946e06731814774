#include "api/evaluate.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "api/caption_set.h"
#include "api/evaluate_results.h"
#include "api/job.h"
#include "api/link_set.h"
#include "api/metric_list.h"
#include "api/pictures.h"
#include "api/test_set.h"
#include "base/config_file.h"
#include "base/fail.h"
#include "base/settings.h"
#include "metrics/advice.h"
#include "metrics/bootstrap.h"
#include "metrics/by_length.h"
#include "metrics/metric.h"
#include "regard/version.h"

namespace regard {
namespace {

enum class ResultFormat { text, json };

struct EvaluateSettings {
  TestFiles files;
  TableSettings reading;
  ResultFormat format = ResultFormat::text;

  std::string metrics = "bleu,chrf";
  MetricOptions metric_options;
  bool captions = false;
  bool plain_captions = true;
  LinkOrigin links_from = LinkOrigin::automatic;

  bool confidence = false;
  int resamples = Resampling{}.count;
  int seed = Resampling{}.seed;

  bool by_length = false;
  int length_step = 10;
  IdleMachineSettings machine;

  bool needs_bootstrap() const { return confidence || !files.baseline.empty(); }

  void declare(SettingList& list) {
    list.group("Files");
    list.add("input", files.output, "FILE",
             "The output to score, a sentence a line; - is standard input");
    list.add("reference", files.references, "FILE",
             "Right answers: a table, or a file of lines for each alternative");
    list.add("source", files.source, "FILE",
             "The text that was translated, for --by-length, word-error and phone-error");
    list.add("format", format, {"text", "json"}, "How to print the scores");
    list.add("output-column", files.output_column, "COLUMN",
             "Read the output, and any baseline, from this column of a table");
    reading.declare(list);
    reading.declare_languages(list);

    list.group("Metrics");
    list.add("metrics", metrics, "NAME,...",
             fmt::format("Any of {}", fmt::join(metric_names(), ", ")));
    list.add("tokenize", metric_options.tokenize, {"13a", "intl", "char", "zh", "none"},
             "How BLEU finds words, as in sacreBLEU");
    list.add("lowercase", metric_options.lowercase, "Ignore case in all but chrF and TER");
    list.add("chrf-lowercase", metric_options.chrf_lowercase, "Ignore case in chrF and chrF++");
    list.add("chrf-smoothing", metric_options.chrf_smoothing,
             {"auto", "effective-order", "epsilon"},
             "auto is effective-order for chrF and epsilon for chrF++");
    list.add("ter-case-sensitive", metric_options.ter_case_sensitive, "Heed case in TER");
    declare_link_origin(list, links_from, "the reference for aer");

    list.add("brevity-penalty", metric_options.brevity_penalty, "Lower the BLEU of a short output");

    list.group("Pictures");
    list.add("captions", captions, "Read files of captions, and match them by their pictures");
    declare_plain_captions(list, plain_captions);

    list.group("Significance");
    list.add("confidence", confidence, "Give each score a 95% bootstrap interval");
    list.add("baseline", files.baseline, "FILE",
             "Another output, to compare with by paired bootstrap");
    list.add("resamples", resamples, {1, 1'000'000}, "How many test sets the bootstrap draws");
    list.add("seed", seed, {0, std::numeric_limits<int>::max()}, "The seed of those draws");

    list.group("Sentence length");
    list.add("by-length", by_length, "Also score the sentences in groups, by source length");
    list.add("length-step", length_step, {1, 1'000'000}, "The width of each group, in words");
    machine.declare(list);
  }
};

void check_files_named(const EvaluateSettings& settings) {
  const TestFiles& files = settings.files;
  if (files.references.empty()) {
    refuse("there is nothing to score against; name the right answers with --reference FILE");
  }
  if (settings.by_length && settings.captions)
    refuse("a picture has no length; leave out --by-length");
  if (settings.by_length && !files.has_sources(settings.reading.table)) {
    refuse("--by-length counts source words; name the text that was translated with --source FILE");
  }
  std::vector<std::string> paths = files.references;
  paths.insert(paths.end(), {files.output, files.baseline, files.source});
  if (std::ranges::count(paths, "-") > 1) {
    refuse(
        "standard input can stand for only one file; name the output with --input FILE, and "
        "give - at most once");
  }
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
  }
}

Measurement measure(const Metric& metric, std::span<const Statistics> output,
                    std::span<const Statistics> baseline, const EvaluateSettings& settings) {
  if (!settings.needs_bootstrap()) return {.output = {metric.score(sum_statistics(output))}};

  const Resampling resampling{settings.resamples, static_cast<uint64_t>(settings.seed)};
  const auto estimate = [&](const Bootstrap& scores) {
    return settings.confidence ? Estimate{scores.score, confidence_interval(scores)}
                               : Estimate{scores.score};
  };
  const Bootstrap ours = bootstrap(metric, output, resampling);
  if (baseline.empty()) return {estimate(ours)};
  const Bootstrap theirs = bootstrap(metric, baseline, resampling);
  return {estimate(ours), BaselineComparison{.baseline = estimate(theirs),
                                             .difference = ours.score - theirs.score,
                                             .p_value = paired_p_value(ours, theirs)}};
}

std::string full_signature(const Metric& metric, std::span<const TestSet::Item> items,
                           const EvaluateSettings& settings) {
  const auto [fewest, most] = std::ranges::minmax(
      items, {}, [](const TestSet::Item& item) { return item.references.size(); });
  std::string signature = metric.signature(most.references.size());
  if (fewest.references.size() != most.references.size()) {
    signature.replace(0, signature.find('|'), "nrefs:var");  // as sacreBLEU has it
  }
  if (settings.captions && settings.plain_captions) signature += "|captions:plain";
  signature += fmt::format("|version:regard-{}", version());
  if (settings.needs_bootstrap()) {
    // sacreBLEU puts these after the first field.
    signature.insert(signature.find('|'),
                     fmt::format("|bs:{}|seed:{}", settings.resamples, settings.seed));
  }
  return signature;
}

std::vector<Statistics> statistics_of(const Metric& metric, std::span<const std::string> outputs,
                                      std::span<const TestSet::Item> items) {
  if (outputs.empty()) return {};
  std::vector<Statistics> statistics;
  statistics.reserve(items.size());
  for (const auto& [row, references] : items) {
    try {
      statistics.push_back(metric.statistics(outputs[row], references));
    } catch (const InputError& error) {
      refuse("{} of sentence {}: {}", metric.name(), row + 1, error.what());
    }
  }
  return statistics;
}

std::vector<LengthBucket> length_buckets(const TestSet& set, std::span<const TestSet::Item> items,
                                         const EvaluateSettings& settings) {
  if (!settings.by_length) return {};
  std::vector<std::string> sources;
  sources.reserve(items.size());
  for (const TestSet::Item& item : items) sources.push_back(set.sources[item.row]);
  return bucket_by_length(sources, settings.length_step);
}

MetricResult evaluate(Metric& metric, const TestSet& set, const EvaluateSettings& settings) {
  const std::vector<TestSet::Item> items = set.items_for(metric);
  for (const TestSet::Item& item : items) metric.expect(item.references);
  const std::vector<Statistics> output = statistics_of(metric, set.output, items);
  const std::vector<Statistics> baseline = statistics_of(metric, set.baseline, items);

  MetricResult result{.name = metric.name(),
                      .signature = full_signature(metric, items, settings),
                      .details = metric.details(sum_statistics(output)),
                      .overall = measure(metric, output, baseline, settings)};
  for (const LengthBucket& bucket : length_buckets(set, items, settings)) {
    const Measurement measurement =
        measure(metric, bucket.select(output),
                baseline.empty() ? baseline : bucket.select(baseline), settings);
    result.by_length.push_back(
        {bucket.min_words, bucket.max_words, bucket.sentences.size(), measurement});
  }
  return result;
}

}  // namespace

std::vector<OptionInfo> evaluate_options() { return describe_settings<EvaluateSettings>(); }

void run_evaluate(const Options& options, Listener& listener) {
  const Options chosen = with_config(options);
  auto settings = read_settings<EvaluateSettings>(chosen);
  if (settings.captions && !chosen.contains("metrics"))
    settings.metrics = "bleu-1,bleu-2,bleu-3,bleu-4,rouge-l,cider";
  if (chosen.contains("plain-captions") && !settings.captions)
    refuse("--plain-captions is for --captions; add that");
  check_files_named(settings);
  const std::vector<std::string> names = listed_metrics(settings.metrics);
  std::vector<std::unique_ptr<Metric>> metrics;
  metrics.reserve(names.size());
  for (const std::string& name : names)
    metrics.push_back(make_metric(name, settings.metric_options));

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
  if (!settings.files.source.empty() && !settings.by_length && !groups_sources) {
    listener.warn("--source is not used; it serves --by-length, word-error and phone-error");
  }
  const auto finds_words = [](const std::string& name) {
    return name.starts_with("bleu") || name == "rouge-l" || name == "cider";
  };
  if (std::ranges::any_of(names, finds_words)) {
    advise_on_tokenizer(set, settings.metric_options.tokenize, listener);
  }

  std::vector<MetricResult> results;
  results.reserve(metrics.size());
  for (const auto& metric : metrics) results.push_back(evaluate(*metric, set, settings));
  listener.write(settings.format == ResultFormat::json ? results_as_json(results)
                                                       : results_as_text(results));
}

}  // namespace regard
