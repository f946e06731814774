#include "api/symbol_warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/unicode.h"

namespace regard {
namespace {

constexpr int kMostNamedLines = 20;

std::string list_symbols(std::span<const std::string> symbols) {
  constexpr size_t kMostSymbols = 8;
  constexpr size_t kMostBytes = 60;
  std::string list;
  for (const std::string& symbol : symbols.first(std::min(symbols.size(), kMostSymbols))) {
    list += fmt::format("{}'{}'", list.empty() ? "" : ", ", cut_at_character(symbol, kMostBytes));
  }
  if (symbols.size() <= kMostSymbols) return list;
  return fmt::format("{} and {} more", list, symbols.size() - kMostSymbols);
}

}  // namespace

void SymbolWarnings::check(const Novelty& line, const std::function<std::string()>& where) {
  if ((line.unseen.empty() && !line.lacks_tags) || ++lines_ > kMostNamedLines) return;
  if (line.lacks_tags) {
    listener_->warn(where() +
                    ": the model reads feature tags, and there are none; put them after a tab, or "
                    "name their column with --features-column");
  } else {
    listener_->warn(fmt::format("{}: {} never occurred in training, so check the output", where(),
                                list_symbols(line.unseen)));
  }
}

void SymbolWarnings::finish() const {
  if (lines_ <= kMostNamedLines) return;
  listener_->warn(
      fmt::format("{} further lines have unseen symbols or no tags", lines_ - kMostNamedLines));
}

}  // namespace regard
