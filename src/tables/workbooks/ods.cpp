// OpenDocument's workbooks: ODF 1.3, part 3, clause 9.
#include <algorithm>
#include <set>

#include "formats/xml/xml_walk.h"
#include "tables/workbooks/workbook.h"

namespace regard {
namespace {

bool is_element(const pugi::xml_node& node, std::string_view name) { return node.name() == name; }

size_t repeats_of(const pugi::xml_node& node, const char* attribute) {
  return std::max(node.attribute(attribute).as_uint(), 1U);
}

void append_paragraph(const pugi::xml_node& paragraph, std::string& text) {
  constexpr size_t kMostSpaces = 1000;
  walk_xml(paragraph, [&](const pugi::xml_node& node) {
    if (text.size() > LineReader::kMaxLineBytes) return false;  // the row will be refused
    text += node.value();
    if (is_element(node, "s")) text.append(std::min(repeats_of(node, "c"), kMostSpaces), ' ');
    if (is_element(node, "tab")) text += '\t';
    if (is_element(node, "line-break")) text += '\n';
    return !is_element(node, "annotation") && !is_element(node, "ruby-text");
  });
}

// As it is shown. A script that writes a workbook may give only the value.
std::string ods_cell_text(const pugi::xml_node& cell, Sheet& sheet) {
  for (const pugi::xml_attribute& attribute : cell.attributes()) {
    // LibreOffice adds a second attribute of this name.
    if (std::string_view(attribute.name()) != "value-type") continue;
    if (std::string_view(attribute.value()) != "error") continue;
    ++sheet.errors;
    return "";
  }
  std::string text;
  for (const pugi::xml_node& paragraph : cell.children("p")) {
    if (paragraph != cell.child("p")) text += '\n';
    append_paragraph(paragraph, text);
  }
  if (cell.child("p")) return text;
  for (const char* name : {"string-value", "date-value", "time-value", "boolean-value", "value"}) {
    if (cell.attribute(name)) return cell.attribute(name).value();
  }
  sheet.uncomputed += cell.attribute("formula") ? 1 : 0;
  return "";
}

void read_ods_row(const pugi::xml_node& row, Sheet& sheet) {
  size_t column = 0;
  for (const pugi::xml_node& cell : row.children()) {
    const bool is_shown = is_element(cell, "table-cell");
    if (!is_shown && !is_element(cell, "covered-table-cell")) continue;
    const size_t count = repeats_of(cell, "number-columns-repeated");
    if (is_shown) sheet.add_cell(column, ods_cell_text(cell, sheet), count);
    column += count;
  }
}

}  // namespace

std::optional<Sheet> read_ods(const WorkbookParts& parts, const std::string& wanted) {
  pugi::xml_document document;
  parts.load("content.xml", document);
  const pugi::xml_node content = document.child("document-content");
  const pugi::xml_node book = content.child("body").child("spreadsheet");
  if (!book) return std::nullopt;

  std::set<std::string_view> hiding_styles;
  for (const pugi::xml_node& style : content.child("automatic-styles")) {
    if (style.child("table-properties").attribute("display").as_bool(true)) continue;
    hiding_styles.insert(style.attribute("name").value());
  }
  std::vector<SheetEntry> entries;
  std::vector<pugi::xml_node> tables;
  for (const pugi::xml_node& table : book.children("table")) {
    entries.push_back({table.attribute("name").value(),
                       hiding_styles.contains(table.attribute("style-name").value())});
    tables.push_back(table);
  }

  Sheet sheet(std::move(entries), wanted, parts.most_bytes());
  size_t number = 1;
  // Rows may lie in groups, and those in others.
  walk_xml(tables[sheet.index()], [&](const pugi::xml_node& node) {
    if (!is_element(node, "table-row")) return !is_element(node, "shapes");
    read_ods_row(node, sheet);
    const size_t count = repeats_of(node, "number-rows-repeated");
    sheet.end_row(number, count);
    number += count;
    return false;
  });
  return sheet;
}

}  // namespace regard
