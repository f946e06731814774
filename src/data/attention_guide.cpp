#include "data/attention_guide.h"

#include <algorithm>

#include "base/random.h"
#include "base/text_parts.h"

namespace regard {
namespace {

// Both time and memory go by the product of a pair's lengths.
constexpr size_t kMostGuidedCells = 1'000'000;

std::vector<int32_t> number_tokens(Bitext& bitext, const Tokenizer& tokenizer) {
  std::vector<int32_t> numbers(tokenizer.size());
  for (Token token = 0; token < tokenizer.size(); ++token) {
    const std::string piece = tokenizer.piece(token);
    const std::string text = to_valid_utf8(tokenizer.surface(piece));
    // The space before it tells a word's start from its middle, but is not where punctuation ends.
    const std::string_view bare = trimmed(text);
    const bool is_text = token >= kSpecialTokens && !tokenizer.is_unk_or_byte(token);
    numbers[token] = bitext.number_of(!is_text ? piece : has_only_letters(bare) ? text : bare);
  }
  return numbers;
}

std::vector<bool> mark_inner_pieces(const Tokenizer& tokenizer) {
  std::vector<bool> inner(tokenizer.size());
  if (tokenizer.kind() != TokenKind::subword) return inner;
  for (Token token = kSpecialTokens; token < tokenizer.size(); ++token)
    inner[token] = has_only_letters(to_valid_utf8(tokenizer.surface(tokenizer.piece(token))));
  return inner;
}

}  // namespace

AttentionGuide::AttentionGuide(const Corpus& corpus, const Codec& codec, const Workers* workers)
    : first_stand_in_(codec.token_of({})),
      numbers_{number_tokens(sample_, *codec.source), number_tokens(sample_, *codec.target)},
      continues_word_(mark_inner_pieces(*codec.target)),
      aligner_(take_sample(corpus), workers) {}

// Tags are left out. A token that only a copy can write is the one that it copies.
BySide<std::vector<int32_t>> AttentionGuide::numbers_of(const Example& pair) const {
  BySide<std::vector<int32_t>> numbers;
  if (pair.source.size() * pair.target.size() > kMostGuidedCells) return numbers;
  const auto& [of_source, of_target] = numbers_;
  for (const Token token : pair.source) {
    if (token < std::ssize(of_source)) numbers[kSourceSide].push_back(of_source[token]);
    if (token >= first_stand_in_) numbers[kSourceSide].push_back(of_source[kUnk]);
  }
  for (const Token token : pair.target) {
    const size_t copied = std::ranges::find(pair.copies, token) - pair.copies.begin();
    numbers[kTargetSide].push_back(token < std::ssize(of_target) ? of_target[token]
                                   : copied < numbers[kSourceSide].size()
                                       ? numbers[kSourceSide][copied]
                                       : of_target[kUnk]);
  }
  return numbers;
}

// A vocabulary's tokens are common enough for a sample to teach their links.
const Bitext& AttentionGuide::take_sample(const Corpus& corpus) {
  constexpr double kSampleCells = 30e6;
  double cells = 0;
  for (size_t i = 0; i < corpus.size(); ++i)
    cells += static_cast<double>(
        std::min(corpus.source[i].size() * corpus.target[i].size(), kMostGuidedCells));
  for (size_t i = 0; i < corpus.size(); ++i) {
    if (Random(i).uniform() * cells >= kSampleCells) continue;
    const auto [source, target] = numbers_of(corpus[i]);
    sample_.add(source, target);
  }
  return sample_;
}

// A stand-in is linked to itself, and to nothing else.
void AttentionGuide::link_stand_ins(Links& links, const Example& pair) const {
  for (int s = 0; s < std::ssize(pair.source); ++s) {
    if (pair.source[s] < first_stand_in_) continue;
    const auto t =
        static_cast<int>(std::ranges::find(pair.target, pair.copies[s]) - pair.target.begin());
    std::erase_if(links, [&](Link link) { return link.source == s || link.target == t; });
    if (t < std::ssize(pair.target)) links.push_back({s, t});
  }
}

// A piece with no link of its own, such as an ending, takes those of its neighbour in the word.
std::vector<int32_t> AttentionGuide::spread_over_words(const Links& links,
                                                       std::span<const Token> target) const {
  std::vector<std::vector<int32_t>> sources(target.size());
  for (const Link link : links) sources[link.target].push_back(link.source);
  const auto continues = [&](size_t t) {
    return target[t] < std::ssize(continues_word_) && continues_word_[target[t]];
  };
  for (size_t t = 1; t < target.size(); ++t) {
    if (continues(t) && sources[t].empty()) sources[t] = sources[t - 1];
  }
  for (size_t t = target.size(); t-- > 1;) {
    if (continues(t) && sources[t - 1].empty()) sources[t - 1] = sources[t];
  }
  std::vector<int32_t> spread;
  for (int32_t t = 0; t < std::ssize(sources); ++t) {
    for (const int32_t s : sources[t]) spread.insert(spread.end(), {s, t});
  }
  return spread;
}

void AttentionGuide::add_links(std::span<Example> batch) {
  std::vector<BySide<std::vector<int32_t>>> numbers(batch.size());
  std::vector<Bitext::Pair> pairs(batch.size());
  for (size_t b = 0; b < batch.size(); ++b) {
    numbers[b] = numbers_of(batch[b]);
    pairs[b].spellings = {numbers[b][kSourceSide], numbers[b][kTargetSide]};
  }
  links_.assign(batch.size(), {});
  aligner_.align(pairs, [&](size_t b, const HmmAligner::Posteriors& posteriors) {
    // The mean keeps a link that only one direction can have, as for the pieces of one word.
    Links links =
        combine_links(posteriors[kTargetSide], posteriors[kSourceSide], Combination::mean, 0.4);
    link_stand_ins(links, batch[b]);
    links_[b] = spread_over_words(links, batch[b].target);
  });
  for (size_t b = 0; b < batch.size(); ++b) batch[b].links = links_[b];
}

}  // namespace regard
