#include "io/output_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <optional>

#include "base/fail.h"
#include "io/descriptor.h"
#include "io/removal_on_signal.h"

namespace regard {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kNewFileMode = 0666;  // less the umask
constexpr int kMostLinks = 40;
constexpr size_t kMostBytesPerCall = size_t{1} << 30;  // macOS refuses 2 GiB

std::string describe(int error) { return std::generic_category().message(error); }

[[noreturn]] void fail_to_write(const std::string& path, int error) {
  if (error == ENOSPC || error == EDQUOT) {
    fail("cannot write {}: the disk is full; free some space or write to another disk", path);
  }
  if (error == EFBIG) {
    fail("cannot write {}: it is larger than a file may be; check ulimit -f, or use another disk",
         path);
  }
  fail("cannot write {}: {}", path, describe(error));
}

[[noreturn]] void refuse_to_open(const std::string& path, int error) {
  switch (error) {
    case ENOENT:
    case ENOTDIR:
      refuse("cannot write {}: its folder does not exist; create it or choose another path", path);
    case EISDIR:
      refuse("cannot write {}: it is a folder; name a file inside it", path);
    case EACCES:
    case EPERM:
    case EROFS:
      refuse("cannot write {}: it or its folder is read-only; choose another path", path);
    case ENOSPC:
    case EDQUOT:
      fail_to_write(path, error);
    default:
      refuse("cannot write {}: {}; choose another path", path, describe(error));
  }
}

// Returns errno, or 0 for success.
int write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count =
        write(file.get(), bytes.data(), std::min(bytes.size(), kMostBytesPerCall));
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) bytes.remove_prefix(count);
  }
  return 0;
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

// The N of /dev/fd/N, under any of that folder's names.
std::optional<int> descriptor_named(const fs::path& file) {
  std::error_code absent;
  if (!fs::equivalent(folder_of(file), "/dev/fd", absent)) return std::nullopt;
  const std::string name = file.filename();
  int number = -1;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

// Unlike fs::canonical, this reaches a file that does not exist yet, and stops at /dev/fd/N.
fs::path follow_links(fs::path file) {
  for (int links = 0; links < kMostLinks && !descriptor_named(file); ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(file, not_a_link);
    if (not_a_link) break;
    file = file.parent_path() / next;
  }
  return file;
}

// Where the bytes for a path will go. Constructing one refuses a path that cannot take them.
struct Target {
  explicit Target(const std::string& given)
      : name(given), file(follow_links(given)), inherited(descriptor_named(file)) {
    if (name.empty()) refuse("the name of an output file is empty; give it a path");
    if (inherited) return;
    struct stat status {};
    if (stat(file.c_str(), &status) != 0) {
      if (errno != ENOENT || !file.has_filename()) refuse_to_open(name, errno);
      return;
    }
    if (S_ISDIR(status.st_mode)) refuse_to_open(name, EISDIR);
    // A rename would replace even a file that its owner has protected.
    if (access(file.c_str(), W_OK) != 0) refuse_to_open(name, errno);
    earlier_mode = status.st_mode;
  }

  // A device or a pipe, or a file that the shell opened and may be appending to.
  bool is_stream() const { return inherited || (earlier_mode && !S_ISREG(*earlier_mode)); }

  Descriptor open_in_place() const {
    Descriptor opened(
        inherited ? fcntl(*inherited, F_DUPFD_CLOEXEC, 0)
                  : open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, kNewFileMode));
    if (!opened) refuse_to_open(name, errno);
    return opened;
  }

  std::string name;  // as the user gave it
  fs::path file;
  std::optional<int> inherited;
  std::optional<mode_t> earlier_mode;
};

fs::path side_path(const fs::path& file, std::string_view suffix) {
  return folder_of(file) / fmt::format(".{}.{}", file.filename().c_str(), suffix);
}

// MODEL, for MODEL.checkpoint and MODEL.checkpoint-STEP. Otherwise empty.
fs::path model_of_checkpoint(fs::path file) {
  const std::string ending = file.extension();
  return ending == ".checkpoint" || ending.starts_with(".checkpoint-") ? file.replace_extension()
                                                                       : fs::path();
}

// A new, hidden file beside a target, locked while this object lives and removed with it. Its
// name is fixed, so the next writer finds what a killed one left, and finds it unlocked.
class SideFile {
 public:
  SideFile(const Target& target, std::string_view suffix) : path_(side_path(target.file, suffix)) {
    // No more readable than the file that it will replace.
    const mode_t mode = (target.earlier_mode.value_or(kNewFileMode) & kNewFileMode) | S_IWUSR;
    while (true) {
      file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
      if (file_) {
        if (lock(file_, target)) break;
      } else if (errno == EEXIST) {
        remove_abandoned(target);
      } else {
        refuse_to_open(target.name, errno);
      }
    }
    removal_.emplace(path_);
  }
  SideFile(const SideFile&) = delete;
  SideFile& operator=(const SideFile&) = delete;
  // Unlinks before unlocking, so that it never removes another writer's file.
  ~SideFile() {
    removal_.reset();
    if (!path_.empty()) unlink(path_.c_str());
  }

