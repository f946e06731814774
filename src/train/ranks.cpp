#include "train/ranks.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>
#include <vector>

#include "base/fail.h"
#include "base/text_parts.h"
#include "os/process.h"

namespace regard {
namespace {

// Every sum goes in packets of one size, which open with the number of ranks that have failed. So
// a rank that fails can take part in whichever sum the others come to next.
using SumPacket = std::array<double, 4>;

int launched_processes() {
  const char* count = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (count == nullptr && std::getenv("PMIX_RANK") != nullptr) count = std::getenv("SLURM_NTASKS");
  return count != nullptr ? as_count(count) : 1;
}

}  // namespace

void Ranks::sum(std::span<double> values) const {
  while (!values.empty()) {
    SumPacket packet{};
    const size_t count = std::min(values.size(), packet.size() - 1);
    std::copy_n(values.begin(), count, packet.begin() + 1);
    reduce_sum(packet);
    if (packet[0] > 0) std::rethrow_exception(agree_on_failure(nullptr));
    std::copy_n(packet.begin() + 1, count, values.begin());
    values = values.subspan(count);
  }
}

std::exception_ptr Ranks::announce_failure(const std::exception& own) const {
  SumPacket packet{1};
  reduce_sum(packet);
  return agree_on_failure(&own);
}

// The error of the first rank that failed, or null on that rank itself.
std::exception_ptr Ranks::agree_on_failure(const std::exception* own) const {
  std::string message;
  if (own != nullptr) {
    message = dynamic_cast<const std::bad_alloc*>(own) != nullptr ? "out of memory" : own->what();
    if (!leads()) message = fmt::format("on rank {}: {}", rank(), message);
  }
  std::vector<double> lengths(size());
  if (own != nullptr) lengths[rank()] = static_cast<double>(message.size() + 1);
  reduce_sum(lengths);
  const auto first = std::ranges::find_if(lengths, [](double length) { return length > 0; });
  const bool is_own = first - lengths.begin() == rank();

  std::vector<double> sent(static_cast<size_t>(*first));  // the bytes, then the kind
  if (is_own) {
    std::ranges::copy(message, sent.begin());
    sent.back() = dynamic_cast<const InputError*>(own) != nullptr ? 1 : 0;
  }
  reduce_sum(sent);
  all_know_of_failure_ = true;
  end_run();
  if (is_own) return nullptr;
  message.resize(sent.size() - 1);
  std::transform(sent.begin(), sent.end() - 1, message.begin(),
                 [](double byte) { return static_cast<char>(byte); });
  return sent.back() > 0 ? std::make_exception_ptr(InputError(message))
                         : std::make_exception_ptr(Error(message));
}

void Ranks::run_together(const std::function<void()>& job) const {
  if (size() == 1) return job();
  all_know_of_failure_ = false;
  begin_run();
  try {
    job();
    wait_for_all();
  } catch (const std::exception& error) {
    if (all_know_of_failure_) throw;
    if (const std::exception_ptr earlier = announce_failure(error)) std::rethrow_exception(earlier);
    throw;
  }
  end_run();
}

bool Ranks::reports(const std::exception& error) const {
  if (size() > 1 && !all_know_of_failure_) announce_failure(error);
  return leads();
}

double Ranks::broadcast(double value) const {
  std::array values{leads() ? value : 0};
  sum(values);
  return values[0];
}

bool Ranks::agree_on(uint64_t value) const {
  const auto exact = static_cast<double>(value >> 11);
  std::array dissent{broadcast(exact) == exact ? 0.0 : 1.0};
  sum(dissent);
  return dissent[0] == 0;
}

void Ranks::share_gradients(Tensor gradients, bool as_bf16) const {
  if (size() == 1) return;
  wait_for_all();  // a rank that has failed would not come to the gradients
  if (gradients.device == nullptr)
    return sum_gradients({gradients.row(0), gradients.size()}, as_bf16);
  std::vector<float> values = download<float>(gradients);
  sum_gradients(values, as_bf16);
  upload<float>(gradients, values);
}

const Ranks& ranks_of_this_job() {
  static const Ranks kAlone;
  if (launched_processes() <= 1) return kAlone;
  // Open MPI's own plug-ins look for its symbols.
  const auto [entry, failure] = os::load_module(Ranks::kModuleName, "regard_join_ranks", true);
  if (entry == nullptr) {
    refuse(
        "training on several ranks needs Open MPI and {} ({}); with the .deb install regard-mpi, "
        "and otherwise install Open MPI's development package and build again",
        Ranks::kModuleName, failure);
  }
  return *reinterpret_cast<decltype(&regard_join_ranks)>(entry)();
}

}  // namespace regard
