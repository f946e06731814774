#pragma once

#include <omp.h>

#include "backend/cpu/team.h"

namespace regard::cpu {

// oneDNN works on OpenMP's threads, as a team does. While one of these exists it takes as many as
// the team has, or one if the job is not `shared`.
class Loan {
 public:
  Loan(const Team& team, bool shared) { omp_set_num_threads(shared ? team.size() : 1); }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { omp_set_num_threads(earlier_); }

 private:
  int earlier_ = omp_get_max_threads();
};

}  // namespace regard::cpu
