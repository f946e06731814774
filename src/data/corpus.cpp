#include "data/corpus.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/random.h"
#include "base/wording.h"

namespace regard {
namespace {

std::vector<std::vector<int>> tokens_by_unit(const UnitMap& map) {
  std::vector<std::vector<int>> tokens(map.units);
  for (int t = 0; t < std::ssize(map.tokens); ++t) {
    for (int u = map.tokens[t].first; u < map.tokens[t].end; ++u) tokens[u].push_back(t);
  }
  return tokens;
}

Codec codec_for(const ModelFile& model, const CorpusLabel& label) {
  return model.choose_direction(label.languages).codec();
}

EncodedCorpus encode_parts(const TextCorpus& text, int max_length, const auto& codec_of) {
  EncodedCorpus encoded;
  PairEncoder encode(max_length);
  Codec codec;
  for (size_t i = 0; i < text.size(); ++i) {
    if (i == 0 || text.part_of(i) != text.part_of(i - 1)) {
      codec = codec_of(text.label(i));
      encoded.corpus.begin_part(text.label(i), codec.language);
    }
    if (const std::optional<Example> pair = encode(codec, text.input(i), text.target(i))) {
      encoded.corpus.push_back(*pair);
      encoded.kept.push_back(i);
    }
  }
  encoded.skipped = encode.skipped(text.name());
  return encoded;
}

}  // namespace

void Corpus::begin_part(const CorpusLabel& label, int language) {
  if (parts.back().first == size()) parts.pop_back();
  parts.push_back({size(), label, language});
}

std::vector<Example> Corpus::examples() const {
  std::vector<Example> all(size());
  for (size_t i = 0; i < all.size(); ++i) all[i] = (*this)[i];
  return all;
}

void Corpus::push_back(const Example& pair) {
  source.push_back(pair.source);
  target.push_back(pair.target);
  copies.push_back(pair.copies);
  if (pair.features != nullptr) pictures.push_back(pair.features);
}

std::optional<Example> PairEncoder::operator()(const Codec& codec, const Input& source,
                                               std::string_view target) {
  source_ = codec.read_pair({source, target});
  target_ = codec.read_target(target, source_);
  const size_t length = std::max(source_.size(), target_.size());
  if (source_.empty() || target_.empty()) {
    ++empty_;
    return std::nullopt;
  }
  if (max_length_ > 0 && length > max_length_) {
    ++too_long_;
    shortest_too_long_ = std::min(shortest_too_long_, length);
    return std::nullopt;
  }
  ++kept_;
  return Example::of(source_, target_);
}

std::string PairEncoder::skipped(const std::string& corpus) const {
  std::string list;
  if (empty_ > 0) list = fmt::format("{} with an empty side{}", empty_, too_long_ > 0 ? ", " : "");
  if (too_long_ > 0) list += fmt::format("{} longer than --max-length {}", too_long_, max_length_);
  if (kept_ > 0) return list;
  if (list.empty()) refuse("there are no pairs in {}; give one pair a line", corpus);
  refuse("every pair in {} was skipped ({}); {}", corpus, list,
         too_long_ > 0 ? fmt::format("raise --max-length to {} or more", shortest_too_long_)
                       : "a pair needs text on both sides");
}

EncodedCorpus encode_corpus(const TextCorpus& text, const Codec& codec, int max_length) {
  return encode_parts(text, max_length, [&](const CorpusLabel& /*label*/) { return codec; });
}

EncodedCorpus encode_corpus(const TextCorpus& text, const ModelFile& model, int max_length) {
  return encode_parts(text, max_length,
                      [&](const CorpusLabel& label) { return codec_for(model, label); });
}

void encode_links(EncodedCorpus& encoded, const TextCorpus& text, const ModelFile& model,
                  Units units) {
  for (const size_t i : encoded.kept) {
    const Codec codec = codec_for(model, text.label(i));
    const SourceTokens read = codec.read_pair({text.input(i), text.target(i)});
    const auto source = tokens_by_unit(codec.source_units(text.input(i), read, units.source));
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
    const Example pair = corpus[i];
    const auto source = pair.features != nullptr ? std::span(&pair.features->key, 1) : pair.source;
    for (const std::span<const Token> sentence : {source, pair.target}) {
      add(sentence.size());
      for (const Token token : sentence) add(token);
    }
    for (const int32_t position : pair.links) add(position);
  }
  for (const Corpus::Part& part : corpus.parts) {
    if (part.label.weight == 1 && part.language == 0) continue;
    add(part.first);
    add(part.language);
    add(std::llround(part.label.weight * 1e6));
  }
  return hash;
}

}  // namespace regard
