#include "base/text_parts.h"

#include <cmath>
#include <locale>
#include <sstream>
#include <string>

namespace regard {

// Through a stream, because Apple's library has no from_chars for reals.
std::optional<double> as_real(std::string_view text) {
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double value = 0;
  stream >> std::noskipws >> value;
  if (stream.fail() || !stream.eof() || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace regard
