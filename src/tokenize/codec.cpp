#include "tokenize/codec.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.h"
#include "tokenize/subwords.h"
#include "tokenize/unmasking.h"

namespace regard {
namespace {

// Finds items in a list, however long, and adds those that it lacks.
class Places {
 public:
  explicit Places(std::vector<std::string>& list) : list_(list) {
    for (const std::string& item : list) places_.emplace(item, places_.size());
  }

  int of(const std::string& item) {
    const auto [place, is_new] = places_.try_emplace(item, list_.size());
    if (is_new) list_.push_back(item);
    return place->second;
  }

 private:
  std::vector<std::string>& list_;
  TextMap<int> places_;
};

// Returns whether any were cut off.
bool cut_to(std::vector<Token>& tokens, int most) {
  if (most == 0 || std::ssize(tokens) <= most) return false;
  tokens = {tokens.begin(), tokens.begin() + most};
  return true;
}

struct Spelling {
  std::vector<Token> tokens;
  std::vector<std::string> pieces;
};

// Subwords spell an unseen character as several bytes. This makes one unknown token of them.
Spelling in_whole_characters(const Tokenizer& tokenizer, const Spelling& spelt) {
  const auto is_byte = [&](size_t s) {
    if (s == spelt.tokens.size()) return false;
    // With no bytes to fall back on, it makes one unknown token of a run.
    if (spelt.tokens[s] == kUnk)
      return tokenizer.kind() == TokenKind::subword &&
             find_stand_in(spelt.pieces[s]) != std::string::npos;
    return tokenizer.is_unk_or_byte(spelt.tokens[s]);
  };
  Spelling whole;
  for (size_t s = 0, end = 1; s < spelt.tokens.size(); s = end++) {
    if (!is_byte(s)) {
      whole.tokens.push_back(spelt.tokens[s]);
      whole.pieces.push_back(spelt.pieces[s]);
      continue;
    }
    while (is_byte(end)) ++end;
    const std::string run = tokenizer.join(std::span(spelt.pieces).subspan(s, end - s));
    for (const std::string_view character : split_characters(run)) {
      whole.tokens.push_back(kUnk);
      whole.pieces.push_back(to_sentencepiece_text(character));
    }
  }
  return whole;
}

bool has_unk_or_bytes(const Tokenizer& tokenizer, std::span<const Token> tokens) {
  return std::ranges::any_of(tokens, [&](Token token) { return tokenizer.is_unk_or_byte(token); });
}

// `pieces` are needed only where a token is unknown.
void plan_copies(SourceTokens& read, const Codec& codec, std::span<const std::string> pieces) {
  Places extended_vocab(read.extended_vocab);
  for (size_t s = 0; s < read.tokens.size(); ++s) {
    const Token token = read.tokens[s];
    const std::string piece = token == kUnk ? pieces[s] : codec.source->piece(token);
    const std::optional<StandIn> stand_in = read.masked ? leading_stand_in(piece) : std::nullopt;
    if (stand_in && codec.has_stand_ins) read.tokens[s] = codec.token_of(stand_in->kind);
    const bool may_copy = stand_in ? stand_in->kind != SpanKind::term_end : codec.copies;
    if (const std::optional<Token> known = may_copy ? codec.target->find(piece) : std::nullopt) {
      read.copies.push_back(*known);
    } else if (!may_copy || codec.target->join({&piece, 1}).find('\r') != std::string::npos) {
      read.copies.push_back(kNoCopy);
    } else {
      read.copies.push_back(codec.target->size() + extended_vocab.of(piece));
    }
  }
}

void add_tags(SourceTokens& read, const Codec& codec, const std::string& tags, int most_tokens) {
  std::vector<Token> tokens = codec.tags->encode(tags);
  read.was_cut = cut_to(tokens, most_tokens) || read.was_cut;
  const std::vector<std::string> pieces = codec.tags->spell(tags);
  Places unseen(read.unseen);
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == kUnk) unseen.of(pieces[i]);
    read.tokens.push_back(codec.source->size() + tokens[i]);
    if (codec.points()) read.copies.push_back(kNoCopy);
  }
}

std::string tags_to_read(const Codec& codec, const Input& input) {
  return (codec.sorts_tags ? sorted_tags : spaced_tags)(input.tags);
}

// "row,column".
std::vector<std::string> spell_places(const FeatureMap& map) {
  std::vector<std::string> places(map.positions());
  for (int i = 0; i < map.positions(); ++i)
    places[i] = fmt::format("{},{}", i / map.columns, i % map.columns);
  return places;
}

// Folding is for finding tokens. What is not found keeps its case, if it can be told apart.
std::vector<std::string> spell_text(const Codec& codec, std::string_view text) {
  const std::string folded = to_case(text, codec.fold, codec.fold_language);
  std::vector<std::string> pieces = codec.source->spell(folded);
  if (codec.fold == LetterCase::mixed || codec.source->kind() == TokenKind::subword) return pieces;
  const std::vector<std::string> typed = codec.source->spell(text);
  for (size_t s = 0; s < pieces.size() && typed.size() == pieces.size(); ++s) {
    if (!codec.source->find(pieces[s])) pieces[s] = typed[s];
  }
  return pieces;
}

// What the source's tokeniser is given, but for folding.
std::string text_to_read(const Codec& codec, const Input& input, const SourceTokens& read) {
  return read.masked ? spaced_for(*codec.source, *read.masked, MaskedSide::source)
                     : std::string(input.text);
}

std::vector<std::string> spell_output(const Codec& codec, std::string_view text,
                                      const SourceTokens& read) {
  const Tokenizer& target = *codec.target;
  if (read.extended_vocab.empty()) return target.spell(text);
  return in_whole_characters(target, {target.encode(text), target.spell(text)}).pieces;
}

}  // namespace

