#include "io/mapped_file.h"

#include <cerrno>
#include <system_error>

#include "base/fail.h"
#include "os/files.h"

namespace regard {

MappedFile map_file(const std::string& path) {
  using enum os::FileStatus::Kind;
  const auto reason = [] { return std::generic_category().message(errno); };
  const os::File file = os::File::to_read(path, false);
  const std::optional<os::FileStatus> status = file ? file.status() : std::nullopt;
  if (!status) {
    if (errno == ENOENT) refuse("{} does not exist; check the path", path);
    refuse("cannot read {}: {}; check the path and its permissions", path, reason());
  }
  if (status->kind != regular) {
    refuse("{} is {}, not a Regard file; name a file that regard train wrote", path,
           status->kind == folder ? "a folder" : "a pipe or a device");
  }
  const auto size = static_cast<size_t>(status->size);
  if (size == 0) return {};
  const std::shared_ptr<const void> start = file.map(size);
  if (!start) fail("cannot load {} ({} bytes): {}", path, size, reason());
  return {start, {static_cast<const char*>(start.get()), size}};
}

}  // namespace regard
