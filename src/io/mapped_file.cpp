#include "io/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "base/fail.h"
#include "io/descriptor.h"

namespace regard {

MappedFile map_file(const std::string& path) {
  const auto reason = [] { return std::generic_category().message(errno); };
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) {
    if (errno == ENOENT) refuse("{} does not exist; check the path", path);
    refuse("cannot read {}: {}; check the path and its permissions", path, reason());
  }
  if (!S_ISREG(status.st_mode)) {
    refuse("{} is {}, not a Regard file; name a file that regard train wrote", path,
           S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
  }
  const auto size = static_cast<size_t>(status.st_size);
  if (size == 0) return {};
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) fail("cannot load {} ({} bytes): {}", path, size, reason());
  return {std::shared_ptr<void>(start, [size](void* memory) { munmap(memory, size); }),
          {static_cast<const char*>(start), size}};
}

}  // namespace regard
