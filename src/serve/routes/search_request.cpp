#include "serve/routes/search_request.h"

#include <algorithm>

#include "base/fail.h"
#include "report/packing.h"

namespace regard::serve {

std::vector<FieldRule> with_search_rules(std::vector<FieldRule> own, const RequestLimits& limits,
                                         SearchUse use) {
  using enum FieldRule::Type;
  using enum FieldRule::Role;
  const Range<double> beam{1, static_cast<double>(limits.beam_size)};
  own.push_back({"alternatives",
                 count,
                 optional,
                 "How many other outputs to give, as far as the beam holds them",
                 {0, 1000}});
  own.push_back({"n_best", count, optional,
                 "Adds results, with this many outputs and their tokens and scores", beam});
  Layered<SearchSettings> settings({.use = use});
  settings[settings->model.beam_size].range = beam;
  settings[settings->mbr].range = {2, beam.most};
  return with_common_rules(std::move(own), settings, use == SearchUse::caption);
}

SearchRequest::SearchRequest(const Call& call, const ServedModel& model)
    : settings_(read_settings(call.options, model.search)),
      alternatives_(call.fields.count("alternatives", 0)),
      is_for_page_(call.is_for_page) {
  const bool can_attend = model.session.has_attention();
  if (is_for_page_ && can_attend) settings_.attention_weights = true;
  const bool needs_attention = settings_.attention_weights || settings_.alignments;
  if (needs_attention && !can_attend) {
    refuse("the model {} has no attention; leave out 'attention_weights' and 'alignments'",
           model.name);
  }

  // A model of words is given names such as "St. John" whole.
  const Tokenizer* source = model.session.model().source.get();
  settings_.splits_sentences =
      !call.options.contains("document") && !model.reads_pictures() && !model.reads_tags() &&
      (source->kind() == TokenKind::subword || source->kind() == TokenKind::word);

  n_best_ = call.fields.count("n_best", needs_attention ? 1 : 0);
  const bool has_beam = settings_.mbr > 0 || !settings_.sampling();
  const int beam = has_beam ? settings_.width() : call.settings.request.beam_size;
  if (n_best_ > beam) {
    refuse("'n_best' is more than the beam of {} can hold; set '{}' to {} or more", beam,
           settings_.mbr > 0 ? "mbr" : "beam_size", n_best_);
  }
  // A wider beam would make the best output depend on the number of alternatives.
  settings_.n_best = std::max(n_best_, std::min(alternatives_ + 1, beam));
  settings_.batch_size = 2 * call.settings.items_together();  // the batcher has sized the batch
  kind_ = kind_of(fmt::format("search for {}, attend to {}", settings_.n_best, attended()), model,
                  call.options);
}

void SearchRequest::add_terms(std::span<const std::string> terms) {
  settings_.terms.assign(terms.begin(), terms.end());
  settings_.add_terms();
  for (const std::string& term : terms) kind_ += fmt::format("/{:?}", term);
}

void SearchRequest::set_format(DocumentFormat format) {
  settings_.document_format = format;
  if (!settings_.has_markup()) return;
  if (settings_.attention_weights || settings_.alignments || n_best_ > 1)
    refuse(
        "markup has one output and no attention; leave out 'n_best', 'attention_weights' and "
        "'alignments', or send plain text");
  kind_ += "/markup";
}

Plan SearchRequest::plan(const ServedModel& model) const {
  return {.kind = kind_, .run = [&model, settings = settings_](std::span<const Item> items) {
            std::vector<Input> inputs;
            for (const Item& item : items)
              inputs.emplace_back(Input::of_line(item.source, model.reads_tags())).prefix =
                  item.prefix;
            std::vector<Translation> translations = model.session.translate(inputs, settings);
            for (size_t i = 0; i < items.size(); ++i)
              translations[i].value.source = items[i].source;
            return as_outcomes(std::move(translations));
          }};
}

Json SearchRequest::present(const char* best_name, bool is_list, std::span<const Document> texts,
                            std::span<const Outcome> segments) const {
  Json best = Json::array(), alternatives = Json::array(), results = Json::array();
  for (const Document& text : texts) {
    const std::span<const Outcome> own = segments.first(text.segments.size());
    segments = segments.subspan(own.size());
    Json& shown = results.emplace_back(Json::array());
    size_t ranks = 1;
    for (const Outcome& outcome : own) {
      const auto& result = std::get<Result>(outcome);
      ranks = std::max(ranks, std::min<size_t>(result.hypotheses.size(), alternatives_ + 1));
      if (is_for_page_) {
        shown.push_back(Json::parse(pack_for_page(result)));
      } else if (n_best_ > 0) {
        Json& outputs = shown.emplace_back(as_json(result))["hypotheses"];
        outputs.erase(outputs.begin() + std::min<ptrdiff_t>(n_best_, std::ssize(outputs)),
                      outputs.end());
      }
    }

    // The text of each rank, in which a sentence with fewer outputs keeps its best.
    Json& others = alternatives.emplace_back(Json::array());
    for (size_t rank = 0; rank < ranks; ++rank) {
      std::vector<std::string> outputs;
      for (const Outcome& outcome : own) {
        const std::vector<Hypothesis>& found = std::get<Result>(outcome).hypotheses;
        outputs.push_back(found[rank < found.size() ? rank : 0].text);
      }
      (rank == 0 ? best : others).push_back(text.rebuild(outputs));
    }
  }

  Json response;
  response[best_name] = shaped(is_list, std::move(best));
  if (alternatives_ > 0) response["alternatives"] = shaped(is_list, std::move(alternatives));
  if (n_best_ > 0 || is_for_page_) response["results"] = shaped(is_list, std::move(results));
  return response;
}

}  // namespace regard::serve
