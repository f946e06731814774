#pragma once

#include <span>
#include <vector>

#include "serve/routes/operation.h"

namespace regard::serve {

// `own`, and then the fields that SearchRequest reads.
std::vector<FieldRule> with_search_rules(std::vector<FieldRule> own, const RequestLimits& limits,
                                         SearchUse use);

// What a request wants of a search, and the way to show it.
class SearchRequest {
 public:
  SearchRequest(const Call& call, const ServedModel& model);

  // A source, its target, a source...
  void add_terms(std::span<const std::string> terms);

  // That of the document whose segments its items are.
  void set_format(DocumentFormat format);
  // For texts, which has yet to be given its items and its way to present them.
  Plan plan(const ServedModel& model) const;

  const SearchSettings& settings() const { return settings_; }
  // As in Job.
  const std::string& kind() const { return kind_; }
  // How many outputs come with their attention.
  int attended() const { return settings_.attention_weights ? settings_.n_best : 0; }

  // The response, given the outcome of each segment of these texts.
  Json present(const char* best_name, bool is_list, std::span<const Document> texts,
               std::span<const Outcome> segments) const;

 private:
  SearchSettings settings_;
  std::string kind_;
  int alternatives_ = 0;
  int n_best_ = 0;  // in "results", or 0 if they are not wanted
  bool is_for_page_ = false;
};

}  // namespace regard::serve
