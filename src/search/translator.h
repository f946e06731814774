#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/links.h"
#include "models/model.h"
#include "search/beam_search.h"
#include "search/novelty.h"
#include "search/search_settings.h"
#include "text/dictionary.h"

namespace regard {

struct Output {
  std::string text;
  double score = 0;
  double log_probability = 0;
  std::vector<std::string> tokens;  // without the end mark
  // If asked for: from the step that predicted each token, and then the end mark.
  std::vector<AttentionRow> attention;
  Links links;  // if asked for
};

struct Translation {
  // If attention is asked for: the positions that it covers, with an end mark if that is one.
  std::vector<std::string> source_tokens;
  int text_tokens = 0;          // those that come before any tags
  std::vector<Output> outputs;  // from 1 to n_best, best first; a blank line gets one empty output
  Novelty novelty;
  bool input_was_cut = false;
  bool output_reached_limit = false;
};

// Raw text in, raw text out. One translator serves one caller; the models may be shared.
class Translator {
 public:
  // Refuses settings that these models cannot serve.
  Translator(Backend& backend, std::vector<const Model*> models, const SearchSettings& settings,
             Dictionary dictionary = {});

  // For models of pictures: lines are then names of these grids, which may change between calls.
  void look_in(const Grids& grids) { grids_ = &grids; }

  std::vector<Translation> operator()(std::span<const std::string> lines);

  // Whether some attention rows cover only a window of the source.
  bool has_windows() const;
  // The model whose source tokens the attention is over. There must be one that has attention.
  const Model& attending_model() const { return *models_[attending_.front()]; }
  bool uses_shortlist() const;

 private:
  // A search on one thread.
  struct Searcher {
    Searcher(Backend own, std::vector<const Network*> networks, BeamOptions options)
        : backend(std::move(own)), search(backend, std::move(networks), std::move(options)) {}

    Backend backend;
    BeamSearch search;
  };

  int batch_size(size_t lines) const;
  void each(size_t count, const std::function<void(int, int)>& job) const;
  BeamSearch& search_of(int worker);
  Candidates shortlist_for(const SearchInput& input) const;
  SearchInput prepare(const std::string& line, Translation& translation) const;
  void present(const std::string& line, const SearchInput& input,
               std::span<const Hypothesis> hypotheses, Translation& translation) const;
  Output present(const Hypothesis& hypothesis, const SearchInput& input,
                 std::span<const std::string> source) const;
  Links links_of(const Hypothesis& hypothesis, const Output& output, const UnitMap& source) const;
  AttentionRow attention_at(const Hypothesis& hypothesis, size_t token,
                            AlignmentOffset offset) const;

  Backend* backend_;
  std::vector<const Model*> models_;
  std::vector<size_t> attending_;  // the models whose weights are over the same source tokens
  SearchSettings settings_;
  Dictionary dictionary_;
  const Grids* grids_ = nullptr;
  BeamOptions options_;
  BeamSearch search_;                                 // on the whole back end
  std::vector<std::unique_ptr<Searcher>> searchers_;  // one for each worker, made on first use
};

}  // namespace regard
