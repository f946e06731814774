#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "documents/sentence_splitter.h"
#include "io/line_reader.h"

namespace regard {

// What becomes one line of a translated document: a line of the original, with any that it wraps
// onto. A blank one has no sentences.
struct Passage {
  std::string margin;  // white space, and any mark of a list, heading or quotation
  std::vector<std::string> sentences;
  int64_t line = 0;  // where it starts

  size_t bytes() const;
  // With other sentences in the place of its own.
  std::string reassemble(std::span<const std::string> others) const;
};

// `lines` are valid UTF-8, and count from 1.
std::vector<Passage> passages_of(std::span<const std::string> lines, const std::string& language);

// Streams running text as passages.
class DocumentReader {
 public:
  DocumentReader(const std::string& path, const ReadOptions& options, const std::string& language);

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
