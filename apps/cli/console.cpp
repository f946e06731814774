#include "console.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <string>
#include <system_error>

#include "os/signals.h"
#include "progress_line.h"
#include "regard/error.h"

namespace regard::cli {
namespace {

constexpr std::chrono::milliseconds kRedrawInterval{100};
constexpr std::chrono::seconds kLogInterval{10};
constexpr int kUsualWidth = 80;
constexpr std::string_view kEraseRestOfLine = "\x1b[K";

// A failure is ignored: there is nowhere to report it, and it is no reason to lose the work.
void to_standard_error(std::string_view text) { os::write_to(os::Stream::error, text); }

// Messages quote users' text. This escapes what a terminal would obey, and bytes that are not
// UTF-8. fmt would escape layout, quotes, backslashes, and the spaces and joiners of ordinary
// writing too, so those go round it.
std::string printable(std::string_view message) {
  constexpr std::array<std::string_view, 10> kKept{
      "\n", "\t", "\"", "\\", "\u00A0", "\u2009", "\u200C", "\u200D", "\u202F", "\u3000"};
  std::string text;
  const auto escape = [&](std::string_view part) {
    const std::string quoted = fmt::format("{:?}", part);
    text += quoted.substr(1, quoted.size() - 2);
  };
  size_t done = 0;
  for (size_t at = 0; at < message.size(); ++at) {
    for (const std::string_view kept : kKept) {
      if (!message.substr(at).starts_with(kept)) continue;
      escape(message.substr(done, at - done));
      text += kept;
      done = at + kept.size();
    }
  }
  escape(message.substr(done));
  return text;
}

}  // namespace

void Console::write(std::string_view text) {
  if (text.empty()) return;
  erase_bar();
  if (os::write_to(os::Stream::output, text)) return;
  if (errno == EPIPE) throw ClosedPipe();
  throw Error("cannot write to standard output: " +
              (errno == ENOSPC ? "the disk is full; free some space or write to another disk"
                               : std::generic_category().message(errno)));
}

void Console::note(std::string_view message) { say("", message); }

void Console::warn(std::string_view message) { say("regard: warning: ", message); }

void Console::report_error(std::string_view message) { say("regard: ", message); }

void Console::progress(const Progress& now) {
  const auto time = std::chrono::steady_clock::now();
  if (last_progress_ && time - *last_progress_ < kRedrawInterval) return;
  if (const std::optional<int> width = width_of(os::Stream::error)) {
    // Some terminals wrap on reaching the last column.
    to_standard_error(fmt::format("\r{}{}", progress_bar(now, *width - 1), kEraseRestOfLine));
    bar_shown_ = true;
  } else if (last_progress_) {  // the first update is too early for its estimates to be kept
    if (time - *last_progress_ < kLogInterval) return;
    to_standard_error(progress_figures(now) + '\n');
  }
  last_progress_ = time;
}

bool Console::stop_requested() { return os::stop_signalled(); }

void Console::say(std::string_view prefix, std::string_view message) {
  erase_bar();
  to_standard_error(fmt::format("{}{}\n", prefix, printable(message)));
}

void Console::erase_bar() {
  if (!bar_shown_) return;
  to_standard_error("\r");
  to_standard_error(kEraseRestOfLine);
  bar_shown_ = false;
}

std::optional<int> width_of(os::Stream stream) {
  const std::optional<int> width = os::terminal_width(stream);
  return width == 0 ? kUsualWidth : width;
}

}  // namespace regard::cli
