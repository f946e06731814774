#include "help.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

namespace regard::cli {
namespace {

using Kind = OptionInfo::Kind;

constexpr int kCommandColumn = 15;
constexpr int kFlagColumn = 30;

// `term`, then `text` wrapped between `column` and `width`. A long term gets a line to itself.
std::string entry(std::string_view term, std::string_view text, int column, int width,
                  const std::string& last_words = "") {
  std::istringstream stream{std::string(text)};
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  if (!last_words.empty()) words.push_back(last_words);

  std::string done;
  std::string line = fmt::format("  {}", term);
  bool has_text = false;
  for (const std::string& word : words) {
    const bool fits = has_text ? std::ssize(line) + 1 + std::ssize(word) <= width
                               : std::ssize(line) + 2 <= column;
    if (!fits) done += std::exchange(line, "") + '\n';
    line = fmt::format("{:<{}} {}", line, column - 1, word);
    has_text = true;
  }
  return done + line + '\n';
}

std::string flag_entry(const OptionInfo& flag, int width) {
  std::string term = fmt::format("--{} {}", flag.name, flag.placeholder);
  std::string shown_default = flag.default_value;
  if (flag.kind == Kind::list && !term.ends_with("...")) term += "...";
  if (flag.kind == Kind::toggle) {
    if (shown_default == "true") shown_default = "on";
    if (shown_default == "false") shown_default = "";
    term = (shown_default.empty() ? "--" : "--[no-]") + flag.name;
  }
  return entry(term, flag.help, kFlagColumn, width,
               shown_default.empty() ? "" : fmt::format("(default: {})", shown_default));
}

std::string indented(std::string_view text) {
  std::istringstream stream{std::string(text)};
  std::string result;
  for (std::string line; std::getline(stream, line);) result += "  " + line + '\n';
  return result;
}

}  // namespace

std::string program_help(int width) {
  std::string text =
      "Usage: regard COMMAND [FLAGS]\n\n"
      "Train and run attention-based sequence-to-sequence models.\n\n"
      "Commands:\n";
  for (const Command& command : commands()) {
    text += entry(command.name, command.summary, kCommandColumn, width);
  }
  return text + "\nFlags:\n" +
         entry("--help", "Show this page; after a command, show its usual flags", kCommandColumn,
               width) +
         entry("--help-all", "After a command, show every flag", kCommandColumn, width) +
         entry("--version", "Show the version", kCommandColumn, width);
}

std::string command_help(const Command& command, bool all, int width) {
  std::string text = fmt::format("Usage: regard {} [FLAGS]{}\n\n{}\n", command.name,
                                 command.operands.empty() ? "" : " IMAGE...", command.summary);
  text += fmt::format("\nExample{}:\n{}",
                      command.example.find('\n') == std::string_view::npos ? "" : "s",
                      indented(command.example));

  const std::vector<OptionInfo> flags = command.options();
  if (const size_t common = std::ranges::count_if(flags, &OptionInfo::is_common);
      !all && common > 0) {
    text += "\nFlags:\n";
    for (const OptionInfo& flag : flags) text += flag.is_common ? flag_entry(flag, width) : "";
    return text + fmt::format("\n'regard {} --help-all' shows the other {} flags.\n", command.name,
                              flags.size() - common);
  }
  std::vector<std::string> groups;
  for (const OptionInfo& flag : flags) {
    if (std::ranges::count(groups, flag.group) == 0) groups.push_back(flag.group);
  }
  for (const std::string& group : groups) {
    text += fmt::format("\n{}:\n", group.empty() ? "Flags" : group);
    for (const OptionInfo& flag : flags) {
      if (flag.group == group) text += flag_entry(flag, width);
    }
  }
  return text;
}

}  // namespace regard::cli
