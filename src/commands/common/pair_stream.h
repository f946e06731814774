#pragma once

#include <functional>
#include <string>
#include <vector>

#include "commands/common/outputs.h"
#include "engine/session.h"
#include "tables/table_options.h"

namespace regard {

// Writes a line for each pair of `files`, as `score` and `align` do. `answer` gives the lines for a
// group of pairs, without their line feeds. A pair over the limit on a line's length reaches it
// blank, and gets a warning that says that it `was_passed_over`.
void answer_pairs(
    const std::vector<std::string>& files, const TableOptions& options, const Session& session,
    const std::function<std::vector<Answer<std::string>>(std::span<const InputPair>)>& answer,
    std::string_view was_passed_over, Output& output, Listener& listener);

}  // namespace regard
