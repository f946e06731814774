#include "base/fail.h"
#include "base/unicode.h"
#include "serve/outline.h"
#include "serve/routes/search_request.h"

namespace regard::serve {
namespace {

// LibreTranslate's clients expect it after "auto". Nothing was detected, hence the confidence.
std::string assumed_language(const ServedModel& model) {
  return json_object({{"confidence", "0"},
                      {"language", json_string(model.source.empty() ? "auto" : model.source)}});
}

Plan plan_translation(const Order& order) {
  const Fields& fields = order.fields;
  const ServedModel& served = model_for(order, false);
  const SearchRequest search(order, served);
  const bool reads_tags = served.model.info().reads_tags;
  const bool is_document = fields.is_on("document", order.settings.document && !reads_tags);
  if (is_document && reads_tags) {
    refuse("the model {} reads feature tags, which running text has none of; leave out 'document'",
           served.name);
  }
  check_characters(order);

  Plan plan{.kind = kind_of("translate", served, search.options())};
  std::vector<Outline> outlines;
  for (const std::string& text : fields.texts("q")) {
    const std::string tags = tags_for(order, served, outlines.size());
    outlines.push_back(is_document ? Outline::by_sentences(text, served.source)
                                   : Outline::by_lines(text));
    check_sentences(order, plan.items.size() + outlines.back().sentences().size());
    for (const std::string& sentence : outlines.back().sentences()) {
      plan.items.push_back({is_blank(sentence) ? sentence : sentence + tags});
    }
  }
  check_attention(plan.items, search.attended());

  // The batcher has sized the batch, so the search is to take it whole.
  Options options = search.options();
  options.set("batch-size", std::to_string(2 * order.settings.items_together()));
  plan.run = [&served, options](std::span<const Item> items) {
    std::vector<std::string> sources;
    for (const Item& item : items) sources.push_back(item.source);
    return as_answers(served.model.translate(sources, options));
  };
  plan.present = [&served, search, outlines = std::move(outlines), is_list = fields.is_list("q"),
                  is_auto = fields.text("source") == "auto"](std::span<const Answer> answers) {
    std::vector<SearchRequest::Shown> texts;
    for (const Outline& outline : outlines) {
      const size_t count = outline.sentences().size();
      texts.push_back(search.show(answers.first(count),
                                  [&](auto outputs) { return outline.reassemble(outputs); }));
      answers = answers.subspan(count);
    }
    JsonMembers members = search.members("translatedText", is_list, texts);
    if (is_auto) {
      members.emplace_back("detectedLanguage",
                           shaped(is_list, std::vector(texts.size(), assumed_language(served))));
    }
    return members;
  };
  return plan;
}

}  // namespace

Operation translate_operation(const RequestLimits& limits) {
  using enum FieldRule::Type;
  using enum FieldRule::Role;
  std::vector<FieldRule> rules{
      {"q", texts, required, "The text, or a list of texts. Each line is translated by itself"},
      {"document", toggle, optional, "Split running text into sentences, and keep its paragraphs"},
      {.name = "format", .help = "Markup is not translated", .choices = {"text"}},
      {"alignments", toggle, option, "Adds results, with each output's links to its source"},
      {"replace_unknown", toggle, option, "Replace <unk> by the source word it is aligned to"}};
  return {"/translate", false,
          with_common_rules(with_unit_rules(with_search_rules(std::move(rules), limits)), false),
          plan_translation};
}

}  // namespace regard::serve
