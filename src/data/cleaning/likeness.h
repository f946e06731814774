#pragma once

#include <span>
#include <vector>

#include "data/cleaning/evidence.h"

namespace regard {

// Which of a corpus's `pairs` are too like some that were `spoilt` on purpose, all in one way. No
// pair has a label: the share of bad ones is estimated, so a clean corpus loses few, and so does
// one that is too small to tell anything by.
std::vector<bool> find_alike(std::span<const Evidence> spoilt, std::span<const Evidence> pairs);

// Tells which of several groups a pair is most like, by their means and the spread within them.
class NearestGroup {
 public:
  explicit NearestGroup(std::span<const std::vector<Evidence>> groups);

  size_t of(const Evidence& pair) const;

 private:
  std::vector<Evidence> means_;
  Evidence squares_{};  // of the distances from those, summed
};

}  // namespace regard
