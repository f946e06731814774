#include "serve/http/access.h"

#include <algorithm>
#include <utility>

#include "base/ascii.h"
#include "base/fail.h"
#include "base/wording.h"
#include "serve/http/bodies.h"

namespace regard::serve {
namespace {

bool is_own_page(const Request& request) {
  const std::string origin = ascii_lower(request.header("origin"));
  const std::string host = ascii_lower(request.header("host"));
  // A proxy may have changed the Host, but the browser knows where its page came from.
  return origin == "http://" + host || origin == "https://" + host ||
         request.header("sec-fetch-site") == "same-origin";
}

// Such as chrome-extension://NAME: something that the user installed, and no site.
bool is_extension(std::string_view origin) {
  return origin.substr(0, origin.find(':')).ends_with("-extension");
}

}  // namespace

bool matches_secret(std::string_view given, std::string_view secret) {
  volatile size_t difference = given.size() ^ secret.size();
  for (size_t i = 0; i < given.size(); ++i) {
    difference = difference | static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

Access::Access(AccessSettings settings, bool is_on_loopback)
    : settings_(std::move(settings)), checks_host_(is_on_loopback || !settings_.hosts.empty()) {
  for (std::string& host : settings_.hosts) {
    const std::optional<HostName> read = read_host(host);
    if (!read) refuse("--allow-host takes a name such as example.org, not '{}'", host);
    host = read->name;
  }
  for (std::string& origin : settings_.origins) {
    if (origin.ends_with('/')) origin.pop_back();
    const size_t mark = origin.find("://");
    if (origin != "*" && (mark == origin.npos || !read_host(origin.substr(mark + 3)))) {
      refuse("--allow-origin takes a site such as https://example.org, or *, not '{}'", origin);
    }
    origin = ascii_lower(origin);
  }
}

void Access::check_site(const Request& request) const {
  // A site can point its own name at this machine, and its pages then count as ours. It cannot do
  // that with a bare address, or with localhost.
  if (const std::string_view header = request.header("host"); checks_host_ && !header.empty()) {
    const HostName host = read_host(header).value_or(HostName());
    if (!host.is_address && host.name != "localhost" && !host.name.ends_with(".localhost") &&
        std::ranges::count(settings_.hosts, host.name) == 0) {
      reject(kForbidden, "this server is not known as '{}'; start it with --allow-host if it is",
             shortened(header));
    }
  }
  const std::string_view origin = request.header("origin");
  if (!origin.empty() && !is_own_page(request) && !is_extension(origin) && !allows_origin(origin)) {
    reject(kForbidden, "pages of '{}' may not call this server; start it with --allow-origin",
           shortened(origin));
  }
}

void Access::check_key(const Request& request, std::string_view field) const {
  if (!needs_key()) return;
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view header = request.header("authorization");
  const bool is_in_header = ascii_lower(header.substr(0, kScheme.size())) == kScheme;
  const std::string_view bearer = is_in_header ? header.substr(kScheme.size()) : "";
  if (field.empty() && bearer.empty()) {
    reject(kUnauthorized,
           "this server needs an API key; give it in the field 'api_key', or in the header "
           "'Authorization: Bearer KEY'");
  }
  // Either will do: a proxy may add the header to whatever its client sent.
  if (!matches_secret(field, settings_.api_key) && !matches_secret(bearer, settings_.api_key)) {
    reject(kForbidden, "the API key is wrong; ask whoever runs this server");
  }
}

void Access::share(const Request& request, Response& response) const {
  if (settings_.origins.empty()) return;
  response.headers.emplace_back("Vary", "Origin");
  const std::string_view origin = request.header("origin");
  if (origin.empty() || !allows_origin(origin)) return;
  response.headers.emplace_back("Access-Control-Allow-Origin", origin);
  response.headers.emplace_back("Access-Control-Expose-Headers", "Retry-After");
  if (request.method != "OPTIONS") return;
  response.headers.emplace_back("Access-Control-Allow-Headers", "Authorization, Content-Type");
  response.headers.emplace_back("Access-Control-Max-Age", "600");
}

bool Access::allows_origin(std::string_view origin) const {
  return std::ranges::any_of(settings_.origins, [lower = ascii_lower(origin)](const auto& allowed) {
    return allowed == "*" || allowed == lower;
  });
}

}  // namespace regard::serve
