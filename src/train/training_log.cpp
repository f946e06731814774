#include "train/training_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "os/files.h"
#include "os/machine.h"

namespace regard {

void Stats::add(const Stats& more, double memory) {
  for (const auto field : {&Stats::loss, &Stats::source_tokens, &Stats::target_tokens,
                           &Stats::seconds, &Stats::pairs, &Stats::penalty, &Stats::reward}) {
    this->*field = memory * this->*field + more.*field;
  }
}

bool holds_other_than_a_log(const std::string& path) {
  std::error_code ignored;
  // /dev/stdout leads to whatever the shell has opened for it.
  if (os::is_device_name(path) || !std::filesystem::is_regular_file(path, ignored)) return false;
  constexpr std::string_view kOpening = R"({"step": )";
  std::string start(kOpening.size(), '\0');
  start.resize(std::ifstream(path).read(start.data(), std::ssize(start)).gcount());
  return !kOpening.starts_with(start);
}

TrainingLog::TrainingLog(const std::string& path, uint64_t keep_bytes) {
  if (!path.empty()) file_.emplace(path, keep_bytes);
}

void TrainingLog::write(int step, int epoch, double seconds, double learning_rate,
                        const std::optional<Validation>& validation) {
  const Stats stats = std::exchange(pending_, {});
  if (!file_) return;
  std::string line = fmt::format(
      R"({{"step": {}, "epoch": {}, "seconds": {:.3f}, "loss": {:.6g}, "learning_rate": {:.6g}, )"
      R"("target_tokens_per_second": {:.1f}, "source_tokens_per_second": {:.1f}, )"
      R"("peak_memory_bytes": {})",
      step, epoch, seconds, stats.loss_per_token(), learning_rate, stats.speed(),
      stats.source_tokens / stats.seconds, os::peak_memory_bytes());
  if (stats.penalty > 0)
    line += fmt::format(R"(, "attention_penalty": {:.6g})", stats.penalty / stats.pairs);
  if (validation) {
    line += fmt::format(R"(, "valid_loss": {})", validation->loss);
    if (!validation->metric.empty()) {
      std::string key = validation->metric;
      std::ranges::replace(key, '-', '_');
      line += fmt::format(R"(, "valid_{}": {})", key, validation->score);
    }
  }
  file_->write(line + "}\n");
}

std::optional<uint64_t> TrainingLog::size() const {
  return file_ ? std::optional(file_->size()) : std::nullopt;
}

}  // namespace regard
