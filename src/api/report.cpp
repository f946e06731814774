#include "api/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "api/job.h"
#include "api/metric_list.h"
#include "api/summary.h"
#include "base/config_file.h"
#include "base/fail.h"
#include "metrics/advice.h"
#include "metrics/alternatives.h"
#include "report/report.h"
#include "search/alignment.h"
#include "tables/text_corpus.h"
#include "tables/wording.h"

namespace regard {
namespace {

struct ReportSettings {
  std::vector<std::string> models, input, logs;
  std::string source, title;
  std::string output = "-";
  int max_sentences = 10'000;
  TableSettings reading;
  std::string metrics;
  MetricOptions metric_options;
  ModelSearch search;
  bool replace_unknown = false;
  AlignmentOffset offset = AlignmentOffset::automatic;
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", models, "FILE", "The model, or several to set side by side");
    list.add("input", input, "PAIRS", "Sources with their right answers");
    list.add("source", source, "FILE", "Lines to translate, where there are no right answers");
    list.add("log", logs, "FILE", "Logs of `train`, for learning curves");
    list.add("output", output, "FILE", "The page to write, by convention NAME.html");
    list.add("title", title, "TEXT", "The page's heading; by default the input's name");
    list.add("max-sentences", max_sentences, {1, 100'000}, "Those after so many are left out");
    reading.declare(list);
    reading.declare_languages(list);
    list.group("Metrics");
    list.add("metrics", metrics, "NAME,...",
             "As in `evaluate`; by default bleu,chrf, or what suits a model of words");
    list.add(
        "tokenize", metric_options.tokenize, {"13a", "intl", "char", "zh", "none"},
        "How BLEU finds words; by default as the first model was validated, or zh for Chinese");
    list.add("lowercase", metric_options.lowercase, "Ignore case in all but chrF and TER");
    search.declare(list);
    list.add("replace-unknown", replace_unknown,
             "Replace <unk> by the source word it is aligned to");
    declare_alignment_offset(list, offset);
    machine.declare(list);
  }

  void check() const {
    require(!models.empty() || !logs.empty(), "a model", "--model FILE, or a log with --log FILE");
    const bool has_text = !input.empty() || !source.empty();
    require(models.empty() || has_text, "the text to translate", "--input PAIRS or --source FILE");
    require(!models.empty() || !has_text, "the model to translate with", "--model FILE");
    if (!input.empty() && !source.empty()) refuse("--input has the sources; leave out --source");
    require(!input.empty() || metrics.empty(), "the right answers to score against",
            "--input PAIRS");
  }
};

// A table's rows with one source become one sentence with several references.
void read_sentences(Report& report, const ReportSettings& settings, const Model& model,
                    Listener& listener) {
  const TableOptions options = settings.reading.for_model(model);
  if (settings.input.empty()) {
    report.sources = read_lines(settings.source, options.text);
  } else {
    const TextCorpus pairs = TextCorpus::read({settings.input}, options);
    for (const std::string& note : pairs.notes()) listener.note(note);
    for (const std::string& warning : pairs.warnings()) listener.warn(warning);
    for (size_t i = 0; i < pairs.size(); ++i) {
      report.sources.emplace_back(pairs.source(i));
      report.references.push_back({std::string(pairs.target(i))});
    }
    if (pairs.has_alternatives()) {
      Alternatives grouped = group_by_source(report.sources, report.references);
      report.sources = std::move(grouped.sources);
      report.references = std::move(grouped.references);
    }
  }
  const std::string& name = settings.input.empty() ? settings.source : settings.input.front();
  if (report.sources.empty()) refuse("{} is empty; it needs a sentence to report on", name);
  const auto most = static_cast<size_t>(settings.max_sentences);
  if (report.sources.size() <= most) return;
  listener.warn(
      fmt::format("{} has {} sentences, and the report only the first {}; raise --max-sentences",
                  name, report.sources.size(), most));
  report.sources.resize(most);
  report.references.resize(std::min(most, report.references.size()));
}

void choose_metrics(Report& report, ReportSettings settings, const Options& chosen,
                    const Model& model) {
  if (report.references.empty()) return;
  const std::string validated = model.training.value("valid-metric");
  if (settings.metrics.empty()) {
    settings.metrics = validated == "accuracy"        ? "accuracy,edit-distance"
                       : validated.ends_with("error") ? "word-error,phone-error"
                                                      : "bleu,chrf";
  }
  MetricTokenizer& tokenize = settings.metric_options.tokenize;
  if (!chosen.contains("tokenize")) {
    tokenize = read_settings<ReportSettings>({{"tokenize", model.training.value("valid-tokenize")}})
                   .metric_options.tokenize;
    if (splits_chinese_badly(tokenize, report.references)) tokenize = MetricTokenizer::zh;
  }
  for (const std::string& name : listed_metrics(settings.metrics)) {
    if (name == "aer")
      refuse("a report scores text, not links; for aer use `align` and `evaluate`");
    report.metrics.push_back(make_metric(name, settings.metric_options));
  }
}

// A file's name without its ending, unless another has that too.
std::string short_name(const std::string& path, std::span<const std::string> all) {
  const auto stem = [](const std::string& file) {
    return std::filesystem::path(file).stem().string();
  };
  return std::ranges::count(all, stem(path), stem) > 1 ? path : stem(path);
}

Report::System translate_with(const Model& model, const std::string& name, const Report& report,
                              const Options& chosen, Backend& backend, Listener& listener) {
  const auto settings =
      read_settings(chosen, ReportSettings{.search = read_settings<ModelSearch>(model.search)});
  const bool attends = model.settings.attends();
  Translator translator(backend, {&model},
                        {.model = settings.search,
                         .replace_unknown = settings.replace_unknown && attends,
                         .alignment_offset = settings.offset,
                         .attention_weights = attends});
  Report::System system{name, summarize(model), offset_for(*model.network, settings.offset)};
  constexpr size_t kTogether = 1024;
  size_t cut = 0;
  for (size_t first = 0; first < report.sources.size(); first += kTogether) {
    const size_t count = std::min(kTogether, report.sources.size() - first);
    for (const Translation& found : translator(std::span(report.sources).subspan(first, count))) {
      const Output& best = found.outputs.front();
      Report::Result& result =
          system.results.emplace_back(Report::Result{best.text, best.log_probability});
      if (attends) result.figure.emplace(found, translator);
      cut += found.input_was_cut ? 1 : 0;
    }
  }
  if (cut > 0) {
    listener.warn(fmt::format("{} read only the start of {}; raise --max-input-length from {}",
                              name, counted(cut, "sentence"), settings.search.max_input_length));
  }
  return system;
}

}  // namespace

std::vector<OptionInfo> report_options() { return describe_settings<ReportSettings>(); }

void run_report(const Options& options, Listener& listener) {
  const Options chosen = with_config(options);
  const auto settings = read_settings<ReportSettings>(chosen);
  settings.check();
  require(chosen.contains("output"), "the page to write", "--output FILE.html");
  std::vector<std::string> inputs = settings.input;
  inputs.push_back(settings.source);
  inputs.insert(inputs.end(), settings.logs.begin(), settings.logs.end());
  std::erase(inputs, "");
  Report report{.title = settings.title.empty()
                             ? std::filesystem::path(inputs.front()).filename().string()
                             : settings.title};
  inputs.insert(inputs.end(), settings.models.begin(), settings.models.end());
  inputs.push_back(config_path(options));
  Results results(settings.output, inputs, listener);

  for (const std::string& path : settings.logs) {
    report.logs.emplace_back(read_training_curves(path)).name = short_name(path, settings.logs);
  }
  Backend backend = settings.machine.make_backend();
  std::vector<Model> models;
  models.reserve(settings.models.size());
  for (const std::string& path : settings.models) models.push_back(load_model(path, backend));
  if (!models.empty()) {
    read_sentences(report, settings, models.front(), listener);
    choose_metrics(report, settings, chosen, models.front());
  }
  for (size_t m = 0; m < models.size(); ++m) {
    const std::string name = short_name(settings.models[m], settings.models);
    report.systems.push_back(translate_with(models[m], name, report, chosen, backend, listener));
  }
  results.write(as_page(report));
  results.commit();
  if (settings.output != "-") listener.note(fmt::format("Open {} in a browser.", settings.output));
  report_profile(backend, listener);
}

}  // namespace regard
