#include "api/evaluate.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <sstream>
#include <utility>

#include "api/evaluate_results.h"
#include "api/job.h"
#include "base/config_file.h"
#include "base/fail.h"
#include "base/line_reader.h"
#include "base/settings.h"
#include "metrics/advice.h"
#include "metrics/bootstrap.h"
#include "metrics/by_length.h"
#include "metrics/metric.h"

namespace regard {
namespace {

enum class ResultFormat { text, json };

struct EvaluateSettings {
  std::string input = "-";
  std::vector<std::string> references;
  std::string encoding = "utf-8";
  ResultFormat format = ResultFormat::text;
  std::string config;

  std::string metrics = "bleu,chrf";
  MetricOptions metric_options;

  bool confidence = false;
  std::string baseline;
  int resamples = Resampling{}.count;
  int seed = Resampling{}.seed;

  bool by_length = false;
  std::string source;
  int length_step = 10;
  IdleMachineSettings machine;

  bool needs_bootstrap() const { return confidence || !baseline.empty(); }

  void declare(SettingList& list) {
    list.group("Files");
    list.add("input", input, "FILE", "The output to score, a sentence a line; - is standard input");
    list.add("reference", references, "FILE", "Right answers: one file for each alternative");
    list.add("encoding", encoding, "NAME", "The encoding of the text files");
    list.add("format", format, {"text", "json"}, "How to print the scores");
    list.add("config", config, "FILE", "Read settings from a TOML file; flags beat it");

    list.group("Metrics");
    list.add("metrics", metrics, "NAME,...",
             fmt::format("Any of {}", fmt::join(metric_names(), ", ")));
    list.add("tokenize", metric_options.tokenize, {"13a", "intl", "char", "zh", "none"},
             "How BLEU finds words, as in sacreBLEU");
    list.add("lowercase", metric_options.lowercase, "Ignore case in BLEU and accuracy");
    list.add("chrf-lowercase", metric_options.chrf_lowercase, "Ignore case in chrF and chrF++");
    list.add("chrf-smoothing", metric_options.chrf_smoothing,
             {"auto", "effective-order", "epsilon"},
             "auto is effective-order for chrF and epsilon for chrF++");

    list.group("Significance");
    list.add("confidence", confidence, "Give each score a 95% bootstrap interval");
    list.add("baseline", baseline, "FILE", "Another output, to compare with by paired bootstrap");
    list.add("resamples", resamples, {1, 1'000'000}, "How many test sets the bootstrap draws");
    list.add("seed", seed, {0, std::numeric_limits<int>::max()}, "The seed of those draws");

    list.group("Sentence length");
    list.add("by-length", by_length, "Also score the sentences in groups, by source length");
    list.add("source", source, "FILE", "The text that was translated, for --by-length");
    list.add("length-step", length_step, {1, 1'000'000}, "The width of each group, in words");
    machine.declare(list);
  }
};

void check_files_named(const EvaluateSettings& settings, Listener& listener) {
  if (settings.references.empty()) {
    refuse("there is nothing to score against; name the right answers with --reference FILE");
  }
  if (settings.by_length && settings.source.empty()) {
    refuse("--by-length counts source words; name the text that was translated with --source FILE");
  }
  if (!settings.by_length && !settings.source.empty()) {
    listener.warn("--source is not used; add --by-length to score by source length");
  }
  std::vector<std::string> paths = settings.references;
  paths.insert(paths.end(), {settings.input, settings.baseline, settings.source});
  if (std::ranges::count(paths, "-") > 1) {
    refuse(
        "standard input can stand for only one file; name the output with --input FILE, and "
        "give - at most once");
  }
}

// The names in a comma-separated list, each once.
std::vector<std::string> listed_metrics(std::string list) {
  std::ranges::replace(list, ',', ' ');
  std::istringstream words(list);
  std::vector<std::string> names;
  for (std::string name; words >> name;) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  if (names.empty()) {
    refuse("--metrics names no metric; choose from {}", fmt::join(metric_names(), ", "));
  }
  return names;
}

// Reads files that must all have as many lines as the first.
class AlignedFiles {
 public:
  AlignedFiles(const std::string& encoding, Listener& listener)
      : options_{.encoding = encoding, .keep_byte_order_mark = true}, listener_(listener) {}

