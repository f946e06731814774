#include "commands/evaluate/test_files.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "io/file_kinds.h"
#include "tables/captions/caption_table.h"
#include "tables/captions/captions.h"
#include "vision/feature_source.h"

namespace regard {
namespace {

// The same for a picture and the file of its features: "a.jpg", "a.jpg.npy" and "a.npy" give "/a".
std::string bare_path(const std::string& name) {
  std::filesystem::path path = std::filesystem::path("/" + name).lexically_normal();
  if (is_named_like_feature_file(path.string())) path.replace_extension();
  if (is_named_like_picture(path.string())) path.replace_extension();
  return path.generic_string();
}

std::string bare_name(const std::string& name) {
  return std::filesystem::path(bare_path(name)).filename().string();
}

// Finds a picture of the references by its COCO id, or by a path that differs from its own only in
// the folders that come first.
class PictureIndex {
 public:
  void add(const Caption& caption) {
    if (!caption.id.empty()) by_id_[caption.id] = caption.image;
    by_name_[bare_name(caption.image)].insert(caption.image);
  }

  std::string find(const Caption& output, const std::string& file) const {
    if (const auto found = by_id_.find(output.id); found != by_id_.end()) return found->second;
    const bool id_is_name = output.id.starts_with('"');
    std::string given =
        id_is_name ? nlohmann::json::parse(output.id).get<std::string>() : output.image;
    std::string best;
    if (const auto alike = by_name_.find(bare_name(given)); alike != by_name_.end()) {
      if (alike->second.contains(given)) return given;
      for (const std::string& name : alike->second) {
        const bool fits =
            bare_path(given).ends_with(bare_path(name)) ||
            (alike->second.size() == 1 && bare_path(name).ends_with(bare_path(given)));
        if (fits && name.size() > best.size()) best = name;
      }
    }
    if (!best.empty()) return best;
    refuse("{} has a caption for {}, which no reference describes; check --reference", file,
           excerpt(output.image.empty() ? output.id : output.image));
  }

 private:
  std::map<std::string, std::string> by_id_;
  std::map<std::string, std::set<std::string>> by_name_;
};

// Each is a picture's name, a tab and a caption, as `regard caption` prints them.
CaptionFile captions_in_memory(const Lines& text) {
  CaptionFile read;
  for (const std::string_view line : lines_of(text, {})) {
    if (is_blank(line)) continue;
    const size_t tab = line.find('\t');
    if (tab == line.npos)
      refuse("{} has the line {}; give a picture's name, a tab and a caption", text.name,
             excerpt(line));
    read.captions.push_back(
        {picture_name_in(line.substr(0, tab)), std::string(line.substr(tab + 1))});
  }
  return read;
}

}  // namespace

TestSet read_caption_set(const TestFiles& files, const TableOptions& options, bool plain,
                         Listener& listener) {
  if (!files.source.name.empty() || !files.output_column.empty()) {
    refuse("--captions matches pictures by name; leave out --source and --output-column");
  }
  const auto as_scored = [&](const std::string& text) {
    return plain ? plain_caption(text) : text;
  };
  PictureIndex index;
  std::vector<std::string> notes;  // held back, so that a refusal is the only message
  std::map<std::string, std::vector<std::string>> references;
  for (const Lines& text : files.references) {
    const std::string& path = text.name;
    const CaptionFile file =
        text.lines ? captions_in_memory(text) : read_named_captions({path}, options);
    notes.insert(notes.end(), file.notes.begin(), file.notes.end());
    for (const std::string& warning : file.warnings) listener.warn(warning);
    if (std::ranges::all_of(file.captions, is_blank, &Caption::text)) {
      refuse("{} has no captions; it needs a picture and a caption on each line", path);
    }
    for (const Caption& caption : file.captions) {
      if (is_blank(caption.text)) continue;
      index.add(caption);
      references[caption.image].push_back(as_scored(caption.text));
    }
  }
  const auto read_output = [&](const Lines& text) {
    const std::string& path = text.name;
    TableOptions ours{.text = files.for_outputs(options.text)};
    if (extension_of(path) != ".json") ours = {ours.text, "", "", TableFormat::tsv, HeaderRow::no};
    std::map<std::string, std::string> outputs;
    for (const Caption& caption :
         (text.lines ? captions_in_memory(text) : read_captions({path}, ours)).captions) {
      if (outputs.emplace(index.find(caption, path), as_scored(caption.text)).second) continue;
      refuse("{} has two captions for {}; keep one", path, excerpt(index.find(caption, path)));
    }
    if (outputs.empty())
      refuse("{} is empty; it needs a picture and its caption on each line", path);
    return outputs;
  };

  TestSet set{.is_plain = plain};
  const auto outputs = read_output(files.output);
  for (const auto& [picture, text] : outputs) {
    set.output.push_back(text);
    set.references.push_back(references[picture]);
  }
  for (const std::string& note : notes) listener.note(note);
  listener.note(fmt::format("Scoring {} of the references' {}", outputs.size(),
                            counted(references.size(), "picture")));
  if (files.baseline.name.empty()) return set;
  const auto baseline = read_output(files.baseline);
  for (const auto& [picture, text] : outputs) {
    if (!baseline.contains(picture))
      refuse("{} has no caption for {}", files.baseline.name, excerpt(picture));
    set.baseline.push_back(baseline.at(picture));
  }
  return set;
}

}  // namespace regard
