// Which tokens share a dropout mask. An input that is dropped every time leaves its column of a
// weight's gradient at exactly 0.
#include <gtest/gtest.h>

#include "backend/reference/reference.h"
#include "models/teacher_forcing.h"
#include "support/networks.h"

namespace regard::testing {
namespace {

// For each weight of this role, after one long pair that repeats one token.
std::map<std::string, int> unused_columns(const std::string& flags, Role role) {
  Backend backend = make_reference_backend(DType::f64);
  const auto network =
      random_network(tiny_settings("embedding-size=16 hidden-size=24 " + flags), {4, 4}, backend);
  const std::vector<Token> tokens(30, 3);
  const Example pair{tokens, tokens};
  Context cx(backend);
  cx.begin_training(Random(1));
  const TeacherForcing pass(cx, *network, {&pair, 1}, {.gradient_scale = 1});
  cx.backward();

  std::map<std::string, int> unused;
  for (const Weight& weight : network->weights().all()) {
    if (weight.role != role) continue;
    const Tensor used = role == Role::embedding ? weight.grad.slice_rows(3, 1) : weight.grad;
    int& count = unused[weight.name];
    for (int c = 0; c < used.cols; ++c) {
      count += download<double>(used.slice_cols(c, 1)) == std::vector<double>(used.rows) ? 1 : 0;
    }
  }
  return unused;
}

TEST(DropoutMasks, DifferFromTokenToToken) {
  const std::map<std::string, int> none{{"decoder.embedding.weight", 0},
                                        {"encoder.embedding.weight", 0}};
  EXPECT_EQ(unused_columns("dropout=0.5", Role::embedding), none);
  EXPECT_EQ(unused_columns("dropout=0.5 architecture=bahdanau", Role::embedding), none);
}

TEST(DropoutMasks, OfAStateLastForAWholeSequence) {
  for (const std::string kind : {"layers=2", "architecture=bahdanau step-order=conditional"}) {
    const auto unused = unused_columns("dropout=0 state-dropout=0.5 " + kind, Role::recurrent);
    EXPECT_GE(unused.size(), 6) << kind;
    for (const auto& [name, columns] : unused) EXPECT_GT(columns, 0) << name;
  }
}

}  // namespace
}  // namespace regard::testing
