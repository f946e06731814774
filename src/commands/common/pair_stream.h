#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "commands/common/job.h"
#include "commands/common/streaming.h"
#include "commands/common/symbol_warnings.h"
#include "tables/pairs.h"

namespace regard {

template <class Pair>
struct PreparedPair {
  std::optional<Pair> pair;  // none for a title or a header
  size_t memory = 0;         // that it and its answer take

  size_t bytes() const { return memory; }
};

// Writes a line for each pair of `files`, as `score` and `align` do.
//
// `prepare` turns a TextPair into a PreparedPair, and `answer` turns a group of pairs into their
// lines. A `Pair` has a `warning` and a `oov`.
template <class Pair, class Prepare, class Answer>
void answer_pairs(const std::vector<std::string>& files, const TableOptions& options,
                  const Prepare& prepare, const Answer& answer, Results& results,
                  Listener& listener) {
  const auto open = [&] { return open_pairs(files, options, ReadMode::streamed); };
  const auto count = [&] {
    int64_t rows = 0;
    TextPair text;
    for (const auto again = open(); again->next(text);) ++rows;
    return rows;
  };
  using Row = PreparedPair<Pair>;
  const std::unique_ptr<PairReader> reader = open();
  SymbolWarnings symbols(listener);
  const auto read = [&]() -> std::optional<Row> {
    TextPair text;
    if (!reader->next(text)) return std::nullopt;
    if (!text.is_answered()) return Row{};
    Row row = prepare(text);
    if (!row.pair->warning.empty()) listener.warn(reader->where() + ": " + row.pair->warning);
    symbols.check(row.pair->oov, [&] { return reader->where(); });
    return row;
  };
  const auto write = [&](const std::vector<Row>& rows) {
    std::vector<const Pair*> pairs;
    for (const Row& row : rows) {
      if (row.pair) pairs.push_back(&*row.pair);
    }
    results.write(answer(pairs));
  };
  StreamProgress progress(results, files, count, listener);
  answer_in_groups<Row>(*reader, read, write, progress);
  results.commit();
  symbols.finish();
  if (files.size() == 1) report_reading(*reader, listener);
}

}  // namespace regard