  std::vector<std::string> read(const std::string& path) {
    std::vector<std::string> lines = read_lines(path, options_);
    const std::string name = name_of(path);
    if (lines.empty()) refuse("{} is empty; it needs a line for each sentence", name);
    if (line_count_ == 0) {
      first_name_ = name;
      line_count_ = lines.size();
    } else if (lines.size() != line_count_) {
      refuse("{} has {} {} but {} has {}; line n of each must belong to the same sentence", name,
             lines.size(), lines.size() == 1 ? "line" : "lines", first_name_, line_count_);
    }
    return lines;
  }

  // As `read`, for text whose every character counts in the score.
  std::vector<std::string> read_scored(const std::string& path) {
    std::vector<std::string> lines = read(path);
    if (lines.front().starts_with("\xEF\xBB\xBF")) {
      listener_.warn(fmt::format(
          "{} starts with a byte-order mark, which is scored as part of line 1, as sacreBLEU "
          "does; save the file without it",
          name_of(path)));
    }
    return lines;
  }

 private:
  static std::string name_of(const std::string& path) {
    return path == "-" ? "standard input" : path;
  }

  ReadOptions options_;
  Listener& listener_;
  std::string first_name_;
  size_t line_count_ = 0;
};

struct TestSet {
  References references;
  std::vector<LengthBucket> buckets;  // empty without --by-length
  std::vector<std::string> baseline;  // empty without --baseline
  std::vector<std::string> output;
};

// The output comes last: it may be a slow pipe, and a fault in another file should not wait on it.
TestSet read_test_set(const EvaluateSettings& settings, Listener& listener) {
  AlignedFiles files(settings.encoding, listener);
  TestSet set;
  for (const std::string& path : settings.references) {
    std::vector<std::string> lines = files.read_scored(path);
    set.references.resize(lines.size());
    for (size_t i = 0; i < lines.size(); ++i) set.references[i].push_back(std::move(lines[i]));
  }
  if (settings.by_length) {
    set.buckets = bucket_by_length(files.read(settings.source), settings.length_step);
  }
  if (!settings.baseline.empty()) set.baseline = files.read_scored(settings.baseline);
  set.output = files.read_scored(settings.input);
  return set;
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

std::string full_signature(const Metric& metric, const EvaluateSettings& settings) {
  std::string signature = metric.signature(settings.references.size());
  signature += "|version:regard-" REGARD_VERSION;
  if (settings.needs_bootstrap()) {
    // sacreBLEU puts these after the first field.
    signature.insert(signature.find('|'),
                     fmt::format("|bs:{}|seed:{}", settings.resamples, settings.seed));
  }
  return signature;
}

MetricResult evaluate(const Metric& metric, const TestSet& set, const EvaluateSettings& settings) {
  const std::vector<Statistics> output = sentence_statistics(metric, set.output, set.references);
  std::vector<Statistics> baseline;
  if (!set.baseline.empty()) baseline = sentence_statistics(metric, set.baseline, set.references);

  MetricResult result{.name = metric.name(),
                      .signature = full_signature(metric, settings),
                      .details = metric.details(sum_statistics(output)),
                      .overall = measure(metric, output, baseline, settings)};
  for (const LengthBucket& bucket : set.buckets) {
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
  const auto settings = read_settings<EvaluateSettings>(with_config(options));
  check_files_named(settings, listener);
  const std::vector<std::string> names = listed_metrics(settings.metrics);
  std::vector<std::unique_ptr<Metric>> metrics;
  metrics.reserve(names.size());
  for (const std::string& name : names)
    metrics.push_back(make_metric(name, settings.metric_options));

  const TestSet set = read_test_set(settings, listener);
  if (std::ranges::find(names, "bleu") != names.end()) {
    advise_on_tokenizer(set, settings.metric_options.tokenize, listener);
  }

  std::vector<MetricResult> results;
  results.reserve(metrics.size());
  for (const auto& metric : metrics) results.push_back(evaluate(*metric, set, settings));
  listener.write(settings.format == ResultFormat::json ? results_as_json(results)
                                                       : results_as_text(results));
}

}  // namespace regard