std::string spaced_tags(std::string_view tags) {
  std::string spaced(tags);
  std::ranges::replace_if(
      spaced, [](char c) { return c == ';' || c == '|' || c == ','; }, ' ');
  return spaced;
}

std::string sorted_tags(std::string_view tags) {
  const std::string spaced = spaced_tags(tags);
  std::vector<std::string_view> each = split_words(spaced);
  std::ranges::sort(each);
  return fmt::format("{}", fmt::join(each, " "));
}

SourceTokens Codec::read(const Input& input, int most_tokens) const {
  if (input.features != nullptr) return {.features = input.features};
  SourceTokens read{.language = language};
  if (masker != nullptr)
    read.masked = input.masked != nullptr ? *input.masked : masker->mask(input.text);
  const std::string text = text_to_read(*this, input, read);
  read.tokens = source->encode(to_case(text, fold, fold_language));
  if (read.tokens.empty()) return read;
  Spelling whole;
  if (has_unk_or_bytes(*source, read.tokens)) {
    whole = in_whole_characters(*source, {read.tokens, spell_text(*this, text)});
    // A network that copies has learnt nothing of bytes, but knows UNK from hiding.
    if (points()) read.tokens = whole.tokens;
    cut_to(whole.tokens, most_tokens);
  }
  if (read.tokens.empty()) return read;  // its bytes spelt only the space before a text
  Places unseen(read.unseen);
  for (size_t s = 0; s < whole.tokens.size(); ++s) {
    if (whole.tokens[s] == kUnk && !(read.masked && leading_stand_in(whole.pieces[s])))
      unseen.of(whole.pieces[s]);
  }
  read.was_cut = cut_to(read.tokens, most_tokens) || (read.masked && read.masked->was_cut);
  read.text_tokens = static_cast<int>(read.tokens.size());
  if (points()) plan_copies(read, *this, whole.pieces);
  if (tags != nullptr) add_tags(read, *this, tags_to_read(*this, input), most_tokens);
  return read;
}

SourceTokens Codec::read_pair(const InputPair& pair, int most_tokens) const {
  if (masker == nullptr) return read(pair.source, most_tokens);
  const MaskedText masked = masker->mask_shared(pair.source.text, pair.target);
  return read({.text = pair.source.text, .tags = pair.source.tags, .masked = &masked}, most_tokens);
}

std::vector<std::string> Codec::spell(const Input& input, const SourceTokens& read) const {
  if (read.features != nullptr) return spell_places(*read.features);
  const std::string text = text_to_read(*this, input, read);
  std::vector<std::string> pieces = spell_text(*this, text);
  if (points())
    pieces =
        in_whole_characters(*source, {source->encode(to_case(text, fold, fold_language)), pieces})
            .pieces;
  pieces.resize(read.text_tokens);
  if (read.masked) pieces = unmask(std::move(pieces), *source, *read.masked, MaskedSide::source);
  if (tags != nullptr)
    std::ranges::move(tags->spell(tags_to_read(*this, input)), std::back_inserter(pieces));
  pieces.resize(read.tokens.size());
  return pieces;
}

std::vector<Token> Codec::read_target(std::string_view given, const SourceTokens& read) const {
  const std::string text =
      read.masked
          ? spaced_for(*target, masker->mask_target(given, *read.masked), MaskedSide::target)
          : std::string(given);
  std::vector<Token> tokens = target->encode(text);
  if (read.extended_vocab.empty() || !has_unk_or_bytes(*target, tokens)) return tokens;
  const Spelling whole = in_whole_characters(*target, {tokens, target->spell(text)});
  tokens = whole.tokens;
  std::vector<std::string> pieces = read.extended_vocab;
  Places places(pieces);
  for (size_t t = 0; t < tokens.size(); ++t) {
    if (tokens[t] != kUnk) continue;
    const int place = places.of(whole.pieces[t]);
    if (place < std::ssize(read.extended_vocab)) tokens[t] = target->size() + place;
  }
  return tokens;
}

std::vector<std::string> Codec::spell_target(std::string_view text,
                                             const SourceTokens& read) const {
  if (!read.masked) return spell_output(*this, text, read);
  const MaskedText masked = masker->mask_target(text, *read.masked);
  return unmask(spell_output(*this, spaced_for(*target, masked, MaskedSide::target), read), *target,
                masked, MaskedSide::target);
}

std::string Codec::piece(Token output, const SourceTokens& read) const {
  return output < target->size() ? target->piece(output)
                                 : read.extended_vocab.at(output - target->size());
}

std::vector<std::string> Codec::pieces(std::span<const Token> output,
                                       const SourceTokens& read) const {
  std::vector<std::string> all;
  all.reserve(output.size());
  for (const Token token : output) all.push_back(piece(token, read));
  return read.masked ? unmask(std::move(all), *target, *read.masked, MaskedSide::output) : all;
}

std::string Codec::write(std::span<const Token> output, const SourceTokens& read) const {
  if (read.extended_vocab.empty() && !read.masked) return target->decode(output);
  return target->join(pieces(output, read));
}

UnitMap Codec::source_units(const Input& input, const SourceTokens& read, Unit unit) const {
  const std::vector<std::string> pieces = spell(input, read);
  if (read.masked) {
    return as_given(map_units(*source, std::span(pieces).first(read.text_tokens), unit), input.text,
                    unit);
  }
  return map_units_of(input.text, fold, fold_language, *source,
                      std::span(pieces).first(read.text_tokens), unit);
}

UnitMap Codec::target_units(std::string_view text, const SourceTokens& read, Unit unit) const {
  return map_units_of(text, LetterCase::mixed, "", *target, spell_target(text, read), unit);
}

}  // namespace regard
