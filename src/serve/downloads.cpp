#include "serve/downloads.h"

#include <algorithm>
#include <random>

#include "base/unicode.h"
#include "serve/http/access.h"

namespace regard::serve {
namespace {

// Its last part, with every byte but the plainest written as %XX (RFC 8187).
std::string escaped_name(std::string_view name) {
  constexpr size_t kLongestName = 200;
  const std::string valid = to_valid_utf8(name.substr(name.find_last_of("/\\") + 1));
  std::string escaped;
  for (const char c : cut_at_character(valid, kLongestName)) {
    const bool is_plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                          (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '_';
    escaped += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return escaped;
}

}  // namespace

std::shared_ptr<void> Downloads::reserve() {
  std::shared_ptr<void> place(this, [this](void* /*self*/) { --uploads_; });
  if (++uploads_ > kMostUploads)
    reject(kTooManyRequests, "the server is busy with {} files; try again soon", kMostUploads);
  return place;
}

std::string Downloads::add(std::string_view name, std::string bytes, Clock::time_point now) {
  std::random_device entropy;
  std::string id =
      fmt::format("{:08x}{:08x}{:08x}{:08x}", entropy(), entropy(), entropy(), entropy());
  {
    const std::lock_guard lock(mutex_);
    bytes_ += bytes.size();
    files_.push_back({id, escaped_name(name), std::move(bytes), now});
  }
  drop_old(now);
  return id;
}

void Downloads::drop_old(Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  while (!files_.empty() &&
         (now - files_.front().made > kLongestWait || files_.size() > kMostFiles ||
          (bytes_ > kMostBytes && files_.size() > 1))) {
    bytes_ -= files_.front().bytes.size();
    files_.pop_front();
  }
}

Response Downloads::find(std::string_view id, Clock::time_point now) {
  drop_old(now);
  const std::lock_guard lock(mutex_);
  const auto found =
      std::ranges::find_if(files_, [&](const File& file) { return matches_secret(id, file.id); });
  if (found == files_.end())
    reject(kNotFound,
           "there is no such file, or it is gone: each is kept for up to {} minutes; send it again",
           kLongestWait.count());
  // A user's page must not run as one of this server's.
  return {.body = found->bytes,
          .content_type = "application/octet-stream",
          .headers = {{"Content-Disposition", "attachment; filename*=UTF-8''" + found->name},
                      {"Content-Security-Policy", "sandbox"},
                      {"Cache-Control", "no-store"}}};
}

}  // namespace regard::serve
