#include "engine/workspaces.h"

#include <utility>

#include "base/platform.h"

namespace regard {

Workspaces::Workspaces(const MachineSettings& machine)
    : machine_(machine), first_(machine.make_backend()) {
  spare_.reserve(2 * static_cast<size_t>(usable_threads()));
}

bool Workspaces::can_share_weights_with(const Workspaces& other) const {
  return first_.backend.device == other.first_.backend.device &&
         first_.backend.bf16 == other.first_.backend.bf16;
}

Workspaces::Loan Workspaces::borrow() {
  std::unique_lock lock(mutex_);
  if (first_.backend.device) first_is_back_.wait(lock, [this] { return !first_is_lent_; });
  if (!std::exchange(first_is_lent_, true)) return {&first_, {this}};
  if (!spare_.empty()) {
    Loan loan(spare_.back().release(), {this});
    spare_.pop_back();
    return loan;
  }
  lock.unlock();
  const MachineSettings alone{.threads = 1, .precision = machine_.precision};
  return {new Workspace(alone.make_backend()), {this}};
}

// Spares beyond the reserved few are freed, so that a burst of callers leaves no memory behind.
void Workspaces::GiveBack::operator()(Workspace* workspace) const {
  std::unique_ptr<Workspace> spare(workspace != &owner->first_ ? workspace : nullptr);
  const std::lock_guard lock(owner->mutex_);
  if (!spare) {
    owner->first_is_lent_ = false;
    owner->first_is_back_.notify_one();
  } else if (owner->spare_.size() < owner->spare_.capacity()) {
    owner->spare_.push_back(std::move(spare));
  }
}

}  // namespace regard
