#pragma once

#include <string>
#include <string_view>

#include "faithful/word_list.h"

// The marks of a label's key for the keyboard: "E&xit" in Qt, "_Open" in GTK, "~Save" in
// LibreOffice.
namespace regard {

constexpr std::string_view kAcceleratorMarks = "&_~";

// Takes the mark out, and returns it with its key. Empty if the text is no such label.
std::string take_accelerator(std::string& text);

// The same for a line that may as well be prose. It must look like a label, and a mark inside a
// word must leave one of these `words`, which "Rock&roll" does not.
std::string take_accelerator_of_label(std::string& line, const WordList& words);

// Marks the same key if the translation has it, and otherwise its first letter. A script that is
// not typed letter by letter gets the key in brackets.
std::string with_accelerator(std::string translation, std::string_view accelerator);
// The same, with the key that `label` marks, if any.
std::string marked_like(std::string label, std::string translation);

}  // namespace regard
