#pragma once

#include <chrono>
#include <exception>
#include <optional>
#include <string_view>

#include "os/terminal.h"
#include "regard/listener.h"

namespace regard::cli {

// Whoever was reading the results has seen enough.
class ClosedPipe : public std::exception {};

// Results go to standard output; messages and progress go to standard error.
class Console final : public Listener {
 public:
  Console() = default;
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override { erase_bar(); }

  void write(std::string_view text) override;
  void note(std::string_view message) override;
  void warn(std::string_view message) override;
  void progress(const Progress& now) override;
  bool stop_requested() override;

  void report_error(std::string_view message);

 private:
  void say(std::string_view prefix, std::string_view message);
  void erase_bar();

  bool bar_shown_ = false;
  std::optional<std::chrono::steady_clock::time_point> last_progress_;
};

// Nothing unless it is a terminal that can redraw a line.
std::optional<int> width_of(os::Stream stream);

}  // namespace regard::cli
