#include "commands/report/report_settings.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "base/fail.h"
#include "base/wording.h"
#include "data/text_corpus.h"
#include "metrics/alternatives.h"

namespace regard {
namespace {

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
  if (!pairs.has_alternatives()) return;
  Alternatives grouped = group_by_source(report.sources, report.references);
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
  report.references.resize(std::min(most, report.references.size()));
}

}  // namespace

void read_report_sources(Report& report, const ReportSettings& settings, const ModelFile& model,
                         Listener& listener) {
  const bool pictures = model.settings.is_image_model();
  (pictures ? read_picture_names : read_sentences)(report, settings, model, listener);
  keep_the_first(report, settings, pictures, listener);
  if (!pictures) return;
  settings.pictures.check_output(settings.output, report.sources);
  add_previews(report, settings, listener);
}

}  // namespace regard
