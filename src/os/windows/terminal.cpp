#include "os/terminal.h"

#include "os/windows/api.h"

// The shells of Windows leave * and ? to the program. With this, the C library expands them.
extern "C" {
int _dowildcard = -1;
}

namespace regard::os {
namespace {

HANDLE handle_of(Stream stream) { return standard_handle(static_cast<int>(stream)); }

}  // namespace

// A console obeys the codes for colours and erasing only once it is told to.
void prepare_standard_streams() {
  for (const Stream stream : {Stream::output, Stream::error}) {
    if (DWORD mode = 0; GetConsoleMode(handle_of(stream), &mode) != 0)
      SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
}

bool write_to(Stream stream, std::string_view text) { return write_all(handle_of(stream), text); }

std::optional<int> terminal_width(Stream stream) {
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleMode(handle_of(stream), &mode) == 0 ||
      (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) == 0 ||
      GetConsoleScreenBufferInfo(handle_of(stream), &screen) == 0)
    return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

// cmd.exe and PowerShell both take double quotes, and no path holds one. But inside them
// PowerShell reads $ and `.
std::string quoted_for_shell(const std::string& word) {
  if (word.find_first_of("$`") != word.npos && word.find('\'') == word.npos)
    return '\'' + word + '\'';
  return word.find_first_of(" \t&|<>^(){},;='@#") == word.npos ? word : '"' + word + '"';
}

}  // namespace regard::os
