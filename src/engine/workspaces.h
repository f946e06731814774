#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/line_translator.h"
#include "engine/machine.h"

namespace regard {

class PictureReader;

// The scratch memory of one call. It is kept, so that the next call allocates next to nothing.
struct Workspace {
  std::shared_ptr<Backend> backend;
  std::optional<LineTranslator> translator;  // for the last settings
  std::shared_ptr<PictureReader> pictures;   // for src/vision to fill
};

// Lends each call a workspace. The first has the machine's threads, and calls that overlap its use
// get one of a single thread. A GPU has one back end for the whole process, so that any models on
// it can work together, and calls wait their turn.
class Workspaces {
 public:
  struct GiveBack {
    Workspaces* owner;
    void operator()(Workspace* workspace) const;
  };
  using Loan = std::unique_ptr<Workspace, GiveBack>;

  explicit Workspaces(const MachineSettings& machine);
  // For one caller, who owns the back end.
  explicit Workspaces(Backend& backend);

  const MachineSettings& machine() const { return machine_; }
  // That of the first workspace, for what it is and not to compute with.
  const Backend& backend() const { return *first_.backend; }
  Loan borrow();

 private:
  MachineSettings machine_;
  Workspace first_;
  std::shared_ptr<std::mutex> first_in_use_ = std::make_shared<std::mutex>();
  std::mutex spare_mutex_;
  std::vector<std::unique_ptr<Workspace>> spare_;
};

}  // namespace regard
