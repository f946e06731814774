#include "data/corpus_file.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/fail.h"

namespace regard {
namespace {

constexpr std::array kArrays{"source.tokens",  "source.offsets", "target.tokens",
                             "target.offsets", "copies.tokens",  "copies.offsets"};

template <class T>
void append(std::ofstream& file, std::span<const T> values) {
  file.write(reinterpret_cast<const char*>(values.data()),
             static_cast<std::streamsize>(values.size_bytes()));
}

[[noreturn]] void refuse_cache(const SafetensorsFile& file) {
  refuse("{} is not a cache of tokens for these pairs; delete it", file.path());
}

template <class T>
std::span<const T> mapped_array(const SafetensorsFile& file, const char* name) {
  const StoredTensor* found = file.find(name);
  if (found == nullptr || stored_width(found->type) != sizeof(T)) refuse_cache(file);
  return {reinterpret_cast<const T*>(found->bytes.data()), found->bytes.size() / sizeof(T)};
}

bool are_within(std::span<const Token> tokens, Token first, int64_t end) {
  return std::ranges::all_of(tokens, [=](Token token) { return first <= token && token < end; });
}

// Tokens become places in the weights, so none may lie outside them.
bool could_be_read_by(const Codec& codec, const Example& pair) {
  const int vocabulary = codec.target->size();
  const auto is_writable = [&](Token token) {
    return token >= 0 && (token < vocabulary || std::ranges::count(pair.copies, token) > 0);
  };
  return !pair.source.empty() && !pair.target.empty() &&
         pair.copies.size() == (codec.points() ? pair.source.size() : 0) &&
         are_within(pair.source, 0, codec.source_size()) &&
         are_within(pair.copies, kNoCopy, vocabulary + std::ssize(pair.copies)) &&
         std::ranges::all_of(pair.target, is_writable);
}

}  // namespace

CorpusWriter::CorpusWriter(std::string path) : path_(std::move(path)) {
  for (size_t array = 0; array < arrays_.size(); ++array)
    arrays_[array].open(scratch(array), std::ios::binary);
  push_back({});  // every list of offsets starts at 0
}

CorpusWriter::~CorpusWriter() {
  std::error_code ignored;
  for (size_t array = 0; array < arrays_.size(); ++array)
    std::filesystem::remove(scratch(array), ignored);
}

std::string CorpusWriter::scratch(size_t array) const { return path_ + '.' + kArrays.at(array); }

void CorpusWriter::push_back(const Example& pair) {
  for (size_t side = 0;
       const std::span<const Token> tokens : {pair.source, pair.target, pair.copies}) {
    counts_[side] += tokens.size();
    append(arrays_[2 * side], tokens);
    append<uint64_t>(arrays_[2 * side + 1], {&counts_[side], 1});
    if (!arrays_[2 * side] || !arrays_[2 * side + 1])
      fail("cannot write {}; free some space", scratch(2 * side));
    ++side;
  }
}

void CorpusWriter::commit(std::vector<StoredTensor> others,
                          const std::map<std::string, std::string>& metadata) {
  std::vector<MappedFile> mapped;
  for (size_t array = 0; array < arrays_.size(); ++array) {
    if (!arrays_[array].flush()) fail("cannot write {}; free some space", scratch(array));
    const auto bytes =
        std::as_bytes(std::span(mapped.emplace_back(map_file(scratch(array))).bytes));
    const StoredType type = array % 2 == 0 ? StoredType::i32 : StoredType::i64;
    others.push_back({kArrays.at(array),
                      type,
                      {static_cast<int64_t>(bytes.size() / stored_width(type))},
                      bytes});
  }
  write_safetensors(path_, others, metadata);
}

Corpus map_corpus(const SafetensorsFile& file, const Codec& codec) {
  const auto owner = std::make_shared<const SafetensorsFile>(file);
  const size_t bounds = mapped_array<uint64_t>(file, kArrays[1]).size();
  const auto side = [&](size_t number) {
    const auto tokens = mapped_array<Token>(file, kArrays.at(2 * number));
    const auto offsets = mapped_array<uint64_t>(file, kArrays.at(2 * number + 1));
    if (bounds < 2 || offsets.size() != bounds || !std::ranges::is_sorted(offsets) ||
        offsets.back() != tokens.size()) {
      refuse_cache(file);
    }
    return Sentences(tokens, offsets, owner);
  };
  Corpus corpus{side(0), side(1), side(2)};
  for (size_t i = 0; i < corpus.size(); ++i) {
    if (!could_be_read_by(codec, corpus[i])) refuse_cache(file);
  }
  return corpus;
}

}  // namespace regard
