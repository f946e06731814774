#include "serve/http/http.h"

#include <nlohmann/json.hpp>

#include "base/unicode.h"

namespace regard::serve {

std::string_view Request::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

std::string_view Request::query() const {
  const size_t mark = target.find('?');
  return mark == target.npos ? std::string_view() : std::string_view(target).substr(mark + 1);
}

Response error_response(Status status, std::string_view message) {
  Response response{status, nlohmann::json{{"error", to_valid_utf8(message)}}.dump()};
  if (status == kTooManyRequests) response.headers.emplace_back("Retry-After", "1");
  if (status == kUnauthorized) response.headers.emplace_back("WWW-Authenticate", "Bearer");
  return response;
}

Response error_response(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Rejection& error) {
    return error_response(error.status, error.what());
  } catch (const InputError& error) {
    return error_response(kBadRequest, error.what());
  } catch (const std::exception& error) {
    return error_response(kServerError, error.what());
  }
}

}  // namespace regard::serve
