#pragma once

#include <cstdint>
#include <string>

#include "regard/results.h"

// Each gives whole lines.
namespace regard {

// `id` counts input lines from 0.
std::string as_moses(int64_t id, const Result& translation);

// The best output's attention, as a heat map for a terminal.
std::string as_heat_map(const Result& translation);

}  // namespace regard
