#include "tables/rows/csv_parser.h"

#include <csv.h>

#include <new>
#include <utility>

namespace regard {

struct CsvParser::State {
  csv_parser parser{};
  std::vector<std::string> cells;
  bool row_ended = false;

  static void on_cell(void* text, size_t size, void* state) {
    std::string& cell = static_cast<State*>(state)->cells.emplace_back();
    if (size > 0) cell.assign(static_cast<const char*>(text), size);
  }
  static void on_row(int /*ending*/, void* state) { static_cast<State*>(state)->row_ended = true; }

  bool parse(std::string_view text) {
    if (csv_parse(&parser, text.data(), text.size(), on_cell, on_row, this) == text.size()) {
      return true;
    }
    if (csv_error(&parser) != CSV_EPARSE) throw std::bad_alloc();
    return false;
  }
};

CsvParser::CsvParser(char separator, bool padded) : state_(std::make_unique<State>()) {
  // Left to itself, libcsv would trim every cell, drop blank rows and end a row at a lone CR.
  csv_parser* parser = &state_->parser;
  csv_init(parser, CSV_STRICT | CSV_REPALL_NL);
  csv_set_delim(parser, separator);
  csv_set_blk_size(parser, 1 << 16);
  csv_set_term_func(parser, [](unsigned char c) -> int { return c == '\n'; });
  if (!padded) csv_set_space_func(parser, [](unsigned char) { return 0; });
}

CsvParser::~CsvParser() { csv_free(&state_->parser); }

CsvParser::Outcome CsvParser::feed(std::string_view line) {
  if (!state_->parse(line) || !state_->parse("\n")) {
    csv_fini(&state_->parser, nullptr, nullptr, nullptr);
    state_->cells.clear();
    return Outcome::bad_quote;
  }
  return std::exchange(state_->row_ended, false) ? Outcome::row : Outcome::inside_quotes;
}

std::vector<std::string> CsvParser::take_cells() { return std::exchange(state_->cells, {}); }

std::string csv_quoted(std::string_view cell) {
  std::string quoted(2 * cell.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), cell.data(), cell.size()));
  return quoted;
}

}  // namespace regard
