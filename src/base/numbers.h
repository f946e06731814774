#pragma once

#include <optional>
#include <string_view>

namespace regard {

// The whole text as a finite number, whatever the locale.
std::optional<double> as_real(std::string_view text);

}  // namespace regard
