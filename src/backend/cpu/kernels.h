#pragma once

#include "backend/cpu/team.h"
#include "tensor/backend.h"

namespace regard::cpu {

// Each of these picks the best instruction set that Highway is allowed at the time of the call.
std::unique_ptr<MatmulKernels> make_products(const Team& team);
std::unique_ptr<RowKernels> make_rows(const Team& team);
std::unique_ptr<CellKernels> make_cells(const Team& team);
std::unique_ptr<AttentionKernels> make_attention(const Team& team);
std::unique_ptr<HeadKernels> make_heads(const Team& team);
std::unique_ptr<SoftmaxKernels> make_softmax(const Team& team);
std::unique_ptr<CopyKernels> make_copying(const Team& team);
std::unique_ptr<UpdateKernels> make_updates(const Team& team);

}  // namespace regard::cpu
