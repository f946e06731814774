#pragma once

#include <string>

namespace regard {

enum class RowKind { data, blank, title, header };

struct TextPair {
  // With feature tags, the source is its text, a tab and the tags.
  std::string source, target;
  RowKind kind = RowKind::data;            // any other has two empty sides
  bool was_cut = false;                    // if so, either side may be incomplete
  std::vector<std::string> other_targets;  // of a cell that holds several answers
  double probability = 1;                  // that a lexicon gives the target

  // Whether a line of output belongs to it.
  bool is_answered() const { return kind == RowKind::data || kind == RowKind::blank; }
};

}  // namespace regard
