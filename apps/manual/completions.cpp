#include <fmt/format.h>

#include <algorithm>

#include "manual.h"
#include "regard/regard.h"

namespace regard::manual {
namespace {

using Kind = OptionInfo::Kind;

// One way to type a flag, and what may follow it.
struct Spelling {
  std::string name;
  std::string help;
  bool takes_words = false;
  bool takes_files = false;
  std::string choices;  // with spaces between them
};

bool names_files(std::string_view placeholder) {
  constexpr std::string_view kFiles[] = {"FILE", "FOLDER", "MODEL", "PAIRS", "IMAGE", "PATH"};
  return std::ranges::any_of(
      kFiles, [&](std::string_view word) { return placeholder.find(word) != placeholder.npos; });
}

std::vector<Spelling> spellings(const Command& command) {
  std::vector<Spelling> all{{"help", "Show the usual flags"}, {"help-all", "Show every flag"}};
  for (const OptionInfo& flag : command.options()) {
    Spelling spelling{flag.name, flag.help.substr(0, flag.help.find(';'))};
    spelling.takes_words = flag.kind != Kind::toggle;
    spelling.takes_files = names_files(flag.placeholder);
    if (!spelling.takes_files && flag.placeholder.find('|') != std::string::npos) {
      spelling.choices = flag.placeholder;
      std::ranges::replace(spelling.choices, '|', ' ');
    }
    all.push_back(spelling);
    if (flag.kind == Kind::toggle && flag.default_value != "false") {
      all.push_back({"no-" + flag.name, "Turn off --" + flag.name});
    }
  }
  return all;
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) {
    if (c == '\\' || special.find(c) != special.npos) result += '\\';
    result += c;
  }
  return result;
}

// For zsh and fish alike.
std::string quoted(std::string_view text) { return '"' + escaped(text, "\"$") + '"'; }

}  // namespace

// Where this offers nothing, bash offers files.
std::string bash_completion() {
  std::string names, flags, values;
  for (const Command& command : commands()) {
    names += fmt::format("{} ", command.name);
    flags += fmt::format("      {}) offered='", command.name);
    for (const Spelling& flag : spellings(command)) {
      flags += fmt::format("--{} ", flag.name);
      if (flag.choices.empty()) continue;
      values +=
          fmt::format("      {}--{}) offered='{}' ;;\n", command.name, flag.name, flag.choices);
    }
    flags += "' ;;\n";
  }
  return fmt::format(R"(_regard() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} offered=
  if ((COMP_CWORD == 1)); then
    offered='{}--help --version'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  else
    case ${{COMP_WORDS[1]}}${{COMP_WORDS[COMP_CWORD - 1]}} in
{}    esac
  fi
  COMPREPLY=($(compgen -W "$offered" -- "$word"))
}}
complete -o default -F _regard regard
)",
                     names, flags, values);
}

std::string zsh_completion() {
  std::string names, flags;
  for (const Command& command : commands()) {
    names += fmt::format("    {}\n", quoted(fmt::format("{}:{}", command.name, command.summary)));
    flags += fmt::format("  {})\n    _arguments \\\n", command.name);
    for (const Spelling& flag : spellings(command)) {
      std::string rule = fmt::format("*--{}[{}]", flag.name, escaped(flag.help, "[]"));
      if (flag.takes_words) rule += ":value:";
      if (flag.takes_files) rule += "_files";
      if (!flag.choices.empty()) rule += fmt::format("({})", flag.choices);
      flags += fmt::format("      {} \\\n", quoted(rule));
    }
    flags += "      '*:file:_files' ;;\n";
  }
  return fmt::format(R"(#compdef regard
if ((CURRENT == 2)); then
  local -a names=(
{}  )
  _describe command names
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     names, flags);
}

std::string fish_completion() {
  std::string text;
  for (const Command& command : commands()) {
    text += fmt::format("complete -c regard -n __fish_use_subcommand -f -a {} -d {}\n",
                        command.name, quoted(command.summary));
    for (const Spelling& flag : spellings(command)) {
      text += fmt::format("complete -c regard -n '__fish_seen_subcommand_from {}' -l {} -d {}",
                          command.name, flag.name, quoted(flag.help));
      if (flag.takes_words) text += flag.takes_files ? " -r" : " -x";
      if (!flag.choices.empty()) text += " -a " + quoted(flag.choices);
      text += '\n';
    }
  }
  return text;
}

}  // namespace regard::manual
