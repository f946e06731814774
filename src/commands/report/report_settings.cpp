#include "commands/report/report_settings.h"

#include "base/fail.h"

namespace regard {

void ReportSettings::declare(SettingList& list) {
  list.group("Files");
  list.add("model", models, "FILE", "The model, or several to set side by side");
  list.add("input", input, "PAIRS", "Sources with their right answers");
  list.add("source", source, "FILE", "Lines to translate, where there are no right answers");
  list.add("log", logs, "FILE", "Logs of `train`, for learning curves");
  list.add("output", output, "FILE", "The page to write, by convention NAME.html");
  list.add("title", title, "TEXT", "The page's heading; by default the input's name");
  list.add("max-sentences", max_sentences, {1, 100'000},
           "Those after so many are left out; by default 10,000, or 1,000 pictures");
  reading.declare(list);
  reading.declare_languages(list);
  list.group("Pictures");
  pictures.declare(list);
  choice.declare(list);
  list.group("Metrics");
  list.add("metrics", metrics, "NAME,...",
           "As in `evaluate`; by default bleu,chrf, or what suits a model of words");
  list.add("tokenize", metric_options.tokenize, {"13a", "intl", "char", "zh", "none"},
           "How BLEU finds words; by default as the first model was validated, or zh for Chinese");
  list.add("lowercase", metric_options.lowercase, "Ignore case in all but chrF and TER");
  search.declare(list);
  machine.declare(list);
}

void ReportSettings::check() const {
  require(!models.empty() || !logs.empty(), "a model", "--model FILE, or a log with --log FILE");
  const bool has_text = !input.empty() || !source.empty() || !pictures.folder.empty();
  require(models.empty() || has_text, "the text to translate", "--input PAIRS or --source FILE");
  require(!models.empty() || !has_text, "the model to translate with", "--model FILE");
  if (!input.empty() && !source.empty()) refuse("--input has the sources; leave out --source");
  require(!input.empty() || metrics.empty(), "the right answers to score against", "--input PAIRS");
}

}  // namespace regard
