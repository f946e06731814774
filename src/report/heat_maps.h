#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/attention_figure.h"

namespace regard {

// An SVG file with the figures one below another, drawn as the report draws them in its light
// theme.
std::string draw_svg(std::span<const AttentionFigure> figures);

// Attention as lines of plain text: source tokens along the top, target tokens down the side, and
// two cells of shading for each weight. `weights` has a row for each target token, and each row a
// weight for each source token.
std::string draw_attention(std::span<const std::string> source_tokens,
                           std::span<const std::string> target_tokens,
                           const std::vector<std::vector<float>>& weights);

}  // namespace regard
