#pragma once

namespace regard {

// How much there is to learn from.
struct Workload {
  double pairs = 0;
  double source_length = 0;  // tokens in a line, on average
  double target_length = 0;
  bool sentences = false;  // as against words or names
  int layers = 1;
  int outputs = 0;  // tokens in the target vocabulary, or 0 for subwords yet to be sized

  double target_tokens() const { return pairs * target_length; }
};

// The sizes, and the passes over the data, that make the most of some arithmetic.
struct Budget {
  int hidden_size = 0;
  int subwords = 0;
  double epochs = 0;
  double epochs_to_converge = 0;  // given all the time in the world
  bool short_of_time = false;
};

// Floating-point operations a second that a run can count on. The GPU is a modest one.
double processor_speed(int threads, bool bf16);
constexpr double kGpuSpeed = 3e12;

// With no time given, the machine has no say, so that a seed gives one model everywhere.
double operations_by_default(double pairs);

Budget plan_budget(const Workload& work, double operations);

int embedding_size_for(int hidden_size, bool sentences);

}  // namespace regard
