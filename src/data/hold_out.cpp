#include "data/hold_out.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "base/random.h"
#include "base/unicode.h"

namespace regard {
namespace {

uint64_t key_of(std::string_view source) {
  const std::string plain = to_nfc(to_case(source, LetterCase::lower));
  Random key(0);
  for (const std::string_view word : split_words(plain)) key = key.at(word);
  return key.bits();
}

// The pairs of each source, in the order of the sources' keys. Pairs with a blank side are in none.
std::map<uint64_t, std::vector<size_t>> pairs_by_source(const TextCorpus& text) {
  std::map<uint64_t, std::vector<size_t>> groups;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view source = Input::of_line(text.source(i), text.has_tags()).text;
    if (!is_blank(source) && !is_blank(text.target(i))) groups[key_of(source)].push_back(i);
  }
  return groups;
}

// Where a corpus is given in both directions, a pair that is held out takes its mirror along.
void add_mirrors(const TextCorpus& text, std::vector<size_t>& held_out) {
  const auto key = [](const LanguagePair& languages, std::string_view from, std::string_view to) {
    return Random(key_of(from)).at(key_of(to)).at(languages.text()).bits();
  };
  std::unordered_set<uint64_t> mirrors;
  for (const size_t i : held_out) {
    const LanguagePair& languages = text.label(i).languages;
    if (languages.source != languages.target)
      mirrors.insert(key(languages.reversed(), text.target(i), text.source(i)));
  }
  std::set<size_t> all(held_out.begin(), held_out.end());
  for (size_t i = 0; i < text.size() && !mirrors.empty(); ++i) {
    if (mirrors.contains(key(text.label(i).languages, text.source(i), text.target(i))))
      all.insert(i);
  }
  if (all.size() < text.size()) held_out.assign(all.begin(), all.end());
}

}  // namespace

Split hold_out(const TextCorpus& text, size_t pairs) {
  Split split;
  const auto groups = pairs_by_source(text);
  const auto take = [&](const auto& group) {
    split.held_out.insert(split.held_out.end(), group.second.begin(), group.second.end());
  };
  size_t left = groups.size();
  for (const auto& group : groups) {
    if (left == 1 || split.held_out.size() >= pairs) break;
    if (split.held_out.size() + group.second.size() > pairs + pairs / 2) continue;
    take(group);
    --left;
  }
  if (split.held_out.empty() && left > 1) {
    take(*std::ranges::min_element(groups, {},
                                   [](const auto& group) { return group.second.size(); }));
  }
  std::sort(split.held_out.begin(), split.held_out.end());
  add_mirrors(text, split.held_out);
  for (size_t i = 0; i < text.size(); ++i) {
    if (!std::ranges::binary_search(split.held_out, i)) split.kept.push_back(i);
  }
  return split;
}

uint64_t source_key(std::string_view source, bool tagged) {
  return key_of(Input::of_line(source, tagged).text);
}

size_t count_sources(const TextCorpus& text) { return pairs_by_source(text).size(); }

size_t count_overlap(const TextCorpus& train, const TextCorpus& valid) {
  std::unordered_set<uint64_t> trained;
  for (size_t i = 0; i < train.size(); ++i) trained.insert(key_of(train.source(i)));
  size_t shared = 0;
  for (size_t i = 0; i < valid.size(); ++i) {
    if (!is_blank(valid.source(i)) && trained.contains(key_of(valid.source(i)))) ++shared;
  }
  return shared;
}

}  // namespace regard
