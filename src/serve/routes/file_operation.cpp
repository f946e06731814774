#include <fmt/ranges.h>

#include "base/fail.h"
#include "base/wording.h"
#include "engine/document_files.h"
#include "serve/http/bodies.h"
#include "serve/routes/search_request.h"

namespace regard::serve {
namespace {

// As the client reached this server.
std::string address_of(const Request& request) {
  const std::string_view host = request.header("host");
  if (host.empty() || !read_host(host)) return "";
  return fmt::format("{}://{}", request.header("x-forwarded-proto") == "https" ? "https" : "http",
                     host);
}

Document read_upload(const Call& call, DocumentFormat format, const std::string& source,
                     const std::string& target) {
  Document document = read_document(call.fields.text("file"),
                                    {.format = format,
                                     .name = shortened(call.fields.file_name("file")),
                                     .encoding = std::string(call.fields.text("encoding")),
                                     .source_language = source,
                                     .target_language = target,
                                     .encoding_flag = "the field 'encoding'"});
  int64_t characters = 0;
  for (const std::string& segment : document.segments) characters += count_characters(segment);
  if (characters > call.settings.request.file_characters) {
    reject(kTooLarge,
           "the file has {} characters to translate, and the limit is {}; split it, or raise "
           "--max-file-characters on the server",
           characters, call.settings.request.file_characters);
  }
  return document;
}

Plan plan_file(const Call& call) {
  const std::string name(call.fields.file_name("file"));
  const DocumentFormat format = document_format_of(name);
  if (format == DocumentFormat::automatic)
    refuse("the file's name, '{}', must end in one of {}", shortened(name),
           fmt::join(document_endings(), " "));
  std::shared_ptr<void> place = call.downloads.reserve();
  const bool is_auto = call.fields.text("source") == "auto";
  const ServedModel& served = *choose_for(call,
                                          is_auto ? read_upload(call, format, "", "und").segments
                                                  : std::vector<std::string>(),
                                          false)
                                   .model;
  if (served.reads_tags())
    refuse("the model {} reads feature tags, which a document has none of", served.name);
  Document document = read_upload(call, format, served.source, served.target);
  SearchRequest search(call, served);
  search.add_terms(call.fields.texts("terms"));
  search.set_format(format);

  Plan plan = search.plan(served);
  for (std::string& segment : served.session.segments_of(document, search.settings()))
    plan.items.push_back({std::move(segment)});
  plan.present = [&downloads = call.downloads, document = std::move(document),
                  place = std::move(place), name,
                  address = address_of(call.request)](std::span<const Outcome> segments) {
    std::vector<std::string> texts;
    for (const Outcome& outcome : segments)
      texts.push_back(std::get<Result>(outcome).hypotheses.front().text);
    Json response{{"translatedFileUrl", fmt::format("{}{}{}", address, kDownloadPath,
                                                    downloads.add(name, document.rebuild(texts)))}};
    if (!document.warnings.empty()) response["warnings"] = document.warnings;
    return response;
  };
  return plan;
}

}  // namespace

Operation file_operation() {
  using enum FieldRule::Role;
  std::vector<FieldRule> rules{{"file", FieldRule::Type::file, required,
                                "A document, whose kind goes by the ending of its name"},
                               {"encoding", FieldRule::Type::text, optional,
                                "Of a file that is not UTF-8 and does not say so"},
                               {"terms", FieldRule::Type::texts, optional, "As for /translate"}};
  rules = with_common_rules(std::move(rules), SettingList(), false);
  std::erase_if(rules, [](const FieldRule& rule) { return rule.name == "features"; });
  return {std::string(kUploadPath), false, std::move(rules), plan_file};
}

}  // namespace regard::serve
