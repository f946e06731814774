#include "commands/translate/documents.h"

#include <fmt/format.h>

#include "base/text_parts.h"
#include "documents/running_text.h"
#include "engine/document_files.h"
#include "faithful/accelerators.h"
#include "faithful/inline_codes.h"

namespace regard {
namespace {

bool gives_segments(const TranslateJob& job) { return job.settings.format != OutputFormat::text; }

// As a unit of TMX, or a line of JSON.
std::string segment_text(const TranslateJob& job, const Document& document, size_t segment,
                         Result result) {
  const bool has_codes = job.settings.search.has_markup();
  const auto label = document.labels.find(segment);
  const bool is_label = label != document.labels.end();
  const std::string& source = is_label ? label->second : document.segments[segment];
  std::string& output = result.hypotheses[0].text;
  if (is_label && !is_blank(output)) output = marked_like(source, output);
  if (job.memory != nullptr)
    return job.memory->unit(source, has_codes ? with_codes_of(source, output) : output, has_codes);
  result.source = source;
  result.attention_extent = AttentionExtent::none;
  return to_json(result) + '\n';
}

void translate_running_text(const TranslateJob& job) {
  const TranslateSettings& settings = job.settings;
  const auto open = [&] {
    return PassageReader(settings.input, job.table.text, job.table.source_language);
  };
  PassageReader reader = open();
  const auto answer = [&](const std::vector<PassageReader::Passage>& passages) {
    std::vector<Document> documents(passages.size());
    std::ranges::transform(passages, documents.begin(), &PassageReader::Passage::document);
    std::string answers;
    for (size_t p = 0; const TranslatedDocument& translated :
                       job.session.translate(documents, settings.for_translator())) {
      const PassageReader::Passage& passage = passages[p++];
      for (size_t s = 0; const Translation& sentence : translated.segments) {
        job.diagnostics.add(sentence, false, reader.name(),
                            [&] { return fmt::format("line {}", passage.line); });
        if (gives_segments(job))
          answers += segment_text(job, passage.document, s++, sentence.value);
      }
      if (!gives_segments(job)) answers += translated.text;
    }
    job.output.write(answers);
  };
  answer_in_groups(reader, {&settings.input, 1}, open, answer, job.output, job.listener);
}

void translate_marked_up(const TranslateJob& job) {
  const TranslateSettings& settings = job.settings;
  const std::string name = settings.input == "-" ? "standard input" : settings.input;
  const Document document = read_document_file(settings.input, job.table.text,
                                               {.format = settings.search.document_format,
                                                .source_language = job.table.source_language,
                                                .target_language = job.table.target_language});
  for (const std::string& warning : document.warnings) job.listener.warn(warning);
  if (document.segments.empty())
    job.listener.note(fmt::format("{} has nothing left to translate", name));

  const TaskProgress progress(job.listener, "paragraphs");
  std::vector<std::string> texts;
  const SearchSettings search = settings.for_translator();
  job.session.translate_segments(
      job.session.segments_of(document, search), search, [&](Translation translation) {
        constexpr size_t kReportEvery = 1024;
        const size_t s = texts.size();
        job.diagnostics.add(translation, false, name, [&] {
          return document.lines.empty() ? fmt::format("paragraph {}", s + 1)
                                        : fmt::format("line {}", document.lines[s]);
        });
        if (gives_segments(job))
          job.output.write(segment_text(job, document, s, translation.value));
        texts.push_back(std::move(translation.value.hypotheses[0].text));
        if (texts.size() % kReportEvery == 0 && job.output.go_to_a_file())
          progress.report(std::ssize(texts), std::ssize(document.segments));
      });
  if (!gives_segments(job)) job.output.write(document.rebuild(texts));
}

}  // namespace

void translate_document(const TranslateJob& job) {
  (job.settings.search.has_markup() ? translate_marked_up : translate_running_text)(job);
}

}  // namespace regard
