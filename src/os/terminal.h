#pragma once

#include <optional>
#include <string>
#include <string_view>

// The standard streams, for the program. Their text is UTF-8.
namespace regard::os {

enum class Stream { output = 1, error = 2 };

// Comes before any file is opened.
void prepare_standard_streams();

// At once. A failure leaves its cause in errno, which is EPIPE if the reader has gone.
bool write_to(Stream stream, std::string_view text);

// Nothing unless it is a terminal that can redraw a line. 0 if the terminal does not say.
std::optional<int> terminal_width(Stream stream);

// As a user would type it, to be one word of a command.
std::string quoted_for_shell(const std::string& word);

}  // namespace regard::os
