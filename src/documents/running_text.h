#pragma once

#include <optional>
#include <string>

#include "documents/document.h"
#include "documents/sentence_splitter.h"
#include "io/line_reader.h"

namespace regard {

// In running text, a segment is a sentence. A passage is a line with any that it wraps onto, and
// comes back as one line that keeps its margin: white space, and any mark of a list or a heading.

// "-", "##", ">", "3.", "12)" or "(a)".
bool is_list_marker(std::string_view word);

// `text` is valid UTF-8.
Document read_running_text(std::string_view text, const std::string& language);

// Streams running text, a passage at a time.
class PassageReader {
 public:
  struct Passage {
    Document document;
    int64_t line = 0;  // where it starts

    size_t bytes() const;
  };

  PassageReader(const std::string& path, const ReadOptions& options, const std::string& language);

  std::optional<Passage> next();
  bool ready() { return ahead_ || lines_.ready(); }
  const std::string& name() const { return lines_.name(); }

 private:
  bool look_ahead();

  LineReader lines_;
  SentenceSplitter splitter_;
  std::optional<std::string> ahead_;
};

}  // namespace regard
