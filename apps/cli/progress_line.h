#pragma once

#include <string>

#include "regard/listener.h"

namespace regard::cli {

// For a terminal: a bar and as many figures as fit in `width` columns.
std::string progress_bar(const Progress& now, int width);

// For a log: every figure, in ASCII.
std::string progress_figures(const Progress& now);

}  // namespace regard::cli
