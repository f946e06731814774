#include <utility>

#include "base/fail.h"
#include "base/unicode.h"
#include "documents/running_text.h"
#include "serve/routes/search_request.h"

namespace regard::serve {
namespace {

Plan plan_translation(const Call& call) {
  const Fields& fields = call.fields;
  const ServedModel& served = model_for(call, false);
  SearchRequest search(call, served);
  search.add_terms(fields.texts("terms"));
  const std::span<const std::string> prefixes = fields.texts("prefix");
  if (fields.is_list("prefix") && prefixes.size() != fields.texts("q").size()) {
    refuse("'q' has {} texts and 'prefix' has {}; give one for each, or a string for all",
           fields.texts("q").size(), prefixes.size());
  }
  const bool is_document = search.settings().document;
  if (is_document && served.reads_tags()) {
    refuse("the model {} reads feature tags, which running text has none of; leave out 'document'",
           served.name);
  }

  check_characters(call);
  Plan plan{.kind = search.kind()};
  size_t prefix_bytes = 0;
  std::vector<Document> texts;
  for (const std::string& text : fields.texts("q")) {
    const std::string tags = tags_for(call, served, texts.size());
    texts.push_back(is_document ? read_running_text(text, served.source)
                                : Document::of_lines(text));
    check_sentences(call, plan.items.size() + texts.back().segments().size());
    const std::string prefix =
        prefixes.empty() ? "" : prefixes[fields.is_list("prefix") ? texts.size() - 1 : 0];
    if (!prefix.empty() &&
        (texts.back().segments().size() > 1 || prefix.find_first_of("\r\n") != prefix.npos))
      refuse(
          "'prefix' is for a text of one line, and has no line break itself; send the lines as a "
          "list, without 'document'");
    prefix_bytes += prefix.size();
    for (const std::string& segment : texts.back().segments()) {
      plan.items.push_back({is_blank(segment) ? segment : segment + tags, "", prefix});
    }
  }
  if (std::cmp_greater(prefix_bytes, 4 * int64_t{call.settings.request.characters}))
    reject(kTooLarge, "one prefix for so many texts is too much text; send fewer at a time");
  check_attention(plan.items, search.attended());

  plan.run = [&served, settings = search.settings()](std::span<const Item> items) {
    std::vector<Input> inputs;
    for (const Item& item : items)
      inputs.emplace_back(Input::of_line(item.source, served.reads_tags())).prefix = item.prefix;
    std::vector<Translation> translations = served.session.translate(inputs, settings);
    for (size_t i = 0; i < items.size(); ++i) translations[i].value.source = items[i].source;
    return as_outcomes(std::move(translations));
  };
  plan.present = [&served, search, texts = std::move(texts), is_list = fields.is_list("q"),
                  is_auto = fields.text("source") == "auto"](std::span<const Outcome> segments) {
    Json response = search.present("translatedText", is_list, texts, segments);
    if (!is_auto) return response;
    // LibreTranslate's clients expect it after "auto". Nothing was detected, hence the confidence.
    const Json assumed{{"confidence", 0},
                       {"language", served.source.empty() ? "auto" : served.source}};
    response["detectedLanguage"] = shaped(is_list, Json(texts.size(), assumed));
    return response;
  };
  return plan;
}

}  // namespace

Operation translate_operation(const RequestLimits& limits) {
  std::vector<FieldRule> rules{
      {"q", FieldRule::Type::texts, FieldRule::Role::required,
       "The text, or a list of texts. Each line is translated by itself"},
      {"prefix", FieldRule::Type::texts, FieldRule::Role::optional,
       "What the output must start with, for all of q or for each of its texts"},
      {"terms", FieldRule::Type::texts, FieldRule::Role::optional,
       "A source term, the target term that it must become, the next source term, and so on"},
      {.name = "format", .help = "Markup is not translated", .choices = {"text"}}};
  return {"/translate", false, with_search_rules(std::move(rules), limits, SearchUse::translate),
          plan_translation};
}

}  // namespace regard::serve
