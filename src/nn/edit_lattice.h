#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "regard/results.h"
#include "tensor/tensor.h"

// The sums over an edit transducer's action sequences. They run on the host, in logarithms.
//
// A pointer moves over a word's S letters, and then rests on its end. In cell (t, i) of the
// lattice, t tokens have been written and the pointer is at i. An action leads on from there:
//
//   column 0      delete: to (t, i + 1); at i = S it is the end of the output
//   column c      insert token c: to (t + 1, i)
//   column V      copy letter i: to (t + 1, i + 1)
//   column V + c  substitute token c for letter i: to (t + 1, i + 1)
namespace regard {

// One step's cells for one word.
struct EditCells {
  Tensor actions;                   // [S + 1, 2V] on the host: log-probabilities
  std::span<const int32_t> copies;  // [S]: the token that copying each letter writes, or -1
};

// Where the pointer is, given what has been written.
class Pointer {
 public:
  // At the first of S + 1 places.
  explicit Pointer(int places);

  // Adds the ways to reach each place by deleting. Call it once for each step, before the others.
  void delete_letters(const EditCells& cells);
  // log p(token | the tokens before), for every token, in a row that may be wider than V.
  void predict(const EditCells& cells, std::span<double> log_probabilities) const;
  // The same for the one that is written, after which it is a step on. `where` gets the places at
  // which that may have happened.
  double write(const EditCells& cells, int32_t token, std::vector<double>* where = nullptr);

  std::span<const double> places() const { return alpha_; }
  // For each place, how many of the latest tokens are the letters just before it.
  std::span<const int32_t> matches() const { return matches_; }

 private:
  std::vector<double> alpha_;  // the forward variable, over the probability of the tokens so far
  std::vector<int32_t> matches_;
};

// One step of a target, as the backward pass needs it.
struct EditStep {
  EditCells cells;
  Tensor gradient;             // on the host, like the actions, and zero so far
  std::vector<double> places;  // the pointer's, before the token
  int32_t token = 0;
  double log_probability = 0;
};

// Sets the gradient of `scale` times a whole target's loss, with respect to the actions' logits.
// With smoothing, each cell that the pointer visits gives that share of its weight to all actions.
void set_edit_gradient(std::span<const EditStep> steps, double scale, double smoothing);

}  // namespace regard
