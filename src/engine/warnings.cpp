#include "engine/warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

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

std::string Warning::text(const Wording& wording) const {
  const std::string input_limit = wording.setting("max-input-length");
  const std::string output_limit = wording.setting("max-output-length");
  switch (code) {
    case WarningCode::input_cut:
      return fmt::format(
          "too long, so only its start was translated; split it, or raise {} from {}", input_limit,
          tokens);
    case WarningCode::unseen_symbols:
      return list_symbols(symbols) + " never occurred in training, so check the output";
    case WarningCode::missing_tags:
      return fmt::format("the model reads feature tags, and there are none; {}",
                         wording.how_to_give_tags);
    case WarningCode::output_at_limit:
      return fmt::format("the output reached its length limit; {} sets another", output_limit);
    case WarningCode::source_cut:
      return fmt::format("only the first {} tokens of the source were read; raise {}", tokens,
                         input_limit);
    case WarningCode::source_empty:
      return "the source is empty, so the pair has no score";
    case WarningCode::target_too_long:
      return fmt::format("the target has {} tokens, so it was not scored; raise {}", tokens,
                         output_limit);
    case WarningCode::pair_too_long:
      break;
  }
  return fmt::format("too long, so it has no links; split it, or raise {} from {}", input_limit,
                     tokens);
}

void check_vocabulary(const SourceTokens& source, const ModelFile& model,
                      std::vector<Warning>& warnings) {
  const bool expects_unk = model.has_met_unk && model.source->kind() == TokenKind::word;
  if (model.tags && !source.empty() && std::ssize(source.tokens) == source.text_tokens) {
    warnings.push_back({WarningCode::missing_tags});
  } else if (!source.unseen.empty() && !expects_unk) {
    warnings.push_back({.code = WarningCode::unseen_symbols, .symbols = source.unseen});
  }
}

}  // namespace regard
