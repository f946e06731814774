// No input can choose a GPU, so the fuzz build leaves its back end out.
#include "backend/cuda/cuda.h"
#include "base/fail.h"

namespace regard {

Backend make_cuda_backend(Precision /*precision*/) {
  fail("the fuzz targets have no GPU back end");
}

}  // namespace regard
