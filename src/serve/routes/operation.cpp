#include "serve/routes/operation.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "faithful/characters.h"

namespace regard::serve {

const Wording kHttpWording{[](std::string_view name) {
                             // The server limits an output by the ratio alone.
                             return fmt::format("the server's --{}", name == "max-output-length"
                                                                         ? "max-length-ratio"
                                                                         : name);
                           },
                           "give them in 'features'"};

std::vector<FieldRule> with_common_rules(std::vector<FieldRule> own, const SettingList& settings,
                                         bool reads_pictures) {
  for (const Setting& setting : settings.all()) {
    if (setting.is_over_http && setting.is_offered) own.push_back(FieldRule::of(setting));
  }
  if (!reads_pictures) {
    own.push_back({.name = "features",
                   .type = FieldRule::Type::texts,
                   .help = "Feature tags such as V;PST, for all of q or for each of its texts"});
    own.push_back(
        {.name = "source",
         .help = "The language of q, or auto to detect it. It may be left out if only one fits"});
  }
  own.push_back({.name = "target", .help = "The language of the output, if several fit"});
  own.push_back({.name = "model", .help = "A name from /models, in place of languages"});
  own.push_back({.name = "api_key", .help = "If the server has one"});
  return own;
}

const ServedModel& model_for(const Call& call, bool reads_pictures) {
  const Fields& fields = call.fields;
  return call.catalog.choose(
      {fields.text("model"), fields.text("source"), fields.text("target"), reads_pictures});
}

Choice choose_for(const Call& call, std::span<const std::string> texts, bool may_need_none) {
  const Fields& fields = call.fields;
  return call.catalog.choose({fields.text("model"), fields.text("source"), fields.text("target")},
                             texts, may_need_none);
}

std::string kind_of(std::string_view job, const ServedModel& model, const Options& options) {
  std::string kind = fmt::format("{}/{}", job, model.name);
  for (const auto& [name, uses] : options.all()) {
    kind += fmt::format("/{}={}", name, options.value(name));
  }
  return kind;
}

void check_characters(const Call& call) {
  int64_t characters = 0;
  for (const char* name : {"q", "translation", "features", "prefix", "terms"}) {
    for (const std::string& text : call.fields.texts(name)) {
      characters += count_characters(text);
    }
  }
  if (characters > call.settings.request.characters) {
    reject(kTooLarge,
           "the text has {} characters, and the limit is {}; send it in parts, or raise "
           "--max-characters on the server",
           characters, call.settings.request.characters);
  }
}

void check_sentences(const Call& call, size_t count) {
  if (std::cmp_greater(count, call.settings.request.sentences)) {
    reject(kTooLarge,
           "the text has more than {} lines or sentences; send it in parts, or raise "
           "--max-sentences on the server",
           call.settings.request.sentences);
  }
}

void check_attention(std::span<const Item> items, int outputs) {
  constexpr size_t kMostCells = 2'000'000;
  size_t cells = 0;
  for (const auto& [source, target, prefix] : items) {
    cells += outputs * source.size() * ((target.empty() ? source : target).size() + prefix.size());
  }
  if (cells > kMostCells) {
    reject(kTooLarge,
           "the attention of so much text is too large; send fewer or shorter sentences, or ask "
           "for fewer outputs");
  }
}

std::string tags_for(const Call& call, const ServedModel& model, size_t index) {
  // They are added to every sentence, so their length is multiplied.
  constexpr size_t kMostTagBytes = 200;
  const Fields& fields = call.fields;
  const bool is_list = fields.is_list("features");
  if (is_list && fields.texts("features").size() != fields.texts("q").size()) {
    refuse("'q' has {} texts and 'features' has {}; give one for each, or a string for all",
           fields.texts("q").size(), fields.texts("features").size());
  }
  const std::string_view tags = is_list ? fields.texts("features")[index] : fields.text("features");
  if (tags.empty()) return "";
  if (!model.reads_tags()) {
    refuse("the model {} reads no feature tags; leave out 'features'", model.name);
  }
  if (tags.size() > kMostTagBytes) {
    reject(kTooLarge, "a text's feature tags have more than {} bytes; give fewer", kMostTagBytes);
  }
  return fmt::format("\t{}", tags);
}

}  // namespace regard::serve
