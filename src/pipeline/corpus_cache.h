#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <unordered_set>
#include <vector>

#include "autoconfig/train_settings.h"
#include "data/corpus.h"

namespace regard {

using PairVisitor = std::function<void(const Input&, std::string_view)>;
// Visits every training pair. It may be called several times.
using ForEachPair = std::function<void(const PairVisitor&)>;

// --corpus-cache: training pairs that need not fit in memory. Their files are streamed, and what is
// made of them is kept under names that depend on all that went into it.
class CorpusCache {
 public:
  CorpusCache(std::vector<PairSource> corpora, const TrainSettings& settings, TableOptions options,
              Listener& listener);

  // Pairs from all over the corpus, which stand for it where settings are chosen.
  TextCorpus take_sample(Messages& messages);
  // The pairs that there are for each one of the sample.
  double scale() const { return scale_; }

  // Those of its first table that has any.
  ColumnNames column_names() const;

  // From here on, pairs with these sources are passed over.
  void hold_out(const TextCorpus& valid);
  // Gives a model that has none its tokenisers, from the cache or by `learn`; and then the tokens.
  EncodedCorpus encode(ModelFile& model, const TrainSettings& settings,
                       const std::function<void(const ForEachPair&)>& learn);

  struct Reading {
    Messages messages;
    bool has_tags = false;
  };

  // Visits each source as a line, with any tags.
  Reading read(const std::function<void(std::string_view, std::string_view)>& visit,
               const std::function<void()>& begin_corpus = {}) const;

 private:
  void check_unchanged() const;
  void label_parts(Corpus& corpus, const SafetensorsFile& file) const;
  std::string sample_path() const;
  void write_sample(const std::string& path) const;
  void write_tokens(const std::string& path, const ModelFile& model, int max_length) const;

  std::vector<PairSource> corpora_;
  TableOptions options_;
  std::filesystem::path folder_;
  Listener* listener_;
  Random key_{2};                                         // the version of the cache's files
  std::vector<std::pair<std::string, uint64_t>> stamps_;  // of each file, as it first was
  size_t pairs_ = 0;
  bool has_tags_ = false;
  double scale_ = 1;
  std::unordered_set<uint64_t> held_out_;
};

}  // namespace regard
