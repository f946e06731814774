#include "tokenize/tokenizer.h"

#include "base/fail.h"
#include "tokenize/subwords.h"
#include "tokenize/vocabulary.h"

namespace regard {

std::unique_ptr<Tokenizer> load_tokenizer(TokenKind kind, std::string_view bytes) {
  auto tokenizer =
      kind == TokenKind::subword ? parse_subwords(bytes) : parse_vocabulary(kind, bytes);
  if (!tokenizer) refuse("the model's tokeniser is damaged; use another copy of the model file");
  return tokenizer;
}

}  // namespace regard
