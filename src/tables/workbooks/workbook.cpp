#include "tables/workbooks/workbook.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/fail.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "formats/xml/xml_walk.h"
#include "formats/zip.h"
#include "tables/names.h"

namespace regard {
namespace {

template <class Named>
void drop_prefix(Named named) {
  if (const char* colon = std::strchr(named.name(), ':')) {
    named.set_name(std::string(colon + 1).c_str());
  }
}

}  // namespace

WorkbookParts::WorkbookParts(std::string_view zip)
    : zip_(zip), most_bytes_(std::min(most_bytes_from(zip.size()), uint64_t{1} << 30)) {}

bool WorkbookParts::load(std::string_view name, pugi::xml_document& document) const {
  const std::optional<std::string> xml = zip_member(zip_, name, most_bytes_);
  if (!xml) return false;
  const pugi::xml_parse_result result =
      document.load_buffer(xml->data(), xml->size(), pugi::parse_default | pugi::parse_ws_pcdata);
  if (!result) {
    refuse("its part {} cannot be read ({}); save it again, or as CSV", shortened(name),
           result.description());
  }
  walk_xml(document, [](const pugi::xml_node& node) {
    drop_prefix(node);
    for (const pugi::xml_attribute& attribute : node.attributes()) drop_prefix(attribute);
    return true;
  });
  return true;
}

Sheet::Sheet(std::vector<SheetEntry> all, const std::string& wanted, uint64_t most_bytes)
    : all_(std::move(all)), bytes_left_(most_bytes) {
  if (all_.empty()) refuse("the workbook has no sheet of cells; check that it is the right file");
  std::vector<std::string> names;
  names.reserve(all_.size());
  for (SheetEntry& sheet : all_) names.push_back(sheet.name = to_valid_utf8(sheet.name));
  if (wanted.empty()) {
    index_ = (std::ranges::find(all_, false, &SheetEntry::is_hidden) - all_.begin()) % all_.size();
    return;
  }
  // A sheet may be named 2024.
  index_ = std::ranges::find(names, folded_name(wanted), folded_name) - names.begin();
  if (index_ == names.size()) index_ = column_number(wanted).value_or(0) - 1;
  if (index_ >= names.size()) {
    refuse("there is no sheet {}; give --sheet one of {}, or a number from 1", excerpt(wanted),
           excerpts(names));
  }
}

std::vector<std::string> Sheet::other_names() const {
  std::vector<std::string> names;
  for (size_t i = 0; i < all_.size(); ++i) {
    if (i != index_ && !all_[i].is_hidden) names.push_back(all_[i].name);
  }
  return names;
}

void Sheet::add_cell(size_t column, const std::string& text, size_t count) {
  if (text.empty()) return;
  if (column >= kMostColumns || count > kMostColumns - column) {
    refuse("a row has more than {} columns; keep the ones that are needed", kMostColumns);
  }
  if (!is_valid_utf8(text)) refuse("a cell is not valid text; save the workbook again");
  row_bytes_ += count * text.size();
  if (row_bytes_ > LineReader::kMaxLineBytes) {
    refuse("a row is longer than 1 MiB; give each sentence its own row");
  }
  cells_.resize(std::max(cells_.size(), column + count));
  std::fill_n(cells_.begin() + column, count, text);
}

void Sheet::end_row(size_t number, size_t count) {
  constexpr size_t kMostRows = size_t{1} << 20;  // as in a spreadsheet
  if (cells_.empty()) return;
  if (number > kMostRows || count > kMostRows + 1 - number) {
    refuse("the sheet has more than {} rows; save it as CSV", kMostRows);
  }
  if (std::cmp_less_equal(number, rows.empty() ? 0 : rows.back().number)) {
    refuse("row {} is out of order; save the workbook again", number);
  }
  // A small file can repeat one text without end.
  const uint64_t bytes =
      count * (std::exchange(row_bytes_, 0) + sizeof(std::string) * cells_.size());
  if (bytes > bytes_left_) {
    refuse("its cells swell to more than {} times the file's size, or 1 GiB; save it as CSV",
           kMostSwelling);
  }
  bytes_left_ -= bytes;
  for (size_t i = 0; i < count; ++i) rows.push_back({cells_, static_cast<int64_t>(number + i)});
  cells_.clear();
}

}  // namespace regard
