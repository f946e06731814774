#pragma once

#include <string>

#include "io/line_reader.h"

// For commands that take plain lines too: whether a file is beyond doubt one of words, whatever its
// name. A pipe is none, since looking would use it up.
namespace regard {

enum class WordFile { none, treebank, lexicon, tabbed_lexicon };

WordFile kind_of_word_file(const std::string& path, const ReadOptions& options);

// A lemma, a form and their tags, in any order.
bool holds_inflections(const std::string& path, const ReadOptions& options);

}  // namespace regard
