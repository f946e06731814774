#include "engine/sentence_constraints.h"

#include <algorithm>

#include "base/text_parts.h"

namespace regard {
namespace {

std::vector<Constraints::Required> required_by(const Codec& codec, const SourceTokens& source) {
  std::vector<Constraints::Required> required;
  // The stand-ins are in their spans' order, but those of a line that was cut end early.
  for (size_t i = 0; i < source.extended_vocab.size(); ++i) {
    const std::optional<StandIn> stand_in = leading_stand_in(source.extended_vocab[i]);
    if (!stand_in || stand_in->index != std::ssize(required)) continue;
    const MaskedSpan& span = source.masked->spans.at(stand_in->index);
    required.push_back({codec.target->size() + static_cast<Token>(i), span.after, span.is_tag,
                        span.parent, span.partner});
  }
  return required;
}

// Those with which a network could spell a number or a placeholder of its own.
std::vector<Token> tokens_of_spans(const Tokenizer& target, const MaskedText& masked) {
  std::string signs = "%#{}<>$";
  std::erase_if(signs, [&](char sign) { return masked.text.find(sign) != std::string::npos; });
  const bool has_number = std::ranges::count(masked.spans, SpanKind::number, &MaskedSpan::kind) > 0;
  if (has_number && zero_of(masked.text) == 0) signs += "0123456789";
  std::vector<Token> tokens;
  for (Token token = kSpecialTokens; token < target.size(); ++token) {
    if (target.surface(target.piece(token)).find_first_of(signs) != std::string::npos)
      tokens.push_back(token);
  }
  return tokens;
}

// States for each byte of `rest`, which any subwords may spell, and the last of them run past.
void add_unfinished_word(std::vector<std::vector<Constraints::Arc>>& states,
                         const Tokenizer& target, std::string_view rest) {
  const int first = static_cast<int>(states.size()), end = first + static_cast<int>(rest.size());
  states.resize(end);
  const std::vector<Token> banned = target.banned_tokens();
  for (Token token = kSpecialTokens; token < target.size(); ++token) {
    if (std::ranges::binary_search(banned, token)) continue;
    const std::string text = target.surface(target.piece(token));
    for (int at = 0; at < std::ssize(rest) && !text.empty(); ++at) {
      if (rest.substr(at).starts_with(text) || text.starts_with(rest.substr(at)))
        states[first + at].push_back(
            {token, std::min(end, first + at + static_cast<int>(text.size()))});
    }
  }
}

std::vector<std::vector<Constraints::Arc>> prefix_states(const Codec& codec,
                                                         const SourceTokens& source,
                                                         std::string_view prefix, bool can_point) {
  constexpr size_t kLongestRest = 50;  // bytes
  const Tokenizer& target = *codec.target;
  const bool has_subwords = target.kind() == TokenKind::subword;
  const std::string_view text = trimmed(prefix);
  const bool ends_word = text.end() != prefix.end();
  std::vector<Token> tokens = codec.read_target(text, source);
  for (Token& token : tokens) token = can_point || token < target.size() ? token : kUnk;

  // A word that is half typed would be cut into other subwords than the whole one.
  std::string rest =
      ends_word && target.kind() != TokenKind::word && (has_subwords || target.find(" ")) ? " "
                                                                                          : "";
  while (has_subwords && !rest.starts_with(' ') && rest.size() < kLongestRest && !tokens.empty() &&
         tokens.back() < target.size() && !target.is_unk_or_byte(tokens.back())) {
    rest.insert(0, target.surface(target.piece(tokens.back())));
    tokens.pop_back();
  }
  std::vector<std::vector<Constraints::Arc>> states;
  for (const Token token : tokens) states.push_back({{token, static_cast<int>(states.size()) + 1}});
  if (!rest.empty()) add_unfinished_word(states, target, rest);
  if (ends_word && !rest.empty() && (!source.masked || source.masked->spans.empty()))
    states.back().push_back({kEos});
  return states;
}

}  // namespace

Constraints constraints_for(const Codec& codec, const SourceTokens& source, std::string_view prefix,
                            bool can_point) {
  Constraints constraints;
  if (!is_blank(prefix)) constraints.prefix = prefix_states(codec, source, prefix, can_point);
  if (!source.masked) return constraints;
  if (can_point) constraints.required = required_by(codec, source);
  if (!source.masked->is_strict) return constraints;
  constraints.shortest_banned_repeat = codec.target->kind() == TokenKind::subword ? 1 : 3;
  constraints.banned = tokens_of_spans(*codec.target, *source.masked);
  return constraints;
}

}  // namespace regard
