#pragma once

#include <span>
#include <string>

#include "tables/table_writer.h"

namespace regard {

// Gives a user's file back in its own format, with the answers in the place of its targets and a
// row for each: a lexicon, a treebank, or a table. A list of words becomes a lexicon.
class EntryWriter {
 public:
  struct Answer {
    std::string text;
    double probability = 1;
  };

  // A probability goes before its answer, as in Kaldi's lexiconp.txt and MFA's dictionaries.
  EntryWriter(const TableReader& table, bool with_probabilities)
      : table_(table), cells_(table, 0), with_probabilities_(with_probabilities) {}

  // Whole lines. Call it for every row, in order.
  std::string write(const TableRow& row, std::span<const Answer> answers);

 private:
  std::string in_lexicon(const TableRow& row, std::span<const Answer> answers) const;
  std::string line_of(std::span<const std::string> cells) const;
  std::string in_table(const TableRow& row, std::span<const Answer> answers);

  const TableReader& table_;
  TableWriter cells_;
  bool with_probabilities_;
  std::string last_source_;
  bool has_written_ = false, has_begun_ = false;
};

}  // namespace regard
