#pragma once

#include <chrono>
#include <exception>
#include <string>
#include <string_view>

#include "conversions.h"
#include "gil.h"

namespace regard::python {

// Runs a job without the GIL, and passes what it says to Python's functions.
//
// What they raise, or a signal's handler does, must not unwind a training run that has yet to save.
// So it is held back, the command is asked to stop, and it is raised once the command has ended.
class PythonListener final : public Listener {
 public:
  // `progress` may be None. The caller keeps them alive.
  PythonListener(nb::handle note, nb::handle warn, nb::handle progress)
      : note_(note), warn_(warn), progress_(progress) {}

  // Calls job(*this), and returns what it wrote.
  template <class Job>
  std::string run(const Job& job) {
    try {
      WithoutGil released;
      released_ = &released;
      job(*this);
    } catch (const Error& error) {
      if (!raised_) throw;
      raise_with_notes(error);
    }
    if (raised_) std::rethrow_exception(raised_);
    return std::move(results_);
  }

  // A command that writes results has nothing to save, and never asks whether to stop.
  void write(std::string_view text) override {
    if (stop_requested()) throw Error("stopped before the end of the results");
    results_ += text;
  }
  void note(std::string_view message) override {
    in_python([&] { note_(to_python(message)); });
  }
  void warn(std::string_view message) override {
    in_python([&] { warn_(to_python(message)); });
  }
  void progress(const Progress& now) override {
    if (!progress_.is_none()) in_python([&] { progress_(to_python(now)); });
  }

  bool stop_requested() override {
    // Taking the GIL from a busy thread costs 5 ms, which is more than a small model's update.
    constexpr std::chrono::milliseconds kBetweenLooks{100};
    if (const auto now = std::chrono::steady_clock::now(); now - looked_ >= kBetweenLooks) {
      looked_ = now;
      in_python([] {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
      });
    }
    return raised_ != nullptr;
  }

 private:
  template <class Call>
  void in_python(const Call& call) {
    if (raised_) return;
    released_->briefly_holding_it([&] {
      try {
        call();
      } catch (const std::exception&) {
        raised_ = std::current_exception();
      }
    });
  }

  // They say what was saved, or why nothing was.
  [[noreturn]] void raise_with_notes(const Error& ending) const {
    try {
      std::rethrow_exception(raised_);
    } catch (const nb::python_error& error) {
      const nb::object add_note = error.value().attr("add_note");
      add_note(to_python(ending.what()));
      if (const auto* stopped = dynamic_cast<const Stopped*>(&ending)) {
        add_note(nb::str("to carry on, add model={!r} and resume=True")
                     .format(to_python(stopped->model)));
      }
      throw;
    }
  }

  nb::handle note_, warn_, progress_;
  WithoutGil* released_ = nullptr;
  std::exception_ptr raised_;
  std::chrono::steady_clock::time_point looked_;
  std::string results_;
};

}  // namespace regard::python
