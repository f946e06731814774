#include "command_line.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

namespace regard::cli {
namespace {

using Kind = OptionInfo::Kind;

// Not "unlimited", with which CLI11 would read a file named [a,b] as two words.
constexpr int kMostWords = 1 << 20;

void add_toggle(CLI::App& app, const OptionInfo& flag, Options& options) {
  const bool is_negative = flag.name.starts_with("no-");
  app.add_flag(is_negative ? "--" + flag.name : fmt::format("--{0},!--no-{0}", flag.name))
      ->each([&](const std::string& word) { options.set(flag.name, word); })
      ->trigger_on_parse();
}

// A flag's last use wins, so that a script's flags can be overridden. But some commands read
// several models or inputs, so the others must not pass over one in silence.
bool may_be_overridden(const Command& command, const OptionInfo& flag) {
  return command.name == "train" || (flag.name != "model" && flag.name != "reverse-model" &&
                                     flag.name != "input" && flag.name != "dictionary");
}

void add_words(CLI::App& app, const Command& command, const OptionInfo& flag, Options& options) {
  const CLI::callback_t take = [&](const Options::Words& words) {
    if (std::ranges::any_of(words, &std::string::empty)) {
      throw InputError(fmt::format("--{0} needs a value: --{0} {1}", flag.name, flag.placeholder));
    }
    if (flag.kind == Kind::value && may_be_overridden(command, flag)) options.erase(flag.name);
    options.add(flag.name, words);
    return true;
  };
  // Asked for at least one word, CLI11 would take the next flag for it. Asked for none, it gives
  // an empty one.
  app.add_option("--" + flag.name, take)
      ->expected(0, flag.kind == Kind::list ? kMostWords : 1)
      ->allow_extra_args(false)
      ->trigger_on_parse();
}

[[noreturn]] void reject(const Command& command, std::span<const OptionInfo> flags,
                         const std::string& word) {
  const size_t dashes = word.find_first_not_of('-');
  if (dashes == 0 && word.ends_with(".regard")) {
    throw InputError(fmt::format("'{0}' belongs to no flag; did you mean --model {0}?", word));
  }
  if (dashes == 0 || dashes == std::string::npos) {
    throw InputError(
        fmt::format("'{}' belongs to no flag; 'regard {} --help-all' shows what each takes", word,
                    command.name));
  }
  std::vector<std::string> known{"help", "help-all"};
  for (const OptionInfo& flag : flags) {
    known.push_back(flag.name);
    if (flag.kind == Kind::toggle) known.push_back("no-" + flag.name);
  }
  const std::string typed = word.substr(0, word.find('=', dashes));
  const std::string nearest = nearest_name(typed.substr(dashes), known);
  throw InputError(fmt::format(
      "unknown flag {}; {}", typed,
      nearest.empty() ? fmt::format("'regard {} --help-all' lists the flags", command.name)
                      : fmt::format("did you mean --{}?", nearest)));
}

}  // namespace

Options parse_flags(const Command& command, std::span<const std::string> arguments) {
  const std::vector<OptionInfo> flags = command.options();
  Options options;
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  app.allow_windows_style_options(false);  // or on Windows a path such as /data would be a flag
  for (const OptionInfo& flag : flags) {
    if (flag.kind == Kind::toggle) {
      add_toggle(app, flag, options);
    } else {
      add_words(app, command, flag, options);
    }
  }
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; 'regard {} --help-all' shows what each flag takes",
                                 error.what(), command.name));
  }
  bool flags_ended = false;
  for (const std::string& word : app.remaining()) {
    const bool is_flag = word.starts_with('-') && !flags_ended;
    if (command.operands.empty() || (is_flag && word != "--")) reject(command, flags, word);
    if (!is_flag) options.add(std::string(command.operands), {word});
    flags_ended = flags_ended || is_flag;
  }
  return options;
}

}  // namespace regard::cli
