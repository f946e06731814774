#include "formats/formats.h"

#include "base/fail.h"
#include "base/languages.h"
#include "base/wording.h"
#include "documents/running_text.h"
#include "formats/encodings.h"
#include "formats/readers.h"

namespace regard {
namespace {

void read_passages(Patchwork& file, const DocumentOptions& options) {
  switch (options.format) {
    case DocumentFormat::markdown:
      return read_markdown(file);
    case DocumentFormat::srt:
    case DocumentFormat::vtt:
      return read_subtitles(file, options.format);
    case DocumentFormat::po:
      return read_po(file, options);
    case DocumentFormat::xliff:
      return read_xliff(file, options);
    case DocumentFormat::tmx:
      return read_tmx(file, options);
    case DocumentFormat::json:
      return read_json_messages(file);
    default:
      return read_html(file, options.is_fragment);
  }
}

}  // namespace

void naming_the_line(const std::string& name, const Patchwork& file,
                     const std::function<void()>& read) try {
  read();
} catch (const InputError& error) {
  refuse("{}, line {}: {}", name, file.line_reached(), error.what());
}

void check_target_language(Patchwork& file, const std::string& language,
                           const DocumentOptions& options) {
  if (language.empty() || options.target_language.empty() ||
      language_fit(language, options.target_language) >= LanguageFit::other_region) {
    return;
  }
  file.warn(fmt::format("{} says that it is for the language {}, but the model writes \"{}\"",
                        options.name, excerpt(language), options.target_language));
}

Document read_document(std::string_view bytes, const DocumentOptions& options) {
  if (options.format == DocumentFormat::docx) return read_docx(bytes, options);
  const FileEncoding encoding(bytes, options);
  if (options.format == DocumentFormat::text)
    return read_running_text(encoding.decode(bytes), options.source_language);
  Patchwork file(encoding.decode(bytes));
  naming_the_line(options.name, file, [&] { read_passages(file, options); });
  return encoding.encoded(std::move(file).finish());
}

}  // namespace regard
