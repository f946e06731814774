#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "data/text_corpus.h"
#include "io/file_kinds.h"
#include "io/gzip.h"
#include "io/output_file.h"
#include "tables/names.h"
#include "tables/rows/json_rows.h"
#include "tables/sniff/sniff.h"

namespace regard {
namespace {

std::vector<std::string> cells_of_pair(const TextCorpus& pairs, size_t i) {
  const std::string_view source = pairs.source(i);
  const std::string target(pairs.target(i));
  if (!pairs.has_tags()) return {std::string(source), target};
  const size_t tab = source.find('\t');
  return {std::string(source.substr(0, tab)), target,
          tab == source.npos ? "" : std::string(source.substr(tab + 1))};
}

std::string tsv_line(std::span<const std::string> cells) {
  return fmt::format("{}\n", fmt::join(cells, "\t"));
}

// Whether the reader would take the first rows of headerless TSV for anything else.
bool would_be_misread(const TextCorpus& pairs, const std::string& path) try {
  FirstRows rows;
  FirstRows lines;
  for (size_t i = 0; i < pairs.size() && rows.size() < Lookahead::kRows; ++i) {
    RawRow row{cells_of_pair(pairs, i), std::ssize(rows) + 1};
    if (row.blank()) continue;
    lines.push_back({{row.cells[0] + '\t' + row.cells[1]}, row.number});
    rows.push_back(std::move(row));
  }
  if (lines.empty()) return false;
  const std::string& start = lines.front().cells.front();
  return start.starts_with("\uFEFF") || is_xml(path, start, TableFormat::automatic) ||
         find_dialect(path, lines, {}, NeededSides::both).format != TableFormat::tsv ||
         find_layout({}, rows, {}, {}, NeededSides::both, path).header_line > 0;
} catch (const InputError&) {
  return true;
}

bool fits_tsv(const TextCorpus& pairs, std::span<const std::string> header) {
  for (size_t i = 0; i < pairs.size(); ++i) {
    const std::vector<std::string> cells = cells_of_pair(pairs, i);
    const auto has_separator = [](const std::string& cell) {
      return cell.find_first_of("\t\r\n") != cell.npos;
    };
    if (std::ranges::any_of(cells, has_separator)) return false;
    if (std::ranges::equal(cells, header, {}, folded_name)) return false;
  }
  return true;
}

}  // namespace

std::string pairs_as_table(const TextCorpus& pairs, const std::string& path) {
  std::vector<std::string> names{"source", "target"};
  if (pairs.has_tags()) names.emplace_back("features");
  const bool has_header = pairs.has_tags() || would_be_misread(pairs, path);
  const bool is_tsv = fits_tsv(pairs, has_header ? names : std::vector<std::string>());

  std::string text = is_tsv && has_header ? tsv_line(names) : "";
  for (size_t i = 0; i < pairs.size(); ++i) {
    const std::vector<std::string> cells = cells_of_pair(pairs, i);
    text += is_tsv ? tsv_line(cells) : json_line(names, cells);
  }
  return text;
}

void write_pairs(const std::string& path, const TextCorpus& pairs) {
  const std::string text = pairs_as_table(pairs, path);
  OutputFile file(path);
  file.write(is_named_for_gzip(path) ? gzip(text) : text);
  file.commit();
}

}  // namespace regard
