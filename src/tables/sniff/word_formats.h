#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "tables/layout.h"
#include "tables/rows/rows.h"

// How lexicons, treebanks and tables of inflections give themselves away.
namespace regard {

// How these lines are laid out, if they are a lexicon's.
Dialect lexicon_dialect(const FirstRows& lines);

// Whether each has a word, a tab and phones, so that they read as a table too.
bool is_tabbed_lexicon(const FirstRows& lines);

// CoNLL-U, or a lexicon that does not read as a table does. `hint` is by the file's name.
std::optional<Dialect> find_word_format(const FirstRows& lines, TableFormat hint);

// As UniMorph's "V;PST;3" are, "N.DAT.SG" and "pos=V,tense=PST".
bool are_feature_tags(std::span<const std::string_view> cells);

}  // namespace regard
