#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "base/fail.h"
#include "base/task_progress.h"
#include "base/wording.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/outputs.h"
#include "data/text_corpus.h"
#include "engine/session.h"
#include "engine/term_files.h"
#include "metrics/advice.h"
#include "metrics/evaluation/evaluation.h"
#include "model_file/model_file.h"
#include "report/report.h"
#include "tables/table_settings.h"
#include "vision/pictures.h"

namespace regard {
namespace {

// Everything that `report` is told.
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
  SearchSettings search{.use = SearchUse::report};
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
    machine.declare(list);
    list.mark_common(models, input, source, logs, output, title, max_sentences,
                     reading.table.source_column, reading.table.target_column, metrics,
                     search.model.beam_size, machine.threads);
  }

  // Refuses a call that has nothing to show.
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
void read_picture_names(Report& report, const ReportSettings& settings, const ModelFile& model,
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
    texts.push_back(model.has_plain_captions ? plain_caption(caption.text) : caption.text);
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
  PictureReader reader(nullptr, {settings.pictures.folder}, settings.machine, &listener);
  reader.for_each(report.sources.size(), [&](int i, int /*worker*/) {
    previews[i] = preview_picture(
        (std::filesystem::path(settings.pictures.folder) / report.sources[i]).string(),
        kLongestSide);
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
void read_sentences(Report& report, const ReportSettings& settings, const ModelFile& model,
                    Listener& listener) {
  if (settings.pictures.is_given()) {
    refuse("{} reads text; leave out --images", settings.models.front());
  }
  const TableOptions options = table_options_for(model, settings.reading.table);
  if (settings.input.empty()) {
    report.sources = read_lines(settings.source, options.text);
    return;
  }
  const TextCorpus pairs = TextCorpus::read({settings.input}, options);
  pairs.messages().send_to(listener);
  for (size_t i = 0; i < pairs.size(); ++i) {
    report.sources.emplace_back(pairs.source(i));
    report.references.push_back({std::string(pairs.target(i))});
  }
  report.is_running_text = settings.input.size() == 1 && !pairs.has_alternatives();
  if (!pairs.has_alternatives()) return;
  Alternatives grouped = group_by_source(report.sources, report.references);
  report.rows.resize(grouped.sources.size());
  for (const size_t source : grouped.source_of_row) ++report.rows[source];
  report.sources = std::move(grouped.sources);
  report.references = std::move(grouped.references);
}

void keep_the_first(Report& report, const ReportSettings& settings, bool pictures,
                    Listener& listener) {
  const std::string name = !settings.input.empty()    ? settings.input.front()
                           : !settings.source.empty() ? settings.source
                                                      : settings.pictures.folder;
  if (report.sources.empty()) refuse("{} is empty; it needs a sentence to report on", name);
  const auto most = static_cast<size_t>(settings.max_sentences > 0 ? settings.max_sentences
                                        : pictures                 ? 1000
                                                                   : 10'000);
  if (report.sources.size() <= most) return;
  listener.warn(fmt::format("{} has {}, and the report only the first {}; raise --max-sentences",
                            name, counted(report.sources.size(), pictures ? "picture" : "sentence"),
                            most));
  report.sources.resize(most);
  report.rows.resize(std::min(most, report.rows.size()));
  report.references.resize(std::min(most, report.references.size()));
}

// Gives a report the sentences or pictures that `model` is to be shown, and any references.
void read_report_sources(Report& report, const ReportSettings& settings, const ModelFile& model,
                         Listener& listener) {
  const bool pictures = model.settings.is_image_model();
  (pictures ? read_picture_names : read_sentences)(report, settings, model, listener);
  keep_the_first(report, settings, pictures, listener);
  if (!pictures) return;
  settings.pictures.check_output(settings.output, report.sources);
  add_previews(report, settings, listener);
}

void choose_metrics(Report& report, Layered<ReportSettings> parsed, const ModelFile& model) {
  if (report.references.empty()) return;
  ReportSettings& settings = *parsed;
  const std::string validated = model.training.value("valid-metric");
  const bool are_chosen = settings.metrics.empty();
  if (are_chosen) {
    settings.metrics =
        model.settings.is_image_model() ? "bleu-1,bleu-4,rouge-l,cider" : usual_metrics(validated);
  }
  MetricTokenizer& tokenize = settings.metric_options.tokenize;
  if (!parsed.is_given(tokenize)) {
    parsed.apply({{"tokenize", model.training.value("valid-tokenize")}}, Origin::model);
    if (splits_chinese_badly(tokenize, report.references) ||
        (tokenize == MetricTokenizer::v13a && is_chinese(model.text.target_language)))
      tokenize = MetricTokenizer::zh;
  }
  if (are_chosen && settings.metrics == "bleu,chrf" && tokenize == MetricTokenizer::v13a &&
      are_single_words(report.references))
    settings.metrics = "chrf,accuracy";  // BLEU would be 0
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

// A sentence has thousands of weights in its heads, so only the first ones get them.
void add_heads(Report::System& system, const Session& session, const Report& report) {
  constexpr size_t kMostWeights = 2'000'000;
  system.has_heads = session.model().settings.has_heads();
  size_t left = kMostWeights;
  for (size_t i = 0; system.has_heads && i < system.outputs.size(); ++i) {
    Report::Output& output = system.outputs[i];
    const Input source = Input::of_line(report.sources[i], session.model().tags != nullptr);
    output.heads = session.heads({source, output.text}, left);
    for (const HeadMap& map : output.heads.maps)
      left -= map.rows.size() * map.rows.back().weights.size();
    if (left < kMostWeights / 10) break;
  }
}

Report::System translate_with(const Session& session, const std::string& name, const Report& report,
                              Layered<ReportSettings> settings, Listener& listener) {
  constexpr int kAnswersShown = 5;
  const ModelFile& model = session.model();
  SearchSettings& search = settings->search;
  settings.inherit(search.model, model.search);
  search.attention_weights = session.has_attention();
  search.replace_unknown = search.replace_unknown && session.has_attention();
  if (report.has_words) search.n_best = std::min(kAnswersShown, search.width());
  search.remember = false;  // a report is of what the network does
  TermFiles()
      .read_into(search, pair_table_options(model, settings->reading.table.text.encoding))
      .send_to(listener);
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
      system.outputs.push_back({best.text, best.log_probability, found.value.figure,
                                best.confidence, found.value.checks});
      for (size_t rank = 0; report.has_words && rank < found.value.hypotheses.size(); ++rank) {
        const Hypothesis& answer = found.value.hypotheses[rank];
        system.outputs.back().answers.emplace_back(answer.text, answer.confidence);
      }
      cut += found.has(WarningCode::input_cut) ? 1 : 0;
    }
    progress.report(std::ssize(system.outputs), std::ssize(report.sources));
  }
  add_heads(system, session, report);
  if (cut > 0) {
    listener.warn(fmt::format("{} read only the start of {}; raise --max-input-length from {}",
                              name, counted(cut, "sentence"), search.model.max_input_length));
  }
  return system;
}

// As in `evaluate`, a word of a treebank that has no lemma takes any.
void accept_any_where_none_is_given(Report& report) {
  for (size_t i = 0; i < report.references.size(); ++i) {
    std::vector<std::string>& right = report.references[i];
    if (!is_blank(right.front())) continue;
    right.clear();
    for (const Report::System& system : report.systems) right.push_back(system.outputs[i].text);
  }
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
  std::ranges::copy(settings.search.files(), std::back_inserter(inputs));
  inputs.push_back(settings.reading.config);
  Output output(settings.output, inputs, listener);

  for (const std::string& path : settings.logs) {
    report.logs.emplace_back(read_training_curves(path)).name = short_name(path, settings.logs);
  }
  std::vector<Session> sessions;
  for (const std::string& path : settings.models) {
    const Session& session = sessions.emplace_back(
        Session(SafetensorsFile(path), settings.machine).between(settings.reading.languages()));
    if (session.model().settings.is_image_model() !=
        sessions[0].model().settings.is_image_model()) {
      refuse("some of these models read pictures and some read text; make a report for each kind");
    }
  }
  if (!sessions.empty()) {
    read_report_sources(report, settings, sessions.front().model(), listener);
    choose_metrics(report, parsed, sessions.front().model());
    report.has_words = sessions.front().model().answers_right_or_wrong();
    report.has_symbols = sessions.front().model().target->kind() == TokenKind::word;
  }
  for (size_t m = 0; m < sessions.size(); ++m) {
    const std::string name = short_name(settings.models[m], settings.models);
    report.systems.push_back(translate_with(sessions[m], name, report, parsed, listener));
  }
  if (report.is_running_text) accept_any_where_none_is_given(report);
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
