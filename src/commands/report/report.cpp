#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/fail.h"
#include "base/task_progress.h"
#include "base/wording.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/outputs.h"
#include "commands/report/report_settings.h"
#include "engine/session.h"
#include "metrics/advice.h"
#include "metrics/evaluation/evaluation.h"
#include "model_file/summary.h"
#include "report/report.h"

namespace regard {
namespace {

void choose_metrics(Report& report, Layered<ReportSettings> parsed, const ModelFile& model) {
  if (report.references.empty()) return;
  ReportSettings& settings = *parsed;
  const std::string validated = model.training.value("valid-metric");
  if (settings.metrics.empty()) {
    settings.metrics = model.settings.is_image_model() ? "bleu-1,bleu-4,rouge-l,cider"
                       : validated == "accuracy"       ? "accuracy,edit-distance"
                       : validated.ends_with("error")  ? "word-error,phone-error"
                                                       : "bleu,chrf";
  }
  MetricTokenizer& tokenize = settings.metric_options.tokenize;
  if (!parsed.is_given(tokenize)) {
    parsed.apply({{"tokenize", model.training.value("valid-tokenize")}}, Origin::model);
    if (splits_chinese_badly(tokenize, report.references) ||
        (tokenize == MetricTokenizer::v13a && is_chinese(model.text.target_language)))
      tokenize = MetricTokenizer::zh;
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

Report::System translate_with(const Session& session, const std::string& name, const Report& report,
                              Layered<ReportSettings> settings, Listener& listener) {
  const ModelFile& model = session.model();
  SearchSettings& search = settings->search;
  settings.inherit(search.model, model.search);
  search.attention_weights = session.has_attention();
  search.replace_unknown = search.replace_unknown && session.has_attention();
  Report::System system{name, summarize(model),
                        offset_for(*model.network, search.alignment_offset)};
  std::optional<PictureReader> pictures;
  if (model.settings.is_image_model())
    pictures.emplace(model, settings->pictures, settings->machine, &listener);

  const size_t together = pictures ? pictures->group_size() : 1024;
  const TaskProgress progress(listener, pictures ? "pictures" : "sentences");
  size_t cut = 0;
  for (size_t first = 0; first < report.sources.size(); first += together) {
    const auto sources =
        std::span(report.sources).subspan(first, std::min(together, report.sources.size() - first));
    const auto features =
        pictures ? pictures->read(named_pictures(sources)) : std::vector<FeatureMap>();
    std::vector<Input> inputs = as_inputs(features);
    for (size_t i = 0; !pictures && i < sources.size(); ++i)
      inputs.push_back(Input::of_line(sources[i], model.tags != nullptr));
    for (const Translation& found : session.translate(inputs, search)) {
      const Hypothesis& best = found.value.hypotheses.front();
      system.outputs.push_back({best.text, best.log_probability, found.value.figure});
      cut += found.has(WarningCode::input_cut) ? 1 : 0;
    }
    progress.report(std::ssize(system.outputs), std::ssize(report.sources));
  }
  if (cut > 0) {
    listener.warn(fmt::format("{} read only the start of {}; raise --max-input-length from {}",
                              name, counted(cut, "sentence"), search.model.max_input_length));
  }
  return system;
}

void run_report(const Options& options, Listener& listener) {
  const auto parsed = parse_settings<ReportSettings>(options);
  const ReportSettings& settings = *parsed;
  settings.check();
  require(parsed.is_given(settings.output), "the page to write", "--output FILE.html");
  std::vector<std::string> inputs = settings.input;
  inputs.insert(inputs.end(), {settings.source, settings.choice.list, settings.pictures.folder});
  inputs.insert(inputs.end(), settings.logs.begin(), settings.logs.end());
  std::erase(inputs, "");
  Report report{.title = settings.title.empty()
                             ? std::filesystem::path(inputs.front()).filename().string()
                             : settings.title};
  inputs.insert(inputs.end(), settings.models.begin(), settings.models.end());
  inputs.push_back(settings.reading.config);
  Output output(settings.output, inputs, listener);

  for (const std::string& path : settings.logs) {
    report.logs.emplace_back(read_training_curves(path)).name = short_name(path, settings.logs);
  }
  std::vector<Session> sessions;
  for (const std::string& path : settings.models) {
    const Session& session = sessions.emplace_back(SafetensorsFile(path), settings.machine);
    if (session.model().settings.is_image_model() !=
        sessions[0].model().settings.is_image_model()) {
      refuse("some of these models read pictures and some read text; make a report for each kind");
    }
  }
  if (!sessions.empty()) {
    read_report_sources(report, settings, sessions.front().model(), listener);
    choose_metrics(report, parsed, sessions.front().model());
  }
  for (size_t m = 0; m < sessions.size(); ++m) {
    const std::string name = short_name(settings.models[m], settings.models);
    report.systems.push_back(translate_with(sessions[m], name, report, parsed, listener));
  }
  output.write(as_page(report));
  output.commit();
  if (settings.output != "-") listener.note(fmt::format("Open {} in a browser.", settings.output));
  for (const Session& session : sessions) session.report_profile(listener);
}

}  // namespace

const Command kReportCommand{
    "report", "Write a web page that shows attention, scores and learning curves",
    "regard report --model en-de.regard --input test.en test.de --output report.html",
    describe_settings<ReportSettings>, run_report};

}  // namespace regard
