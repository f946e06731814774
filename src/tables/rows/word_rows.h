#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tables/layout.h"
#include "tables/rows/rows.h"

// The files that lexicons and treebanks are published in.
namespace regard {

// A line of CMUdict, or of a lexicon of Kaldi's or MFA's: "read(2) 0.5 R EH1 D # past".
struct LexiconEntry {
  std::string_view word, separator;
  int variant = 0;  // its number, if it has one
  bool has_probability = false;
  double probability = 1;
  std::vector<std::string_view> phones;
};

// None for a comment or a blank line. A bare 1 is a phone, unless the file `has_probabilities`.
std::optional<LexiconEntry> read_entry(std::string_view line, bool has_probabilities);

// Its columns are "word" and "pronunciation".
std::unique_ptr<RowSource> lexicon_rows(RowSource& lines, const Dialect& dialect);

constexpr size_t kConlluColumns = 10;

// A row for each word, with CoNLL-U's columns and a last one, "tags", which joins UPOS and FEATS.
std::unique_ptr<RowSource> conllu_rows(RowSource& lines, std::string file);

// Whether these cells of a table are a word, MFA's probabilities, and then its phones.
bool has_probabilities_between(const std::vector<std::string>& cells);

// "/a/, /b/" has two, and so has "k a z a, k a s a" if its `source` is one word. Any other text is
// one answer.
std::vector<std::string> answers_in(const std::string& cell, std::string_view source);

}  // namespace regard
