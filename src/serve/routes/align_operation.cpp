#include "base/fail.h"
#include "serve/routes/operation.h"

namespace regard::serve {
namespace {

Plan plan_alignment(const Call& call) {
  const Fields& fields = call.fields;
  const ServedModel& served = model_for(call, false);
  const ServedModel* reverse = fields.is_on("two_way") ? &call.catalog.reverse_of(served) : nullptr;
  for (const ServedModel* model : {&served, reverse}) {
    if (model != nullptr && !model->session.has_attention())
      refuse("the model {} has no attention to align words by", model->name);
  }
  const std::span<const std::string> sources = fields.texts("q");
  const std::span<const std::string> targets = fields.texts("translation");
  if (sources.size() != targets.size()) {
    refuse("'q' has {} texts and 'translation' has {}; give one for each", sources.size(),
           targets.size());
  }
  check_characters(call);
  check_sentences(call, sources.size());

  Layered<AlignerSettings> settings({.max_input_length = served.search.model.max_input_length});
  settings.apply(call.options);
  settings->settle(settings, served.session.model(), reverse != nullptr);
  Plan plan{.kind =
                kind_of(reverse != nullptr ? "align both ways" : "align", served, call.options)};
  for (size_t i = 0; i < sources.size(); ++i) {
    plan.items.push_back({sources[i] + tags_for(call, served, i), targets[i]});
  }
  check_attention(plan.items, 1);
  plan.run = [&served, reverse, settings = *settings](std::span<const Item> items) {
    std::vector<InputPair> pairs;
    for (const auto& [source, target, prefix] : items)
      pairs.push_back({Input::of_line(source, served.reads_tags()), target});
    return as_outcomes(
        served.session.align(pairs, settings, reverse != nullptr ? &reverse->session : nullptr));
  };
  plan.present = [is_list = fields.is_list("q"),
                  attends = fields.is_on("attention_weights")](std::span<const Outcome> answers) {
    Json links = Json::array(), results = Json::array();
    for (const Outcome& answer : answers) {
      links.push_back(to_pharaoh(std::get<Alignment>(answer).links));
      if (attends) results.push_back(as_json(std::get<Alignment>(answer)));
    }
    Json response;
    response["alignment"] = shaped(is_list, std::move(links));
    if (attends) response["results"] = std::move(results);
    return response;
  };
  return plan;
}

}  // namespace

Operation align_operation() {
  using enum FieldRule::Type;
  using enum FieldRule::Role;
  std::vector<FieldRule> rules{
      {"q", texts, required, "A sentence, or a list of them"},
      {"translation", texts, required, "The translation of each"},
      {"two_way", toggle, optional, "Combine with the server's model for the other direction"},
      {"attention_weights", toggle, optional, "Adds results, with the attention between words"}};
  return {"/align", false, with_common_rules(std::move(rules), Layered<AlignerSettings>(), false),
          plan_alignment};
}

}  // namespace regard::serve
