#include "tables/rows/word_rows.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/fail.h"
#include "base/text_parts.h"
#include "tables/rows/separated_rows.h"

namespace regard {
namespace {

bool is_number(std::string_view text) { return as_real(text).has_value(); }

bool is_fraction(std::string_view text) {
  return text.find_first_of(".e") != text.npos && is_number(text);
}

bool is_short(std::string_view phone) { return split_letters(phone).size() <= 3; }

// A lexicon may also say how to pronounce "#".
bool is_lexicon_comment(std::string_view line) {
  if (!line.starts_with("# ")) return line.starts_with(";;;") || line.starts_with("## ");
  const std::vector<std::string_view> phones = split_words(line.substr(1));
  return phones.size() < 2 || !std::ranges::all_of(phones, is_short);
}

// Phones are short, and two ways to say a word share most of them. Clauses are not so.
bool are_spaced_variants(std::span<const std::string> answers) {
  const std::vector<std::string_view> first = split_words(answers.front());
  return std::ranges::all_of(answers, [&](const std::string& answer) {
    const std::vector<std::string_view> phones = split_words(answer);
    const auto is_shared = [&](std::string_view phone) {
      return std::ranges::count(first, phone) > 0;
    };
    return phones.size() >= 3 && std::ranges::count(answers, answer) == 1 &&
           std::ranges::all_of(phones, is_short) &&
           2 * std::ranges::count_if(phones, is_shared) > std::ssize(phones);
  });
}

class LexiconRows final : public RowSource {
 public:
  LexiconRows(RowSource& lines, bool has_probabilities)
      : lines_(lines), has_probabilities_(has_probabilities) {}

  bool next(RawRow& row) override {
    if (!lines_.next(row)) return false;
    if (row.was_cut || row.blank()) return true;
    const std::optional<LexiconEntry> entry = read_entry(row.cells.front(), has_probabilities_);
    row.is_comment = !entry;
    row.probability = entry ? entry->probability : 1;
    if (entry)
      row.cells = {std::string(entry->word), fmt::format("{}", fmt::join(entry->phones, " "))};
    return true;
  }

  bool ready() override { return lines_.ready(); }
  std::vector<std::string> keys() const override { return {"word", "pronunciation"}; }

 private:
  RowSource& lines_;
  bool has_probabilities_;
};

class ConlluRows final : public RowSource {
 public:
  ConlluRows(RowSource& lines, std::string file) : lines_(lines), file_(std::move(file)) {}

  bool next(RawRow& row) override {
    if (!lines_.next(row)) return false;
    if (row.was_cut || row.blank()) return true;
    const std::string& line = row.cells.front();
    // "1-2" spans words that have rows of their own, and "1.1" is a word that was not said.
    const size_t mark = line.find_first_not_of("0123456789");
    row.is_comment = line.starts_with('#') ||
                     (mark > 0 && mark != line.npos && (line[mark] == '-' || line[mark] == '.'));
    if (row.is_comment) return true;
    std::vector<std::string> cells = split_cells(line, "\t");
    if (cells.size() != kConlluColumns) {
      refuse(
          "{}, line {}: a word of CoNLL-U has {} columns with tabs between them, not {}; mend it",
          file_, row.number, kConlluColumns, cells.size());
    }
    const auto stated = [&](size_t column) { return cells[column] == "_" ? "" : cells[column]; };
    const std::string upos = stated(3), feats = stated(5);
    cells.push_back(upos + (upos.empty() || feats.empty() ? "" : "|") + feats);
    if (cells[1] != "_") cells[2] = stated(2);
    row.cells = std::move(cells);
    return true;
  }

  bool ready() override { return lines_.ready(); }
  std::vector<std::string> keys() const override {
    return {"id",   "form",   "lemma", "upos", "xpos", "feats",
            "head", "deprel", "deps",  "misc", "tags"};
  }

 private:
  RowSource& lines_;
  std::string file_;
};

}  // namespace

std::optional<LexiconEntry> read_entry(std::string_view line, bool has_probabilities) {
  line = trimmed(line);
  if (line.empty() || line == "#" || is_lexicon_comment(line)) return std::nullopt;
  // With a tab after it, a word may hold spaces.
  size_t end = std::min(line.size(), line.find(line.find('\t') != line.npos ? '\t' : ' '));
  // Kaldi itself writes "word 1.0", a tab and the phones.
  if (const size_t space = line.rfind(' ', end); has_probabilities && space < end) {
    const std::string_view last = line.substr(space + 1, end - space - 1);
    if (is_fraction(last) || last == "1") end = space;
  }
  LexiconEntry entry{.word = trimmed(line.substr(0, end)), .phones = split_words(line.substr(end))};
  entry.separator = line.substr(end).starts_with("  ")  ? "  "
                    : line.substr(end).starts_with(' ') ? " "
                                                        : "\t";
  if (const size_t open = entry.word.rfind('(');
      entry.word.ends_with(')') && open > 0 && open != line.npos) {
    entry.variant =
        std::max(0, as_count(entry.word.substr(open + 1, entry.word.size() - open - 2)));
    if (entry.variant > 0) entry.word = entry.word.substr(0, open);
  }
  std::vector<std::string_view>& phones = entry.phones;
  phones.erase(std::ranges::find(phones, "#"), phones.end());
  while (phones.size() > 1 && (is_fraction(phones.front()) ||
                               (has_probabilities && !entry.has_probability && phones[0] == "1"))) {
    if (!entry.has_probability) entry.probability = as_real(phones.front()).value_or(1);
    phones.erase(phones.begin());
    entry.has_probability = true;
  }
  return entry;
}

std::unique_ptr<RowSource> lexicon_rows(RowSource& lines, const Dialect& dialect) {
  return std::make_unique<LexiconRows>(lines, dialect.has_probabilities);
}

std::unique_ptr<RowSource> conllu_rows(RowSource& lines, std::string file) {
  return std::make_unique<ConlluRows>(lines, std::move(file));
}

bool has_probabilities_between(const std::vector<std::string>& cells) {
  if (cells.size() < 3 || is_number(cells.front()) || is_number(cells.back()) ||
      is_blank(cells.back()))
    return false;
  const auto between = std::span(cells).subspan(1, cells.size() - 2);
  const double first = as_real(between.front()).value_or(-1);
  return first >= 0 && first <= 1 && std::ranges::all_of(between, is_number) &&
         std::ranges::any_of(between, is_fraction);
}

std::vector<std::string> answers_in(const std::string& cell, std::string_view source) {
  // A source with such marks has them as text.
  if (source.find_first_of("/[") != source.npos) return {cell};
  std::vector<std::string> answers;
  for (std::string_view rest = trimmed(cell); rest.starts_with('/') || rest.starts_with('[');) {
    const size_t end = rest.find(rest.front() == '/' ? '/' : ']', 2);
    if (end == rest.npos) break;
    answers.emplace_back(rest.substr(0, end + 1));
    rest.remove_prefix(end + 1);
    if (rest.empty() && answers.size() > 1) return answers;
    if (!rest.starts_with(',') && !rest.starts_with(';')) break;
    rest = trimmed(rest.substr(1));
  }
  if (cell.find(", ") == cell.npos || split_words(source).size() != 1) return {cell};
  answers = split_cells(cell, ", ");
  return are_spaced_variants(answers) ? answers : std::vector{cell};
}

}  // namespace regard
