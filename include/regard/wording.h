#pragma once

#include <string>
#include <string_view>

namespace regard {

// How one front end's warnings tell its users what to do.
struct Wording {
  // A setting such as "max-input-length", as those users would give it.
  std::string (*setting)(std::string_view name) = nullptr;
  // How they give feature tags. It must outlive every use.
  std::string_view how_to_give_tags;
};

}  // namespace regard
