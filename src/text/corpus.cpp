#include "text/corpus.h"

#include <algorithm>
#include <limits>

#include "base/fail.h"
#include "base/random.h"
#include "tables/wording.h"

namespace regard {
namespace {

void add_to_list(std::string& list, std::string_view item) {
  if (!list.empty()) list += ", ";
  list += item;
}

std::vector<std::vector<int>> tokens_by_unit(const UnitMap& map) {
  std::vector<std::vector<int>> tokens(map.units);
  for (int t = 0; t < std::ssize(map.tokens); ++t) {
    for (int u = map.tokens[t].first; u < map.tokens[t].end; ++u) tokens[u].push_back(t);
  }
  return tokens;
}

}  // namespace

std::vector<Example> Corpus::examples() const {
  std::vector<Example> all(size());
  for (size_t i = 0; i < all.size(); ++i) all[i] = (*this)[i];
  return all;
}

void Corpus::push_back(const Example& pair) {
  source.push_back(pair.source);
  target.push_back(pair.target);
  copies.push_back(pair.copies);
  if (pair.grid != nullptr) grids.push_back(pair.grid);
}

EncodedCorpus encode_corpus(const TextCorpus& text, const Codec& codec, int max_length) {
  if (text.size() == 0) refuse("there are no pairs in {}; give one pair a line", text.name());

  EncodedCorpus encoded;
  size_t empty = 0;
  size_t too_long = 0;
  size_t shortest_too_long = std::numeric_limits<size_t>::max();
  for (size_t i = 0; i < text.size(); ++i) {
    const Source source = codec.read(text.source(i));
    const std::vector<Token> target = codec.read_target(text.target(i), source);
    const size_t length = std::max(source.tokens.size(), target.size());
    if (source.tokens.empty() || target.empty()) {
      ++empty;
    } else if (max_length > 0 && length > static_cast<size_t>(max_length)) {
      ++too_long;
      shortest_too_long = std::min(shortest_too_long, length);
    } else {
      encoded.corpus.push_back({.source = source.tokens,
                                .target = target,
                                .copies = source.copies,
                                .grid = source.grid});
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

void encode_links(EncodedCorpus& encoded, const TextCorpus& text, const Codec& codec, Units units) {
  for (const size_t i : encoded.kept) {
    const Source read = codec.read(text.source(i));
    const auto source = tokens_by_unit(codec.source_units(text.source(i), read, units.source));
    const auto target = tokens_by_unit(codec.target_units(text.target(i), read, units.target));
    Links links;
    for (const Link link : text.links(i)) {
      if (link.source >= std::ssize(source) || link.target >= std::ssize(target)) {
        refuse(
            "the file of --guided-alignment has the link {}-{} for the pair {} -> {} of {}, which "
            "has only {} and {} words or letters; check that the source comes first, and "
            "--links-from, --source-units and --target-units",
            link.source, link.target, excerpt(text.source(i)), excerpt(text.target(i)), text.name(),
            source.size(), target.size());
      }
      for (const int s : source[link.source]) {
        for (const int t : target[link.target]) links.push_back({s, t});
      }
    }
    sort_links(links);
    std::vector<int32_t> flat;
    for (const Link link : links) flat.insert(flat.end(), {link.source, link.target});
    encoded.corpus.links.push_back(flat);
  }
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
    for (const int32_t position : corpus[i].links) add(position);
  }
  return hash;
}

}  // namespace regard
