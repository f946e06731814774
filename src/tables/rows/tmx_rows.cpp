#include "tables/rows/tmx_rows.h"

#include <algorithm>
#include <map>
#include <pugixml.hpp>
#include <set>
#include <utility>

#include "base/fail.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/tmx_writer.h"
#include "formats/xml/segment_pieces.h"
#include "tables/names.h"

namespace regard {
namespace {

constexpr size_t kMostTmxBytes = size_t{1} << 30;
constexpr size_t kMostTmxLanguages = 1000;

// pugixml opens no file and expands no declared entity, so a DTD is only text to it.
void load_tmx(pugi::xml_document& document, LineReader& file, const ReadOptions& options) {
  const bool is_stated = !options.stated_encoding().empty();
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

class TmxRows final : public RowSource {
 public:
  TmxRows(LineReader& file, const TableOptions& options)
      : file_(file.name()), skips_drafts_(options.skips_drafts) {
    load_tmx(document_, file, options.text);
    unit_ = body().child("tu");
    find_languages(options);
  }

  bool next(RawRow& row) override {
    if (!unit_) return false;
    row = {.cells = std::vector<std::string>(languages_.size()), .number = ++units_};
    PairCodes codes;
    for (const pugi::xml_node& variant : unit_.children("tuv")) {
      const bool is_draft = is_machine_draft(variant);
      drafts_ += is_draft ? 1 : 0;
      if (is_draft && skips_drafts_) continue;
      std::string& cell = row.cells[columns_.at(language_tag(variant))];
      if (!cell.empty()) {
        ++repeats_;
        continue;
      }
      try {
        cell = codes.line_of(variant.child("seg"));
      } catch (const InputError& error) {
        refuse("{}, unit {}: {}", file_, row.number, error.what());
      }
      if (!is_valid_utf8(cell)) {
        refuse("{}, unit {}: the text is not valid utf-8; name its encoding with --encoding", file_,
               row.number);
      }
    }
    codes_ += codes.count();
    unit_ = unit_.next_sibling("tu");
    return true;
  }

  bool ready() override { return true; }
  std::vector<std::string> keys() const override { return languages_; }

  std::vector<std::string> remarks() const override {
    std::vector<std::string> remarks;
    if (codes_ > 0) remarks.push_back("kept " + counted(codes_, "inline code"));
    if (repeats_ > 0) {
      remarks.push_back("left out " + counted(repeats_, "further segment") +
                        " in a language that the unit had already");
    }
    return remarks;
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> all;
    for (const pugi::xml_node& node : document_.children()) {
      if (std::string_view(node.value()).find("<!ENTITY") == std::string_view::npos) continue;
      all = {file_ + " declares entities. They are never loaded, so &name; is read as it stands"};
    }
    if (drafts_ > 0)
      all.push_back(fmt::format("{} has {} by Regard, which no one has reviewed", file_,
                                counted(drafts_, "translation")));
    if (other_sources_ > 0) {
      all.push_back(fmt::format(
          "{}: most units have the srclang {}, so the {} with another went the same way; "
          "--source-language sets the direction",
          file_, excerpt(languages_.front()), counted(other_sources_, "unit")));
    }
    return all;
  }

 private:
  pugi::xml_node body() const { return document_.child("tmx").child("body"); }

  // Returns the languages of which some unit has two forms.
  std::set<std::string> gather_tags(std::vector<std::string>& tags) {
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
    return told_apart;
  }

  // A unit's own srclang beats the header's.
  std::map<std::string, size_t> count_source_tags() const {
    const pugi::xml_attribute usual = document_.child("tmx").child("header").attribute("srclang");
    std::map<std::string, size_t> counts;
    for (const pugi::xml_node& unit : body().children("tu")) {
      ++counts[unit.attribute("srclang").as_string(usual.value())];
    }
    return counts;
  }

  // en-US and EN-GB are one column, unless they share a unit or the user asks for one of them. Two
  // scripts never are.
  void find_languages(const TableOptions& options) {
    std::vector<std::string> tags;
    const std::set<std::string> told_apart = gather_tags(tags);
    const auto column_name = [&](const std::string& tag) {
      const std::string primary = primary_language(tag);
      bool is_apart = told_apart.contains(primary);
      bool is_chosen = false;
      for (const std::string& stated : {options.source_language, options.target_language}) {
        const LanguageFit fit = language_fit(tag, stated);
        is_apart |= fit == LanguageFit::other_script || fit == LanguageFit::other_region;
        is_chosen |= fit >= LanguageFit::general && stated != primary_language(stated);
      }
      const auto has_other_script = [&](const std::string& other) {
        return other.starts_with(primary) && language_fit(tag, other) == LanguageFit::other_script;
      };
      return is_apart || (!is_chosen && std::ranges::any_of(tags, has_other_script)) ? tag
                                                                                     : primary;
    };
    std::map<std::string, std::string> names;
    for (const std::string& tag : tags) names[tag] = column_name(tag);

    std::map<std::string, size_t> sources;
    for (const auto& [written, count] : count_source_tags()) {
      const std::string tag = folded_name(to_valid_utf8(written));
      if (tag.empty() || tag == "*all*") continue;
      sources[names.contains(tag) ? names[tag] : primary_language(tag)] += count;
      other_sources_ += count;
    }
    const auto source =
        std::ranges::max_element(sources, {}, [](const auto& s) { return s.second; });
    if (source != sources.end()) {
      std::stable_partition(tags.begin(), tags.end(),
                            [&](const std::string& tag) { return names[tag] == source->first; });
      other_sources_ -= source->second;
    }
    const bool is_directed = !(options.source_language.empty() && options.target_language.empty());
    if (is_directed || options.names_columns() || tags.empty()) other_sources_ = 0;
    for (const std::string& tag : tags) {
      columns_[tag] = std::ranges::find(languages_, names[tag]) - languages_.begin();
      if (columns_[tag] == languages_.size()) languages_.push_back(names[tag]);
    }
  }

  std::string file_;
  bool skips_drafts_;
  pugi::xml_document document_;
  pugi::xml_node unit_;  // the next
  std::vector<std::string> languages_;
  std::map<std::string, size_t> columns_;  // by language tag
  int64_t units_ = 0;
  size_t codes_ = 0, repeats_ = 0, drafts_ = 0;
  size_t other_sources_ = 0;  // units whose srclang is not the usual one
};

}  // namespace

std::unique_ptr<RowSource> tmx_rows(LineReader& file, const TableOptions& options) {
  return std::make_unique<TmxRows>(file, options);
}

}  // namespace regard
