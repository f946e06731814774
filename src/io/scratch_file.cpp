#include "io/scratch_file.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "base/fail.h"

namespace regard {
namespace {

[[noreturn]] void fail_for_scratch(const std::error_code& cause) {
  fail("cannot keep a temporary file: {}; set TMPDIR to a folder with room", cause.message());
}

// What a call has read or written. It is 0 if a signal came first.
size_t bytes_moved(ssize_t result) {
  if (result > 0 || (result < 0 && errno == EINTR)) return result > 0 ? result : 0;
  fail_for_scratch({result < 0 ? errno : EIO, std::generic_category()});
}

}  // namespace

ScratchFile::ScratchFile() {
  std::error_code cause;
  std::string path = std::filesystem::temp_directory_path(cause) / "regard-XXXXXX";
  if (cause) fail_for_scratch(cause);
  file_ = Descriptor(mkstemp(path.data()));
  if (!file_) fail_for_scratch({errno, std::generic_category()});
  unlink(path.c_str());
}

void ScratchFile::append(std::span<const std::byte> bytes) {
  while (!bytes.empty())
    bytes = bytes.subspan(bytes_moved(write(file_.get(), bytes.data(), bytes.size())));
}

void ScratchFile::read(size_t offset, std::span<std::byte> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    done += bytes_moved(
        pread(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done)));
  }
}

}  // namespace regard
