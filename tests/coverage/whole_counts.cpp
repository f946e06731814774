// Some tests limit the size of files, to imitate a full disk. Such a run would spoil the counts of
// all the others as it wrote its own, so it writes them to a folder that is thrown away.
#include <sys/resource.h>

#include <cstdlib>

namespace {

[[gnu::constructor]] void keep_counts_whole() {
  rlimit limit{};
  const char* elsewhere = std::getenv("REGARD_UNCOUNTED");
  if (elsewhere != nullptr && getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
      limit.rlim_cur != RLIM_INFINITY) {
    setenv("GCOV_PREFIX", elsewhere, /*replace=*/1);
  }
}

}  // namespace
