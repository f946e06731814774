#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/languages.h"
#include "regard/training.h"
#include "tables/captions/captions.h"
#include "tables/pairs.h"

namespace regard {

// What the pairs of one corpus have in common.
struct CorpusLabel {
  enum class Kind { given, back_translated, lexicon };

  LanguagePair languages;  // empty unless the user names them with the corpus
  double weight = 1;
  Kind kind = Kind::given;
};

// One corpus: a table, two line-aligned files, or pairs in memory.
class PairSource {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): it is what a flag's words mean
  PairSource(std::vector<std::string> files)
      : name_(files.empty() ? "" : files[0]), files_(std::move(files)) {}
  PairSource(std::initializer_list<std::string> files) : PairSource(std::vector(files)) {}
  // There must be some pairs, which outlive it. Nothing is guessed of them. `name` is for messages.
  PairSource(std::string name, std::span<const TrainingPair> pairs);

  std::unique_ptr<PairReader> open(const TableOptions& options) const;
  // The same, where the sources are pictures' names.
  CaptionFile read_captions(const TableOptions& options) const;

  const std::string& name() const { return name_; }
  const std::vector<std::string>& files() const { return files_; }  // none for pairs in memory

  CorpusLabel label;

 private:
  std::string name_;
  std::vector<std::string> files_;
  std::span<const TrainingPair> pairs_;
};

// A corpus for each use of a flag such as --train.
inline std::vector<PairSource> as_sources(const std::vector<std::vector<std::string>>& uses) {
  return {uses.begin(), uses.end()};
}

struct ModelFile;

// Takes from a model what the flags left open.
TableOptions table_options_for(const ModelFile& model, TableOptions options);

}  // namespace regard
