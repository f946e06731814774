#include "base/fail.h"
#include "serve/routes/operation.h"

namespace regard::serve {
namespace {

Plan plan_alignment(const Order& order) {
  const Fields& fields = order.fields;
  const ServedModel& served = model_for(order, false);
  const ServedModel* reverse =
      fields.is_on("two_way") ? &order.catalog.reverse_of(served) : nullptr;
  const std::span<const std::string> sources = fields.texts("q");
  const std::span<const std::string> targets = fields.texts("translation");
  if (sources.size() != targets.size()) {
    refuse("'q' has {} texts and 'translation' has {}; give one for each", sources.size(),
           targets.size());
  }
  check_characters(order);
  check_sentences(order, sources.size());

  Options options = order.options;
  if (served.search.contains("max-input-length")) {
    options.set("max-input-length", served.search.value("max-input-length"));
  }
  Plan plan{.kind = kind_of(reverse != nullptr ? "align both ways" : "align", served, options)};
  for (size_t i = 0; i < sources.size(); ++i) {
    plan.items.push_back({sources[i] + tags_for(order, served, i), targets[i]});
  }
  check_attention(plan.items, 1);
  plan.run = [&served, reverse, options](std::span<const Item> items) {
    return as_answers(
        served.model.align(items, options, reverse != nullptr ? &reverse->model : nullptr));
  };
  plan.present = [is_list = fields.is_list("q"),
                  attends = fields.is_on("attention_weights")](std::span<const Answer> answers) {
    std::vector<std::string> links, results;
    for (const Answer& answer : answers) {
      const auto& alignment = std::get<Alignment>(answer);
      links.push_back(json_string(to_pharaoh(alignment.links)));
      if (attends) results.push_back(to_json(alignment));
    }
    JsonMembers members{{"alignment", shaped(is_list, links)}};
    if (attends) members.emplace_back("results", json_list(results));
    return members;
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
      {"posterior", toggle, option, "Slower, and far more accurate"},
      {"two_way", toggle, optional, "Combine with the server's model for the other direction"},
      {"threshold", number, option, "The weight that a link needs", {0, 1}},
      {"attention_weights", toggle, optional, "Adds results, with the attention between words"}};
  return {"/align", false, with_common_rules(with_unit_rules(std::move(rules)), false),
          plan_alignment};
}

}  // namespace regard::serve
