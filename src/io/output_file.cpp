#include "io/output_file.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <optional>
#include <utility>

#include "base/fail.h"
#include "os/files.h"
#include "os/signals.h"

namespace regard {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;

std::string describe(int error) { return std::generic_category().message(error); }

[[noreturn]] void fail_to_write(const std::string& path, int error) {
  if (error == ENOSPC) {
    fail("cannot write {}: the disk is full; free some space or write to another disk", path);
  }
  if (error == EBUSY) fail("cannot write {}: another program has it open; close it there", path);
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
    case ENODEV:
      refuse("cannot write {}: the system keeps that name for a device; choose another", path);
    case EISDIR:
      refuse("cannot write {}: it is a folder; name a file inside it", path);
    case EACCES:
    case EPERM:
    case EROFS:
      refuse("cannot write {}: it or its folder is read-only; choose another path", path);
    default:
      if (error == EBUSY || error == ENOSPC) fail_to_write(path, error);
      refuse("cannot write {}: {}; choose another path", path, describe(error));
  }
}

// Unlike fs::canonical, this reaches a file that does not exist yet, and stops at /dev/fd/N.
fs::path follow_links(fs::path file) {
  for (int links = 0; links < kMostLinks && !os::stream_named(file); ++links) {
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
      : name(given), file(follow_links(given)), inherited(os::stream_named(file)) {
    if (name.empty()) refuse("the name of an output file is empty; give it a path");
    if (inherited) return;
    earlier = os::status_of(file.string());
    if (!earlier) {
      if (errno != ENOENT || !file.has_filename()) refuse_to_open(name, errno);
      return;
    }
    if (earlier->kind == os::FileStatus::Kind::folder) refuse_to_open(name, EISDIR);
    // A rename would replace even a file that its owner has protected.
    if (!os::may_write(file.string())) refuse_to_open(name, errno);
  }

  // A device or a pipe, or a file that the shell opened and may be appending to.
  bool is_stream() const {
    return inherited || (earlier && earlier->kind == os::FileStatus::Kind::stream);
  }

  std::optional<unsigned> permissions() const {
    return earlier ? std::optional(earlier->permissions) : std::nullopt;
  }

  os::File open_in_place() const {
    os::File opened =
        inherited ? os::File::inherited(*inherited) : os::File::to_append(file.string());
    if (!opened) refuse_to_open(name, errno);
    return opened;
  }

  std::string name;  // as the user gave it
  fs::path file;
  std::optional<int> inherited;
  std::optional<os::FileStatus> earlier;
};

fs::path side_path(const fs::path& file, std::string_view suffix) {
  return os::folder_of(file) / fmt::format(".{}.{}", file.filename().string(), suffix);
}

// MODEL, for MODEL.checkpoint and MODEL.checkpoint-STEP. Otherwise empty.
fs::path model_of_checkpoint(fs::path file) {
  const std::string ending = file.extension().string();
  return ending == ".checkpoint" || ending.starts_with(".checkpoint-") ? file.replace_extension()
                                                                       : fs::path();
}

// A new, hidden file beside a target, locked while this object lives and removed with it. Its
// name is fixed, so the next writer finds what a killed one left, and finds it unlocked.
class SideFile {
 public:
  SideFile(const Target& target, std::string_view suffix)
      : path_(side_path(target.file, suffix).string()) {
    using enum os::File::Claim::Obstacle;
    os::File::Claim claim = os::File::claim(path_, target.permissions());
    if (claim.obstacle == holder) {
      refuse("another run is writing {}; wait for it to end, or choose another path", target.name);
    }
    if (claim.obstacle == leftover) {
      refuse("cannot write {}: {} is in the way ({}); remove it or choose another path",
             target.name, path_, describe(errno));
    }
    if (!claim.file) refuse_to_open(target.name, errno);
    file_ = std::move(claim.file);
    removal_.emplace(path_);
  }
  SideFile(const SideFile&) = delete;
  SideFile& operator=(const SideFile&) = delete;
  // Removes before unlocking, so that it never removes another writer's file.
  ~SideFile() {
    removal_.reset();
    if (!path_.empty()) os::remove_file(path_);
  }

  const os::File& file() const { return file_; }

  void replace(const Target& target) {
    if (!file_.sync(target.permissions())) fail_to_write(target.name, errno);
    removal_.reset();
    if (!os::replace_file(path_, target.file.string())) {
      if (errno != EBUSY) fail_to_write(target.name, errno);
      fail(
          "cannot write {0}: another program has it open; close it there, and rename {1}, which is "
          "whole, to {0}",
          target.name, std::exchange(path_, {}));
    }
    path_.clear();
  }

 private:
  std::string path_;
  os::File file_;
  std::optional<os::RemovalOnSignal> removal_;  // only while the name is ours
};

}  // namespace

struct OutputFile::State {
  Target target;
  os::File stream;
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
  if (error == 0 && !(partial ? partial->file() : stream).write(bytes)) error = errno;
  if (error != 0) fail_to_write(target.name, error);
}

void OutputFile::commit() {
  auto& [target, stream, partial, error] = *state_;
  if (error != 0) fail_to_write(target.name, error);
  if (partial) partial->replace(target);
  partial.reset();
  stream = os::File();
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
    state_->of_its_model.emplace(Target(model.string()), "lock");
  }
}

FileLock::FileLock(FileLock&&) noexcept = default;
FileLock& FileLock::operator=(FileLock&&) noexcept = default;
FileLock::~FileLock() = default;

struct AppendedFile::State {
  Target target;
  os::File file;
  uint64_t size = 0;

  // Drops whatever lies beyond `size`. A stream cannot take bytes back.
  bool trim() const { return target.is_stream() || file.truncate(size); }
};

AppendedFile::AppendedFile(const std::string& path, uint64_t keep_bytes)
    : state_(new State{Target(path)}) {
  auto& [target, file, size] = *state_;
  file = target.open_in_place();
  if (!target.is_stream())
    size = std::min(keep_bytes, file.status().value_or(os::FileStatus()).size);
  if (!state_->trim()) fail_to_write(path, errno);
}

AppendedFile::AppendedFile(AppendedFile&&) noexcept = default;
AppendedFile& AppendedFile::operator=(AppendedFile&&) noexcept = default;
AppendedFile::~AppendedFile() = default;

void AppendedFile::write(std::string_view bytes) {
  if (!state_->file.write(bytes)) {
    const int error = errno;
    state_->trim();
    fail_to_write(state_->target.name, error);
  }
  state_->size += bytes.size();
}

uint64_t AppendedFile::size() const { return state_->size; }

bool same_file(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty()) return false;
  std::error_code absent;
  if (const std::optional<os::FileStatus> status = os::status_of(a))
    return status->kind == os::FileStatus::Kind::regular && fs::equivalent(a, b, absent);
  const fs::path first = follow_links(a);
  const fs::path second = follow_links(b);
  return first.filename() == second.filename() &&
         fs::equivalent(os::folder_of(first), os::folder_of(second), absent);
}

}  // namespace regard
