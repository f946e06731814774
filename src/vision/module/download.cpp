#include <curl/curl.h>

#include <cstdlib>
#include <exception>
#include <memory>
#include <stdexcept>

#include "vision/module/module.h"

namespace regard::images {
namespace {

struct Transfer {
  CURL* handle;
  const ImageLibrary::Taker* take;
  std::exception_ptr failure;
};

// No exception may pass through libcurl.
size_t receive(char* bytes, size_t /*one*/, size_t count, void* state) {
  Transfer& transfer = *static_cast<Transfer*>(state);
  curl_off_t size = 0;
  curl_easy_getinfo(transfer.handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
  try {
    (*transfer.take)({bytes, count}, size > 0 ? size : 0);
  } catch (...) {
    transfer.failure = std::current_exception();
    return 0;
  }
  return count;
}

}  // namespace

void download(const std::string& url, const ImageLibrary::Taker& take) {
  constexpr long kPatience = 60;  // seconds
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(curl_easy_init(),
                                                                  curl_easy_cleanup);
  CURL* handle = owner.get();
  if (handle == nullptr) throw std::runtime_error("libcurl could not start");
  Transfer transfer{handle, &take};
  char cause[CURL_ERROR_SIZE] = "";
  curl_easy_setopt(handle, CURLOPT_URL, url.c_str());
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "regard");
  curl_easy_setopt(handle, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(handle, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(handle, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, kPatience);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, kPatience);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, cause);
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &transfer);
  // The curl program heeds this, and the library leaves it to its caller.
  if (const char* bundle = std::getenv("CURL_CA_BUNDLE"))
    curl_easy_setopt(handle, CURLOPT_CAINFO, bundle);
  const CURLcode result = curl_easy_perform(handle);
  if (transfer.failure) std::rethrow_exception(transfer.failure);
  if (result != CURLE_OK)
    throw std::runtime_error(cause[0] != '\0' ? cause : curl_easy_strerror(result));
}

}  // namespace regard::images
