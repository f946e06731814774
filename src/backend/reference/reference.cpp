#include "backend/reference/reference.h"

#include "backend/reference/kernels.h"

namespace regard {

Backend make_reference_backend(DType real) {
  return {.description = real == DType::f64 ? "reference, fp64" : "reference, fp32",
          .real = real,
          .products = reference::make_products(),
          .rows = reference::make_rows(),
          .cells = reference::make_cells(),
          .attention = reference::make_attention(),
          .heads = reference::make_heads(),
          .softmax = reference::make_softmax(),
          .copying = reference::make_copying(),
          .updates = reference::make_updates()};
}

}  // namespace regard
