#include "io/scratch_file.h"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/fail.h"

namespace regard {
namespace {

[[noreturn]] void fail_for_scratch(int cause) {
  fail("cannot keep a temporary file: {}; set TMPDIR, or on Windows TMP, to a folder with room",
       std::generic_category().message(cause));
}

}  // namespace

ScratchFile::ScratchFile() {
  std::error_code absent;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(absent);
  if (absent) fail_for_scratch(absent.default_error_condition().value());
  file_ = os::File::scratch(folder);
  if (!file_) fail_for_scratch(errno);
}

void ScratchFile::append(std::span<const std::byte> bytes) {
  if (!file_.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()}))
    fail_for_scratch(errno);
}

void ScratchFile::read(size_t offset, std::span<std::byte> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ptrdiff_t count =
        file_.read_at(offset + done, {reinterpret_cast<char*>(&bytes[done]), bytes.size() - done});
    if (count <= 0) fail_for_scratch(count < 0 ? errno : EIO);
    done += count;
  }
}

}  // namespace regard
