#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/text_corpus.h"
#include "engine/session.h"
#include "metrics/metric.h"
#include "train/hyperparameters.h"

namespace regard {

// Searching for a pair's output and scoring it take about as long as training on it this often.
constexpr double kSearchCost = 2;

// The held-out pairs of one direction, as a metric scores them: raw text is translated, and
// compared with the references as they stand. Pairs with a blank side are left out.
class ValidationSet {
 public:
  // Where an output is right or wrong, any target that `pairs` or `other_answers` gives its source
  // is right.
  ValidationSet(const TextCorpus& pairs, const Hyperparameters& hyper,
                const TextCorpus& other_answers = {});

  bool empty() const { return asked_.empty(); }
  const std::string& metric_name() const { return metric_name_; }  // as its flag has it
  const Metric& metric() const { return *metric_; }
  const References& references() const { return references_; }

  // The best output for each of the references.
  std::vector<Hypothesis> answer(const Session& session, const SearchDefaults& search) const;
  double score(std::span<const Hypothesis> answers) const;

 private:
  std::string metric_name_;
  std::unique_ptr<Metric> metric_;
  TextCorpus sources_;  // each once
  // For each thing that is scored, a row or a distinct source: its source and its references.
  std::vector<size_t> asked_;
  References references_;
};

}  // namespace regard
