#include "align/hmm/bitext.h"

#include "base/random.h"

namespace regard {
namespace {

// A pair is its two lengths and then its two sides.
void append_pair(std::vector<int32_t>& numbers, const BySide<std::span<const int32_t>>& sides) {
  for (const auto side : sides) numbers.push_back(static_cast<int32_t>(side.size()));
  for (const auto side : sides) numbers.insert(numbers.end(), side.begin(), side.end());
}

// Takes the first pair off `numbers`.
Bitext::Pair take_pair(std::span<const int32_t>& numbers, int64_t index) {
  const size_t source = numbers[0], target = numbers[1];
  const Bitext::Pair pair{index, {numbers.subspan(2, source), numbers.subspan(2 + source, target)}};
  numbers = numbers.subspan(2 + source + target);
  return pair;
}

// Copies of pairs, which may come from several segments.
class PairBatch {
 public:
  explicit PairBatch(const Bitext::BatchVisitor& visit) : visit_(&visit) {}

  void add(const Bitext::Pair& pair) {
    constexpr int64_t kCells = 1 << 21;
    constexpr size_t kPairs = 1 << 14;
    append_pair(numbers_, pair.spellings);
    pairs_.push_back({pair.index});
    cells_ += pair.cells();
    if (cells_ >= kCells || pairs_.size() == kPairs) flush();
  }

  void flush() {
    std::span<const int32_t> rest = numbers_;
    for (Bitext::Pair& pair : pairs_) pair = take_pair(rest, pair.index);
    if (!pairs_.empty()) (*visit_)(pairs_);
    numbers_.clear();
    pairs_.clear();
    cells_ = 0;
  }

 private:
  const Bitext::BatchVisitor* visit_;
  std::vector<int32_t> numbers_;
  std::vector<Bitext::Pair> pairs_;
  int64_t cells_ = 0;
};

}  // namespace

int32_t Bitext::number_of(std::string_view spelling) {
  const int32_t number = index_.add(spelling);
  for (std::vector<int64_t>& of_side : frequencies_) of_side.resize(index_.words());
  return number;
}

void Bitext::add(std::span<const int32_t> source, std::span<const int32_t> target) {
  if (source.empty() || target.empty()) source = target = {};
  append_pair(last_segment_, {source, target});
  for (const int32_t spelling : source) ++frequencies_[kSourceSide][index_.word_of(spelling)];
  for (const int32_t spelling : target) ++frequencies_[kTargetSide][index_.word_of(spelling)];
  ++size_;
  cells_ += std::ssize(source) * std::ssize(target);
  if (last_segment_.size() < segment_size_) return;
  if (!disk_) disk_.emplace();
  disk_->append(std::as_bytes(std::span(last_segment_)));
  sizes_on_disk_.push_back(last_segment_.size());
  last_segment_.clear();
}

void Bitext::for_each_batch(int64_t thinning, const BatchVisitor& visit) const {
  PairBatch batch(visit);
  int64_t index = 0;
  const auto go_over = [&](std::span<const int32_t> numbers) {
    while (!numbers.empty()) {
      const Pair pair = take_pair(numbers, index++);
      if (scramble(pair.index) % thinning == 0) batch.add(pair);
    }
  };
  std::vector<int32_t> segment;
  for (size_t offset = 0; const size_t size : sizes_on_disk_) {
    segment.resize(size);
    disk_->read(offset, std::as_writable_bytes(std::span(segment)));  // NOLINT(*-optional-access)
    offset += size * sizeof(int32_t);
    go_over(segment);
  }
  go_over(last_segment_);
  batch.flush();
}

}  // namespace regard
