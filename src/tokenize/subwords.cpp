#include "tokenize/subwords.h"

#include <sentencepiece_processor.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/fail.h"
#include "base/unicode.h"
#include "tokenize/piece_tokenizer.h"

namespace regard {
namespace {

using sentencepiece::SentencePieceProcessor;

// SentencePiece would turn a literal kSpaceSymbol into a space.
// So it travels as EN QUAD, which needs no escape of its own: NFC text never holds it.
constexpr std::string_view kLiteralSpaceSymbol = "\u2000";

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

class Subwords final : public PieceTokenizer {
 public:
  Subwords(std::unique_ptr<SentencePieceProcessor> processor, std::string_view bytes)
      : processor_(std::move(processor)), saved_(bytes) {
    for (int id = 0; id < processor_->GetPieceSize(); ++id) tokens_.push_back(add_id(id));

    // Most models add a space before the text, and a few add it after. The API does not say which.
    std::string probe;
    for (const std::string& piece : segment<std::string>("a")) probe += piece;
    adds_space_before_ = probe.starts_with(kSpaceSymbol);
    adds_space_after_ = probe.ends_with(kSpaceSymbol);
  }

  TokenKind kind() const override { return TokenKind::subword; }

  std::vector<Token> encode(std::string_view text) const override {
    std::vector<Token> tokens = segment<Token>(text);
    for (Token& token : tokens) token = tokens_[token];
    return tokens;
  }

  std::vector<std::string> spell(std::string_view text) const override {
    return segment<std::string>(text);
  }

  std::string surface(const std::string& piece) const override {
    if (const auto byte = bytes_.find(piece); byte != bytes_.end()) return {byte->second};
    return replace_all(replace_all(piece, kSpaceSymbol, " "), kLiteralSpaceSymbol, kSpaceSymbol);
  }

  bool is_unk_or_byte(Token token) const override {
    return token == kUnk || std::ranges::binary_search(byte_tokens_, token);
  }

  std::string save() const override { return saved_; }

 private:
  Token add_id(int id) {
    if (id == processor_->eos_id()) return kEos;
    if (processor_->IsUnknown(id)) return kUnk;
    const std::string& piece = processor_->IdToPiece(id);
    if (processor_->IsByte(id)) {  // spelt like <0x0A>
      bytes_[piece] = static_cast<char>(std::stoi(piece.substr(1), nullptr, 16));
      byte_tokens_.push_back(size());
    }
    const bool is_control = processor_->IsControl(id) || processor_->IsUnused(id);
    return add_piece(piece, is_control ? Role::control : Role::text);
  }

  // As SentencePiece's ids or as its pieces.
  template <class Piece>
  std::vector<Piece> segment(std::string_view text) const {
    std::vector<Piece> pieces;
    if (is_blank(text)) return pieces;
    const auto status = processor_->Encode(to_sentencepiece_text(text), &pieces);
    if (!status.ok()) {
      refuse("the SentencePiece model cannot split this text ({}); use another tokeniser",
             to_valid_utf8(status.message()));
    }
    return pieces;
  }

  // SentencePiece's own decoder would take a copied word such as "</s>" for a mark.
  std::string concatenate(std::span<const std::string> pieces) const override {
    std::string text;
    for (const std::string& piece : pieces) {
      if (const auto byte = bytes_.find(piece); byte != bytes_.end()) {
        text += byte->second;
      } else {
        text += piece;
      }
    }
    text = replace_all(text, kSpaceSymbol, " ");
    if (adds_space_before_ && text.starts_with(' ')) text.erase(0, 1);
    if (adds_space_after_ && text.ends_with(' ')) text.pop_back();
    return replace_all(text, kLiteralSpaceSymbol, kSpaceSymbol);
  }

  bool has_unknowns() const override { return bytes_.empty(); }

  std::unique_ptr<SentencePieceProcessor> processor_;
  std::string saved_;
  std::vector<Token> tokens_;                    // by SentencePiece's id
  std::unordered_map<std::string, char> bytes_;  // by piece: all 256, or none
  std::vector<Token> byte_tokens_;
  bool adds_space_before_ = false;
  bool adds_space_after_ = false;
};

}  // namespace

std::unique_ptr<Tokenizer> parse_subwords(std::string_view bytes) {
  if (!is_safe_sentencepiece_model(bytes)) return nullptr;
  auto processor = std::make_unique<SentencePieceProcessor>();
  if (!processor->LoadFromSerializedProto(bytes).ok()) return nullptr;
  return std::make_unique<Subwords>(std::move(processor), bytes);
}

std::string to_sentencepiece_text(std::string_view text) {
  return replace_all(to_nfc(text), kSpaceSymbol, kLiteralSpaceSymbol);
}

}  // namespace regard
