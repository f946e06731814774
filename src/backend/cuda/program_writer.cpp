#include "backend/cuda/program_writer.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>

namespace regard::cuda {
namespace {

// A program starts with the entries of its long runs, so that the n-th has the same place in all.
constexpr size_t kEntries = 64;
constexpr size_t kShortestRecurringRun = 4;
constexpr size_t kLongestRun = 512;
constexpr size_t kMostInWave = 32;  // each block searches the list
// A kernel with more work for each block than this is quicker in a launch made to fit it.
constexpr int64_t kLongestWave = 6;
// The most that laying out adds for a kernel: its command, a wave's end, a run's list and entry.
constexpr size_t kLayoutBytes = 4 * sizeof(Command);

}  // namespace

ProgramWriter::ProgramWriter(Gpu& gpu)
    : gpu_(&gpu), host_(kCapacity), on_gpu_(kCapacity, &gpu), used_(kEntries * sizeof(Offset)) {}

bool ProgramWriter::has_room(size_t bytes) const {
  return used_ + bytes + kLargestKernel + (calls_.size() + 2) * kLayoutBytes <= kCapacity;
}

Offset ProgramWriter::append(const void* data, size_t bytes) {
  assert(used_ + bytes <= kCapacity);
  std::memcpy(host_.data() + used_, data, bytes);
  return static_cast<Offset>(std::exchange(used_, used_ + round_up(bytes, alignof(Command))));
}

std::byte* ProgramWriter::add_data(const std::byte* data, size_t bytes) {
  return on_gpu_.data() + append(data, bytes);
}

// Divides the blocks among the kernels so that the slowest finishes as early as possible.
void ProgramWriter::add_wave(std::span<const Placed> calls) {
  const auto total = [&](const auto& of) {
    return std::transform_reduce(calls.begin(), calls.end(), int64_t{0}, std::plus(),
                                 [&](const Placed& placed) { return of(placed.call); });
  };
  auto time = static_cast<int>(total(std::mem_fn(&Call::work)) / gpu_->blocks());
  while (total([&](const Call& call) { return call.blocks_within(time); }) > gpu_->blocks()) {
    time += 1 + time / 8;
  }

  waves_.push_back(static_cast<Offset>(used_));
  Command command;
  // The first blocks start first and on different multiprocessors, so the largest kernel has them.
  for (size_t i = calls.size(); i-- > 0;) {
    const Call& call = calls[i].call;
    command = {call.kernel, call.kind, command.first_block + command.blocks,
               call.blocks_within(time)};
    append(&command, sizeof command);
  }
  command = {};
  append(&command, sizeof command);
  if (waves_.size() == kLongestRun) end_run();
}

void ProgramWriter::end_run() {
  if (waves_.empty()) return;
  const Offset list = append(waves_.data(), waves_.size() * sizeof(Offset));
  WaveRun run{.program = on_gpu_.data(),
              .waves = static_cast<int>(waves_.size()),
              .recurs = waves_.size() >= kShortestRecurringRun && recurring_runs_ < kEntries};
  if (run.recurs) {
    run.entry = static_cast<Offset>(recurring_runs_ * sizeof(Offset));
    host_.as<Offset>()[recurring_runs_++] = list;
  } else {
    run.entry = append(&list, sizeof list);
  }
  launches_.emplace_back(run);
  waves_.clear();
}

// The calls do not depend on each other. Matmuls come first, and then kernels, smallest first.
void ProgramWriter::lay_out_wave(std::span<const Placed> calls) {
  const auto small = std::ranges::find_if(calls, [](const Placed& p) { return p.call.tasks > 0; });
  const auto large = std::find_if(small, calls.end(), [&](const Placed& p) {
    return p.call.work() > kLongestWave * gpu_->blocks();
  });
  const size_t most = std::min<size_t>(kMostInWave, gpu_->blocks());
  for (std::span<const Placed> rest(small, large); !rest.empty();) {
    const size_t count = std::min(most, rest.size());
    add_wave(rest.first(count));
    rest = rest.subspan(count);
  }
  for (const auto alone : {std::span(calls.begin(), small), std::span(large, calls.end())}) {
    if (!alone.empty()) end_run();
    for (const Placed& placed : alone) launches_.emplace_back(placed.call);
  }
}

void ProgramWriter::launch() {
  if (calls_.empty()) return;
  std::ranges::sort(
      calls_, {}, [](const Placed& p) { return std::tuple(p.wave, p.call.work(), p.call.kernel); });
  launches_.clear();
  recurring_runs_ = 0;
  for (auto first = calls_.begin(), end = first; first != calls_.end(); first = end) {
    end = std::find_if(first, calls_.end(), [&](const Placed& p) { return p.wave > first->wave; });
    lay_out_wave({first, end});
  }
  end_run();
  calls_.clear();

  const int words = static_cast<int>(std::exchange(used_, kEntries * sizeof(Offset)) / 4);
  gpu_->write({on_gpu_.data(), 1, words, words, DType::i32}, host_.data());
  for (const auto& launch : launches_) {
    if (const auto* run = std::get_if<WaveRun>(&launch)) {
      gpu_->run(*run);
    } else if (const Call& call = std::get<Call>(launch); call.kind == kProductKind) {
      gpu_->multiply(*reinterpret_cast<const Product*>(host_.data() + call.kernel));
    } else {
      gpu_->run_alone(call.kind, host_.data() + call.kernel);
    }
  }
}

}  // namespace regard::cuda
