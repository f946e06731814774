#include <fmt/format.h>

#include <algorithm>

#include "manual.h"
#include "regard/regard.h"

namespace regard::manual {
namespace {

// Text for roff, which may stand at the start of a line.
std::string roff(std::string_view text) {
  std::string result = "\\&";
  for (const char c : text) {
    if (c == '\\') {
      result += "\\e";
    } else if (c == '-') {
      result += "\\-";
    } else if (c == '\'') {
      result += "\\(aq";
    } else if (c == '|') {
      result += "|\\:";  // a long list of choices may break here
    } else {
      result += c;
    }
  }
  return result;
}

std::string flag_paragraph(const OptionInfo& flag) {
  const bool toggle = flag.kind == OptionInfo::Kind::toggle;
  std::string text = fmt::format(".TP\n\\fB{}\\fR", roff((toggle ? "--[no-]" : "--") + flag.name));
  if (!toggle) text += fmt::format(" \\fI{}\\fR", roff(flag.placeholder));
  text += fmt::format("\n{}.\n", roff(flag.help));
  std::string_view shown = flag.default_value;
  if (toggle && shown == "true") shown = "on";
  if (toggle && shown == "false") shown = "off";
  if (!shown.empty()) text += fmt::format("Default: {}.\n", roff(shown));
  return text;
}

std::string command_section(const Command& command) {
  std::string text = fmt::format(".SH \"regard {}\"\n{}.\n.PP\n.RS\n.nf\n\\fB{}\\fR\n.fi\n.RE\n",
                                 command.name, roff(command.summary), roff(command.example));
  std::vector<OptionInfo> flags = command.options();
  for (auto rest = flags.begin(); rest != flags.end();) {
    const std::string group = rest->group;
    const auto end = std::stable_partition(
        rest, flags.end(), [&](const OptionInfo& flag) { return flag.group == group; });
    text += fmt::format(".SS \"{}\"\n", group.empty() ? "Flags" : group);
    for (; rest != end; ++rest) text += flag_paragraph(*rest);
  }
  return text;
}

}  // namespace

std::string man_page() {
  std::string text = fmt::format(R"(.TH REGARD 1 "" "Regard {}" "User Commands"
.nh
.ad l
.SH NAME
regard \- train and run attention-based sequence-to-sequence models
.SH SYNOPSIS
.B regard
.I command
.RI [ flags ]
.SH DESCRIPTION
Regard trains a model from a table or from two line-aligned files, and chooses its settings from the
data. The model is one file. Results go to standard output, and messages to standard error.
)",
                                 version());
  for (const Command& command : commands()) {
    text += fmt::format(".TP\n.B {}\n{}.\n", command.name, roff(command.summary));
  }
  for (const Command& command : commands()) text += command_section(command);
  return text + R"(.SH "EXIT STATUS"
0 on success, 2 for a wrong call or bad input, and 1 for any other failure.
.SH "SEE ALSO"
The manual and its tutorials, in
.IR share/doc/regard .
)";
}

}  // namespace regard::manual
