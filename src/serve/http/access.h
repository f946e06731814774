#pragma once

#include <string_view>

#include "serve/http/http.h"
#include "serve/serve_settings.h"

namespace regard::serve {

// Who may call the server.
class Access {
 public:
  Access(AccessSettings settings, bool is_on_loopback);

  bool needs_key() const { return !settings_.api_key.empty(); }

  // Keeps out other sites' pages, which a browser on this machine would otherwise let in.
  void check_site(const Request& request) const;
  // `field` is the key from the request's fields, if it has one there.
  void check_key(const Request& request, std::string_view field) const;
  // Lets a page of an allowed origin read the response.
  void share(const Request& request, Response& response) const;

 private:
  bool allows_origin(std::string_view origin) const;

  AccessSettings settings_;
  bool checks_host_;
};

// The time that it takes depends on the length of `given` alone. `secret` is not empty.
bool matches_secret(std::string_view given, std::string_view secret);

}  // namespace regard::serve
