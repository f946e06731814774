#include "vision/download.h"

#include <algorithm>
#include <chrono>
#include <limits>
#include <thread>

#include "base/fail.h"
#include "base/task_progress.h"
#include "io/mapped_file.h"
#include "io/output_file.h"
#include "vision/image_library.h"

namespace regard {
namespace {

constexpr int64_t kMostDownloadBytes = int64_t{1} << 30;
constexpr int kMostRetries = 4;  // in a row, that get no further
constexpr std::chrono::milliseconds kFirstPause{250};

class PartialFile {
 public:
  PartialFile(const RemoteFile& remote, const std::string& partial, Listener& listener)
      : remote_(remote),
        sha256_(remote.sha256),
        partial_(partial),
        file_(partial, std::numeric_limits<uint64_t>::max()),
        listener_(listener),
        progress_(listener, "kB") {}

  void run() {
    transfer();
    if (is_sound()) return;
    if (inherited_) {  // those bytes may be of another version of the file
      start_over();
      return run();
    }
    start_over();
    fail("what arrived does not have the SHA-256 {}", sha256_);
  }

  // Without a hash, a later run could not tell whether its part fits this one.
  bool is_worth_resuming() const { return size() > 0 && !sha256_.empty(); }

 private:
  int64_t size() const { return static_cast<int64_t>(file_.size()); }
  bool is_sound() const {
    if (sha256_.empty()) return !inherited_;
    return size() > 0 && image_library().sha256(map_file(partial_).bytes) == sha256_;
  }

  void start_over() {
    file_ = AppendedFile(partial_, 0);
    inherited_ = false;
  }

  void transfer() {
    int64_t furthest = size();
    for (int retries = 0;;) {
      const auto failure = image_library().download(
          remote_.urls[url_], size(), [&](const ImageLibrary::Chunk& chunk) { take(chunk); });
      if (!failure) return;
      if (size() > furthest) retries = 0;
      furthest = std::max(furthest, size());
      if (failure->status == 404 && url_ + 1 < remote_.urls.size()) {
        ++url_;
      } else if (failure->status == 416 && size() > 0) {  // there is no more than we have
        start_over();
      } else if (failure->is_transient && retries < kMostRetries && !listener_.stop_requested()) {
        listener_.note(fmt::format("Trying again: {}", failure->cause));
        std::this_thread::sleep_for(kFirstPause * (1 << retries++));
      } else {
        fail("{}", failure->cause);
      }
    }
  }

  void take(const ImageLibrary::Chunk& chunk) {
    const int64_t end = chunk.offset + std::ssize(chunk.bytes);
    if (std::max(end, chunk.file_size) > kMostDownloadBytes) fail("it is over 1 GiB");
    if (remote_.size > 0 && chunk.file_size > 0 && chunk.file_size != remote_.size) {
      fail("the server's file has {} bytes, not {}", chunk.file_size, remote_.size);
    }
    if (listener_.stop_requested()) fail("it was stopped");
    if (remote_.sha256.empty() && !chunk.sha256.empty()) sha256_ = chunk.sha256;
    if (chunk.offset < size()) start_over();
    file_.write(chunk.bytes);
    progress_.report(end / 1000, chunk.file_size / 1000);
  }

  const RemoteFile& remote_;
  size_t url_ = 0;
  std::string sha256_;
  std::string partial_;
  AppendedFile file_;
  bool inherited_ = size() > 0;  // it began with an earlier run's bytes
  Listener& listener_;
  TaskProgress progress_;
};

}  // namespace

void download_file(const RemoteFile& remote, const std::filesystem::path& path,
                   Listener& listener) {
  std::filesystem::create_directories(path.parent_path());
  const FileLock lock(path.string());
  const std::string partial = path.string() + ".incomplete";
  PartialFile download(remote, partial, listener);
  try {
    download.run();
  } catch (...) {
    if (std::error_code ignored; !download.is_worth_resuming())
      std::filesystem::remove(partial, ignored);
    throw;
  }
  std::filesystem::rename(partial, path);
}

}  // namespace regard
