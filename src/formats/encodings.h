#pragma once

#include <string>
#include <string_view>

#include "formats/formats.h"

namespace regard {

// That of a file's byte-order mark, or else the user's, or else the one that the file declares, or
// else UTF-8.
class FileEncoding {
 public:
  // Refuses a file that is too large, or is not text.
  FileEncoding(std::string_view bytes, const DocumentOptions& options);

  // As UTF-8, without the mark.
  std::string decode(std::string_view bytes) const;
  // Has it rebuilt in the file's own encoding, if that is named and can hold the text. Otherwise in
  // UTF-8, which it then declares if its format can.
  Document encoded(Document document) const;

 private:
  std::string encode(std::string text) const;

  DocumentFormat format_;
  std::string file_, name_, mark_;
  std::string_view flag_;
  bool is_fragment_, is_declared_ = false;
};

}  // namespace regard
