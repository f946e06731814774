#include "api/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "api/job.h"
#include "api/metric_list.h"
#include "api/pictures.h"
#include "api/summary.h"
#include "base/config_file.h"
#include "base/fail.h"
#include "base/task_progress.h"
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
  int max_sentences = 0;
  TableSettings reading;
  PictureSettings pictures;
  PictureChoice choice;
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
    const bool has_text = !input.empty() || !source.empty() || !pictures.folder.empty();
    require(models.empty() || has_text, "the text to translate", "--input PAIRS or --source FILE");
    require(!models.empty() || !has_text, "the model to translate with", "--model FILE");
    if (!input.empty() && !source.empty()) refuse("--input has the sources; leave out --source");
    require(!input.empty() || metrics.empty(), "the right answers to score against",
            "--input PAIRS");
  }
};

// Each picture once, with all its captions.
void read_picture_names(Report& report, const ReportSettings& settings, const ModelData& model,
                        Listener& listener) {
  require(!settings.pictures.folder.empty(), "the pictures' folder", "--images FOLDER");
  const TableOptions& options = settings.reading.table;
  if (settings.input.empty()) {
    const std::string& list = settings.source.empty() ? settings.choice.list : settings.source;
    report.sources = list.empty() ? with_folders_opened(std::array<std::string, 1>{"."},
                                                        settings.pictures.folder, false, listener)
                                  : read_image_list(list, options.text);
    return;
  }
  CaptionFile file = read_named_captions(settings.input, options);
  settings.choice.apply(file, settings.input.front(), options.text);
  for (const std::string& warning : file.warnings) listener.warn(warning);
  std::vector<std::string> names;
  std::vector<std::string> texts;
  for (const Caption& caption : file.captions) {
    names.push_back(caption.image);
    texts.push_back(model.training.value("plain-captions") == "true" ? plain_caption(caption.text)
                                                                     : caption.text);
  }
  Alternatives grouped = group_by_source(names, texts);
  report.sources = std::move(grouped.sources);
  report.references = std::move(grouped.references);
}

// Leaves out those that cannot be read.
void add_previews(Report& report, const ReportSettings& settings, Listener& listener) {
  constexpr int kLongestSide = 320;
  std::vector<ImageLibrary::Preview> previews(report.sources.size());
  image_library();
  PictureReader reader(nullptr, {settings.pictures.folder}, settings.machine, listener);
  reader.for_each(report.sources, [&](int i, int /*worker*/) {
    previews[i] = preview_picture(
        std::filesystem::path(settings.pictures.folder) / report.sources[i], kLongestSide);
  });
  const std::vector<std::string> names = std::exchange(report.sources, {});
  const References references = std::exchange(report.references, {});
  for (size_t i = 0; i < names.size(); ++i) {
    if (previews[i].address.empty()) continue;
    report.sources.push_back(names[i]);
    report.pictures.push_back(std::move(previews[i]));
    if (!references.empty()) report.references.push_back(references[i]);
  }
  if (report.sources.empty()) refuse("{}; check --images", reader.losses());
  if (!reader.losses().empty()) listener.warn(reader.losses());
}

// A table's rows with one source become one sentence with several references.
void read_sentences(Report& report, const ReportSettings& settings, const ModelData& model,
                    Listener& listener) {
  const TableOptions options = settings.reading.for_model(model);
  if (model.settings.sees()) {
    read_picture_names(report, settings, model, listener);
  } else if (settings.pictures.is_given()) {
    refuse("{} reads text; leave out --images", settings.models.front());
  } else if (settings.input.empty()) {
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
  const std::string name = !settings.input.empty()    ? settings.input.front()
                           : !settings.source.empty() ? settings.source
                                                      : settings.pictures.folder;
  if (report.sources.empty()) refuse("{} is empty; it needs a sentence to report on", name);
  const auto most = static_cast<size_t>(settings.max_sentences > 0 ? settings.max_sentences
                                        : model.settings.sees()    ? 1000
                                                                   : 10'000);
  if (report.sources.size() <= most) return;
  listener.warn(fmt::format(
      "{} has {}, and the report only the first {}; raise --max-sentences", name,
      counted(report.sources.size(), model.settings.sees() ? "picture" : "sentence"), most));
  report.sources.resize(most);
  report.references.resize(std::min(most, report.references.size()));
}

void choose_metrics(Report& report, ReportSettings settings, const Options& chosen,
                    const ModelData& model) {
  if (report.references.empty()) return;
  const std::string validated = model.training.value("valid-metric");
  if (settings.metrics.empty()) {
    settings.metrics = model.settings.sees()          ? "bleu-1,bleu-4,rouge-l,cider"
                       : validated == "accuracy"      ? "accuracy,edit-distance"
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
    for (const auto& references : report.references) report.metrics.back()->expect(references);
  }
}

// A file's name without its ending, unless another has that too.
std::string short_name(const std::string& path, std::span<const std::string> all) {
  const auto stem = [](const std::string& file) {
    return std::filesystem::path(file).stem().string();
  };
  return std::ranges::count(all, stem(path), stem) > 1 ? path : stem(path);
}

Report::System translate_with(const ModelData& model, const std::string& name, const Report& report,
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
  std::optional<PictureReader> pictures;
  if (model.settings.sees()) pictures.emplace(model, settings.pictures, settings.machine, listener);
  Grids grids;
  translator.look_in(grids);
  const size_t together = pictures ? pictures->group_size() : 1024;
  const TaskProgress progress(listener, pictures ? "pictures" : "sentences");
  size_t cut = 0;
  for (size_t first = 0; first < report.sources.size(); first += together) {
    const auto sources =
        std::span(report.sources).subspan(first, std::min(together, report.sources.size() - first));
    if (pictures) grids = pictures->read(sources);
    for (const Translation& found : translator(sources)) {
      const Hypothesis& best = found.hypotheses.front();
      Report::Result& result =
          system.results.emplace_back(Report::Result{best.text, best.log_probability});
      if (attends) result.figure.emplace(found, translator);
      cut += found.input_was_cut ? 1 : 0;
    }
    progress.report(std::ssize(system.results), std::ssize(report.sources));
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
  inputs.insert(inputs.end(), {settings.source, settings.choice.list, settings.pictures.folder});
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
  std::vector<ModelData> models;
  models.reserve(settings.models.size());
  for (const std::string& path : settings.models) models.push_back(load_model(path, backend));
  if (!models.empty()) {
    const auto sees = [](const ModelData& model) { return model.settings.sees(); };
    if (std::ranges::count_if(models, sees) % std::ssize(models) != 0) {
      refuse("some of these models read pictures and some read text; make a report for each kind");
    }
    read_sentences(report, settings, models.front(), listener);
    if (models.front().settings.sees()) {
      settings.pictures.check_output(settings.output, report.sources);
      add_previews(report, settings, listener);
    }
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
