#include "serve/routes/search_request.h"

#include <algorithm>

#include "base/fail.h"
#include "report/packed_result.h"

namespace regard::serve {

std::vector<FieldRule> with_search_rules(std::vector<FieldRule> own, const RequestLimits& limits) {
  using enum FieldRule::Type;
  using enum FieldRule::Role;
  const auto widest = static_cast<double>(limits.beam_size);
  own.insert(own.end(),
             {{"alternatives",
               count,
               optional,
               "How many other outputs to give, as far as the beam holds them",
               {0, 1000}},
              {"n_best",
               count,
               optional,
               "Adds results, with this many outputs and their tokens and scores",
               {1, widest}},
              {"attention_weights", toggle, option, "Adds results, with the attention"},
              {"beam_size", count, option, "Hypotheses kept for each sentence", {1, widest}},
              {"length_penalty",
               number,
               option,
               "Rank by log-probability divided by length to this power",
               {0, 10}}});
  return own;
}

SearchRequest::SearchRequest(const Order& order, const ServedModel& model)
    : options_(Options(model.search).override_with(order.options)),
      alternatives_(order.fields.count("alternatives", 0)),
      is_for_page_(order.is_for_page) {
  const Fields& fields = order.fields;
  const bool can_attend = model.model.info().has_attention;
  const bool attends = fields.is_on("attention_weights") || (is_for_page_ && can_attend);
  const bool needs_attention = attends || fields.is_on("alignments");
  if (needs_attention && !can_attend) {
    refuse("the model {} has no attention; leave out 'attention_weights' and 'alignments'",
           model.name);
  }
  n_best_ = fields.count("n_best", needs_attention ? 1 : 0);
  const int beam = fields.count("beam_size", model.beam_size());
  if (n_best_ > beam) {
    refuse("'n_best' is more than the beam of {} can hold; set 'beam_size' to {} or more", beam,
           n_best_);
  }
  // A wider beam would make the best output depend on the number of alternatives.
  const int outputs = std::max(n_best_, std::min(alternatives_ + 1, beam));
  options_.set("n-best", std::to_string(outputs)).set("attention-weights", json_boolean(attends));
  attended_ = attends ? outputs : 0;
}

SearchRequest::Shown SearchRequest::show(
    std::span<const Answer> sentences,
    const std::function<std::string(std::span<const std::string>)>& reassemble) const {
  size_t ranks = 1;
  std::vector<std::string> results;
  for (const Answer& answer : sentences) {
    const auto& result = std::get<Result>(answer);
    ranks = std::max(ranks, std::min<size_t>(result.hypotheses.size(), alternatives_ + 1));
    if (is_for_page_) {
      results.push_back(pack_for_page(result));
    } else if (n_best_ > 0) {
      Result shown = result;
      shown.hypotheses.resize(std::min<size_t>(shown.hypotheses.size(), n_best_));
      results.push_back(to_json(shown));
    }
  }
  // The text of each rank, in which a sentence with fewer outputs keeps its best.
  std::vector<std::string> texts;
  for (size_t rank = 0; rank < ranks; ++rank) {
    std::vector<std::string> outputs;
    for (const Answer& answer : sentences) {
      const std::vector<Hypothesis>& found = std::get<Result>(answer).hypotheses;
      outputs.push_back(found[rank < found.size() ? rank : 0].text);
    }
    texts.push_back(reassemble(outputs));
  }
  return {json_string(texts.front()), json_strings(std::span(texts).subspan(1)),
          json_list(results)};
}

JsonMembers SearchRequest::members(std::string_view best_name, bool is_list,
                                   std::span<const Shown> texts) const {
  JsonMembers members;
  const auto add = [&](std::string_view name, std::string Shown::*part) {
    std::vector<std::string> values;
    for (const Shown& text : texts) values.push_back(text.*part);
    members.emplace_back(name, shaped(is_list, values));
  };
  add(best_name, &Shown::best);
  if (alternatives_ > 0) add("alternatives", &Shown::alternatives);
  if (n_best_ > 0 || is_for_page_) add("results", &Shown::results);
  return members;
}

}  // namespace regard::serve
