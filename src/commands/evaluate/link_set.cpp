#include "commands/evaluate/test_files.h"

#include <algorithm>

#include "base/fail.h"

namespace regard {

TestSet read_link_set(const TestFiles& files, LinkOrigin origin, const ReadOptions& options,
                      Listener& listener) {
  if (files.references.size() > 1) refuse("aer takes one file of links as its --reference");
  if (!files.output_column.empty())
    refuse("aer reads lines of links, so leave out --output-column");
  const auto read = [&](const Lines& text, LinkOrigin first) {
    return LinkFile(text.name, lines_of(text, options), first);
  };
  LinkFile gold = read(files.references.front(), origin);
  LinkFile output = read(files.output, LinkOrigin::zero);
  // A file that numbers its pairs cannot say how many follow its last link.
  const bool by_output =
      !output.is_numbered() && (gold.is_numbered() || output.pairs().size() < gold.pairs().size());
  const LinkFile& measure = by_output ? output : gold;
  const size_t count = measure.pairs().size();
  const auto as_lines = [&](LinkFile& file) {
    file.fit_to(count, measure.name());
    std::vector<std::string> lines(count);
    std::ranges::transform(file.pairs(), lines.begin(),
                           [](const GradedLinks& pair) { return to_pharaoh(pair); });
    return lines;
  };

  TestSet set{.output = as_lines(output)};
  for (std::string& line : as_lines(gold)) set.references.push_back({std::move(line)});
  if (!files.baseline.name.empty()) {
    LinkFile baseline = read(files.baseline, LinkOrigin::zero);
    set.baseline = as_lines(baseline);
  }
  if (!files.source.name.empty()) {
    set.sources = lines_of(files.source, options);
    if (set.sources.size() != count) {
      refuse("{} has {} lines but {} has links for {}; line n of each must belong to the same pair",
             files.source.name, set.sources.size(), measure.name(), count);
    }
  }
  if (!gold.note().empty()) listener.warn(gold.note());
  if (output.seems_to_count_from_one()) {
    listener.warn(fmt::format("{} has no position 0, yet output must count from 0", output.name()));
  }
  return set;
}

}  // namespace regard
