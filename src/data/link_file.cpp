#include "data/link_file.h"

#include <algorithm>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/unicode.h"
#include "base/wording.h"

namespace regard {
namespace {

bool is_numbered_link(const std::vector<std::string_view>& fields) {
  return fields.size() >= 3 && fields.size() <= 5 && as_count(fields[0]) > 0 &&
         as_count(fields[1]) >= 0 && as_count(fields[2]) >= 0 &&
         std::ranges::count(fields, "|||") == 0;
}

bool has_links(const GradedLinks& pair) { return !pair.all.empty(); }

bool holds_zero(const GradedLinks& pair) {
  return std::ranges::any_of(pair.all,
                             [](Link link) { return link.source == 0 || link.target == 0; });
}

}  // namespace

void declare_link_origin(SettingList& list, LinkOrigin& origin, std::string_view files) {
  list.add("links-from", origin, {"auto", "0", "1"},
           fmt::format("The first word's number in {}; auto is 1 if ten pairs or more have no 0",
                       files));
}

LinkFile::LinkFile(const std::string& path, const std::vector<std::string>& lines,
                   LinkOrigin origin)
    : name_(path == "-" ? "standard input" : path) {
  bool met_links = false;
  for (int64_t number = 0; const std::string& line : lines) {
    ++number;
    const std::vector<std::string_view> fields = split_words(line);
    try {
      if (first_number_ > 0 || (!met_links && is_numbered_link(fields))) {
        add_numbered(fields, number);
      } else {
        pairs_.push_back(parse_links(line));
      }
    } catch (const InputError& error) {
      refuse("{}, line {}: {}", name_, number, error.what());
    }
    met_links = met_links || !fields.empty();
  }
  if (pairs_.empty()) refuse("{} is empty; it needs a line of links for each pair", name_);
  for (GradedLinks& pair : pairs_) {
    sort_links(pair.sure);
    sort_links(pair.all);
  }
  if (!is_numbered()) settle_origin(origin);
}

void LinkFile::add_numbered(const std::vector<std::string_view>& fields, int64_t line) {
  constexpr size_t kMostSentencesForLine = 10;
  constexpr size_t kMostUnlinked = 1000;  // sentences in a row
  if (fields.empty()) return;
  if (!is_numbered_link(fields)) {
    refuse("this is not a sentence's number and two positions, as the lines before it are");
  }
  const auto number = static_cast<size_t>(as_count(fields[0]));
  if (first_number_ == 0) {
    first_number_ = number;
    pairs_.clear();
  }
  if (number < first_number_ || number - first_number_ > pairs_.size() + kMostUnlinked) {
    refuse("sentence {} is out of order; sort the lines by their first number", number);
  }
  if (number - first_number_ > kMostUnlinked + kMostSentencesForLine * static_cast<size_t>(line)) {
    refuse("by sentence {}, nearly all have no links; number the sentences without gaps", number);
  }
  pairs_.resize(std::max(pairs_.size(), number - first_number_ + 1));
  const Link link{as_count(fields[1]) - 1, as_count(fields[2]) - 1};
  if (link.source < 0 || link.target < 0) return;  // a word that is aligned to nothing
  GradedLinks& pair = pairs_[number - first_number_];
  pair.all.push_back(link);
  if (fields.size() == 3 || (fields[3] != "P" && fields[3] != "p")) pair.sure.push_back(link);
}

bool LinkFile::seems_to_count_from_one() const {
  constexpr int kEnoughToTell = 10;
  return std::ranges::none_of(pairs_, holds_zero) &&
         std::ranges::count_if(pairs_, has_links) >= kEnoughToTell;
}

void LinkFile::settle_origin(LinkOrigin origin) {
  const auto zero = std::ranges::find_if(pairs_, holds_zero);
  if (zero != pairs_.end()) {
    if (origin != LinkOrigin::one) return;
    refuse(
        "{}, line {}: there is a position 0, so it does not count from 1; leave out --links-from",
        name_, zero - pairs_.begin() + 1);
  }
  if (origin == LinkOrigin::zero) return;
  if (origin == LinkOrigin::automatic) {
    if (std::ranges::none_of(pairs_, has_links)) return;
    const int assumed = seems_to_count_from_one() ? 1 : 0;
    note_ = fmt::format(
        "{} has no position 0, and is taken to count from {}; if it counts from {}, add "
        "--links-from {}",
        name_, assumed, 1 - assumed, 1 - assumed);
    if (assumed == 0) return;
  }
  for (GradedLinks& pair : pairs_) {
    for (Links* links : {&pair.sure, &pair.all}) {
      for (Link& link : *links) link = {link.source - 1, link.target - 1};
    }
  }
}

void LinkFile::fit_to(size_t count, const std::string& other) {
  if (first_number_ > 0 && first_number_ - 1 + pairs_.size() <= count) {
    pairs_.insert(pairs_.begin(), first_number_ - 1, {});
    pairs_.resize(count);
  }
  while (pairs_.size() > count && pairs_.back().all.empty()) pairs_.pop_back();
  if (pairs_.size() == count) return;
  refuse("{} has links for {} but {} has {}; line n of each must belong to the same pair", name_,
         counted(pairs_.size(), "pair"), other, count);
}

}  // namespace regard
