#include "tokenize/unmasking.h"

#include <algorithm>
#include <utility>

#include "base/text_parts.h"
#include "base/unicode.h"
#include "tokenize/subwords.h"

namespace regard {
namespace {

const MaskedSpan* span_at(std::string_view text, const MaskedText& masked) {
  const std::optional<StandIn> found = leading_stand_in(text);
  return found && found->index < std::ssize(masked.spans) ? &masked.spans[found->index] : nullptr;
}

// Whether `text` starts with a stand-in that stands close before a word.
bool opens(std::string_view text, const MaskedText& masked, MaskedSide side) {
  const MaskedSpan* span = span_at(text, masked);
  if (span == nullptr) return false;
  const SpanKind kind = leading_stand_in(text)->kind;
  if (kind == SpanKind::term) return side == MaskedSide::source && masked.shows_terms;
  return kind == SpanKind::opening_tag && !span->has_space_after;
}

class Unmasker {
 public:
  Unmasker(std::vector<std::string> pieces, const Tokenizer& tokenizer, const MaskedText& masked,
           MaskedSide side)
      : pieces_(std::move(pieces)), tokenizer_(tokenizer), masked_(masked), side_(side) {
    for (const std::string& piece : pieces_) spans_.push_back(span_at(piece, masked));
  }

  std::vector<std::string> run() && {
    std::vector<bool> openers;
    const std::vector<std::pair<size_t, size_t>> terms = shown_terms();
    for (size_t i = 0; i < pieces_.size(); ++i) {
      openers.push_back(opens(pieces_[i], masked_, side_));
      if (spans_[i] != nullptr) pieces_[i] = text_of(*spans_[i]);
    }
    restore_capitals();
    restore_inner_capitals();
    if (side_ == MaskedSide::output) keep_spans_apart();
    if (tokenizer_.kind() == TokenKind::subword) move_spaces_back(openers);
    // The output points at a term's stand-in, so that is where its words are shown.
    for (const auto& [start, end] : terms) {
      for (size_t i = start + 1; i < end; ++i) pieces_[start] += std::exchange(pieces_[i], "");
    }
    return std::move(pieces_);
  }

 private:
  // Where each term's stand-in is, and its end mark.
  std::vector<std::pair<size_t, size_t>> shown_terms() const {
    std::vector<std::pair<size_t, size_t>> terms;
    for (size_t i = 0, start = 0; i < pieces_.size(); ++i) {
      const std::optional<StandIn> stand_in = leading_stand_in(pieces_[i]);
      if (stand_in && stand_in->kind == SpanKind::term) start = i;
      if (stand_in && stand_in->kind == SpanKind::term_end) terms.emplace_back(start, i);
    }
    return terms;
  }

  std::string text_of(const MaskedSpan& span) const {
    if (side_ == MaskedSide::source && span.kind == SpanKind::term && masked_.shows_terms)
      return "";
    const std::string& text = side_ == MaskedSide::output ? span.written : span.given;
    return tokenizer_.kind() == TokenKind::subword ? to_sentencepiece_text(text) : text;
  }

  std::string surface(size_t i) const { return to_valid_utf8(tokenizer_.surface(pieces_[i])); }

  bool is_plain_text(size_t i) const {
    const std::optional<Token> token = tokenizer_.find(pieces_[i]);
    return pieces_[i] != kUnkPiece && !(token && tokenizer_.is_unk_or_byte(*token));
  }

  void restore_capitals() {
    for (size_t i = 0; i < pieces_.size() && masked_.capitals != Capitals::none; ++i) {
      const MaskedSpan* span = spans_[i];
      if (span != nullptr && (span->is_tag || span->kind == SpanKind::symbol)) continue;
      const bool is_text = span != nullptr
                               ? span->kind == SpanKind::term || span->kind == SpanKind::word
                               : is_plain_text(i);
      if (masked_.capitals == Capitals::all) {
        if (is_text) pieces_[i] = to_case(pieces_[i], LetterCase::upper, masked_.language);
      } else if (!std::ranges::all_of(split_atoms(surface(i)), &Atom::is_mark)) {
        if (is_text) pieces_[i] = with_capital(pieces_[i], masked_.language);
        return;
      }
    }
  }

