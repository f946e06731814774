#pragma once

#include "tensor/backend.h"

namespace regard::reference {

std::unique_ptr<MatmulKernels> make_products();
std::unique_ptr<RowKernels> make_rows();
std::unique_ptr<CellKernels> make_cells();
std::unique_ptr<AttentionKernels> make_attention();
std::unique_ptr<HeadKernels> make_heads();
std::unique_ptr<SoftmaxKernels> make_softmax();
std::unique_ptr<CopyKernels> make_copying();
std::unique_ptr<UpdateKernels> make_updates();

template <class Visit>
void each_element(Tensor shape, Visit visit) {
  for (int r = 0; r < shape.rows; ++r) {
    for (int c = 0; c < shape.cols; ++c) visit(r, c);
  }
}

}  // namespace regard::reference
