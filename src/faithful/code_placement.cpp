#include <algorithm>

#include "base/text_map.h"
#include "base/unicode.h"
#include "faithful/characters.h"
#include "faithful/inline_codes.h"

namespace regard {
namespace {

struct SlotRange {
  int first = 0, end = 0;

  bool empty() const { return first >= end; }
  bool contains(int slot) const { return first <= slot && slot < end; }
  bool operator==(const SlotRange&) const = default;
};

// A text in slots.
class SlottedText {
 public:
  explicit SlottedText(std::string_view text) : text_(text), slots_(split_slots(text)) {}

  std::string_view text() const { return text_; }
  int size() const { return static_cast<int>(slots_.size()); }
  std::string_view operator[](int slot) const { return slots_[slot]; }
  size_t start_of(int slot) const {
    return slot < size() ? slots_[slot].data() - text_.data() : text_.size();
  }
  size_t end_of(int slot) const { return slot >= 0 ? start_of(slot) + slots_[slot].size() : 0; }
  bool is_mark(int slot) const {
    return first_character(slots_[slot]) == slots_[slot] && split_atoms(slots_[slot])[0].is_mark();
  }

  // Those that the bytes from `from` to `to` lie in or overlap.
  SlotRange slots_between(size_t from, size_t to) const {
    const auto count = [&](const auto& holds) {
      return static_cast<int>(std::ranges::partition_point(slots_, holds) - slots_.begin());
    };
    return {count([&](std::string_view slot) { return slot.end() <= text_.begin() + from; }),
            count([&](std::string_view slot) { return slot.begin() < text_.begin() + to; })};
  }

  // The slot of each text that occurs once, and -1 for the others.
  TextMap<int> singles() const {
    TextMap<int> places;
    for (int slot = 0; slot < size(); ++slot) {
      const auto [place, is_new] = places.emplace(slots_[slot], slot);
      if (!is_new) place->second = -1;
    }
    return places;
  }

 private:
  std::string_view text_;
  std::vector<std::string_view> slots_;
};

// An element, or a code that stands alone. The first is the whole segment.
struct CodeNode {
  const StrippedText::Place *opening = nullptr, *closing = nullptr;
  std::vector<int> children;
  SlotRange source, target;
  size_t from = 0, to = 0;  // in the translation
  bool is_spaced = false;
};

class CodePlacer {
 public:
  CodePlacer(const StrippedText& source, std::string_view translation,
             std::span<const AttentionRow> attention)
      : source_(source.text), target_(translation), owners_(target_.size()) {
    read_attention(attention);
    link_copies();
    find_reaches();
    nodes_.push_back(
        {.source = {0, source_.size()}, .target = {0, target_.size()}, .to = translation.size()});
    std::vector<int> open{0};
    for (const StrippedText::Place& place : source.codes) {
      if (place.code.kind == InlineCode::Kind::closing) {
        if (open.size() == 1) continue;
        CodeNode& node = nodes_[open.back()];
        node.closing = &place;
        if (node.opening->at < place.at)
          node.source = source_.slots_between(node.opening->at, place.at);
        open.pop_back();
        continue;
      }
      const int index = static_cast<int>(nodes_.size());
      nodes_[open.back()].children.push_back(index);
      nodes_.push_back({.opening = &place});
      if (place.code.kind == InlineCode::Kind::opening) open.push_back(index);
    }
  }

  std::string run() && {
    // A parent comes before its children.
    for (int parent = 0; parent < std::ssize(nodes_); ++parent) place_children(parent);
    write(nodes_.front());
    return std::move(written_);
  }

 private:
  void read_attention(std::span<const AttentionRow> attention) {
    constexpr double kSureWeight = 0.45;
    links_.assign(target_.size(), -1);
    rows_.assign(attention.begin(), attention.end());
    rows_.resize(target_.size());
    for (int t = 0; t < target_.size() && source_.size() > 0; ++t) {
      if (attention.empty())
        link(t, static_cast<int>(int64_t{t} * source_.size() / target_.size()));
      AttentionRow& row = rows_[t];
      row.weights.resize(
          std::clamp<ptrdiff_t>(source_.size() - row.start, 0, std::ssize(row.weights)));
      const auto best = std::ranges::max_element(row.weights);
      if (best != row.weights.end() && *best >= kSureWeight)
        links_[t] = row.start + static_cast<int>(best - row.weights.begin());
    }
  }

  void link(int t, int s) {
    links_[t] = s;
    rows_[t] = {.start = s, .weights = {1}};
  }

