#pragma once

#include <functional>
#include <memory>

#include "backend/cpu/team.h"
#include "tensor/backend.h"

namespace regard::cpu {

// `make_backend` is given a team of one for each thread.
std::unique_ptr<RowGroups> make_row_groups(const Team& team,
                                           std::function<Backend(const Team&)> make_backend);

}  // namespace regard::cpu
