#include <curl/curl.h>
#include <glib.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <memory>
#include <stdexcept>

#include "vision/module/module.h"

namespace regard::images {
namespace {

long status_of(CURL* handle) {
  long status = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

// The hub's first answer tags a large file with its SHA-256, whether it redirects or sends it.
// Other servers' tags mean other things.
std::string announced_sha256(CURL* handle) {
  const auto header = [&](const char* name) -> std::string {
    curl_header* found = nullptr;
    const bool has = curl_easy_header(handle, name, 0, CURLH_HEADER, 0, &found) == CURLHE_OK;
    return has ? found->value : "";
  };
  std::string tag = header("X-Linked-Etag");
  if (tag.empty() && !header("X-Repo-Commit").empty()) tag = header("ETag");
  std::erase(tag, '"');
  return tag.size() == 64 && tag.find_first_not_of("0123456789abcdef") == tag.npos ? tag : "";
}

struct Transfer {
  CURL* handle;
  const ImageLibrary::Taker* take;
  int64_t from;
  std::optional<ImageLibrary::Chunk> chunk;
  std::exception_ptr failure;

  ImageLibrary::Chunk first_chunk() const {
    curl_off_t length = 0;
    curl_easy_getinfo(handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    const int64_t offset = status_of(handle) == 206 ? from : 0;  // a server may ignore the range
    return {.offset = offset,
            .file_size = length > 0 ? offset + length : 0,
            .sha256 = announced_sha256(handle)};
  }
};

// No exception may pass through libcurl.
size_t receive(char* bytes, size_t /*one*/, size_t count, void* state) {
  Transfer& transfer = *static_cast<Transfer*>(state);
  try {
    if (!transfer.chunk) transfer.chunk = transfer.first_chunk();
    transfer.chunk->bytes = {bytes, count};
    (*transfer.take)(*transfer.chunk);
    transfer.chunk->offset += static_cast<int64_t>(count);
  } catch (...) {
    transfer.failure = std::current_exception();
    return 0;
  }
  return count;
}

bool is_transient(CURLcode result, long status) {
  if (result == CURLE_HTTP_RETURNED_ERROR) return status == 408 || status == 429 || status >= 500;
  constexpr CURLcode kOfTheNetwork[] = {
      CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_CONNECT, CURLE_SSL_CONNECT_ERROR,
      CURLE_OPERATION_TIMEDOUT,   CURLE_PARTIAL_FILE,    CURLE_GOT_NOTHING,
      CURLE_SEND_ERROR,           CURLE_RECV_ERROR,      CURLE_HTTP2,
      CURLE_HTTP2_STREAM};
  return std::ranges::count(kOfTheNetwork, result) > 0;
}

}  // namespace

std::optional<ImageLibrary::DownloadFailure> download(const std::string& url, int64_t from,
                                                      const ImageLibrary::Taker& take) {
  constexpr long kPatience = 60;  // seconds
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(curl_easy_init(),
                                                                  curl_easy_cleanup);
  CURL* handle = owner.get();
  if (handle == nullptr) throw std::runtime_error("libcurl could not start");
  Transfer transfer{handle, &take, from};
  char cause[CURL_ERROR_SIZE] = "";
  curl_easy_setopt(handle, CURLOPT_URL, url.c_str());
  if (from > 0) curl_easy_setopt(handle, CURLOPT_RANGE, (std::to_string(from) + "-").c_str());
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
  if (result == CURLE_OK) return std::nullopt;
  const long status = status_of(handle);
  return ImageLibrary::DownloadFailure{cause[0] != '\0' ? cause : curl_easy_strerror(result),
                                       status, is_transient(result, status)};
}

std::string sha256(std::string_view bytes) {
  const auto* data = reinterpret_cast<const guchar*>(bytes.data());
  const std::unique_ptr<gchar, decltype(&g_free)> digits(
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, bytes.size()), g_free);
  return digits.get();
}

}  // namespace regard::images
