#pragma once

#include <string>
#include <string_view>

// The marks of a label's key for the keyboard: "E&xit" in Qt, "_Open" in GTK, "~Save" in
// LibreOffice.
namespace regard {

// Takes the mark out, and returns it with its key. Empty if the text is no such label.
std::string take_accelerator(std::string& text);

// Marks the same key if the translation has it, and otherwise its first letter. A script that is
// not typed letter by letter gets the key in brackets.
std::string with_accelerator(std::string translation, std::string_view accelerator);

}  // namespace regard
