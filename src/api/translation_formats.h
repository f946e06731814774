#pragma once

#include <cstdint>
#include <string>

#include "search/alignment.h"
#include "search/translator.h"

// Each gives whole lines.
namespace regard {

// `id` counts input lines from 0.
std::string as_moses(int64_t id, const Translation& translation, bool with_links);

enum class AttentionForm {
  none,
  whole,     // a row covers every source token
  windowed,  // a row covers its window, whose start is given
};

std::string as_jsonl(const std::string& source, const Translation& translation, AttentionForm form,
                     bool with_links);

// For `align`. `backward` may be null.
std::string as_jsonl(const Links& links, const UnitAttention& forward,
                     const UnitAttention* backward);

// The best output's attention, as a heat map for a terminal.
std::string as_heat_map(const Translation& translation);

}  // namespace regard
