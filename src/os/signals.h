#pragma once

#include <string>

// Requests to stop: SIGINT, SIGTERM and SIGHUP, or on Windows Ctrl-C, Ctrl-Break and the closing of
// the console.
namespace regard::os {

// Whether one has arrived. Until the first call they end the program as usual, since a job that
// does not ask has nothing to save. So does a second request.
bool stop_signalled();

// Ends the program as a closed pipe ends any filter: without a word.
[[noreturn]] void die_of_closed_pipe();

// While this lives, a request that ends the process first removes `path`. One that the program
// handles or ignores is left to the program.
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

}  // namespace regard::os
