#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace regard {

// The time that each operation has taken, for --profile. Threads may share one.
class Profile {
 public:
  using Clock = std::chrono::steady_clock;
  enum class Way { forward, backward };

  // Times its own scope, unless the profile is null. `name` is a literal.
  class Timer {
   public:
    Timer(Profile* profile, std::string_view name, Way way = Way::forward)
        : profile_(profile), name_(name), way_(way) {
      if (profile != nullptr) began_ = Clock::now();
    }
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    ~Timer() {
      if (profile_ != nullptr) profile_->add(name_, way_, Clock::now() - began_);
    }

   private:
    Profile* profile_;
    std::string_view name_;
    Way way_;
    Clock::time_point began_;
  };

  // The lines of a table, the slowest operation first.
  std::vector<std::string> describe() const;

 private:
  struct Entry {
    double forward = 0, backward = 0;  // seconds
    int64_t calls = 0;

    double total() const { return forward + backward; }
  };

  void add(std::string_view name, Way way, std::chrono::duration<double> time);

  Clock::time_point began_ = Clock::now();
  std::mutex mutex_;
  std::map<std::string_view, Entry> entries_;
};

}  // namespace regard
