#pragma once

#include "tensor/backend.h"
#include "tensor/kernels/convolutions.h"

namespace regard {

// Plain loops that compute in double precision and store `real`. They are the definition that
// every tuned kernel is tested against.
Backend make_reference_backend(DType real);

std::unique_ptr<ImageNetwork> make_reference_image_network(std::span<const ImageStep> steps,
                                                           int side);

}  // namespace regard
