#pragma once

#include <string>

#include "io/line_reader.h"

// For commands that take plain lines too: whether a file is beyond doubt one of words, whatever its
// name. These are false of a pipe, which looking would use up.
namespace regard {

// A treebank, or a lexicon with spaces between its words and their phones.
bool holds_entries(const std::string& path, const ReadOptions& options);

// A lemma, a form and their tags, in any order.
bool holds_inflections(const std::string& path, const ReadOptions& options);

}  // namespace regard
