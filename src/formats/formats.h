#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "documents/document.h"

// All that the engine uses of this layer. The decoder library has none of it.
namespace regard {

constexpr size_t kMostDocumentBytes = size_t{32} << 20;  // of text
constexpr size_t kMostDocxBytes = size_t{256} << 20;     // with its pictures

struct DocumentOptions {
  DocumentFormat format = DocumentFormat::html;  // not `automatic`
  std::string name = "the text";                 // for messages
  std::string encoding;  // beats what the file declares, but not its byte-order mark
  std::string source_language, target_language;
  // It is a string of UTF-8 and not a file: what it declares is stale, and it may stop anywhere.
  bool is_fragment = false;
  std::string_view encoding_flag = "--encoding";  // for messages
};

// Refuses a damaged one, by its name and line.
Document read_document(std::string_view bytes, const DocumentOptions& options);

// What documents' segments would make of a known pair, where that is another: without the mark of
// its key, with codes for its tags, and then for its placeholders too.
std::vector<std::pair<std::string, std::string>> as_segment_pairs(std::string_view source,
                                                                  std::string_view target);

}  // namespace regard
