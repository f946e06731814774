#include "commands/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "align/alignment.h"
#include "base/fail.h"
#include "base/task_progress.h"
#include "base/wording.h"
#include "commands/common/outputs.h"
#include "commands/report/report_sources.h"
#include "metrics/advice.h"
#include "metrics/metric_list.h"
#include "model_file/summary.h"
#include "report/report.h"
#include "settings/config_file.h"

namespace regard {
namespace {

void choose_metrics(Report& report, ReportSettings settings, const Options& chosen,
                    const ModelFile& model) {
  if (report.references.empty()) return;
  const std::string validated = model.training.value("valid-metric");
  if (settings.metrics.empty()) {
    settings.metrics = model.settings.is_image_model() ? "bleu-1,bleu-4,rouge-l,cider"
                       : validated == "accuracy"       ? "accuracy,edit-distance"
                       : validated.ends_with("error")  ? "word-error,phone-error"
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

Report::System translate_with(const ModelFile& model, const std::string& name, const Report& report,
                              const Options& chosen, Backend& backend, Listener& listener) {
  const auto settings =
      read_settings(chosen, ReportSettings{.search = read_settings<SearchDefaults>(model.search)});
  const bool attends = model.settings.attends();
  Translator translator(backend, {&model},
                        {.model = settings.search,
                         .replace_unknown = settings.replace_unknown && attends,
                         .alignment_offset = settings.offset,
                         .attention_weights = attends});
  Report::System system{name, summarize(model), offset_for(*model.network, settings.offset)};
  std::optional<PictureReader> pictures;
  if (model.settings.is_image_model())
    pictures.emplace(model, settings.pictures, settings.machine, listener);
  FeatureMaps grids;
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
  std::vector<ModelFile> models;
  models.reserve(settings.models.size());
  for (const std::string& path : settings.models) models.push_back(load_model(path, backend));
  if (!models.empty()) {
    const auto sees = [](const ModelFile& model) { return model.settings.is_image_model(); };
    if (std::ranges::count_if(models, sees) % std::ssize(models) != 0) {
      refuse("some of these models read pictures and some read text; make a report for each kind");
    }
    read_report_sources(report, settings, models.front(), listener);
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
