#include "faithful/numbers.h"

#include <span>
#include <vector>

#include "faithful/characters.h"

namespace regard {
namespace {

// A sign, and runs of digits with the mark before each.
struct NumberParts {
  explicit NumberParts(std::string_view number) {
    const char* end = number.data();
    for (const Atom& atom : split_atoms(number)) {
      if (atom.kind != Atom::Kind::digits) continue;
      marks.emplace_back(end, atom.text.data());
      runs.push_back(atom.text);
      end = atom.text.data() + atom.text.size();
    }
  }

  std::vector<std::string_view> marks, runs;  // the first mark is the sign
};

}  // namespace

std::optional<NumberMarks> marks_of(std::string_view number) {
  const NumberParts parts(number);
  NumberMarks marks;
  for (size_t i = 1; i < parts.runs.size(); ++i) {
    const std::string_view mark = parts.marks[i];
    const bool is_group = count_characters(parts.runs[i]) == 3 &&
                          count_characters(parts.runs[0]) <= 3 && digits_of(parts.runs[0]) != "0" &&
                          (i == 1 || mark == marks.group) &&
                          std::string_view("-–:/").find(mark) == mark.npos;
    const bool is_decimal = i + 1 == parts.runs.size() && mark != marks.group &&
                            (mark == "." || mark == "," || mark == "\u066B");
    if (!is_group && !is_decimal) return std::nullopt;
    (is_group ? marks.group : marks.decimal) = mark;
  }
  return marks;
}

std::string NumberFormat::write(std::string_view number, bool follows_name) const {
  std::string written(number);
  const std::optional<NumberMarks> marks = marks_of(number);
  // It may be a version or a section, so only the pairs' own example changes a lone mark.
  if (marks && (!marks->group.empty() ||
                (decimals.contains(marks->decimal) && !(follows_name && marks->decimal == ".")))) {
    // What the pairs did not show follows from what they did, since the two marks must differ.
    const auto changed = [](const auto& own, const auto& other, const std::string& mark) {
      if (const auto found = own.find(mark); found != own.end()) return found->second;
      if (const auto found = other.find(mark); found != other.end()) return found->second;
      for (const auto& [from, to] : other) {
        if (to == mark) return from;
      }
      return mark;
    };
    const NumberParts parts(number);
    written.clear();
    for (size_t i = 0; i < parts.runs.size(); ++i) {
      written += i == 0                           ? std::string(parts.marks[0])
                 : parts.marks[i] == marks->group ? changed(groups, decimals, marks->group)
                                                  : changed(decimals, groups, marks->decimal);
      written += parts.runs[i];
    }
    written.append(parts.runs.back().end(), number.end());
    // A mark must not be lost between a number's whole and its fraction.
    if (!marks->decimal.empty() && marks_of(written).value_or(NumberMarks{}).decimal.empty())
      written = number;
  }
  return zero != 0 ? with_digits_from(zero, written) : written;
}

}  // namespace regard
