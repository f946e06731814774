#include "tokenize/vocabulary.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/fail.h"
#include "base/unicode.h"

namespace regard {
namespace {

std::string_view unit_name(TokenKind kind) {
  if (kind == TokenKind::decomposed) return "decomposed character";
  return kind == TokenKind::word ? "word" : "character";
}

std::vector<std::string_view> split(TokenKind kind, std::string_view text) {
  return kind == TokenKind::word ? split_words(text) : split_characters(text);
}

template <class Visit>
void for_each_unit(TokenKind kind, std::string_view text, Visit visit) {
  if (is_blank(text)) return;
  const std::string normal = kind == TokenKind::decomposed ? to_nfd(text) : to_nfc(text);
  for (const std::string_view unit : split(kind, normal)) visit(unit);
}

class Vocabulary final : public Tokenizer {
 public:
  explicit Vocabulary(TokenKind kind) : kind_(kind) {}

  // False if it was there already.
  bool add(std::string_view unit) {
    if (find(unit)) return false;
    add_piece(unit);
    return true;
  }

  TokenKind kind() const override { return kind_; }

  std::vector<Token> encode(std::string_view text) const override {
    std::vector<Token> tokens;
    for_each_unit(kind_, text,
                  [&](std::string_view unit) { tokens.push_back(find(unit).value_or(kUnk)); });
    return tokens;
  }

  std::vector<std::string> spell(std::string_view text) const override {
    std::vector<std::string> pieces;
    for_each_unit(kind_, text, [&](std::string_view unit) { pieces.emplace_back(unit); });
    return pieces;
  }

  std::string surface(const std::string& piece) const override {
    return kind_ == TokenKind::word ? ' ' + piece : piece;
  }

  bool is_unk_or_byte(Token token) const override { return token == kUnk; }

  // A line that names the kind, then a line for each token after the marks.
  std::string save() const override {
    std::string bytes = fmt::format("{}\n", unit_name(kind_));
    for (Token token = kSpecialTokens; token < size(); ++token) bytes += piece(token) + '\n';
    return bytes;
  }

 private:
  std::string concatenate(std::span<const std::string> pieces) const override {
    std::string text;
    for (const std::string& piece : pieces) {
      if (kind_ == TokenKind::word && !text.empty() && !piece.empty()) text += ' ';
      text += piece;
    }
    return text;
  }

  bool has_unknowns() const override { return true; }

  TokenKind kind_;
};

TextMap<int64_t> count_units(TokenKind kind, const ForEachLine& for_each_line) {
  TextMap<int64_t> counts;
  for_each_line([&](std::string_view line) {
    for_each_unit(kind, line, [&](std::string_view unit) { ++entry(counts, unit); });
  });
  counts.erase("\n");  // it parts the saved entries, and no line from a file holds it
  return counts;
}

}  // namespace

std::unique_ptr<Tokenizer> learn_vocabulary(const TokenizerPlan& plan,
                                            const ForEachLine& for_each_line) {
  const TextMap<int64_t> counts = count_units(plan.kind, for_each_line);
  if (counts.empty()) refuse_blank_training_text();

  std::vector<std::pair<int64_t, std::string_view>> ranking;
  for (const auto& [unit, count] : counts) {
    if (count >= plan.min_count && unit.size() <= kLongestPieceBytes)
      ranking.emplace_back(-count, unit);
  }
  if (ranking.empty() && plan.min_count <= 1) {
    refuse("every word on one side of the training pairs is over {} bytes long; use --tokens char",
           kLongestPieceBytes);
  }
  if (ranking.empty()) {
    refuse("no {} occurs {} times on one side of the training pairs; lower --min-count",
           unit_name(plan.kind), plan.min_count);
  }
  std::sort(ranking.begin(), ranking.end());
  if (plan.vocabulary_size > 0 && std::ssize(ranking) > plan.vocabulary_size) {
    ranking.resize(plan.vocabulary_size);
  }

  auto vocabulary = std::make_unique<Vocabulary>(plan.kind);
  for (const auto& ranked : ranking) vocabulary->add(ranked.second);
  return vocabulary;
}

std::unique_ptr<Tokenizer> empty_vocabulary() {
  return std::make_unique<Vocabulary>(TokenKind::word);
}

std::unique_ptr<Tokenizer> parse_vocabulary(TokenKind kind, std::string_view bytes) {
  if (!bytes.ends_with('\n') || !is_valid_utf8(bytes)) return nullptr;
  const auto take_line = [&bytes] {
    const std::string_view line = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(line.size() + 1);
    return line;
  };
  if (take_line() != unit_name(kind)) return nullptr;

  auto vocabulary = std::make_unique<Vocabulary>(kind);
  while (!bytes.empty()) {
    const std::string_view unit = take_line();
    if (unit.size() > kLongestPieceBytes) return nullptr;
    if (split(kind, unit) != std::vector{unit} || !vocabulary->add(unit)) return nullptr;
  }
  return vocabulary;
}

}  // namespace regard
