#pragma once

namespace regard::os {

// Whether a server asks for SO_REUSEADDR. On Unix that lets it start again at once. Windows allows
// that anyway, and there the option would let two servers share a port.
#ifdef _WIN32
constexpr bool kReusesAddresses = false;
#else
constexpr bool kReusesAddresses = true;
#endif

}  // namespace regard::os
