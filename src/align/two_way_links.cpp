#include "align/alignment.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>

namespace regard {
namespace {

double weight_at(const UnitAttention& attention, int row, int position) {
  if (row >= std::ssize(attention)) return 0;
  const int i = position - attention[row].start;
  return i >= 0 && i < std::ssize(attention[row].weights) ? attention[row].weights[i] : 0;
}

// A mean above 0 needs some weight from one direction, so only the windows are searched.
Links mean_links(const UnitAttention& forward, const UnitAttention& backward, bool geometric,
                 double least) {
  Links links;
  for (const UnitAttention* one : {&forward, &backward}) {
    for (int row = 0; row < std::ssize(*one); ++row) {
      const int start = (*one)[row].start;
      for (int i = start; i < start + std::ssize((*one)[row].weights); ++i) {
        const Link link = one == &forward ? Link{i, row} : Link{row, i};
        const double onward = weight_at(forward, link.target, link.source);
        const double back = weight_at(backward, link.source, link.target);
        const double mean = geometric ? std::sqrt(onward * back) : (onward + back) / 2;
        if (mean >= least) links.push_back(link);
      }
    }
  }
  sort_links(links);
  return links;
}

// Koehn, Och and Marcu (2003), section 4.5: from the links on which both directions agree, towards
// those that either has.
Links grow_diagonally(const Links& agreed, const Links& candidates, bool links_lone_words) {
  constexpr Link kNeighbours[] = {{-1, 0},  {0, -1}, {1, 0},  {0, 1},
                                  {-1, -1}, {-1, 1}, {1, -1}, {1, 1}};
  Links links;
  std::set<int> sources, targets;
  const auto add = [&](Link link) {
    links.push_back(link);
    sources.insert(link.source);
    targets.insert(link.target);
  };
  const auto free_ends = [&](Link link) {
    return (sources.contains(link.source) ? 0 : 1) + (targets.contains(link.target) ? 0 : 1);
  };

  for (const Link link : agreed) add(link);
  // Takes each candidate that touches a link and has a word with none yet, until no more can be.
  for (size_t next = 0; next < links.size();) {
    const Link from = links[next++];  // the list grows as it is read
    for (const Link step : kNeighbours) {
      const Link link{from.source + step.source, from.target + step.target};
      if (free_ends(link) > 0 && std::ranges::binary_search(candidates, link)) add(link);
    }
  }
  for (const Link link : candidates) {
    if (links_lone_words && free_ends(link) == 2) add(link);
  }
  sort_links(links);
  return links;
}

}  // namespace

Links combine_links(const UnitAttention& forward, const UnitAttention& backward, Combination how,
                    double least) {
  if (takes_mean(how))
    return mean_links(forward, backward, how == Combination::geometric_mean, least);
  const Links onward = best_links(forward, least);
  Links back = best_links(backward, least);
  for (Link& link : back) std::swap(link.source, link.target);
  sort_links(back);

  Links both;
  Links either;
  std::ranges::set_intersection(onward, back, std::back_inserter(both));
  std::ranges::set_union(onward, back, std::back_inserter(either));
  if (how == Combination::intersection) return both;
  if (how == Combination::either) return either;
  return grow_diagonally(both, either, how == Combination::grow_diagonal_final);
}

}  // namespace regard