  const Descriptor& descriptor() const { return file_; }

  void replace(const Target& target) {
    // Some file systems have no modes, which is no reason to lose the contents.
    if (target.earlier_mode) fchmod(file_.get(), *target.earlier_mode & 0777);
    if (fsync(file_.get()) != 0) fail_to_write(target.name, errno);
    removal_.reset();
    if (rename(path_.c_str(), target.file.c_str()) != 0) fail_to_write(target.name, errno);
    path_.clear();
    // Makes the rename survive a power cut. The file is whole either way, so failure is ignored.
    const Descriptor folder(open(folder_of(target.file).c_str(), O_RDONLY | O_CLOEXEC));
    if (folder) fsync(folder.get());
  }

 private:
  // False if the file lost its name between being opened and being locked. Where a file system
  // has no locks, as on some clusters, the work goes ahead without one.
  bool lock(const Descriptor& file, const Target& target) const {
    if (flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      refuse("another run is writing {}; wait for it to end, or choose another path", target.name);
    }
    struct stat held {};
    struct stat named {};
    return fstat(file.get(), &held) == 0 && lstat(path_.c_str(), &named) == 0 &&
           held.st_dev == named.st_dev && held.st_ino == named.st_ino;
  }

  void remove_abandoned(const Target& target) const {
    const Descriptor other(open(path_.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    const bool stuck = other ? lock(other, target) && unlink(path_.c_str()) != 0 : errno != ENOENT;
    if (stuck) {
      refuse("cannot write {}: {} is in the way ({}); remove it or choose another path",
             target.name, path_.c_str(), describe(errno));
    }
  }

  fs::path path_;
  Descriptor file_;
  std::optional<RemovalOnSignal> removal_;  // only while the name is ours
};

}  // namespace

struct OutputFile::State {
  Target target;
  Descriptor stream;
  std::optional<SideFile> partial;
  int error = 0;  // kept, so that a file with a hole in it can never be committed
};

OutputFile::OutputFile(const std::string& path) : state_(new State{Target(path)}) {
  if (state_->target.is_stream()) {
    state_->stream = state_->target.open_in_place();
  } else {
    state_->partial.emplace(state_->target, "partial");
  }
}

OutputFile::OutputFile(OutputFile&&) noexcept = default;
OutputFile& OutputFile::operator=(OutputFile&&) noexcept = default;
OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
  auto& [target, stream, partial, error] = *state_;
  if (error == 0) error = write_all(partial ? partial->descriptor() : stream, bytes);
  if (error != 0) fail_to_write(target.name, error);
}

void OutputFile::commit() {
  auto& [target, stream, partial, error] = *state_;
  if (error != 0) fail_to_write(target.name, error);
  if (partial) partial->replace(target);
  partial.reset();
  stream = Descriptor();
}

struct FileLock::State {
  std::optional<SideFile> own, of_its_model;
};

FileLock::FileLock(const std::string& path) : state_(std::make_unique<State>()) {
  const Target target(path);
  if (target.is_stream()) return;
  state_->own.emplace(target, "lock");
  const fs::path model = model_of_checkpoint(target.file);
  if (std::error_code absent;
      !model.empty() && fs::exists(side_path(follow_links(model), "lock"), absent)) {
    state_->of_its_model.emplace(Target(model), "lock");
  }
}

FileLock::FileLock(FileLock&&) noexcept = default;
FileLock& FileLock::operator=(FileLock&&) noexcept = default;
FileLock::~FileLock() = default;

struct AppendedFile::State {
  Target target;
  Descriptor file;
  uint64_t size = 0;

  // Drops whatever lies beyond `size`. A stream cannot take bytes back.
  bool trim() const {
    return target.is_stream() || ftruncate(file.get(), static_cast<off_t>(size)) == 0;
  }
};

AppendedFile::AppendedFile(const std::string& path, uint64_t keep_bytes)
    : state_(new State{Target(path)}) {
  auto& [target, file, size] = *state_;
  file = target.open_in_place();
  if (!target.is_stream()) size = std::min<uint64_t>(keep_bytes, lseek(file.get(), 0, SEEK_END));
  if (!state_->trim()) fail_to_write(path, errno);
}

AppendedFile::AppendedFile(AppendedFile&&) noexcept = default;
AppendedFile& AppendedFile::operator=(AppendedFile&&) noexcept = default;
AppendedFile::~AppendedFile() = default;

void AppendedFile::write(std::string_view bytes) {
  if (const int error = write_all(state_->file, bytes)) {
    state_->trim();
    fail_to_write(state_->target.name, error);
  }
  state_->size += bytes.size();
}

uint64_t AppendedFile::size() const { return state_->size; }

bool same_file(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty()) return false;
  std::error_code absent;
  if (fs::exists(a, absent)) return fs::is_regular_file(a, absent) && fs::equivalent(a, b, absent);
  const fs::path first = follow_links(a);
  const fs::path second = follow_links(b);
  return first.filename() == second.filename() &&
         fs::equivalent(folder_of(first), folder_of(second), absent);
}

}  // namespace regard
