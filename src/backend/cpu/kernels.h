#pragma once

#include "backend/cpu/team.h"
#include "tensor/backend.h"

namespace regard::cpu {

// Each of these picks the best instruction set that Highway is allowed at the time of the call.
std::unique_ptr<ProductKernels> make_products(Team team);
std::unique_ptr<RowKernels> make_rows(Team team);
std::unique_ptr<CellKernels> make_cells(Team team);
std::unique_ptr<AttentionKernels> make_attention(Team team);
std::unique_ptr<SoftmaxKernels> make_softmax(Team team);
std::unique_ptr<UpdateKernels> make_updates(Team team);

}  // namespace regard::cpu
