#pragma once

#include <span>
#include <string>
#include <string_view>

namespace regard {

// Refuses to write `output`, which `flag` named, if it is one of the job's other files.
void check_not_among(std::string_view flag, const std::string& output,
                     std::span<const std::string> others);

// Refuses to write text over a model or a checkpoint.
void check_holds_no_model(std::string_view flag, const std::string& output);

}  // namespace regard
