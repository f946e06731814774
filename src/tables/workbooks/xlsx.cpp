// Office Open XML's workbooks: ECMA-376, part 1, clause 18.
#include <unicode/unistr.h>

#include <charconv>
#include <filesystem>
#include <locale>
#include <map>
#include <sstream>

#include "base/fail.h"
#include "tables/workbooks/workbook.h"
#include "tables/workbooks/xlsx_numbers.h"

namespace regard {
namespace {

// The parts that one part refers to.
class Relationships {
 public:
  Relationships(const WorkbookParts& parts, const std::filesystem::path& from) {
    const std::filesystem::path folder = from.parent_path();
    pugi::xml_document document;
    parts.load((folder / "_rels" / (from.filename().string() + ".rels")).generic_string(),
               document);
    for (const pugi::xml_node& link : document.document_element().children("Relationship")) {
      const std::filesystem::path target = folder / link.attribute("Target").value();
      targets_[link.attribute("Id").value()] = {
          link.attribute("Type").value(),
          target.lexically_normal().relative_path().generic_string()};
    }
  }

  bool has_type(const std::string& id, std::string_view type) const {
    return targets_.contains(id) && targets_.at(id).type.ends_with(type);
  }
  const std::string& path_of(const std::string& id) const { return targets_.at(id).path; }

  std::string path_of_type(std::string_view type, std::string usual) const {
    for (const auto& [id, target] : targets_) {
      if (target.type.ends_with(type)) return target.path;
    }
    return usual;
  }

 private:
  struct Target {
    std::string type, path;
  };
  std::map<std::string, Target> targets_;
};

// What XML cannot hold is written as _x000D_, and the start of such text itself as _x005F_.
std::string without_escapes(std::string_view text) {
  constexpr size_t kLength = 7;
  if (text.find("_x") == text.npos) return std::string(text);
  icu::UnicodeString units;
  size_t done = 0;
  for (size_t at = 0; (at = text.find("_x", at)) != text.npos && at + kLength <= text.size();) {
    uint16_t unit = 0;
    const char* last = &text[at + kLength - 1];
    if (*last != '_' || std::from_chars(&text[at + 2], last, unit, 16).ptr != last) {
      ++at;
      continue;
    }
    units += icu::UnicodeString::fromUTF8(text.substr(done, at - done));
    units += static_cast<char16_t>(unit);
    done = at += kLength;
  }
  std::string plain;
  return (units + icu::UnicodeString::fromUTF8(text.substr(done))).toUTF8String(plain);
}

// Plain, or in runs of several fonts. The readings that Japanese text carries are not part of it.
std::string string_item(const pugi::xml_node& item) {
  std::string text;
  for (const pugi::xml_node& part : item.children()) {
    const std::string_view name = part.name();
    if (name != "t" && name != "r") continue;
    for (const pugi::xml_node& piece : name == "t" ? part : part.child("t")) text += piece.value();
  }
  return without_escapes(text);
}

// 1 for "B7". Any beyond a sheet's last is as good as another.
size_t column_in_reference(std::string_view reference) {
  size_t number = 0;
  for (const char c : reference.substr(0, 4)) {
    if (c >= 'A' && c <= 'Z') number = 26 * number + (c - 'A' + 1);
  }
  return number - 1;
}

class XlsxCells {
 public:
  XlsxCells(const WorkbookParts& parts, const Relationships& links, const pugi::xml_node& book)
      : counts_from_1904_(book.child("workbookPr").attribute("date1904").as_bool()),
        awaits_calculation_(book.child("calcPr").attribute("fullCalcOnLoad").as_bool()) {
    pugi::xml_document strings;
    parts.load(links.path_of_type("/sharedStrings", "xl/sharedStrings.xml"), strings);
    for (const pugi::xml_node& item : strings.child("sst").children("si")) {
      strings_.push_back(string_item(item));
    }
    pugi::xml_document styles;
    parts.load(links.path_of_type("/styles", "xl/styles.xml"), styles);
    std::map<unsigned, NumberFormat> own;
    for (const pugi::xml_node& format : styles.child("styleSheet").child("numFmts")) {
      const unsigned id = format.attribute("numFmtId").as_uint();
      own[id] = NumberFormat::of(id, format.attribute("formatCode").value());
    }
    for (const pugi::xml_node& style : styles.child("styleSheet").child("cellXfs").children("xf")) {
      const unsigned id = style.attribute("numFmtId").as_uint();
      formats_.push_back(own.contains(id) ? own[id] : NumberFormat::of(id, ""));
    }
  }