  // A name, a number or a code is its own best link.
  void link_copies() {
    const TextMap<int> sources = source_.singles();
    for (const auto& [text, t] : target_.singles()) {
      const auto same = sources.find(text);
      const bool is_telling = text.size() > 3 || case_of_word(text) != WordCase::lower;
      if (t >= 0 && same != sources.end() && same->second >= 0 && is_telling) link(t, same->second);
    }
    // The attention to a span of several slots is too thin on each to link it.
    for (const int step : {1, -1}) {
      for (int t = step > 0 ? 1 : target_.size() - 2; t >= 0 && t < target_.size(); t += step) {
        const int s = links_[t - step] + step;
        const bool goes_on =
            links_[t - step] >= 0 && s >= 0 && s < source_.size() && source_[s] == target_[t];
        if (goes_on && (links_[t] < 0 || source_[s - step] == target_[t - step])) link(t, s);
      }
    }
  }

  void find_reaches() {
    constexpr double kFaintWeight = 0.05;
    reach_.assign(source_.size(), {target_.size(), 0});
    faint_reach_ = reach_;
    for (int t = 0; t < target_.size(); ++t) {
      for (int s = rows_[t].start; const double weight : rows_[t].weights) {
        if (weight >= kFaintWeight) faint_reach_[s] = {std::min(faint_reach_[s].first, t), t + 1};
        ++s;
      }
      if (links_[t] >= 0) reach_[links_[t]] = {std::min(reach_[links_[t]].first, t), t + 1};
    }
  }

  // What a target slot adds to an element, by its attention to the element's `source`. The share
  // that it needs was chosen on the Hansards' trial sentences, and holds on Multi30k.
  double gain_of(int t, SlotRange source) const {
    constexpr double kLeastShare = 0.3, kMark = 0.5;
    double inside = 0;
    for (int s = rows_[t].start; const double weight : rows_[t].weights)
      inside += source.contains(s++) ? weight : 0;
    return (inside - kLeastShare) * (target_.is_mark(t) ? kMark : 1);
  }

  // The free run of the parent's slots that gains the most.
  std::pair<SlotRange, double> best_run(SlotRange source, int parent) const {
    SlotRange window{target_.size(), 0};
    for (int s = source.first; s < source.end; ++s)
      window = {std::min(window.first, faint_reach_[s].first),
                std::max(window.end, faint_reach_[s].end)};
    std::pair<SlotRange, double> best;
    double sum = 0;
    for (int t = window.first, first = t; t < window.end; ++t) {
      sum += gain_of(t, source);
      if (owners_[t] != parent || sum <= 0) {
        sum = 0;
        first = t + 1;
      } else if (sum > best.second) {
        best = {{first, t + 1}, sum};
      }
    }
    return best;
  }

  // The target slot before which source slot `s` would be, by the links of its neighbours.
  int estimate(int s, const CodeNode& parent) const {
    constexpr int kFarthest = 8;
    const auto clamped = [&](int t) {
      return std::clamp(t, parent.target.first, parent.target.end);
    };
    if (s <= parent.source.first || s >= parent.source.end)
      return s <= parent.source.first ? parent.target.first : parent.target.end;
    for (int step = 0; step < kFarthest; ++step) {
      if (s + step < source_.size() && !reach_[s + step].empty())
        return clamped(reach_[s + step].first - step);
      if (s - step > 0 && !reach_[s - step - 1].empty())
        return clamped(reach_[s - step - 1].end + step);
    }
    return clamped(static_cast<int>(int64_t{s} * target_.size() / source_.size()));
  }

  // A link with no words in it could not be followed, so any near word is better than none.
  SlotRange nearest_word(int t, int parent) const {
    for (const int step : {0, -1, 1, -2, 2}) {
      const int near = t + step;
      if (nodes_[parent].target.contains(near) && owners_[near] == parent && !target_.is_mark(near))
        return {near, near + 1};
    }
    return {t, t};
  }

  // The translation's byte for one of the source that is inside a slot which came through as it is.
  std::optional<size_t> same_place(size_t at, int s) const {
    if (reach_[s].empty() || target_[reach_[s].first] != source_[s]) return std::nullopt;
    return target_.start_of(reach_[s].first) +
           std::clamp(at, source_.start_of(s), source_.end_of(s)) - source_.start_of(s);
  }

  void place_element(int index, int parent) {
    CodeNode& node = nodes_[index];
    const int s = node.source.first;
    const bool is_part = node.source.end == s + 1 && (node.opening->at > source_.start_of(s) ||
                                                      node.closing->at < source_.end_of(s));
    if (const auto from = is_part ? same_place(node.opening->at, s) : std::nullopt) {
      node.from = *from;
      node.to = same_place(node.closing->at, s).value_or(*from);
      node.target = {reach_[s].first, reach_[s].first + 1};
      return;
    }
    const bool is_all = node.source == nodes_[parent].source && nodes_[parent].children.size() == 1;
    node.target = is_all ? nodes_[parent].target : best_run(node.source, parent).first;
    if (node.target.empty()) node.target = nearest_word(estimate(s, nodes_[parent]), parent);
    std::fill(owners_.begin() + node.target.first, owners_.begin() + node.target.end, index);
    node.from = target_.start_of(node.target.first);
    node.to = node.target.empty() ? node.from : target_.end_of(node.target.end - 1);
  }

