#pragma once

#include <span>
#include <vector>

#include "tokenize/tokenizer.h"

namespace regard {

// What one sentence's outputs must obey.
struct Constraints {
  // A token that must be written once. The other fields are indices of such, or -1.
  struct Required {
    Token token = kEos;
    int after = -1;  // it may not come before that one
    bool is_tag = false;
    int parent = -1;   // of a tag: it must stand directly inside the element that this opens
    int partner = -1;  // of a tag: the other end of its element
  };
  struct Arc {
    Token token = kEos;
    int next = 0;
  };

  std::vector<Required> required;
  // An automaton for the output's start: each state's arcs. Beyond the last state, it is free.
  std::vector<std::vector<Arc>> prefix;
  // If not 0, no run of this many tokens or more may follow itself, and no long one come again.
  int shortest_banned_repeat = 0;
  std::span<const Token> alike;  // for each token, the first that reads the same. It may be empty
  std::vector<Token> banned;     // sorted

  bool empty() const {
    return required.empty() && prefix.empty() && shortest_banned_repeat == 0 && banned.empty();
  }
};

// How far a hypothesis has come with its constraints, which must outlive it.
class Fulfilment {
 public:
  explicit Fulfilment(const Constraints& constraints)
      : constraints_(&constraints), is_written_(constraints.required.size()) {}

  void write(Token token);

  // Null once the prefix is written.
  const std::vector<Constraints::Arc>* arcs() const;
  int owed() const { return static_cast<int>(is_written_.size()) - written_; }
  // The required tokens that may come next. There is one as long as any is owed.
  std::vector<Token> due() const;
  // Whether a token that is not required may come next.
  bool allows(Token token) const;

 private:
  int index_of(Token token) const;
  Token first_alike(Token token) const {
    return token < std::ssize(constraints_->alike) ? constraints_->alike[token] : token;
  }

  const Constraints* constraints_;
  std::vector<bool> is_written_;
  int written_ = 0;
  int open_ = -1;  // the opening tag of the innermost element
  size_t state_ = 0;
  std::vector<Token> tokens_;  // if repeats are banned
};

}  // namespace regard
