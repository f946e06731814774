#include "serve/http/bodies.h"

#include <boost/url/authority_view.hpp>
#include <boost/url/grammar/hexdig_chars.hpp>
#include <boost/url/pct_string_view.hpp>

#include "base/ascii.h"
#include "serve/http/http.h"

namespace regard::serve {
namespace {

std::string form_decoded(std::string_view text) {
  const auto is_hex = [&](size_t i) {
    return i < text.size() && boost::urls::grammar::hexdig_chars(text[i]);
  };
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    escaped += text[i] == '+' ? ' ' : text[i];
    if (text[i] == '%' && !(is_hex(i + 1) && is_hex(i + 2))) escaped += "25";
  }
  return boost::urls::pct_string_view(escaped).decode();
}

}  // namespace

// Boost.URL's own parser of queries refuses what `curl -d 'q=two words'` sends.
void read_form(std::string_view encoded,
               const std::function<void(std::string, std::string)>& take) {
  while (!encoded.empty()) {
    const std::string_view field = encoded.substr(0, encoded.find('&'));
    encoded.remove_prefix(std::min(encoded.size(), field.size() + 1));
    if (field.empty()) continue;
    const std::string_view name = field.substr(0, field.find('='));
    take(form_decoded(name), form_decoded(field.substr(std::min(field.size(), name.size() + 1))));
  }
}

std::optional<HostName> read_host(std::string_view header) {
  const auto authority = boost::urls::parse_authority(header);
  if (!authority || authority->has_userinfo()) return std::nullopt;
  return HostName{ascii_lower(authority->host()),
                  authority->host_type() != boost::urls::host_type::name};
}

}  // namespace regard::serve
