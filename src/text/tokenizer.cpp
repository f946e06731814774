#include "text/tokenizer.h"

#include "base/fail.h"
#include "text/subword_training.h"
#include "text/subwords.h"
#include "text/vocabulary.h"

namespace regard {

std::unique_ptr<Tokenizer> load_tokenizer(TokenKind kind, std::string_view bytes) {
  auto tokenizer =
      kind == TokenKind::subword ? parse_subwords(bytes) : parse_vocabulary(kind, bytes);
  if (!tokenizer) refuse("the model's tokeniser is damaged; use another copy of the model file");
  return tokenizer;
}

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
  for (Token token = kMarkCount; token < fresh->size(); ++token) {
    if (!old.find(fresh->piece(token))) saved += fresh->piece(token) + '\n';
  }
  return load_tokenizer(old.kind(), saved);
}

}  // namespace regard