  void restore_inner_capitals() {
    bool is_due = false;
    for (size_t i = 0; i < pieces_.size(); ++i) {
      const MaskedSpan* span = spans_[i];
      if (is_due && span == nullptr && is_blank(surface(i))) continue;
      if (is_due && (span != nullptr ? span->kind == SpanKind::term : is_plain_text(i)))
        pieces_[i] = with_capital(pieces_[i], masked_.language);
      is_due = span != nullptr && span->has_capital_after;
    }
  }

  // Scripts with no case write small words and endings onto names and numbers, so they may touch.
  bool run_together(size_t left, size_t right) const {
    const MaskedSpan *before = spans_[left], *after = spans_[right];
    const auto is_tag = [](const MaskedSpan* span) { return span != nullptr && span->is_tag; };
    if (is_tag(before) || is_tag(after)) return false;
    if (before != nullptr && after != nullptr &&
        (before->kind == SpanKind::symbol || after->kind == SpanKind::symbol))
      return false;
    if (before != nullptr && after != nullptr) return !before->touches_after || after != before + 1;
    const std::string text = surface(before != nullptr ? right : left);
    if (text.empty()) return false;
    const std::vector<std::string_view> characters = split_characters(text);
    const std::string_view near = before != nullptr ? characters.front() : characters.back();
    const bool is_digit = zero_of(near) != 0, is_letter = case_of_word(near) != WordCase::none;
    if (before != nullptr && before->kind == SpanKind::symbol)
      return before->has_space_after && (is_digit || is_letter);
    if (after != nullptr && after->kind == SpanKind::symbol)
      return !after->touches_before && is_letter;
    if (after != nullptr)
      return !after->touches_before && (is_digit || is_letter || near == "." || near == ",");
    const bool is_ending = characters.size() <= 3 &&
                           (before->kind == SpanKind::name || before->kind == SpanKind::number);
    return is_digit || (!before->touches_after && is_letter && !is_ending);
  }

  void keep_spans_apart() {
    const std::string space(tokenizer_.kind() == TokenKind::subword ? kSpaceSymbol : " ");
    std::vector<size_t> starts;
    for (size_t i = 1; i < pieces_.size(); ++i) {
      if ((spans_[i - 1] != nullptr || spans_[i] != nullptr) && run_together(i - 1, i))
        starts.push_back(i);
    }
    for (const size_t i : starts) pieces_[i].insert(0, space);
  }

  void move_spaces_back(const std::vector<bool>& openers) {
    for (size_t i = pieces_.size(); i-- > 1;) {
      if (!openers[i - 1] || !pieces_[i].starts_with(kSpaceSymbol)) continue;
      pieces_[i].erase(0, kSpaceSymbol.size());
      if (i == 1 || pieces_[i - 2] != kSpaceSymbol) pieces_[i - 1].insert(0, kSpaceSymbol);
    }
  }

  std::vector<std::string> pieces_;
  std::vector<const MaskedSpan*> spans_;  // for each piece
  const Tokenizer& tokenizer_;
  const MaskedText& masked_;
  MaskedSide side_;
};

}  // namespace

std::string spaced_for(const Tokenizer& tokenizer, const MaskedText& masked, MaskedSide side) {
  std::string text = masked.text;
  if (tokenizer.kind() != TokenKind::subword) return text;
  for (size_t start = 0, end = 0; (end = start = find_stand_in(text, end)) != text.npos;) {
    while (opens(std::string_view(text).substr(end), masked, side)) end += kStandInBytes;
    if (end == start) {
      end += kStandInBytes;
    } else if (end < text.size() && text[end] != ' ' && (start == 0 || text[start - 1] == ' ')) {
      text.insert(end, " ");
      if (start > 0) text.erase(start - 1, 1);
    }
  }
  return text;
}

std::vector<std::string> unmask(std::vector<std::string> pieces, const Tokenizer& tokenizer,
                                const MaskedText& masked, MaskedSide side) {
  return Unmasker(std::move(pieces), tokenizer, masked, side).run();
}

}  // namespace regard
