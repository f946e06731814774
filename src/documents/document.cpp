#include "documents/document.h"

#include <algorithm>
#include <array>

#include "io/file_kinds.h"

namespace regard {
namespace {

struct FileEnding {
  std::string_view text;
  DocumentFormat format;
};

constexpr auto kEndings = std::to_array<FileEnding>({{".txt", DocumentFormat::text},
                                                     {".html", DocumentFormat::html},
                                                     {".htm", DocumentFormat::html},
                                                     {".xhtml", DocumentFormat::html},
                                                     {".md", DocumentFormat::markdown},
                                                     {".markdown", DocumentFormat::markdown},
                                                     {".srt", DocumentFormat::srt},
                                                     {".vtt", DocumentFormat::vtt},
                                                     {".po", DocumentFormat::po},
                                                     {".pot", DocumentFormat::po},
                                                     {".xlf", DocumentFormat::xliff},
                                                     {".xliff", DocumentFormat::xliff},
                                                     {".tmx", DocumentFormat::tmx},
                                                     {".json", DocumentFormat::json},
                                                     {".arb", DocumentFormat::json},
                                                     {".docx", DocumentFormat::docx}});

}  // namespace

DocumentFormat document_format_of(std::string_view path) {
  const auto found = std::ranges::find(kEndings, extension_of(path), &FileEnding::text);
  return found != kEndings.end() ? found->format : DocumentFormat::automatic;
}

std::vector<std::string_view> document_endings() {
  std::vector<std::string_view> endings(kEndings.size());
  std::ranges::transform(kEndings, endings.begin(), &FileEnding::text);
  return endings;
}

}  // namespace regard
