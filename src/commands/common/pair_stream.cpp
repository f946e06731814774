#include "commands/common/streaming.h"

#include <fmt/format.h>

#include "data/pair_source.h"

namespace regard {
namespace {

struct PairRow : TextPair {
  std::string where;

  // With room for its tokens and its attention.
  size_t bytes() const { return 4 * (source.size() + target.size()); }
};

struct PairRows {
  std::unique_ptr<PairReader> pairs;

  bool ready() const { return pairs->ready(); }
  std::optional<PairRow> next() const {
    PairRow row;
    if (!pairs->next(row)) return std::nullopt;
    row.where = pairs->where();
    return row;
  }
};

void tell_how_read(const PairReader& reader, std::span<const std::string> files,
                   Listener& listener) {
  if (files.size() == 1) listener.note(reader.note());
  for (const std::string& warning : reader.warnings()) listener.warn(warning);
}

std::string why_passed_over(const std::string& where, std::string_view was_passed_over) {
  return fmt::format("{}: the line is longer than {} MiB, so it {}; split it", where,
                     LineReader::kMaxLineBytes >> 20, was_passed_over);
}

}  // namespace

void add_pairs(CorpusAligner& aligner, const std::vector<std::string>& files,
               const TableOptions& options, Listener& listener,
               const std::function<void(const Warning&, const std::string&)>& on_warning) {
  const std::unique_ptr<PairReader> reader = open_pairs(files, options, ReadMode::streamed);
  for (TextPair pair; reader->next(pair);) {
    if (!pair.is_answered()) continue;
    if (pair.was_cut) {
      listener.warn(why_passed_over(reader->where(), "has no links"));
      pair = {};
    }
    const Input source = Input::of_line(pair.source, reader->has_tags());
    for (const Warning& warning : aligner.add(source.text, pair.target))
      on_warning(warning, reader->where());
  }
  tell_how_read(*reader, files, listener);
}

void answer_pairs(
    const std::vector<std::string>& files, const TableOptions& options, const Session& session,
    const std::function<std::vector<Answer<std::string>>(std::span<const InputPair>)>& answer,
    std::string_view was_passed_over, Output& output, Listener& listener) {
  const auto open = [&] {
    return PairRows{
        open_pairs(files, table_options_for(session.model(), options), ReadMode::streamed)};
  };
  const PairRows reader = open();

  LineWarnings warnings(listener);
  const auto write = [&](std::vector<PairRow> rows) {
    std::erase_if(rows, [](const PairRow& row) { return !row.is_answered(); });
    std::vector<InputPair> pairs(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      if (!rows[i].was_cut)
        pairs[i] = {Input::of_line(rows[i].source, session.model().tags != nullptr),
                    rows[i].target};
    }
    std::string lines;
    for (size_t i = 0; const auto& [line, doubts] : answer(pairs)) {
      const PairRow& row = rows[i++];
      if (row.was_cut) listener.warn(why_passed_over(row.where, was_passed_over));
      for (const Warning& doubt : doubts) warnings.add(doubt, row.where);
      lines += line + '\n';
    }
    output.write(lines);
  };

  answer_in_groups(reader, files, open, write, output, listener);
  output.commit();
  warnings.finish();
  tell_how_read(*reader.pairs, files, listener);
}

}  // namespace regard
