#include "base/fail.h"
#include "formats/formats.h"

namespace regard {

Document read_document(std::string_view /*bytes*/, const DocumentOptions& /*options*/) {
  refuse("this library translates only plain text; link the whole one for other documents");
}

std::vector<std::pair<std::string, std::string>> as_segment_pairs(std::string_view /*source*/,
                                                                  std::string_view /*target*/) {
  return {};
}

}  // namespace regard
