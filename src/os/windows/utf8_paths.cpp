// GCC 12.2's std::filesystem::path gives its text out as UTF-8, but takes it in by the C locale,
// which Windows' msvcrt cannot set to UTF-8. So cmake/Windows.cmake has the linker put this in the
// place of the function that takes it in: std::codecvt<wchar_t, char>::do_in.

#include <algorithm>
#include <locale>

#include "os/windows/api.h"

namespace regard::os {

std::codecvt_base::result from_utf8(const void* facet, std::mbstate_t& state, const char* from,
                                    const char* from_end, const char*& from_next, wchar_t* to,
                                    wchar_t* to_end, wchar_t*& to_next) asm("__wrap_" REGARD_DO_IN);

std::codecvt_base::result from_utf8(const void* /*facet*/, std::mbstate_t& /*state*/,
                                    const char* from, const char* from_end, const char*& from_next,
                                    wchar_t* to, wchar_t* to_end, wchar_t*& to_next) {
  const std::wstring wide = to_wide({from, from_end});
  const bool fits = std::ssize(wide) <= to_end - to;
  from_next = fits ? from_end : from;
  to_next = fits ? std::ranges::copy(wide, to).out : to;
  return fits ? std::codecvt_base::ok : std::codecvt_base::partial;
}

}  // namespace regard::os
