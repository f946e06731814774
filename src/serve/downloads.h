#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "serve/http/http.h"

namespace regard::serve {

constexpr std::string_view kDownloadPath = "/download_file/";

// Translated files, which wait in memory for their clients. Nothing is written to disk. Any thread
// may use it.
class Downloads {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr int kMostUploads = 4;  // under way
  static constexpr size_t kMostFiles = 100;
  static constexpr size_t kMostBytes = size_t{128} << 20;
  static constexpr std::chrono::minutes kLongestWait{30};

  // A place for one upload, for as long as the result is held. Rejects one too many.
  std::shared_ptr<void> reserve();

  // Returns its last path segment, which cannot be guessed. The oldest make room.
  std::string add(std::string_view name, std::string bytes, Clock::time_point now = Clock::now());
  // Rejects one that it does not have.
  Response find(std::string_view id, Clock::time_point now = Clock::now());
  void drop_old(Clock::time_point now = Clock::now());

 private:
  struct File {
    std::string id, name, bytes;
    Clock::time_point made;
  };

  std::atomic<int> uploads_ = 0;
  std::mutex mutex_;
  std::deque<File> files_;
  size_t bytes_ = 0;
};

}  // namespace regard::serve
