#pragma once

#include <span>
#include <string>

#include "engine/attention_figure.h"

namespace regard {

// An SVG file with the figures one below another, drawn as the report draws them in its light
// theme.
std::string draw_svg(std::span<const AttentionFigure> figures);

}  // namespace regard
