#include "align/dictionary.h"

#include <sstream>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/unicode.h"

namespace regard {
namespace {

std::vector<std::string> fields_of(const std::string& line) {
  const char separator = line.find('\t') != std::string::npos ? '\t' : ' ';
  std::vector<std::string> fields;
  std::istringstream stream(line);
  for (std::string field; std::getline(stream, field, separator);) {
    if (!is_blank(field)) fields.emplace_back(trimmed(field));
  }
  return fields;
}

bool has_blank_second_column(std::string_view line) {
  const size_t tab = line.find('\t');
  if (tab == std::string_view::npos) return false;
  line.remove_prefix(tab + 1);
  return is_blank(line.substr(0, line.find('\t')));
}

}  // namespace

Dictionary Dictionary::read(const std::string& path, const ReadOptions& options) {
  Dictionary dictionary;
  LineReader reader(path, options);
  for (std::string line; reader.next_whole(line);) {
    const std::vector<std::string> fields = fields_of(to_nfc(line));
    if (fields.empty()) continue;
    const std::optional<double> probability = fields.size() == 3 ? as_real(fields[2]) : 1;
    // With the translation left out, its probability would be taken for it.
    const bool has_gap = fields.size() == 2 && has_blank_second_column(line);
    if (has_gap || fields.size() < 2 || fields.size() > 3 || !probability) {
      refuse(
          "{}, line {}: a dictionary line is a word, its translation and optionally a probability "
          "such as 0.5, with tabs between them; mend or remove the line",
          reader.name(), reader.line_number());
    }
    dictionary.offer(fields[0], fields[1], *probability);
  }
  return dictionary;
}

void Dictionary::offer(const std::string& source, const std::string& target, double probability) {
  const auto [entry, fresh] = entries_.try_emplace(source, Entry{target, probability});
  if (!fresh && probability > entry->second.probability) entry->second = {target, probability};
}

const std::string& Dictionary::translate(const std::string& source) const {
  const auto entry = entries_.find(source);
  return entry == entries_.end() ? source : entry->second.target;
}

std::string Dictionary::text() const {
  std::string lines;
  for (const auto& [source, entry] : entries_) {
    lines += fmt::format("{}\t{}\t{:.4g}\n", source, entry.target, entry.probability);
  }
  return lines;
}

}  // namespace regard
