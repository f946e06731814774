#pragma once

#include <nlohmann/json.hpp>

#include <cmath>
#include <string>
#include <string_view>

#include "report/report.h"

// Results in the short form that the pages' scripts draw.
namespace regard {

inline double rounded(double value, double scale = 100) {
  return std::round(value * scale) / scale;
}

nlohmann::json pack_output(const Report::Output& result);

// As JSON, in the form that the page's resultPanel() draws, with the source and all the outputs.
std::string pack_for_page(const Result& result);

// JSON with no "<", so that nothing in it can end its element or open a comment.
std::string as_script_text(std::string_view json);

}  // namespace regard
