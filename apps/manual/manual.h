#pragma once

#include <string>

// What a system installs beside the program. All of it derives from regard::commands().
namespace regard::manual {

std::string man_page();
std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace regard::manual
