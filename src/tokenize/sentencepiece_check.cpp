#include "tokenize/subwords.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "base/unicode.h"
#include "tokenize/piece_tokenizer.h"

namespace regard {
namespace {

// SentencePiece installs no header for its protocol buffers. These are from its .proto file.
constexpr uint64_t kPiecesField = 1, kNormalizerField = 3, kDenormalizerField = 5;  // of a model
constexpr uint64_t kTextField = 1, kTypeField = 3;                                  // of a piece
constexpr uint64_t kRulesField = 2;  // of a normaliser
constexpr uint32_t kControlType = 3, kUserDefinedType = 4, kUnusedType = 5;

constexpr int kLongestRule = 32;         // bytes that are matched, each of which may end a rule
constexpr size_t kLongestRewrite = 128;  // bytes that are put in their place
constexpr size_t kMostNestedSymbols = 64;
constexpr int kMostBarredPieces = 1000;  // search looks through them at every step

struct ProtoField {
  uint64_t number = 0;
  std::optional<uint64_t> integer;
  std::optional<std::string_view> bytes;
};

std::optional<uint64_t> take_varint(std::string_view& rest) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !rest.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(rest.front());
    rest.remove_prefix(1);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

// Whether `message` is well formed, and `accept` is true for each of its fields.
template <class Accept>
bool all_fields(std::string_view message, const Accept& accept) {
  enum Wire { kVarint = 0, kEightBytes = 1, kCounted = 2, kFourBytes = 5 };
  while (!message.empty()) {
    const std::optional<uint64_t> tag = take_varint(message);
    if (!tag || *tag > UINT32_MAX) return false;
    const uint64_t wire = *tag & 7;
    std::optional<uint64_t> count;
    if (wire == kVarint || wire == kCounted) count = take_varint(message);
    if (wire == kEightBytes || wire == kFourBytes) count = wire == kEightBytes ? 8 : 4;
    if (!count || (wire != kVarint && *count > message.size())) return false;
    ProtoField field{.number = *tag >> 3};
    if (wire == kVarint) field.integer = count;
    if (wire == kCounted) field.bytes = message.substr(0, *count);
    if (wire != kVarint) message.remove_prefix(*count);
    if (!accept(field)) return false;
  }
  return true;
}

// A normaliser's rules: the length of a double-array trie, the trie as darts-clone lays it out, and
// the texts that its leaves point to, each ended by a zero.
class RuleTable {
 public:
  static bool is_safe(std::string_view table) {
    uint32_t length = 0;
    if (table.size() <= sizeof(length)) return table.empty();
    std::memcpy(&length, table.data(), sizeof(length));
    table.remove_prefix(sizeof(length));
    if (length < sizeof(uint32_t) || length > table.size()) return false;
    RuleTable rules(table.substr(0, length), table.substr(length));
    return rules.longest_match(offset(rules.units_[0]), 0) <= kLongestRule;
  }

 private:
  static constexpr int kUnsafe = kLongestRule + 1;
  static constexpr uint32_t kIsValue = 1U << 31, kHasLeaf = 1U << 8, kLabel = 0xFF;

  RuleTable(std::string_view trie, std::string_view texts)
      : units_(trie.size() / sizeof(uint32_t)), heights_(units_.size(), -1), texts_(texts) {
    std::memcpy(units_.data(), trie.data(), units_.size() * sizeof(uint32_t));
  }

  static uint32_t offset(uint32_t unit) { return (unit >> 10) << ((unit & (1U << 9)) >> 6); }

  bool has_text(uint32_t node) const {
    const size_t start = units_[node] & ~kIsValue;
    const std::string_view text =
        texts_.substr(std::min(start, texts_.size()), kLongestRewrite + 1);
    const size_t end = text.find('\0');
    return end != text.npos && is_valid_utf8(text.substr(0, end));
  }

  // The most bytes that can be matched from a node on, or kUnsafe. Rules share their endings.
  int longest_match(uint32_t node, int depth) {
    if ((node | kLabel) >= units_.size() || depth > kLongestRule) return kUnsafe;
    if (heights_[node] >= 0) return heights_[node];
    int height = 0;
    for (uint32_t byte = 0; byte <= kLabel && height < kUnsafe; ++byte) {
      const uint32_t unit = units_[node ^ byte];
      if ((unit & (kIsValue | kLabel)) != byte) continue;
      const uint32_t child = node ^ byte ^ offset(unit);
      height = std::max(height, 1 + longest_match(child, depth + 1));
      if (height < kUnsafe && (unit & kHasLeaf) != 0 && !has_text(child)) height = kUnsafe;
    }
    return heights_[node] = std::min(height, kUnsafe);
  }

  std::vector<uint32_t> units_;
  std::vector<int> heights_;
  std::string_view texts_;
};

// The longest chain such as "a", "ab", "abc".
size_t deepest_nesting(std::vector<std::string_view> symbols) {
  std::ranges::sort(symbols);
  std::vector<std::string_view> chain;
  size_t deepest = 0;
  for (const std::string_view symbol : symbols) {
    while (!chain.empty() && !symbol.starts_with(chain.back())) chain.pop_back();
    chain.push_back(symbol);
    deepest = std::max(deepest, chain.size());
  }
  return deepest;
}

}  // namespace

bool is_safe_sentencepiece_model(std::string_view bytes) {
  std::vector<std::string_view> symbols;
  int banned = 0;
  const auto is_safe_piece = [&](std::string_view piece) {
    std::string_view text;
    bool is_symbol = false;
    const bool is_whole = all_fields(piece, [&](const ProtoField& field) {
      if (field.number == kTextField && field.bytes) text = *field.bytes;
      const auto type =
          static_cast<uint32_t>(field.number == kTypeField ? field.integer.value_or(0) : 0);
      is_symbol = is_symbol || type == kUserDefinedType;
      banned += type == kControlType || type == kUnusedType ? 1 : 0;
      return true;
    });
    if (is_symbol) symbols.push_back(text);
    banned += text.find_first_of("\r\n") != text.npos ? 1 : 0;
    return is_whole && !text.empty() && text.size() <= kLongestPieceBytes &&
           text.find('\0') == text.npos && is_valid_utf8(text);
  };
  const auto has_safe_rules = [](const ProtoField& field) {
    return field.number != kRulesField || !field.bytes || RuleTable::is_safe(*field.bytes);
  };
  const bool is_sound = all_fields(bytes, [&](const ProtoField& field) {
    if (!field.bytes) return true;
    if (field.number == kPiecesField) return is_safe_piece(*field.bytes);
    const bool normalizes = field.number == kNormalizerField || field.number == kDenormalizerField;
    return !normalizes || all_fields(*field.bytes, has_safe_rules);
  });
  return is_sound && banned <= kMostBarredPieces && deepest_nesting(symbols) <= kMostNestedSymbols;
}

}  // namespace regard
