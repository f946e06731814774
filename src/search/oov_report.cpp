#include "search/oov_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/unicode.h"

namespace regard {
namespace {

// By itself, a joiner or a rare space shows only as an escape.
std::string visible(std::string_view symbol) {
  if (symbol.size() == 1 || split_characters(symbol).size() > 1) return std::string(symbol);
  const std::string quoted = fmt::format("{:?}", symbol);
  return quoted.substr(1, quoted.size() - 2);
}

std::string list_symbols(std::span<const std::string> symbols) {
  constexpr size_t kMostSymbols = 8;
  constexpr size_t kMostBytes = 60;
  std::string list;
  for (const std::string& symbol : symbols.first(std::min(symbols.size(), kMostSymbols))) {
    list += fmt::format("{}'{}'", list.empty() ? "" : ", ",
                        visible(cut_at_character(symbol, kMostBytes)));
  }
  if (symbols.size() <= kMostSymbols) return list;
  return fmt::format("{} and {} more", list, symbols.size() - kMostSymbols);
}

}  // namespace

std::string OovReport::warning() const {
  if (lacks_tags) {
    return "the model reads feature tags, and there are none; put them after a tab, or name their "
           "column with --features-column";
  }
  if (unseen.empty()) return "";
  return list_symbols(unseen) + " never occurred in training, so check the output";
}

OovReport oov_report_of(const SourceTokens& line, const ModelFile& model) {
  // A vocabulary that was cut short has taught the model what an unknown word is.
  const bool expects_unknowns =
      model.source->kind() == TokenKind::word &&
      (model.training.contains("vocabulary-size") || model.training.value("min-count") != "1");
  return {expects_unknowns ? std::vector<std::string>() : line.unseen,
          model.tags && !line.tokens.empty() && std::ssize(line.tokens) == line.text_tokens};
}

}  // namespace regard
