#include "commands/common/streaming.h"

#include <fmt/format.h>

#include "base/messages.h"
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

}  // namespace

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
      if (row.was_cut) {
        listener.warn(fmt::format("{}: the line is longer than {} MiB, so it {}; split it",
                                  row.where, LineReader::kMaxLineBytes >> 20, was_passed_over));
      }
      for (const Warning& doubt : doubts) warnings.add(doubt, row.where);
      lines += line + '\n';
    }
    output.write(lines);
  };

  answer_in_groups(reader, files, open, write, output, listener);
  output.commit();
  warnings.finish();
  if (files.size() == 1)
    Messages{{reader.pairs->note()}, reader.pairs->warnings()}.send_to(listener);
}

}  // namespace regard
