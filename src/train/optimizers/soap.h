// SOAP (Vyas et al., 2024): Adam, in the eigenbases of the gradient's second moments.
//
// Adam scales each number of a matrix on its own. But a layer's inputs go together, as its outputs
// do, so a few directions take most of each step. In these bases the directions lie apart, and Adam
// gives each the same pace.
#pragma once

#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "nn/weights.h"

namespace regard {

class Soap {
 public:
  // A basis for some neighbouring columns of a matrix, or rows. One for all would cost too much.
  struct Basis {
    Tensor vectors() const;  // [size, size], one in each row
    Tensor moments() const;  // [size, size]: of the gradients since the last refresh, in the basis
    Tensor part_of(Tensor matrix) const;

    bool of_rows = false;
    int first = 0, size = 0;
    Block memory;  // the vectors, and then the moments
  };

  struct Matrix {
    std::span<const Basis> columns() const { return std::span(bases).first(column_bases); }
    // A vocabulary's rows have none.
    std::span<const Basis> rows() const { return std::span(bases).subspan(column_bases); }

    const Weight* weight = nullptr;
    std::vector<Basis> bases;
    size_t column_bases = 0;  // which come first
  };

  static bool suits(const Weight& weight);

  explicit Soap(Backend& backend) : backend_(&backend) {}

  // Its bases start as the identity.
  Matrix take_on(const Weight& weight);

  // Replaces the gradient of `update` with the direction of the step. The means are in the bases.
  void set_direction(const Matrix& matrix, const Update& update, const Adam& adam);

 private:
  void turn(MatmulKernels& products, Tensor y, Tensor x, Tensor vectors, bool of_rows);
  void observe(const Basis& basis, Tensor gradient);
  void refresh(const Matrix& matrix, Tensor m, Tensor v);
  std::vector<double> stretched(const Basis& basis);
  void adopt(const Basis& basis, std::span<const double> vectors, Tensor m, Tensor v);
  const PackedMatrix& packed(MatmulKernels& products, Tensor matrix, Pass pass);
  Tensor scratch(int which, int rows, int cols) const;

  Backend* backend_;
  Block scratch_;
  std::map<std::tuple<MatmulKernels*, int, int, Pass>, std::unique_ptr<PackedMatrix>> packed_;
};

}  // namespace regard
