#include "search/constraints.h"

#include <algorithm>

namespace regard {

int Fulfilment::index_of(Token token) const {
  const auto& required = constraints_->required;
  const auto found = std::ranges::find(required, token, &Constraints::Required::token);
  return found != required.end() ? static_cast<int>(found - required.begin()) : -1;
}

void Fulfilment::write(Token token) {
  if (const auto* from = arcs())
    state_ = std::ranges::find(*from, token, &Constraints::Arc::token)->next;
  if (constraints_->shortest_banned_repeat > 0) tokens_.push_back(first_alike(token));
  const int index = index_of(token);
  if (index < 0 || is_written_[index]) return;
  is_written_[index] = true;
  ++written_;
  const Constraints::Required& written = constraints_->required[index];
  if (written.partner >= 0) open_ = written.partner > index ? index : written.parent;
}

const std::vector<Constraints::Arc>* Fulfilment::arcs() const {
  return state_ < constraints_->prefix.size() ? &constraints_->prefix[state_] : nullptr;
}

std::vector<Token> Fulfilment::due() const {
  const auto& required = constraints_->required;
  std::vector<Token> tokens, all;
  bool holds_more = false;  // the open element, whose tags all come before its end
  for (int i = 0; i < std::ssize(required); ++i) {
    if (is_written_[i]) continue;
    const Constraints::Required& item = required[i];
    all.push_back(item.token);
    const bool closes = item.partner >= 0 && item.partner < i;
    const bool is_in_place = closes ? item.partner == open_ && !holds_more : item.parent == open_;
    holds_more = holds_more || (item.is_tag && !closes && is_in_place);
    if ((item.after < 0 || is_written_[item.after]) && (!item.is_tag || is_in_place))
      tokens.push_back(item.token);
  }
  // A user's prefix may have broken the order.
  return tokens.empty() ? all : tokens;
}

bool Fulfilment::allows(Token token) const {
  constexpr int kLongestRepeat = 60;
  if (index_of(token) >= 0 || std::ranges::binary_search(constraints_->banned, token)) return false;
  const int length = static_cast<int>(tokens_.size());
  token = first_alike(token);
  // All of a long run but its last token.
  const int run =
      5 * constraints_->shortest_banned_repeat * constraints_->shortest_banned_repeat - 1;
  for (int end = run; run > 0 && end < length; ++end) {
    if (tokens_[end] == token &&
        std::equal(tokens_.end() - run, tokens_.end(), tokens_.begin() + (end - run)))
      return false;
  }
  for (int period = std::max(1, constraints_->shortest_banned_repeat);
       period <= kLongestRepeat && 2 * period <= length + 1; ++period) {
    const auto second = tokens_.end() - (period - 1);
    if (second[-1] == token && std::equal(second, tokens_.end(), second - period)) return false;
  }
  return true;
}

}  // namespace regard
