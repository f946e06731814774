#pragma once

#include <span>
#include <string>
#include <vector>

#include "align/dictionary.h"
#include "align/links.h"
#include "model_file/model_file.h"
#include "search/beam_search.h"
#include "search/oov_report.h"
#include "search/search_settings.h"

namespace regard {

// A result, with what its warnings and its figure are made from.
struct Translation : Result {
  int text_tokens = 0;  // the source tokens that come before any tags
  OovReport oov;
  bool input_was_cut = false;
  bool output_reached_limit = false;
};

// Raw text in, raw text out. One translator serves one caller; the models may be shared.
class Translator {
 public:
  // Refuses settings that these models cannot serve.
  Translator(Backend& backend, std::vector<const ModelFile*> models, const SearchSettings& settings,
             Dictionary dictionary = {});

  // For models of pictures: lines are then names of these grids, which may change between calls.
  void look_in(const FeatureMaps& grids) { grids_ = &grids; }

  std::vector<Translation> operator()(std::span<const std::string> lines);

  const SearchSettings& settings() const { return settings_; }
  // The model whose source tokens the attention is over. There must be one that has attention.
  const ModelFile& attending_model() const { return *models_[attending_.front()]; }
  bool uses_shortlist() const;

 private:
  // A search on one thread.
  struct Searcher {
    Searcher(Backend own, std::vector<const Network*> networks, BeamOptions options)
        : backend(std::move(own)), search(backend, std::move(networks), std::move(options)) {}

    Backend backend;
    BeamSearch search;
  };

  // Whether some attention rows cover only a window of the source.
  bool has_windows() const;
  AttentionExtent attention_extent() const;
  int batch_size(size_t lines) const;
  void each(size_t count, const std::function<void(int, int)>& job) const;
  BeamSearch& search_of(int worker);
  Candidates shortlist_for(const SearchInput& input) const;
  SearchInput prepare(const std::string& line, Translation& translation) const;
  void present(const SearchInput& input, std::span<const TokenPath> hypotheses,
               Translation& translation) const;
  Hypothesis present(const TokenPath& hypothesis, const SearchInput& input,
                     std::span<const std::string> source) const;
  Links links_of(const TokenPath& hypothesis, const Hypothesis& output,
                 const UnitMap& source) const;
  AttentionRow attention_at(const TokenPath& hypothesis, size_t token,
                            AlignmentOffset offset) const;

  Backend* backend_;
  std::vector<const ModelFile*> models_;
  std::vector<size_t> attending_;  // the models whose weights are over the same source tokens
  SearchSettings settings_;
  Dictionary dictionary_;
  const FeatureMaps* grids_ = nullptr;
  BeamOptions options_;
  BeamSearch search_;                                 // on the whole back end
  std::vector<std::unique_ptr<Searcher>> searchers_;  // one for each worker, made on first use
};

}  // namespace regard
