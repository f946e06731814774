#include "engine/workspaces.h"

#include <map>

#include "os/machine.h"

namespace regard {
namespace {

struct SharedGpu {
  Backend backend;
  std::mutex in_use;
};

std::shared_ptr<SharedGpu> shared_gpu(const MachineSettings& machine) {
  static std::mutex mutex;
  static std::map<Precision, std::weak_ptr<SharedGpu>> known;
  const std::lock_guard lock(mutex);
  std::shared_ptr<SharedGpu> gpu = known[machine.precision].lock();
  if (gpu && !machine.profile) return gpu;
  gpu = std::make_shared<SharedGpu>();
  gpu->backend = machine.make_backend();
  // `auto` comes to the same as one of the others.
  for (const auto& [asked, weak] : known) {
    const std::shared_ptr<SharedGpu> other = weak.lock();
    if (other && other->backend.bf16 == gpu->backend.bf16) gpu = other;
  }
  known[machine.precision] = gpu;
  return gpu;
}

}  // namespace

Workspaces::Workspaces(const MachineSettings& machine) : machine_(machine) {
  if (machine.device == DeviceKind::cpu) {
    first_.backend = std::make_shared<Backend>(machine.make_backend());
    spare_.reserve(2 * static_cast<size_t>(os::usable_threads()));
    return;
  }
  const std::shared_ptr<SharedGpu> gpu = shared_gpu(machine);
  first_.backend = {gpu, &gpu->backend};
  first_in_use_ = {gpu, &gpu->in_use};
}

Workspaces::Workspaces(Backend& backend) : first_{{std::shared_ptr<void>(), &backend}} {}

Workspaces::Loan Workspaces::borrow() {
  if (first_.backend->device) first_in_use_->lock();
  if (first_.backend->device || first_in_use_->try_lock()) return {&first_, {this}};
  if (const std::lock_guard lock(spare_mutex_); !spare_.empty()) {
    Loan loan(spare_.back().release(), {this});
    spare_.pop_back();
    return loan;
  }
  const MachineSettings alone{.threads = 1, .precision = machine_.precision};
  return {new Workspace{std::make_shared<Backend>(alone.make_backend())}, {this}};
}

// Spares beyond the reserved few are freed, so that a burst of callers leaves no memory behind.
void Workspaces::GiveBack::operator()(Workspace* workspace) const {
  if (workspace == &owner->first_) return owner->first_in_use_->unlock();
  std::unique_ptr<Workspace> spare(workspace);
  const std::lock_guard lock(owner->spare_mutex_);
  if (owner->spare_.size() < owner->spare_.capacity()) owner->spare_.push_back(std::move(spare));
}

}  // namespace regard
