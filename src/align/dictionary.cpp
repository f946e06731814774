#include "align/dictionary.h"

#include <algorithm>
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

// As in `cat, Katze`, `cat;die Katze` and `"cat" "Katze"`. One such word may be a token, but not
// all of them.
bool is_written_as_csv(std::string_view word) {
  const size_t mark = word.find_first_of(",;", 1);
  const bool is_in_number = mark < word.size() - 1 && as_count(word.substr(mark + 1, 1)) >= 0;
  return word.size() > 1 &&
         ((mark != word.npos && !is_in_number) || (word.starts_with('"') && word.ends_with('"')));
}

}  // namespace

Dictionary Dictionary::read(const std::string& path, const ReadOptions& options) {
  Dictionary dictionary;
  LineReader reader(path, options);
  for (std::string line; reader.next_whole(line);) {
    const std::vector<std::string> fields = fields_of(to_nfc(line));
    if (fields.empty()) continue;
    const std::optional<double> probability = fields.size() >= 3 ? as_real(fields[2]) : 1;
    const bool has_more = fields.size() > 4 || (fields.size() == 4 && as_count(fields[3]) < 0);
    // With the translation left out, its probability would be taken for it.
    const bool has_gap = fields.size() >= 2 && has_blank_second_column(line);
    if (has_gap || fields.size() < 2 || has_more || !probability) {
      refuse(
          "{}, line {}: a dictionary line is a word, its translation and optionally a probability "
          "such as 0.5 and a count, with tabs between them; mend or remove the line",
          reader.name(), reader.line_number());
    }
    dictionary.offer(fields[0], fields[1], *probability);
  }
  const auto& entries = dictionary.entries_;
  if (!entries.empty() && std::ranges::all_of(entries, [](const auto& entry) {
        return is_written_as_csv(entry.first);
      })) {
    refuse(
        "{} is written as CSV; put a tab between each word and its translation, and no quotes "
        "around them",
        reader.name());
  }
  return dictionary;
}

void Dictionary::offer(const std::string& source, const std::string& target, double probability,
                       int64_t count) {
  const Entry offered{target, probability, count};
  const auto [kept, fresh] = entries_.try_emplace(source, offered);
  if (!fresh && probability > kept->second.probability) kept->second = offered;
}

const std::string& Dictionary::translate(const std::string& source) const {
  const auto entry = entries_.find(source);
  return entry == entries_.end() ? source : entry->second.target;
}

std::string Dictionary::text(bool with_counts) const {
  std::string lines;
  for (const auto& [source, entry] : entries_) {
    lines += fmt::format("{}\t{}\t{:.4g}", source, entry.target, entry.probability);
    lines += with_counts ? fmt::format("\t{}\n", entry.count) : "\n";
  }
  return lines;
}

void LinkCounter::add_words(std::string_view source, std::string_view target) {
  add(to_nfc(trim_punctuation(source)), to_nfc(trim_punctuation(target)));
}

Dictionary LinkCounter::dictionary() const {
  Dictionary dictionary;
  for (const auto& [source, targets] : links_) {
    double total = 0;
    for (const auto& [target, count] : targets) total += static_cast<double>(count);
    // In order, so that a tie is settled the same way everywhere.
    for (const auto& [target, count] : std::map(targets.begin(), targets.end()))
      dictionary.offer(source, target, static_cast<double>(count) / total, count);
  }
  return dictionary;
}

}  // namespace regard
