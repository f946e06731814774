#include "web/module/page_answer.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/unicode.h"
#include "documents/lines.h"
#include "documents/running_text.h"
#include "report/packing.h"

namespace regard::web {
namespace {

Options search_for(const ModelInfo& info, const Json& question) {
  const int beam = as_count(info.settings.value("beam-size"));
  const int outputs = std::min(question.value("alternatives", 0) + 1, beam);
  Options options{{"n-best", std::to_string(outputs)}};
  if (info.has_attention) options.set("attention-weights", "true");
  for (const char* name : {"prefix", "source-language", "target-language"}) {
    const std::string given = question.value(name, "");
    if (!given.empty()) options.set(name, given);
  }
  return options;
}

}  // namespace

Json answer_for_page(const Model& model, const Json& question) {
  Options options = search_for(model.info(), question);
  const bool is_running_text = question.value("document", false);
  const bool by_word = is_running_text && question.value("reads_words", false);
  if (by_word) options.set("by-word", "true");
  const std::string typed = question.at("q"), tags = question.value("features", "");
  const Document text = is_running_text && !by_word
                            ? read_running_text(typed, options.value("source-language"))
                            : read_as_lines(typed);
  std::vector<std::string> sources = text.segments, outputs;
  for (std::string& source : sources) {
    if (!tags.empty() && !is_blank(source)) source += '\t' + tags;
  }

  const Wording wording{[](std::string_view name) { return fmt::format("the model's {}", name); },
                        "type them in the box below the word"};
  Json results = Json::array(), warnings = Json::array();
  for (const Result& result : model.with_wording(wording).translate(sources, options)) {
    outputs.push_back(result.hypotheses[0].text);
    results.push_back(Json::parse(pack_for_page(result)));
    const std::string place =
        sources.size() > 1 ? fmt::format("sentence {}: ", outputs.size()) : "";
    for (const std::string& warning : result.warnings) warnings.push_back(place + warning);
  }
  const auto has_words = [](const std::string& line) { return split_words(line).size() > 1; };
  if (!warnings.empty() && !is_running_text && question.value("reads_words", false) &&
      std::ranges::any_of(sources, has_words))
    warnings.insert(warnings.begin(), "for several words on a line, choose Running text");
  return {{"translatedText", text.rebuild(outputs)}, {"results", results}, {"warnings", warnings}};
}

}  // namespace regard::web