  std::string text_of(const pugi::xml_node& cell, Sheet& sheet) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    const pugi::xml_text value = cell.child("v").text();
    if (cell.child("is")) return string_item(cell.child("is"));
    // A program that cannot calculate writes 0, and asks the spreadsheet to do so on loading.
    const bool is_stand_in = awaits_calculation_ && type == "n" &&
                             value.get() == std::string_view("0") && cell.child("f");
    if (value.empty() || is_stand_in) {
      // A formula may give the empty string.
      sheet.uncomputed += cell.child("f") && (type != "str" || !cell.child("v")) ? 1 : 0;
      return "";
    }
    if (type == "s") {
      if (value.as_ullong() < strings_.size()) return strings_[value.as_ullong()];
      refuse("a cell's text is missing from the workbook; save it again");
    }
    if (type == "e") {
      ++sheet.errors;
      return "";
    }
    if (type == "b") return value.as_bool() ? "TRUE" : "FALSE";
    if (type != "n") return without_escapes(value.get());
    const size_t style = cell.attribute("s").as_uint();
    return (style < formats_.size() ? formats_[style] : NumberFormat())
        .text_of(number_in(value.get()), counts_from_1904_);
  }

 private:
  // pugixml's own conversion follows the locale.
  static double number_in(const char* text) {
    std::istringstream stream(text);
    stream.imbue(std::locale::classic());
    double number = 0;
    if (!(stream >> number)) refuse("a number is damaged; save the workbook again");
    return number;
  }

  std::vector<std::string> strings_;
  std::vector<NumberFormat> formats_;  // by style
  bool counts_from_1904_, awaits_calculation_;
};

}  // namespace

std::optional<Sheet> read_xlsx(const WorkbookParts& parts, const std::string& wanted) {
  const std::string main =
      Relationships(parts, "").path_of_type("/officeDocument", "xl/workbook.xml");
  pugi::xml_document document;
  if (!main.ends_with("workbook.xml") || !parts.load(main, document)) return std::nullopt;
  const pugi::xml_node book = document.child("workbook");
  const Relationships links(parts, main);

  std::vector<SheetEntry> entries;
  std::vector<std::string> ids;
  for (const pugi::xml_node& entry : book.child("sheets").children("sheet")) {
    if (!links.has_type(entry.attribute("id").value(), "/worksheet")) continue;  // as a chart
    const std::string_view state = entry.attribute("state").as_string("visible");
    entries.push_back({without_escapes(entry.attribute("name").value()), state != "visible"});
    ids.emplace_back(entry.attribute("id").value());
  }
  Sheet sheet(std::move(entries), wanted, parts.most_bytes());
  const XlsxCells cells(parts, links, book);
  if (!parts.load(links.path_of(ids[sheet.index()]), document)) {
    refuse("a sheet is missing from the workbook; save it again");
  }

  // A row or cell that does not say where it is follows the last.
  size_t number = 0;
  for (const pugi::xml_node& row : document.child("worksheet").child("sheetData").children("row")) {
    number = row.attribute("r").as_ullong(number + 1);
    size_t column = 0;
    for (const pugi::xml_node& cell : row.children("c")) {
      if (cell.attribute("r")) column = column_in_reference(cell.attribute("r").value());
      sheet.add_cell(column++, cells.text_of(cell, sheet));
    }
    sheet.end_row(number);
  }
  return sheet;
}

}  // namespace regard
