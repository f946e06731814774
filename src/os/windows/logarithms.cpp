// These take the place of MinGW's, which use the x87 unit and doubled a transducer's training time.
// The system's C library has fast ones, which MinGW hides.

#include <cmath>

#include "os/windows/api.h"

namespace {

auto from_the_system(const char* name) {
  const FARPROC found = GetProcAddress(GetModuleHandleW(L"msvcrt.dll"), name);
  return reinterpret_cast<double (*)(double)>(reinterpret_cast<void (*)()>(found));
}

}  // namespace

extern "C" double exp(double x) {
  static const auto own = from_the_system("exp");
  // Far out of range, Wine's gives a wrong answer.
  constexpr double kLeast = -746, kMost = 710;
  return x < kLeast ? 0 : x > kMost ? INFINITY : own(x);
}

extern "C" double log(double x) {
  static const auto own = from_the_system("log");
  return own(x);
}

// It lacks this one. The quotient undoes the rounding of 1 + x (Goldberg, 1991, theorem 4).
extern "C" double log1p(double x) {
  const double sum = 1 + x;
  return sum == 1 || sum == INFINITY ? x : log(sum) * (x / (sum - 1));
}
