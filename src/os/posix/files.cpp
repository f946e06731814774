#include "os/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdlib>

namespace regard::os {
namespace {

constexpr mode_t kNewFileMode = 0666;  // less the umask

int descriptor(intptr_t handle) { return static_cast<int>(handle); }

FileStatus as_status(const struct stat& found) {
  using enum FileStatus::Kind;
  const FileStatus::Kind other = S_ISDIR(found.st_mode) ? folder : stream;
  return {S_ISREG(found.st_mode) ? regular : other, static_cast<uint64_t>(found.st_size),
          found.st_mode & 0777U};
}

bool failed() {
  if (errno == EDQUOT) errno = ENOSPC;
  return false;
}

template <class Call>
ptrdiff_t uninterrupted(const Call& call) {
  while (true) {
    const ptrdiff_t result = call();
    if (result >= 0 || errno != EINTR) return result;
  }
}

enum class Locking { done, taken, lost_its_name };

// Where a file system has no locks, as on some clusters, the work goes ahead without one.
Locking lock(int file, const std::string& path) {
  if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return Locking::taken;
  struct stat held {};
  struct stat named {};
  const bool is_same = fstat(file, &held) == 0 && lstat(path.c_str(), &named) == 0 &&
                       held.st_dev == named.st_dev && held.st_ino == named.st_ino;
  return is_same ? Locking::done : Locking::lost_its_name;
}

}  // namespace

std::optional<FileStatus> status_of(const std::string& path) {
  struct stat found {};
  if (stat(path.c_str(), &found) != 0) return std::nullopt;
  return as_status(found);
}

bool may_write(const std::string& path) { return access(path.c_str(), W_OK) == 0; }

int64_t modification_time(const std::string& path) {
  std::error_code absent;
  const auto time = std::filesystem::last_write_time(path, absent);
  return absent ? 0 : static_cast<int64_t>(time.time_since_epoch().count());
}

std::filesystem::path make_own_folder(const std::filesystem::path& parent) {
  std::string folder = parent / "regard-XXXXXX";
  return mkdtemp(folder.data()) != nullptr ? folder : "";
}

bool is_standard_input(const std::string& path) {
  struct stat input {};
  struct stat named {};
  return fstat(STDIN_FILENO, &input) == 0 && stat(path.c_str(), &named) == 0 &&
         S_ISREG(named.st_mode) && input.st_dev == named.st_dev && input.st_ino == named.st_ino;
}

bool is_device_name(const std::string& path) {
  return path.starts_with("/dev/") && !path.starts_with("/dev/shm/");
}

std::optional<int> stream_named(const std::filesystem::path& file) {
  std::error_code absent;
  if (!std::filesystem::equivalent(folder_of(file), "/dev/fd", absent)) return std::nullopt;
  const std::string name = file.filename();
  int number = -1;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

File::~File() {
  const int cause = errno;
  if (*this) close(descriptor(handle_));
  errno = cause;
}

File File::to_read(const std::string& path, bool waits) {
  return File(open(path.c_str(), O_RDONLY | O_CLOEXEC | (waits ? 0 : O_NONBLOCK)));
}

File File::to_append(const std::string& path) {
  return File(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, kNewFileMode));
}

File File::inherited(int stream) { return File(fcntl(stream, F_DUPFD_CLOEXEC, 0)); }

File File::scratch(const std::filesystem::path& folder) {
  std::string path = folder / "regard-XXXXXX";
  File file(mkstemp(path.data()));
  if (file) unlink(path.c_str());
  return file;
}

File::Claim File::claim(const std::string& path, std::optional<unsigned> permissions) {
  using enum Claim::Obstacle;
  const mode_t mode = (permissions.value_or(kNewFileMode) & kNewFileMode) | S_IWUSR;
  while (true) {
    File file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    const bool is_new = static_cast<bool>(file);
    if (!is_new) {
      failed();
      if (errno != EEXIST) return {};
      file = File(open(path.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
      if (!file && errno == ENOENT) continue;
      if (!file) return {.obstacle = leftover};
    }
    const Locking locking = lock(descriptor(file.handle_), path);
    if (locking == Locking::taken) return {.obstacle = holder};
    if (locking == Locking::lost_its_name) continue;
    if (is_new) return {std::move(file)};
    if (!remove_file(path)) return {.obstacle = leftover};
  }
}

std::optional<FileStatus> File::status() const {
  struct stat found {};
  if (fstat(descriptor(handle_), &found) != 0) return std::nullopt;
  return as_status(found);
}

bool File::has_input() const {
  pollfd request{descriptor(handle_), POLLIN, 0};
  return uninterrupted([&] { return poll(&request, 1, 0); }) != 0;
}

ptrdiff_t File::read(std::span<char> bytes) const {
  while (true) {
    const ptrdiff_t count =
        uninterrupted([&] { return ::read(descriptor(handle_), bytes.data(), bytes.size()); });
    if (count >= 0 || errno != EAGAIN) return count;
    // Whoever shares the stream has told it not to wait.
    pollfd request{descriptor(handle_), POLLIN, 0};
    poll(&request, 1, -1);
  }
}

ptrdiff_t File::read_at(uint64_t offset, std::span<char> bytes) const {
  return uninterrupted([&] {
    return pread(descriptor(handle_), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  });
}

std::shared_ptr<const void> File::map(size_t size) const {
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor(handle_), 0);
  if (start == MAP_FAILED) return nullptr;
  return std::shared_ptr<void>(start, [size](void* memory) { munmap(memory, size); });
}

bool File::write(std::string_view bytes) const {
  constexpr size_t kMostPerCall = size_t{1} << 30;  // macOS refuses 2 GiB
  while (!bytes.empty()) {
    const ptrdiff_t count = uninterrupted([&] {
      return ::write(descriptor(handle_), bytes.data(), std::min(bytes.size(), kMostPerCall));
    });
    if (count < 0) return failed();
    bytes.remove_prefix(count);
  }
  return true;
}

bool File::truncate(uint64_t size) const {
  return ftruncate(descriptor(handle_), static_cast<off_t>(size)) == 0;
}

bool File::sync(std::optional<unsigned> permissions) const {
  // Some file systems have no modes, which is no reason to lose the contents.
  if (permissions) fchmod(descriptor(handle_), *permissions);
  return fsync(descriptor(handle_)) == 0 || failed();
}

bool remove_file(const std::string& path) { return unlink(path.c_str()) == 0; }

bool replace_file(const std::string& from, const std::string& to) {
  if (rename(from.c_str(), to.c_str()) != 0) return failed();
  // Makes the rename survive a power cut. The file is whole either way, so failure is ignored.
  if (const File folder = File::to_read(folder_of(to))) folder.sync({});
  return true;
}

}  // namespace regard::os
