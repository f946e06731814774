#include "metrics/scores/edits.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <tuple>
#include <vector>

namespace regard {
namespace {

constexpr int kLongestRun = 10;
constexpr int kFarthestShift = 50;
constexpr int kMostTrials = 1000;  // shifts tried for one sentence
constexpr int kHalfBand = 25;

// How the cheapest edits pair the output's symbols with the reference's.
struct EditPath {
  std::vector<bool> wrong_in_output, wrong_in_reference;
  // For each prefix of the reference, how long a prefix of the output it uses up.
  std::vector<int> reached;
};

// Levenshtein's table for outputs of one length, kept to a band about its diagonal.
class EditBand {
 public:
  EditBand(int output_length, std::u32string_view reference) : reference_(reference) {
    const int columns = static_cast<int>(reference.size()) + 1;
    const double slope = output_length == 0 ? 1 : (columns - 1.0) / output_length;
    // A steep diagonal needs a wider band, or neighbouring rows would not overlap.
    const int half =
        slope / 2 > kHalfBand ? static_cast<int>(std::ceil(slope / 2 + kHalfBand)) : kHalfBand;
    rows_.push_back({0, std::vector<int>(columns)});
    for (int j = 0; j < columns; ++j) rows_[0].costs[j] = j;
    for (int i = 1; i <= output_length; ++i) {
      const auto centre = static_cast<int>(i * slope);
      const int first = std::max(0, centre - half);
      const int end = i == output_length ? columns : std::min(columns, centre + half);
      rows_.push_back({first, std::vector<int>(end - first)});
    }
  }

  int distance(std::u32string_view output) {
    for (int i = 1; i < std::ssize(rows_); ++i) {
      BandRow& row = rows_[i];
      for (int j = row.first; j < row.first + std::ssize(row.costs); ++j) {
        row.costs[j - row.first] =
            std::min({paired(output, i, j), cost(i - 1, j) + 1, cost(i, j - 1) + 1});
      }
    }
    return rows_.back().costs.back();
  }

  // For the output last given to `distance`. Ties go to pairing, then to dropping from the output.
  EditPath path(std::u32string_view output) const {
    EditPath path{std::vector<bool>(output.size(), true),
                  std::vector<bool>(reference_.size(), true),
                  std::vector<int>(reference_.size() + 1)};
    auto i = static_cast<int>(output.size());
    for (auto j = static_cast<int>(reference_.size()); j > 0;) {
      if (i > 0 && cost(i, j) == paired(output, i, j)) {
        path.reached[j--] = i--;
        path.wrong_in_output[i] = path.wrong_in_reference[j] = output[i] != reference_[j];
      } else if (i > 0 && cost(i, j) == cost(i - 1, j) + 1) {
        --i;
      } else {
        path.reached[j--] = i;
      }
    }
    return path;
  }

 private:
  struct BandRow {
    int first;
    std::vector<int> costs;
  };
  static constexpr int kOutside = 1 << 28;

  int cost(int i, int j) const {
    const int at = j - rows_[i].first;
    return at >= 0 && at < std::ssize(rows_[i].costs) ? rows_[i].costs[at] : kOutside;
  }

  int paired(std::u32string_view output, int i, int j) const {
    if (j == 0) return kOutside;
    return cost(i - 1, j - 1) + (output[i - 1] == reference_[j - 1] ? 0 : 1);
  }

  std::u32string_view reference_;
  std::vector<BandRow> rows_;
};

// Moves the output's run at `from` to stand before position `to`.
struct Shift {
  int from = 0, length = 0, to = 0;
  int distance = 0;  // the edit distance after the shift

  // The lowest is the best.
  auto rank() const { return std::tuple(distance, -length, from, to); }

  std::u32string applied_to(std::u32string output) const {
    const std::u32string run = output.substr(from, length);
    output.erase(from, length);
    const size_t place = to > from + length ? to - length : to;
    return output.insert(std::min(place, output.size()), run);
  }
};

bool any_wrong(const std::vector<bool>& wrong, int first, int length) {
  return std::count(wrong.begin() + first, wrong.begin() + first + length, true) > 0;
}

// A run that the output has at `from`, and the reference at `match`, may move there if it is wrong
// in both places and is not already paired with that one.
bool is_worth_moving(const EditPath& path, int from, int match, int length) {
  const int partner = path.reached[match + 1] - 1;
  return any_wrong(path.wrong_in_output, from, length) &&
         any_wrong(path.wrong_in_reference, match, length) &&
         (partner < from || partner >= from + length);
}

// The shifts to try, or none if there are `most` or more: the search then gives up.
std::vector<Shift> shifts_to_try(std::u32string_view output, std::u32string_view reference,
                                 const EditPath& path, int most) {
  std::vector<Shift> shifts;
  for (int from = 0; from < std::ssize(output); ++from) {
    const int end = std::min<int>(reference.size(), from + kFarthestShift + 1);
    for (int match = std::max(0, from - kFarthestShift); match < end; ++match) {
      const std::u32string_view run = output.substr(from, kLongestRun);
      const auto common = std::ranges::mismatch(run, reference.substr(match)).in1 - run.begin();
      for (int length = 1; length <= common; ++length) {
        if (!is_worth_moving(path, from, match, length)) continue;
        for (int j = match; j <= match + length; ++j) {
          if (j > match && path.reached[j] == path.reached[j - 1]) continue;
          shifts.push_back({from, length, path.reached[j]});
        }
        if (std::ssize(shifts) >= most) return {};
      }
    }
  }
  return shifts;
}

}  // namespace

int edits_with_shifts(std::u32string output, std::u32string_view reference) {
  check_editable(output);
  check_editable(reference);
  EditBand band(static_cast<int>(output.size()), reference);
  int trials_left = kMostTrials;
  for (int shifts_made = 0;; ++shifts_made) {
    const int distance = band.distance(output);
    std::vector<Shift> shifts = shifts_to_try(output, reference, band.path(output), trials_left);
    trials_left -= static_cast<int>(shifts.size());
    for (Shift& shift : shifts) shift.distance = band.distance(shift.applied_to(output));
    const auto best = std::ranges::min_element(shifts, {}, &Shift::rank);
    if (best == shifts.end() || best->distance >= distance) return shifts_made + distance;
    output = best->applied_to(output);
  }
}

}  // namespace regard
