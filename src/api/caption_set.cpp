#include "api/caption_set.h"

#include <filesystem>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/file_kinds.h"
#include "base/unicode.h"
#include "tables/captions.h"
#include "tables/wording.h"

namespace regard {
namespace {

std::string file_name_of(const std::string& path) { return std::filesystem::path(path).filename(); }

// Finds a picture of the references by its COCO id, its name, or its name without folders.
class PictureIndex {
 public:
  void add(const Caption& caption) {
    if (!caption.id.empty()) by_id_[caption.id] = caption.image;
    by_id_.emplace('"' + file_name_of(caption.image) + '"', caption.image);
    by_file_name_[file_name_of(caption.image)].insert(caption.image);
  }

  std::string find(const Caption& output, const std::string& file) const {
    if (const auto found = by_id_.find(output.id); found != by_id_.end()) return found->second;
    std::string best;
    if (const auto alike = by_file_name_.find(file_name_of(output.image));
        alike != by_file_name_.end()) {
      if (alike->second.size() == 1) return *alike->second.begin();
      for (const std::string& name : alike->second) {
        if (('/' + output.image).ends_with('/' + name) && name.size() > best.size()) best = name;
      }
    }
    if (!best.empty()) return best;
    refuse("{} has a caption for {}, which no reference describes; check --reference", file,
           excerpt(output.image.empty() ? output.id : output.image));
  }

 private:
  std::map<std::string, std::string> by_id_;
  std::map<std::string, std::set<std::string>> by_file_name_;
};

}  // namespace

TestSet read_caption_set(const TestFiles& files, const TableOptions& options, bool plain,
                         Listener& listener) {
  if (!files.source.empty() || !files.output_column.empty()) {
    refuse("--captions matches pictures by name; leave out --source and --output-column");
  }
  const auto as_scored = [&](const std::string& text) {
    return plain ? plain_caption(text) : text;
  };
  PictureIndex index;
  std::map<std::string, std::vector<std::string>> references;
  for (const std::string& path : files.references) {
    const CaptionFile file = read_captions({path}, options);
    for (const std::string& warning : file.warnings) listener.warn(warning);
    for (const Caption& caption : file.captions) {
      if (is_blank(caption.text)) continue;
      index.add(caption);
      references[caption.image].push_back(as_scored(caption.text));
    }
  }
  const auto read_output = [&](const std::string& path) {
    TableOptions ours{.text = options.text};
    if (extension_of(path) != ".json")
      ours = {options.text, "", "", TableFormat::tsv, HeaderRow::no};
    std::map<std::string, std::string> outputs;
    for (const Caption& caption : read_captions({path}, ours).captions) {
      if (outputs.emplace(index.find(caption, path), as_scored(caption.text)).second) continue;
      refuse("{} has two captions for {}; keep one", path, excerpt(index.find(caption, path)));
    }
    if (outputs.empty())
      refuse("{} is empty; it needs a picture and its caption on each line", path);
    return outputs;
  };

  TestSet set;
  const auto outputs = read_output(files.output);
  for (const auto& [picture, text] : outputs) {
    set.output.push_back(text);
    set.references.push_back(references[picture]);
  }
  listener.note(fmt::format("Scoring {} of the references' {}", outputs.size(),
                            counted(references.size(), "picture")));
  if (files.baseline.empty()) return set;
  const auto baseline = read_output(files.baseline);
  for (const auto& [picture, text] : outputs) {
    if (!baseline.contains(picture))
      refuse("{} has no caption for {}", files.baseline, excerpt(picture));
    set.baseline.push_back(baseline.at(picture));
  }
  return set;
}

}  // namespace regard
