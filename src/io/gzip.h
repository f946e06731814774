#pragma once

#include <string>
#include <string_view>

namespace regard {

// One gzip member. Members written one after another are a gzip file too.
std::string gzip(std::string_view bytes);

}  // namespace regard
