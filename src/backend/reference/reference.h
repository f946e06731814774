#pragma once

#include "tensor/backend.h"

namespace regard {

// Plain loops that compute in double precision and store `real`. They are the definition that
// every tuned kernel is tested against.
Backend make_reference_backend(DType real);

}  // namespace regard
