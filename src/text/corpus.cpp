#include "text/corpus.h"

#include <algorithm>
#include <limits>

#include "base/fail.h"
#include "base/random.h"

namespace regard {
namespace {

void add_to_list(std::string& list, std::string_view item) {
  if (!list.empty()) list += ", ";
  list += item;
}

}  // namespace

EncodedCorpus encode_corpus(const TextCorpus& text, const Tokenizer& source,
                            const Tokenizer& target, int max_length) {
  if (text.size() == 0) refuse("there are no pairs in {}; give one pair a line", text.name());

  EncodedCorpus encoded;
  size_t empty = 0;
  size_t too_long = 0;
  size_t shortest_too_long = std::numeric_limits<size_t>::max();
  for (size_t i = 0; i < text.size(); ++i) {
    const std::vector<Token> source_tokens = source.encode(text.source(i));
    const std::vector<Token> target_tokens = target.encode(text.target(i));
    const size_t length = std::max(source_tokens.size(), target_tokens.size());
    if (source_tokens.empty() || target_tokens.empty()) {
      ++empty;
    } else if (max_length > 0 && length > static_cast<size_t>(max_length)) {
      ++too_long;
      shortest_too_long = std::min(shortest_too_long, length);
    } else {
      encoded.corpus.source.push_back(source_tokens);
      encoded.corpus.target.push_back(target_tokens);
      encoded.kept.push_back(i);
    }
  }

  if (empty > 0) add_to_list(encoded.skipped, fmt::format("{} with an empty side", empty));
  if (too_long > 0) {
    add_to_list(encoded.skipped,
                fmt::format("{} longer than --max-length {}", too_long, max_length));
  }
  if (encoded.kept.empty()) {
    const std::string way_out =
        too_long > 0 ? fmt::format("raise --max-length to {} or more", shortest_too_long)
                     : "a pair needs text on both sides";
    refuse("every pair in {} was skipped ({}); {}", text.name(), encoded.skipped, way_out);
  }
  return encoded;
}

uint64_t fingerprint(const Corpus& corpus) {
  uint64_t hash = 0;
  // Adding one keeps zeros, which `scramble` leaves as they are, from going unnoticed.
  const auto add = [&hash](uint64_t value) { hash = scramble(hash + value + 1); };
  for (size_t i = 0; i < corpus.size(); ++i) {
    for (const std::span<const Token> sentence : {corpus.source[i], corpus.target[i]}) {
      add(sentence.size());
      for (const Token token : sentence) add(token);
    }
  }
  return hash;
}

}  // namespace regard
