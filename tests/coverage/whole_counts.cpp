// Some tests limit the size of files, to imitate a full disk. Such a run would spoil the counts of
// all the others as it wrote its own, so the limit is lifted as it exits.
#include <sys/resource.h>

#include <cstdlib>

namespace {

void lift_limit() {
  const rlimit none{RLIM_INFINITY, RLIM_INFINITY};
  setrlimit(RLIMIT_FSIZE, &none);
}

[[gnu::constructor]] void keep_counts_whole() {
  if (std::atexit(lift_limit) != 0) std::abort();
}

}  // namespace
