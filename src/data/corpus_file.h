#pragma once

#include <array>
#include <fstream>
#include <map>
#include <string>

#include "data/corpus.h"
#include "io/safetensors.h"

// Token sequences in a safetensors file, from which they are used in place.
namespace regard {

// Holds nothing of the pairs in memory. The file appears whole or not at all.
class CorpusWriter {
 public:
  explicit CorpusWriter(std::string path);
  CorpusWriter(const CorpusWriter&) = delete;
  CorpusWriter& operator=(const CorpusWriter&) = delete;
  ~CorpusWriter();

  void push_back(const Example& pair);
  void commit(std::vector<StoredTensor> others, const std::map<std::string, std::string>& metadata);

 private:
  std::string scratch(size_t array) const;

  std::string path_;
  std::array<std::ofstream, 6> arrays_;  // each side's tokens, and then its offsets
  std::array<uint64_t, 3> counts_{};
};

// Refuses a file that does not hold pairs as this codec reads them.
Corpus map_corpus(const SafetensorsFile& file, const Codec& codec);

}  // namespace regard
