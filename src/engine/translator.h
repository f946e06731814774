#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/search_settings.h"
#include "engine/sentence_constraints.h"
#include "engine/warnings.h"
#include "model_file/model_file.h"
#include "search/beam_search.h"

namespace regard {

using Translation = Answer<Result>;

// Whether they agree on the tokens that only pointing at the source can write.
bool can_point_together(std::span<const ModelFile* const> models);

// Sentences in, text out, by search. One translator serves one caller; the models may be shared.
class Translator {
 public:
  // Refuses settings that these models cannot serve. `masker` made the inputs that are masked.
  Translator(Backend& backend, std::vector<const ModelFile*> models, const SearchSettings& settings,
             const Masker* masker = nullptr);

  // Each result's `source` is left for the caller, who knows how it was given.
  std::vector<Translation> operator()(std::span<const Input> inputs);

  const SearchSettings& settings() const { return settings_; }
  bool is_for(const std::vector<const ModelFile*>& models, const SearchSettings& settings) const {
    return models == models_ && settings == settings_;
  }
  const Tokenizer& target() const { return *models_.front()->target; }
  bool uses_shortlist() const;
  // For a result that has its attention. Of its source tokens, `text_tokens` come before any tags.
  void add_figure(Result& result, int text_tokens) const;
  // Runs job(i, the worker's number) on its threads.
  void each(size_t count, const std::function<void(int, int)>& job) const;

 private:
  // A search on one thread.
  struct Searcher {
    Searcher(Backend own, std::vector<const Network*> networks, BeamOptions options)
        : backend(std::move(own)), search(backend, std::move(networks), std::move(options)) {}

    Backend backend;
    BeamSearch search;
  };

  // The model whose source tokens the attention is over. There must be one that has attention.
  const ModelFile& attending_model() const { return *models_[attending_.front()]; }
  // Whether some attention rows cover only a window of the source.
  bool has_windows() const;
  int batch_size(size_t lines) const;
  Codec codec_for(const ModelFile& model, const Input& input) const;
  Searcher& searcher_of(int worker);
  Candidates shortlist_for(const SearchInput& input) const;
  SearchInput prepare(const Input& input, std::vector<Warning>& warnings) const;
  void present(const Input& input, const SearchInput& searched, std::span<const TokenPath> paths,
               Backend& backend, Translation& translation) const;
  Hypothesis present(const Input& input, const TokenPath& path, const SearchInput& searched,
                     std::span<const std::string> source) const;
  void calibrate_confidence(std::span<Hypothesis> outputs) const;
  // A row for each token, over the source positions that it comes from.
  std::vector<AttentionRow> rows_to_align(const TokenPath& path, const SearchInput& searched,
                                          Backend& backend) const;
  AttentionRow attention_at(const TokenPath& path, size_t token, AlignmentOffset offset) const;

  Backend* backend_;
  std::vector<const ModelFile*> models_;
  std::vector<size_t> attending_;  // the models whose weights are over the same source tokens
  SearchSettings settings_;
  const Masker* masker_;
  SentenceConstraints constraints_for_;
  BeamOptions options_;
  BeamSearch search_;                                 // on the whole back end
  std::vector<std::unique_ptr<Searcher>> searchers_;  // one for each worker, made on first use
};

}  // namespace regard
