#pragma once

#include <string>

#include "regard/results.h"

namespace regard {

// As JSON, in the form that the page's resultPanel() draws, with the source and all the outputs.
std::string pack_for_page(const Result& result);

}  // namespace regard
