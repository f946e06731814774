#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/fail.h"
#include "base/task_progress.h"
#include "base/unicode.h"
#include "commands/commands.h"
#include "commands/common/config_file.h"
#include "commands/common/outputs.h"
#include "engine/session.h"
#include "tables/table_settings.h"
#include "vision/pictures.h"

namespace regard {
namespace {

enum class CaptionFormat { text, coco, jsonl };

struct CaptionSettings {
  std::string model;
  std::vector<std::string> images;
  std::string input;
  std::string output = "-";
  CaptionFormat format = CaptionFormat::text;
  PictureSettings pictures;
  PictureChoice choice;
  TableSettings reading;
  SearchSettings search{.use = SearchUse::caption};
  MachineSettings machine;

  void declare(SettingList& list) {
    list.group("Files");
    list.add("model", model, "FILE", "A model that was trained on pictures");
    list.add("image", images, "IMAGE", "Pictures, or folders of them; the flag may be left out");
    list.add("input", input, "FILE", "A file of captions, whose pictures are taken in their place");
    pictures.declare(list);
    choice.declare(list);
    list.add("output", output, "FILE", "Where the captions go");
    list.add("format", format, {"text", "coco", "jsonl"},
             "A path, a tab and a caption on each line; COCO's results; or as in `translate`");
    reading.declare(list);
    search.declare(list);
    machine.declare(list);
  }

  void reconcile(const SettingList& list) {
    require(!model.empty(), "the model", "--model FILE");
    if (!images.empty() && (!input.empty() || !choice.list.empty())) {
      refuse("give the pictures either by name, or by --input or --list");
    }
    require(!input.empty() || choice.split.empty(), "the file that has that split", "--input FILE");
    if (search.n_best == 1 && !search.attention_weights) return;
    if (!list.is_given(format)) format = CaptionFormat::jsonl;
    if (format != CaptionFormat::jsonl)
      refuse("--n-best and --attention-weights need --format jsonl");
  }
};

struct Subjects {
  std::vector<std::string> names;
  std::map<std::string, std::string> ids;  // COCO's, by name
};

Subjects find_subjects(const CaptionSettings& settings, const ModelFile& model,
                       Listener& listener) {
  const ReadOptions& text = settings.reading.table.text;
  if (settings.input.empty()) {
    if (!settings.choice.list.empty()) return {read_image_list(settings.choice.list, text)};
    const bool by_features = !model.image_encoder || !settings.pictures.features.empty();
    const std::string& base = by_features ? settings.pictures.features : settings.pictures.folder;
    if (settings.images.empty() && !std::filesystem::is_directory(base)) {
      refuse("name the pictures after the flags, as in: regard caption --model {} photo.jpg",
             settings.model);
    }
    const std::vector<std::string> here{"."};
    return {with_folders_opened(settings.images.empty() ? here : settings.images, base, by_features,
                                listener)};
  }
  CaptionFile file = read_named_captions({settings.input}, settings.reading.table);
  settings.choice.apply(file, settings.input, text);
  for (const std::string& warning : file.warnings) listener.warn(warning);
  Subjects subjects;
  for (const Caption& caption : file.captions) {
    if (subjects.ids.emplace(caption.image, caption.id).second)
      subjects.names.push_back(caption.image);
  }
  return subjects;
}

// With no file to say, COCO's id is the number that ends the name, as in its own pictures.
nlohmann::json coco_id(const Subjects& subjects, const std::string& name) {
  constexpr size_t kDigits = 12;
  const auto known = subjects.ids.find(name);
  if (known != subjects.ids.end() && !known->second.empty())
    return nlohmann::json::parse(known->second);
  const std::string stem = std::filesystem::path(name).stem().string();
  const std::string digits = stem.substr(stem.find_last_not_of("0123456789") + 1);
  if (digits.size() == kDigits) return std::stoll(digits);
  return to_valid_utf8(name);
}

std::string caption_line(const std::string& name, Result found, const CaptionSettings& settings) {
  found.source = name;
  if (settings.format == CaptionFormat::jsonl) return to_json(found) + '\n';
  std::string line = name;
  std::ranges::replace_if(
      line, [](char c) { return c == '\t' || c == '\n' || c == '\r'; }, '?');
  return line + '\t' + found.hypotheses.front().text + '\n';
}

void run_caption(const Options& options, Listener& listener) {
  auto parsed = parse_settings<CaptionSettings>(options);
  const CaptionSettings& settings = *parsed;
  parsed->reconcile(parsed);
  const Session session(SafetensorsFile(settings.model), settings.machine);
  session.expect_pictures();
  const ModelFile& model = session.model();
  parsed.inherit(settings.search.model, model.search);
  if (parsed.is_given(settings.search.model.look) &&
      model.settings.attention != AttentionKind::hard) {
    listener.warn("--look has no effect, since this model's attention is not hard");
  }
  const Subjects subjects = find_subjects(settings, model, listener);
  settings.pictures.check_output(settings.output, subjects.names);
  const std::vector<std::string> inputs{settings.model, settings.input, settings.choice.list,
                                        settings.reading.config};
  Output output(settings.output, inputs, listener);

  PictureReader reader(model, settings.pictures, settings.machine, &listener);
  nlohmann::ordered_json coco = nlohmann::ordered_json::array();
  const TaskProgress progress(listener, "pictures");
  bool any_read = false;
  int64_t at_limit = 0;
  const size_t together = reader.group_size();
  for (size_t first = 0; first < subjects.names.size(); first += together) {
    const auto names =
        std::span(subjects.names).subspan(first, std::min(together, subjects.names.size() - first));
    const std::vector<FeatureMap> features = reader.read(named_pictures(names));
    const std::vector<Translation> found = session.translate(as_inputs(features), settings.search);
    for (size_t i = 0; i < names.size(); ++i) {
      any_read = any_read || features[i].depth > 0;
      at_limit += found[i].has(WarningCode::output_at_limit) ? 1 : 0;
      if (settings.format != CaptionFormat::coco) {
        output.write(caption_line(names[i], found[i].value, settings));
      } else if (features[i].depth > 0) {
        coco.push_back({{"image_id", coco_id(subjects, names[i])},
                        {"caption", found[i].value.hypotheses.front().text}});
      }
    }
    if (settings.output != "-" || settings.format == CaptionFormat::coco) {
      progress.report(std::ssize(names) + first, std::ssize(subjects.names));
    }
  }
  if (settings.format == CaptionFormat::coco) output.write(coco.dump(1) + '\n');
  output.commit();
  if (at_limit > 0) {
    listener.warn(fmt::format(
        "{} of {} captions reached their length limit; --max-output-length sets another", at_limit,
        subjects.names.size()));
  }
  session.report_profile(listener);
  if (reader.losses().empty()) return;
  refuse("{}; {}", reader.losses(),
         any_read ? "the others have their captions" : "check their names, and --images");
}

}  // namespace

const Command kCaptionCommand{"caption",
                              "Describe pictures",
                              "regard caption --model captions.regard photo.jpg holiday/",
                              describe_settings<CaptionSettings>,
                              run_caption,
                              "image"};

}  // namespace regard
