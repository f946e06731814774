#include "tables/captions/caption_json.h"

#include <nlohmann/json.hpp>

#include <map>
#include <set>
#include <utility>

#include "base/fail.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "tables/captions/caption_table.h"

namespace regard {
namespace {

using CaptionJson = nlohmann::json;

// Takes each entry of the file's lists from the parser as it ends. Left there, they would fill the
// memory, and the parser would look through all of them after each new one.
class CaptionEntries {
 public:
  using Event = CaptionJson::parse_event_t;

  // Whether the parser is to keep what it has met.
  bool meet(int depth, Event event, const CaptionJson& value) {
    constexpr int kDeepest = 16;
    constexpr int kMostParts = 20'000;
    if (depth > kDeepest) refuse("it is nested more than {} deep", kDeepest);
    if (depth == 0 && event == Event::array_start) list_ = List::results;
    if (depth == 1 && event == Event::key) {
      list_ = value == "images" ? List::images : value == "annotations" ? List::notes : List::other;
      return list_ != List::other;
    }
    const int entry_depth = list_ == List::results ? 1 : 2;
    if (list_ == List::other || depth < entry_depth) return true;
    if (++parts_ > kMostParts) refuse("an entry has more than {} parts; split it", kMostParts);
    if (depth > entry_depth) return event != Event::key || value != "tokens";  // most of the bytes
    if (event == Event::object_start || event == Event::array_start || event == Event::key) {
      return true;
    }
    take(value);
    parts_ = 0;
    return false;
  }

  CaptionFile finish(const std::string& path) && {
    const char* kind = list_ == List::results ? "COCO's results" : "Karpathy's JSON";
    if (!names_.empty()) {
      kind = "COCO's JSON";
      name_notes();
    } else if (list_ != List::results && !is_karpathys_) {
      refuse_format(path, "it lists no images");
    }
    const std::string note =
        fmt::format("{}: {}; {}", path, kind, counted(captions_.size(), "caption"));
    return {std::move(captions_), {note}};
  }

  [[noreturn]] static void refuse_format(const std::string& path, std::string_view cause) {
    refuse("{} is not COCO's or Karpathy's JSON ({}); for a JSON object a line, name it .jsonl",
           path, to_valid_utf8(cut_at_character(cause, 200)));
  }

 private:
  enum class List { other, results, images, notes };

  // What each of a picture's captions holds a copy of.
  static std::string label(std::string text) {
    if (text.size() <= kLongestPictureName) return text;
    refuse("a picture's name, id or split is longer than {} bytes; shorten it",
           kLongestPictureName);
  }

  void take(const CaptionJson& entry) {
    if (list_ != List::images) {
      (list_ == List::notes ? notes_ : captions_)
          .push_back({"", as_one_line(entry.at("caption")), label(entry.at("image_id").dump())});
    } else if (is_karpathys_ || (names_.empty() && entry.contains("sentences"))) {
      take_karpathys(entry);
    } else {
      names_[label(entry.at("id").dump())] = label(entry.at("file_name"));
    }
  }

  void take_karpathys(const CaptionJson& image) {
    is_karpathys_ = true;
    const std::string folder = image.value("filepath", "");
    const std::string name =
        label((folder.empty() ? "" : folder + '/') + image.at("filename").get<std::string>());
    const std::string split = label(image.value("split", "train"));
    const char* id_key = image.contains("cocoid") ? "cocoid" : "imgid";
    const std::string id = label(image.contains(id_key) ? image[id_key].dump() : "");
    for (const CaptionJson& sentence : image.at("sentences")) {
      captions_.push_back(
          {name, as_one_line(sentence.at("raw")), id, split == "restval" ? "train" : split});
    }
  }

  void name_notes() {
    std::set<std::string> described;
    captions_ = std::move(notes_);
    for (Caption& caption : captions_) {
      const auto name = names_.find(caption.id);
      if (name == names_.end()) {
        refuse("a caption is for the image {}, which is not listed", caption.id);
      }
      caption.image = name->second;
      described.insert(caption.id);
    }
    for (const auto& [id, name] : names_) {
      if (!described.contains(id)) captions_.push_back({name, "", id});
    }
  }

  List list_ = List::other;
  int parts_ = 0;  // of the entry that is being read
  bool is_karpathys_ = false;
  std::map<std::string, std::string> names_;  // COCO's, by id
  std::vector<Caption> notes_;                // COCO's, which may come before the names
  std::vector<Caption> captions_;
};

}  // namespace

CaptionFile read_caption_json(const std::string& path, const ReadOptions& options) try {
  constexpr size_t kMostBytes = size_t{512} << 20;
  CaptionEntries entries;
  std::ignore = CaptionJson::parse(
      LineReader(path, options).read_all(LineReader::As::text, kMostBytes),
      [&](int depth, auto event, const auto& value) { return entries.meet(depth, event, value); });
  return std::move(entries).finish(path);
} catch (const CaptionJson::exception& error) {
  const std::string_view cause = error.what();
  CaptionEntries::refuse_format(path, cause.substr(cause.find(' ') + 1));
} catch (const InputError& error) {
  if (std::string_view(error.what()).find(path) != std::string_view::npos) throw;
  refuse("{}: {}", path, error.what());
}

}  // namespace regard
