#include "serve/http/bodies.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/fail.h"

namespace regard::serve {
namespace {

constexpr std::string_view kLineEnd = "\r\n";
constexpr size_t kLongestBoundary = 70;

// Takes the text up to `mark` off the front, and the mark too.
std::string_view take_until(std::string_view& text, std::string_view mark) {
  const std::string_view front = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(text.size(), front.size() + mark.size()));
  return front;
}

// From a header such as `form-data; name="q"; filename="a;b"`. Empty if it has none of that name.
std::string_view parameter_of(std::string_view header, std::string_view wanted) {
  for (take_until(header, ";"); !header.empty();) {
    header.remove_prefix(std::min(header.size(), header.find_first_not_of(" \t;")));
    const std::string_view name = take_until(header, "=");
    const bool is_quoted = header.starts_with('"');
    if (is_quoted) header.remove_prefix(1);
    const std::string_view value = take_until(header, is_quoted ? "\"" : ";");
    if (ascii_lower(name) == wanted) return value;
  }
  return {};
}

// Takes a part's headers off its front, and gives the one that has its names.
std::string_view take_disposition(std::string_view& part) {
  std::string_view disposition;
  take_until(part, kLineEnd);  // the rest of the boundary's line
  for (std::string_view line; !(line = take_until(part, kLineEnd)).empty();) {
    if (ascii_lower(take_until(line, ":")) == "content-disposition") disposition = line;
  }
  return disposition;
}

}  // namespace

void read_multipart(std::string_view body, std::string_view content_type,
                    const std::function<void(const std::string&, std::string, std::string)>& take) {
  const std::string_view boundary = parameter_of(content_type, "boundary");
  if (boundary.empty() || boundary.size() > kLongestBoundary) {
    refuse("the Content-Type names no boundary between the parts; let your HTTP library set it");
  }
  const std::string delimiter = fmt::format("{}--{}", kLineEnd, boundary);
  const std::string_view opening = std::string_view(delimiter).substr(kLineEnd.size());
  take_until(body, body.starts_with(opening) ? opening : delimiter);
  while (!body.starts_with("--")) {
    std::string_view part = take_until(body, delimiter);
    if (body.empty()) refuse("the body lacks its last boundary; send all of it");
    const std::string_view disposition = take_disposition(part);
    take(std::string(parameter_of(disposition, "name")), std::string(part),
         std::string(parameter_of(disposition, "filename")));
  }
}

}  // namespace regard::serve
