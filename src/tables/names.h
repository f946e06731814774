#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/languages.h"

// Comparing the names of columns and of languages.
namespace regard {

// Without letter case, surrounding space or a byte-order mark.
std::string folded_name(std::string_view name);

// The number that a column flag gives, if it gives one and not a name.
std::optional<size_t> column_number(std::string_view flag);

// The columns that `wanted` can mean. The closest kind of match excludes the others: the name as
// it is, in any letter case, as the last part of "translation.en", or as a language in any region.
std::vector<size_t> columns_named(std::span<const std::string> names, std::string_view wanted);

// As "en", "pt-br", "zh_hans" and "es-419" are, once folded.
bool is_language_tag(std::string_view name);

}  // namespace regard
