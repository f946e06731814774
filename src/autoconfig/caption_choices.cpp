#include <algorithm>
#include <cmath>

#include "autoconfig/choices.h"
#include "base/fail.h"
#include "base/unicode.h"
#include "base/wording.h"
#include "data/hold_out.h"

namespace regard {
namespace {

// As Chinese and Thai do.
bool lacks_spaces(std::string_view caption) {
  constexpr size_t kLongestUsualWord = 14;
  return starts_wide(caption) ||
         split_letters(caption).size() > kLongestUsualWord * split_words(caption).size();
}

}  // namespace

// The preset has the rest.
std::vector<std::string> choose_caption_settings(TrainSpec& spec, const AutoConfigInput& input) {
  Rules rules(spec);
  const TrainSettings& s = *spec;
  const size_t captions = input.train.size();
  size_t unspaced = 0;
  for (size_t i = 0; i < captions; ++i) unspaced += lacks_spaces(input.train.target(i)) ? 1 : 0;
  if (!rules.stated(s.text.target_tokens)) {
    const bool has_words = 2 * unspaced < captions;
    rules.choose(s.text.target_tokens, has_words ? TokenKind::word : TokenKind::character);
    if (!has_words) rules.choose(s.hyper.valid_tokenize, MetricTokenizer::character);
    rules.because(has_words ? "as in the paper" : "the captions have no spaces");
  }

  const std::string amount = "for " + counted(captions, "caption");
  const int scale = captions < 2000 ? 1 : captions < 20'000 ? 2 : 4;
  rules.choose(s.data.min_count, scale).because(amount);
  rules.choose(s.hyper.batch_size, 16 * scale).because(amount);
  const auto steps = static_cast<int>(divide_up<size_t>(captions, s.hyper.batch_size));
  if (!rules.stated(s.limits.max_steps)) {
    rules.choose(s.limits.epochs, std::clamp<int>(std::lround(2000.0 / steps), 8, 60))
        .because(amount);
  }
  rules.choose(s.hyper.warmup_steps, std::min(100, 3 * steps)).because(amount);
  if (input.valid == nullptr) {
    const bool has_enough = count_sources(input.train) >= 100;
    rules.choose(s.data.hold_out,
                 has_enough ? static_cast<int>(std::min<size_t>((captions + 10) / 20, 2500)) : 0);
    rules.because(has_enough ? "to validate on, since there is no --valid"
                             : "there are too few pictures to spare any");
  }
  return rules.lines();
}

}  // namespace regard
