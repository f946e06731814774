#include "data/tokenizers/tokenizer_learning.h"

#include "base/fail.h"
#include "tokenize/vocabulary.h"

namespace regard {

LearntTokenizer learn_tokenizer(const TokenizerPlan& plan, const ForEachLine& for_each_line) {
  if (!plan.existing_model.empty()) return adopt_subwords(plan.existing_model, for_each_line);
  if (plan.vocabulary_size < 0) {
    refuse("--vocabulary-size is {}; it cannot be negative", plan.vocabulary_size);
  }
  if (plan.kind == TokenKind::subword) return learn_subwords(plan.vocabulary_size, for_each_line);
  return {learn_vocabulary(plan, for_each_line), {}};
}

std::unique_ptr<Tokenizer> grow_tokenizer(const Tokenizer& old, const TokenizerPlan& plan,
                                          const ForEachLine& for_each_line) {
  if (old.kind() == TokenKind::subword)
    return grow_subwords(old, plan.vocabulary_size, for_each_line);
  const std::unique_ptr<Tokenizer> fresh = learn_vocabulary(plan, for_each_line);
  std::string saved = old.save();
  for (Token token = kSpecialTokens; token < fresh->size(); ++token) {
    if (!old.find(fresh->piece(token))) saved += fresh->piece(token) + '\n';
  }
  return load_tokenizer(old.kind(), saved);
}

}  // namespace regard
