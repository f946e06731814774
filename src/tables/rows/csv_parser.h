#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

// RFC 4180, by libcsv.
namespace regard {

class CsvParser {
 public:
  enum class Outcome { row, inside_quotes, bad_quote };

  // Only if `padded` are the spaces around a cell left out of it.
  CsvParser(char separator, bool padded);
  CsvParser(const CsvParser&) = delete;
  CsvParser& operator=(const CsvParser&) = delete;
  ~CsvParser();

  // Takes a line without its end. After a bad quote it starts afresh.
  Outcome feed(std::string_view line);
  // The row that `feed` has just completed.
  std::vector<std::string> take_cells();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// In quotes, with its own quotes doubled.
std::string csv_quoted(std::string_view cell);

}  // namespace regard
