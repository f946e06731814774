#include "engine/document_files.h"

#include <algorithm>

#include "documents/running_text.h"

namespace regard {

DocumentOptions document_options(const ModelFile& model, DocumentFormat format) {
  return {.format = format,
          .source_language = model.text.source_language,
          .target_language = model.text.target_language};
}

Document read_document_file(const std::string& path, const ReadOptions& reading,
                            DocumentOptions options) {
  LineReader file(path, reading);
  options.name = file.name();
  options.encoding = reading.stated_encoding();
  if (options.format <= DocumentFormat::text)
    return read_running_text(file.read_all(LineReader::As::text, kMostDocumentBytes),
                             options.source_language);
  return read_document(
      file.read_all(LineReader::As::bytes,
                    options.format == DocumentFormat::docx ? kMostDocxBytes : kMostDocumentBytes),
      options);
}

Document read_document_text(std::string_view text, DocumentOptions options) {
  if (options.format <= DocumentFormat::text)
    return read_running_text(text, options.source_language);
  options.is_fragment = true;
  return read_document(text, options);
}

Translation as_one_translation(TranslatedDocument document, double length_penalty) {
  Translation whole;
  Hypothesis& output = whole.value.hypotheses.emplace_back(Hypothesis{std::move(document.text)});
  for (Translation& sentence : document.segments) {
    Hypothesis& best = sentence.value.hypotheses.front();
    output.log_probability += best.log_probability;
    output.confidence = std::min(output.confidence, best.confidence);
    for (std::string& check : sentence.value.checks) {
      if (std::ranges::count(whole.value.checks, check) == 0)
        whole.value.checks.push_back(std::move(check));
    }
    std::ranges::move(best.tokens, std::back_inserter(output.tokens));
    std::ranges::move(sentence.warnings, std::back_inserter(whole.warnings));
  }
  output.score = normalized_score(output.log_probability, output.tokens.size(), length_penalty);
  return whole;
}

}  // namespace regard
