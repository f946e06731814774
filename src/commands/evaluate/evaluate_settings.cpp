#include "commands/evaluate/evaluate_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include <array>
#include "base/fail.h"
#include "metrics/advice.h"

namespace regard {

void EvaluateSettings::declare(SettingList& list) {
  list.group("Files");
  list.add("input", files.output.name, "FILE",
           "The output to score, a sentence a line; - is standard input");
  list.add("reference", reference_paths, "FILE",
           "Right answers: a table, or a file of lines for each alternative");
  list.add("source", files.source.name, "FILE",
           "The text that was translated, for --by-length, word-error and phone-error");
  list.add("format", format, {"text", "json"}, "How to print the scores");
  list.add("output-column", files.output_column, "COLUMN",
           "Read the output, and any baseline, from this column of a table");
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
  machine.declare(list);
}

void EvaluateSettings::reconcile(const SettingList& list) {
  if (files.references.empty()) {
    for (const std::string& path : reference_paths) files.references.push_back({path});
  }
  MetricTokenizer& tokenize = evaluation.metric_options.tokenize;
  if (!list.is_given(tokenize) && is_chinese(reading.table.target_language))
    tokenize = MetricTokenizer::zh;
  if (captions && !list.is_given(metrics)) metrics = "bleu-1,bleu-2,bleu-3,bleu-4,rouge-l,cider";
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

}  // namespace regard
