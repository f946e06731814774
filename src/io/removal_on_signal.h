#pragma once

#include <string>

namespace regard {

// While this lives, a SIGINT, SIGTERM or SIGHUP that ends the process first removes `path`. A
// signal that the program handles or ignores is left to the program.
class RemovalOnSignal {
 public:
  explicit RemovalOnSignal(const std::string& path);
  RemovalOnSignal(const RemovalOnSignal&) = delete;
  RemovalOnSignal& operator=(const RemovalOnSignal&) = delete;
  ~RemovalOnSignal();

  struct Entry;

 private:
  Entry* entry_;
};

}  // namespace regard
