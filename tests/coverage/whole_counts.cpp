// Some tests limit the size of files, to imitate a full disk. Such a run would spoil the counts of
// all the others as it wrote its own, so it is left uncounted.
#include <sys/resource.h>

#include <cstdlib>

namespace {

[[gnu::constructor]] void keep_counts_whole() {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    setenv("GCOV_PREFIX", "/dev/null", /*replace=*/1);
  }
}

}  // namespace
