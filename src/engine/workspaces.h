#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/machine.h"
#include "engine/translator.h"

namespace regard {

class Extractor;

// The scratch memory of one call. It is kept, so that the next call allocates next to nothing.
struct Workspace {
  explicit Workspace(Backend own) : backend(std::move(own)) {}

  Backend backend;
  std::optional<Translator> translator;
  Options translator_options;  // what it was made for
  std::shared_ptr<Extractor> extractor;
};

// Lends each call a workspace. The first has the machine's threads, or its GPU. Calls that overlap
// its use get one of a single thread, or wait for the GPU.
class Workspaces {
 public:
  struct GiveBack {
    Workspaces* owner;
    void operator()(Workspace* workspace) const;
  };
  using Loan = std::unique_ptr<Workspace, GiveBack>;

  explicit Workspaces(const MachineSettings& machine);

  const MachineSettings& machine() const { return machine_; }
  // Whether weights that were loaded for one serve the other.
  bool can_share_weights_with(const Workspaces& other) const;

  Loan borrow();

 private:
  MachineSettings machine_;
  Workspace first_;
  std::mutex mutex_;
  std::condition_variable first_is_back_;
  bool first_is_lent_ = false;
  std::vector<std::unique_ptr<Workspace>> spare_;
};

}  // namespace regard
