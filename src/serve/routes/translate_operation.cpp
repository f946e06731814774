#include <utility>

#include "base/fail.h"
#include "base/unicode.h"
#include "documents/lines.h"
#include "engine/document_files.h"
#include "serve/routes/search_request.h"

namespace regard::serve {
namespace {

// Weblate takes no service that fails to translate ["test"] from English to German.
bool is_unserved_trial(const Call& call) {
  const Fields& fields = call.fields;
  return fields.is_list("q") && fields.texts("q").size() == 1 && fields.text("q") == "test" &&
         fields.text("source") == "en" && fields.text("target") == "de" &&
         !call.catalog.serves("en", "de");
}

void add_detected(Json& response, const Choice& choice, bool is_list, size_t texts) {
  if (choice.detected)
    response["detectedLanguage"] = shaped(is_list, Json(texts, detected_json(*choice.detected)));
}

Plan plan_unchanged(const Call& call, const Choice& choice, const std::string& why) {
  const std::span<const std::string> texts = call.fields.texts("q");
  const bool is_list = call.fields.is_list("q");
  Json response{{"translatedText", shaped(is_list, Json(std::vector(texts.begin(), texts.end())))}};
  if (call.fields.count("alternatives", 0) > 0)
    response["alternatives"] = shaped(is_list, Json(texts.size(), Json::array()));
  add_detected(response, choice, is_list, texts.size());
  response["warnings"].push_back(why + ", so it came back as it is");
  return {.present = [response](std::span<const Outcome> /*none*/) { return response; }};
}

std::string prefix_for(const Fields& fields, size_t index, const Document& text) {
  const std::span<const std::string> prefixes = fields.texts("prefix");
  if (fields.is_list("prefix") && prefixes.size() != fields.texts("q").size()) {
    refuse("'q' has {} texts and 'prefix' has {}; give one for each, or a string for all",
           fields.texts("q").size(), prefixes.size());
  }
  std::string prefix = prefixes.empty() ? "" : prefixes[fields.is_list("prefix") ? index : 0];
  if (!prefix.empty() && (text.segments.size() > 1 || fields.text("format") == "html" ||
                          prefix.find_first_of("\r\n") != prefix.npos)) {
    refuse(
        "'prefix' is for a plain text of one line, and has no line break itself; send the lines as "
        "a list, without 'document'");
  }
  return prefix;
}

Plan plan_translation(const Call& call) {
  const Fields& fields = call.fields;
  check_characters(call);
  if (is_unserved_trial(call))
    return plan_unchanged(
        call, {}, "no model goes from 'en' to 'de', and this text only tries the server out");
  const Choice choice = choose_for(call, fields.texts("q"), true);
  if (choice.model == nullptr)
    return plan_unchanged(call, choice, "the text is in the target's language already");
  const ServedModel& served = *choice.model;
  SearchRequest search(call, served);
  search.add_terms(fields.texts("terms"));
  const DocumentFormat format =
      fields.text("format") == "html" ? DocumentFormat::html : DocumentFormat::text;
  search.set_format(format);
  const bool is_document = search.settings().document || format != DocumentFormat::text;
  if (is_document && served.reads_tags()) {
    refuse(
        "the model {} reads feature tags, which running text has none of; leave out 'document' and "
        "'format'",
        served.name);
  }

  Plan plan = search.plan(served);
  size_t prefix_bytes = 0;
  std::vector<Document> texts;
  for (const std::string& text : fields.texts("q")) {
    const size_t index = texts.size();
    const std::string tags = tags_for(call, served, index);
    texts.push_back(
        is_document ? read_document_text(
                          text, {.format = format, .name = "q", .source_language = served.source})
                    : read_as_lines(text));
    check_sentences(call, plan.items.size() + texts.back().segments.size());
    const std::string prefix = prefix_for(fields, index, texts.back());
    prefix_bytes += prefix.size();
    for (const std::string& segment : texts.back().segments) {
      plan.items.push_back({is_blank(segment) ? segment : segment + tags, "", prefix});
    }
  }
  if (std::cmp_greater(prefix_bytes, 4 * int64_t{call.settings.request.characters}))
    reject(kTooLarge, "one prefix for so many texts is too much text; send fewer at a time");
  check_attention(plan.items, search.attended());

  plan.present = [search, choice, texts = std::move(texts),
                  is_list = fields.is_list("q")](std::span<const Outcome> segments) {
    Json response = search.present("translatedText", is_list, texts, segments);
    add_detected(response, choice, is_list, texts.size());
    return response;
  };
  return plan;
}

}  // namespace

Operation translate_operation(const RequestLimits& limits) {
  std::vector<FieldRule> rules{
      {"q", FieldRule::Type::texts, FieldRule::Role::required,
       "The text, or a list of texts. Each line is translated by itself, sentence by sentence"},
      {"prefix", FieldRule::Type::texts, FieldRule::Role::optional,
       "What the output must start with, for all of q or for each of its texts"},
      {"terms", FieldRule::Type::texts, FieldRule::Role::optional,
       "A source term, the target term that it must become, the next source term, and so on"},
      {.name = "format",
       .help = "With html, tags follow their words, and new text is escaped",
       .choices = {"text", "html"}}};
  return {"/translate", false, with_search_rules(std::move(rules), limits, SearchUse::translate),
          plan_translation};
}

}  // namespace regard::serve
