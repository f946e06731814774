#include "engine/sentence_constraints.h"

#include <algorithm>

#include "base/text_map.h"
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
constexpr std::string_view kSigns = "%#{}<>$0123456789";

// Those that are only in the source's spans.
std::string banned_signs(const MaskedText& masked) {
  const bool bans_digits =
      zero_of(masked.text) == 0 &&
      std::ranges::count(masked.spans, SpanKind::number, &MaskedSpan::kind) > 0;
  std::string signs(kSigns);
  std::erase_if(signs, [&](char sign) {
    return sign >= '0' && sign <= '9' ? !bans_digits : masked.text.find(sign) != std::string::npos;
  });
  return signs;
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

// The same `rest` may be the start of a span that is not among the `typed` tokens.
void add_unfinished_spans(std::vector<std::vector<Constraints::Arc>>& states, const Codec& codec,
                          const SourceTokens& source, std::string_view rest,
                          std::span<const Token> typed) {
  const std::string_view word = trimmed(rest);
  const std::vector<Constraints::Required> required = required_by(codec, source);
  for (size_t i = 0; i < required.size() && !word.empty(); ++i) {
    const std::string span = to_case(source.masked->spans[i].written, LetterCase::lower);
    if (span.starts_with(to_case(word, LetterCase::lower)) &&
        std::ranges::count(typed, required[i].token) == 0)
      states[states.size() - word.size()].push_back(
          {required[i].token, static_cast<int>(states.size())});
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
  states.reserve(tokens.size() + rest.size());
  for (const Token token : tokens) states.push_back({{token, static_cast<int>(states.size()) + 1}});
  if (!rest.empty()) add_unfinished_word(states, target, rest);
  if (source.masked && can_point && rest.size() > 1)
    add_unfinished_spans(states, codec, source, rest, tokens);
  if (ends_word && !rest.empty() && (!source.masked || source.masked->spans.empty()))
    states.back().push_back({kEos});
  return states;
}

}  // namespace

const SentenceConstraints::Vocabulary& SentenceConstraints::vocabulary_of(
    const Tokenizer& target) const {
  std::call_once(once_, [&] {
    TextMap<Token> firsts;
    for (Token token = 0; token < target.size(); ++token) {
      const std::string text = token < kSpecialTokens ? "" : target.surface(target.piece(token));
      if (text.find_first_of(kSigns) != text.npos) vocabulary_.with_signs.emplace_back(token, text);
      // As "▁Stück" and "stück" are. Short pieces meet by chance.
      const bool is_long = text.size() > 3 && is_valid_utf8(text);
      vocabulary_.alike.push_back(
          is_long
              ? firsts.try_emplace(to_case(trimmed(text), LetterCase::lower), token).first->second
              : token);
    }
  });
  return vocabulary_;
}

Constraints SentenceConstraints::operator()(const Codec& codec, const SourceTokens& source,
                                            std::string_view prefix, bool can_point) const {
  Constraints constraints;
  if (!is_blank(prefix)) constraints.prefix = prefix_states(codec, source, prefix, can_point);
  if (!source.masked) return constraints;
  if (can_point) constraints.required = required_by(codec, source);
  if (!source.masked->is_strict) return constraints;
  constraints.shortest_banned_repeat = codec.target->kind() == TokenKind::subword ? 1 : 3;
  const Vocabulary& vocabulary = vocabulary_of(*codec.target);
  constraints.alike = vocabulary.alike;
  const std::string signs = banned_signs(*source.masked);
  for (const auto& [token, text] : vocabulary.with_signs) {
    if (text.find_first_of(signs) != text.npos) constraints.banned.push_back(token);
  }
  return constraints;
}

}  // namespace regard
