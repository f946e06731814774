#pragma once

#include <fmt/format.h>

#include <exception>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "regard/error.h"

// HTTP as the rest of the server sees it, with nothing of Beast.
namespace regard::serve {

enum Status : int {
  kOk = 200,
  kNoContent = 204,
  kBadRequest = 400,
  kUnauthorized = 401,
  kForbidden = 403,
  kNotFound = 404,
  kMethodNotAllowed = 405,
  kTooLarge = 413,
  kUnsupportedType = 415,
  kTooManyRequests = 429,
  kHeadersTooLarge = 431,
  kServerError = 500,
};

struct Request {
  std::string method;
  std::string target;                                       // the path and the query, as sent
  std::map<std::string, std::string, std::less<>> headers;  // by their names in lower case
  std::string body;

  // Empty if there is none.
  std::string_view header(std::string_view name) const;
  std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
  std::string_view query() const;
};

struct Response {
  Status status = kOk;
  std::string body;
  std::string_view content_type = "application/json";
  std::vector<std::pair<std::string, std::string>> headers;
};

// The way back to a client. Any thread may use it.
class Reply {
 public:
  virtual ~Reply() = default;

  virtual void send(Response response) = 0;
  // Whether the client has gone.
  virtual bool is_abandoned() const = 0;
};

// Bad input that has a status of its own. Any other InputError is a 400.
class Rejection : public InputError {
 public:
  Rejection(Status code, const std::string& message) : InputError(message), status(code) {}

  Status status;
};

template <class... Args>
[[noreturn]] void reject(Status status, fmt::format_string<Args...> format, Args&&... args) {
  throw Rejection(status, fmt::format(format, std::forward<Args>(args)...));
}

Response error_response(Status status, std::string_view message);
Response error_response(const std::exception_ptr& failure);

}  // namespace regard::serve
