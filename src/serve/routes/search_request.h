#pragma once

#include "serve/routes/operation.h"

namespace regard::serve {

// `own`, and then the fields that SearchRequest reads.
std::vector<FieldRule> with_search_rules(std::vector<FieldRule> own, const RequestLimits& limits);

// What a request wants of a search, and the way to show it.
class SearchRequest {
 public:
  SearchRequest(const Order& order, const ServedModel& model);

  const Options& options() const { return options_; }
  // How many outputs come with their attention.
  int attended() const { return attended_; }

  // The response's parts for one text.
  struct Shown {
    std::string best, alternatives, results;
  };
  // `reassemble` makes the text from one output of each sentence.
  Shown show(std::span<const Answer> sentences,
             const std::function<std::string(std::span<const std::string>)>& reassemble) const;
  JsonMembers members(std::string_view best_name, bool is_list, std::span<const Shown> texts) const;

 private:
  Options options_;
  int alternatives_ = 0;
  int n_best_ = 0;  // in "results", or 0 if they are not wanted
  int attended_ = 0;
  bool is_for_page_ = false;
};

}  // namespace regard::serve
