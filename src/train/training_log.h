#pragma once

#include <optional>
#include <string>

#include "io/output_file.h"
#include "train/validator.h"

namespace regard {

// What some updates added up to.
struct Stats {
  double loss = 0;  // negative log-likelihood
  double source_tokens = 0;
  double target_tokens = 0;  // with EOS tokens
  double seconds = 0;        // in those updates alone
  double pairs = 0;
  double penalty = 0;  // on the attention
  double reward = 0;   // of hard attention

  // Scales what is here by `memory` first, so that a value under 1 follows recent updates.
  void add(const Stats& more, double memory = 1);

  double loss_per_token() const { return loss / target_tokens; }
  double speed() const { return target_tokens / seconds; }
};

// Whether starting a log at `path` would destroy something else.
bool holds_other_than_a_log(const std::string& path);

// The file of --log: a JSON object a line, each covering the updates since the line before.
class TrainingLog {
 public:
  // With no path it writes nothing. Keeps the first `keep_bytes` of an earlier file.
  TrainingLog(const std::string& path, uint64_t keep_bytes);

  void add(const Stats& update) { pending_.add(update); }
  void write(int step, int epoch, double seconds, double learning_rate,
             const std::optional<Validation>& validation);

  std::optional<uint64_t> size() const;

 private:
  std::optional<AppendedFile> file_;
  Stats pending_;
};

}  // namespace regard
