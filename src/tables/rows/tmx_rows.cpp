#include "tables/rows/tmx_rows.h"

#include <algorithm>
#include <map>
#include <pugixml.hpp>
#include <set>

#include "base/fail.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "tables/sniff/column_names.h"

namespace regard {
namespace {

constexpr size_t kMostTmxBytes = size_t{1} << 30;
constexpr size_t kMostTmxLanguages = 1000;

// pugixml opens no file and expands no declared entity, so a DTD is only text to it.
void load_tmx(pugi::xml_document& document, LineReader& file, const ReadOptions& options) {
  const bool is_stated = options.encoding != ReadOptions().encoding;
  const std::string xml =
      file.read_all(is_stated ? LineReader::As::text : LineReader::As::bytes, kMostTmxBytes);
  const pugi::xml_parse_result result = document.load_buffer(
      xml.data(), xml.size(), pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_doctype,
      is_stated ? pugi::encoding_utf8 : pugi::encoding_auto);
  if (!result) {
    const std::string_view before = std::string_view(xml).substr(0, result.offset);
    // In another encoding, the offset is into text that pugixml has converted.
    const std::string place = result.encoding == pugi::encoding_utf8
                                  ? fmt::format("line {}", 1 + std::ranges::count(before, '\n'))
                                  : fmt::format("near character {}", result.offset);
    refuse("{}, {}: the XML is broken ({}); export the translation memory again", file.name(),
           place, result.description());
  }
  if (!document.child("tmx")) {
    refuse("{} is XML, but its root is <{}> and not <tmx>; export it as TMX or CSV", file.name(),
           to_valid_utf8(document.document_element().name()));
  }
}

std::string language_tag(const pugi::xml_node& variant) {
  const pugi::xml_attribute tag = variant.attribute("xml:lang");
  return folded_name(
      to_valid_utf8((tag ? tag : variant.attribute("lang")).value()));  // TMX 1.1's name
}

bool holds_native_code(std::string_view element) {
  return element == "bpt" || element == "ept" || element == "it" || element == "ph" ||
         element == "ut";
}

// The text of a segment, without the formatting codes of the document that it came from.
std::string segment_text(const pugi::xml_node& segment, size_t& codes) {
  std::string text;
  for (pugi::xml_node node = segment.first_child(); node;) {
    const bool is_code = holds_native_code(node.name());
    codes += is_code ? 1 : 0;
    text += node.value();
    if (!is_code && node.first_child()) {
      node = node.first_child();
      continue;
    }
    while (!node.next_sibling() && node.parent() != segment) node = node.parent();
    node = node.next_sibling();
  }
  return text;
}

class TmxRows final : public RowSource {
 public:
  TmxRows(LineReader& file, const ReadOptions& options) : file_(file.name()) {
    load_tmx(document_, file, options);
    unit_ = body().child("tu");
    find_languages();
  }

  bool next(RawRow& row) override {
    if (!unit_) return false;
    row = {.cells = std::vector<std::string>(languages_.size()), .number = ++units_};
    for (const pugi::xml_node& variant : unit_.children("tuv")) {
      std::string& cell = row.cells[columns_.at(language_tag(variant))];
      if (!cell.empty()) {
        ++repeats_;
        continue;
      }
      cell = segment_text(variant.child("seg"), codes_);
      if (!is_valid_utf8(cell)) {
        refuse("{}, unit {}: the text is not valid utf-8; name its encoding with --encoding", file_,
               row.number);
      }
    }
    unit_ = unit_.next_sibling("tu");
    return true;
  }

  bool ready() override { return true; }
  std::vector<std::string> keys() const override { return languages_; }

  std::vector<std::string> remarks() const override {
    std::vector<std::string> remarks;
    if (codes_ > 0) remarks.push_back("left out " + counted(codes_, "formatting code"));
    if (repeats_ > 0) {
      remarks.push_back("left out " + counted(repeats_, "further segment") +
                        " in a language that the unit had already");
    }
    return remarks;
  }

  std::vector<std::string> warnings() const override {
    for (const pugi::xml_node& node : document_.children()) {
      if (std::string_view(node.value()).find("<!ENTITY") == std::string_view::npos) continue;
      return {file_ + " declares entities. They are never loaded, so &name; is read as it stands"};
    }
    return {};
  }

 private:
  pugi::xml_node body() const { return document_.child("tmx").child("body"); }

  // en-US and EN-GB are one column, unless a unit has both: then it is they that are translated.
  void find_languages() {
    std::vector<std::string> tags;
    std::set<std::string> told_apart;
    for (const pugi::xml_node& unit : body().children("tu")) {
      std::map<std::string, std::string> seen;
      for (const pugi::xml_node& variant : unit.children("tuv")) {
        const std::string tag = language_tag(variant);
        const auto earlier = seen.emplace(primary_language(tag), tag).first;
        if (earlier->second != tag) told_apart.insert(earlier->first);
        if (columns_.emplace(tag, 0).second) tags.push_back(tag);
        if (tags.size() > kMostTmxLanguages) {
          refuse("{} has more than {} languages; export fewer", file_, kMostTmxLanguages);
        }
      }
    }
    const auto column_name = [&](const std::string& tag) {
      return told_apart.contains(primary_language(tag)) ? tag : primary_language(tag);
    };
    const pugi::xml_attribute stated = document_.child("tmx").child("header").attribute("srclang");
    const std::string source = column_name(folded_name(to_valid_utf8(stated.value())));
    std::stable_partition(tags.begin(), tags.end(),
                          [&](const std::string& tag) { return column_name(tag) == source; });
    for (const std::string& tag : tags) {
      columns_[tag] = std::ranges::find(languages_, column_name(tag)) - languages_.begin();
      if (columns_[tag] == languages_.size()) languages_.push_back(column_name(tag));
    }
  }

  std::string file_;
  pugi::xml_document document_;
  pugi::xml_node unit_;  // the next
  std::vector<std::string> languages_;
  std::map<std::string, size_t> columns_;  // by language tag
  int64_t units_ = 0;
  size_t codes_ = 0, repeats_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> tmx_rows(LineReader& file, const ReadOptions& options) {
  return std::make_unique<TmxRows>(file, options);
}

}  // namespace regard
