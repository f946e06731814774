#pragma once

namespace regard {

constexpr int kFeedForwardFactor = 2;  // of a Transformer's inner size to its hidden size

// How much there is to learn from.
struct Workload {
  double pairs = 0;
  double source_length = 0;  // tokens in a line, on average
  double target_length = 0;
  bool sentences = false;  // as against words or names
  int layers = 1;
  int outputs = 0;  // tokens in the target vocabulary, or 0 for subwords yet to be sized
  bool copies = false;
  bool has_pointer = false;
  bool is_transformer = false;
  bool has_soap = false;
  int batch = 64;

  double target_tokens() const { return pairs * target_length; }
};

// The sizes, and the passes over the data, that make the most of some arithmetic.
struct Budget {
  int hidden_size = 0;
  int subwords = 0;
  double epochs = 0;
  double epochs_to_converge = 0;  // given all the time in the world
  bool short_of_time = false;
  int members = 1;
  int encoder_layers = 1;
};

// Floating-point operations a second that a run can count on. The GPU is a modest one.
double processor_speed(int threads, bool bf16);
constexpr double kGpuSpeed = 3e12;

// What a run has to work with.
struct Power {
  double speed = 0;  // as above, of all its cores and ranks together
  int cores = 1;     // of one rank; 0 for a GPU, where members would only take turns
};

// With no time given, the machine has no say, so that a seed gives one model everywhere.
double operations_by_default(double pairs);

// Time beyond what one network can use goes on members, if there are `cores` to train them.
Budget plan_budget(const Workload& work, double operations, int cores = 0);

// For words whose targets keep their order. A small network soon has all that they can teach, so
// the rest goes on members, of which each of the `cores` trains as many.
Budget plan_word_budget(const Workload& work, double operations, int cores);

int embedding_size_for(int hidden_size, bool sentences);

}  // namespace regard