  // Lines keep their shares of the text, and break where it has a space.
  size_t place_of_break(size_t at) const {
    const auto share = static_cast<size_t>(static_cast<double>(at) /
                                           static_cast<double>(source_.text().size() + 1) *
                                           static_cast<double>(target_.text().size() + 1));
    const int near = target_.slots_between(share, share).first;
    for (const int step : {0, 1, -1, 2, -2, 3, -3}) {
      const int t = near + step;
      if (t > 0 && t < target_.size() &&
          (target_.end_of(t - 1) < target_.start_of(t) ||
           (starts_wide(target_[t]) && !target_.is_mark(t))))
        return target_.start_of(t);
    }
    return target_.start_of(near);
  }

  // A mark goes with the word that it touches.
  size_t place_of_mark(CodeNode& node, const CodeNode& parent) const {
    const size_t at = node.opening->at;
    if (node.opening->code.kind == InlineCode::Kind::line_break) return place_of_break(at);
    const SlotRange around = source_.slots_between(at, at);
    const int before = around.end - 1;
    const auto inside = around.empty() ? std::nullopt : same_place(at, before);
    if (inside) return *inside;
    if (before >= 0 && source_.end_of(before) >= at) {
      const bool is_linked = !reach_[before].empty() && before + 1 < source_.size();
      return target_.end_of((is_linked ? reach_[before].end : estimate(before + 1, parent)) - 1);
    }
    node.is_spaced =
        node.opening->is_spaced || (node.closing != nullptr && node.closing->is_spaced);
    return target_.start_of(estimate(around.first, parent));
  }

  void place_children(int parent) {
    std::vector<int>& children = nodes_[parent].children;
    // The surest choose first.
    std::vector<std::pair<double, int>> elements;
    for (const int child : children) {
      if (!nodes_[child].source.empty())
        elements.emplace_back(-best_run(nodes_[child].source, parent).second, child);
    }
    std::ranges::sort(elements);
    for (const auto& element : elements) place_element(element.second, parent);
    // Marks keep their order, since two may begin and end something.
    for (size_t last = 0; const int child : children) {
      CodeNode& node = nodes_[child];
      if (node.source.empty())
        node.from = node.to = last = std::max(last, place_of_mark(node, nodes_[parent]));
    }
    std::ranges::stable_sort(
        children, {}, [&](int child) { return std::pair(nodes_[child].from, nodes_[child].to); });
    for (size_t end = nodes_[parent].from; const int child : children) {
      CodeNode& node = nodes_[child];
      node.from = std::clamp(node.from, end, nodes_[parent].to);
      node.to = end = std::clamp(node.to, node.from, nodes_[parent].to);
    }
  }

  void write(const CodeNode& node) {
    const std::string_view text = target_.text();
    const bool is_word =
        node.opening != nullptr && node.opening->code.kind == InlineCode::Kind::word;
    const bool is_last = node.from == text.size() || text[node.from] == ' ';
    if ((node.is_spaced || is_word) && is_last && !written_.empty() && !written_.ends_with(' '))
      written_ += ' ';
    if (node.opening != nullptr) written_ += node.opening->code.text();
    size_t end = node.from;
    for (const int child : node.children) {
      written_ += text.substr(end, nodes_[child].from - end);
      write(nodes_[child]);
      end = nodes_[child].to;
    }
    written_ += text.substr(end, node.to - end);
    if (node.closing != nullptr) written_ += node.closing->code.text();
    if (node.is_spaced && !is_last) written_ += ' ';
  }

  SlottedText source_, target_;
  std::vector<AttentionRow> rows_;
  std::vector<int> links_;              // for each target slot, a source slot or -1
  std::vector<SlotRange> reach_;        // for each source slot, from its first link to its last
  std::vector<SlotRange> faint_reach_;  // the same for any attention to speak of
  std::vector<int> owners_;  // for each target slot, the innermost node that has taken it
  std::vector<CodeNode> nodes_;
  std::string written_;
};

}  // namespace

std::string place_codes(const StrippedText& source, std::string_view translation,
                        std::span<const AttentionRow> attention) {
  if (source.codes.empty()) return std::string(translation);
  return CodePlacer(source, translation, attention).run();
}

}  // namespace regard
