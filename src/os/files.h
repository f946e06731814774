#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

// Paths are UTF-8. On every system, a call that fails leaves its cause in errno: ENOSPC for any
// want of room, and EBUSY if another program keeps the file to itself.
namespace regard::os {

struct FileStatus {
  enum class Kind { regular, folder, stream };  // a stream is a pipe, a terminal or a device

  Kind kind = Kind::regular;
  uint64_t size = 0;
  unsigned permissions = 0;  // where the system has such bits
};

inline std::filesystem::path folder_of(const std::filesystem::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

// It follows links.
std::optional<FileStatus> status_of(const std::string& path);
bool may_write(const std::string& path);

// In ticks as fine as the system has, from any start. 0 if the file is missing.
int64_t modification_time(const std::string& path);

// A new one inside `parent`, for this user alone. Empty on failure.
std::filesystem::path make_own_folder(const std::filesystem::path& parent);

// Whether it is a regular file that the process reads as that.
bool is_standard_input(const std::string& path);

// Such as /dev/stdout or NUL, whatever that leads to.
bool is_device_name(const std::string& path);
// The N of /dev/fd/N, under any of that folder's names.
std::optional<int> stream_named(const std::filesystem::path& file);

// /dev/stdin may be a regular file, but on some systems a second reader would move the first.
inline bool can_be_read_twice(const std::string& path) {
  if (path == "-" || is_device_name(path)) return false;
  const std::optional<FileStatus> status = status_of(path);
  return status && status->kind == FileStatus::Kind::regular;
}

// An open file, whose bytes pass unchanged. It is false if the call that should have opened it
// failed.
class File {
 public:
  File() = default;
  File(File&& other) noexcept : handle_(std::exchange(other.handle_, kNone)) {}
  File& operator=(File&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~File();

  // Opening a pipe waits for a writer, unless it is only to be looked at.
  static File to_read(const std::string& path, bool waits = true);
  static File to_append(const std::string& path);
  // A copy of a stream that the process was started with. 0 is standard input.
  static File inherited(int stream);
  // Among the system's temporary files. It goes when it is closed, or the process ends.
  static File scratch(const std::filesystem::path& folder);

  // A new, empty file that no other process can claim while this one has it open. What a killed
  // process left at `path` gives way. It is no more readable than the `permissions` allow.
  struct Claim;
  static Claim claim(const std::string& path, std::optional<unsigned> permissions);

  explicit operator bool() const { return handle_ != kNone; }
  std::optional<FileStatus> status() const;

  // Whether a read would return at once.
  bool has_input() const;
  // These wait for one byte at least, and give the count: 0 at the end, and -1 on failure.
  ptrdiff_t read(std::span<char> bytes) const;
  ptrdiff_t read_at(uint64_t offset, std::span<char> bytes) const;
  // All `size` bytes of a regular file. They outlast it, even if it is replaced. Null on failure.
  std::shared_ptr<const void> map(size_t size) const;

  // All of the bytes, unbuffered.
  bool write(std::string_view bytes) const;
  // Further writes follow what is kept.
  bool truncate(uint64_t size) const;
  // Gives it any `permissions`, and waits until the disk has it.
  bool sync(std::optional<unsigned> permissions) const;

 private:
  static constexpr intptr_t kNone = -1;

  explicit File(intptr_t handle) : handle_(handle) {}

  intptr_t handle_ = kNone;
};

struct File::Claim {
  enum class Obstacle { none, holder, leftover };

  File file;
  Obstacle obstacle = Obstacle::none;  // without one, errno says why there is no file
};

// Both work while this process has the file open. `to` is the old file or the new at every moment.
bool remove_file(const std::string& path);
bool replace_file(const std::string& from, const std::string& to);

}  // namespace regard::os
