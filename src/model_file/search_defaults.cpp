#include "model_file/search_defaults.h"

namespace regard {

void SearchDefaults::declare(SettingList& list) {
  list.group("Search (a model stores its own defaults for these)");
  list.add("beam-size", beam_size, {1, 1000}, "Hypotheses kept for each sentence; 1 is greedy")
      .over_http();
  list.add("length-penalty", length_penalty, {0, 10},
           "Rank by log-probability divided by length to this power")
      .from_data()
      .over_http();
  list.add("max-input-length", max_input_length, {1, kMostTokens},
           "Tokens of a line that are read; a longer line is cut, with a warning");
  list.add("min-length-ratio", min_length_ratio, {0, 1000},
           "Fewest output tokens for each input token")
      .from_data();
  list.add("min-length-margin", min_length_margin, {0, kMostTokens},
           "Output tokens allowed short of that ratio");
  list.add("max-length-ratio", max_length_ratio, {0, 1000},
           "Most output tokens for each input token");
  list.add("max-length-margin", max_length_margin, {0, kMostTokens},
           "Output tokens allowed beyond that ratio");
  list.add("shortlist", shortlist,
           "Score only the tokens that each sentence is likely to need, which is faster");
  list.add("look", look, {"expectation", "argmax", "sample"},
           "What hard attention takes: the weighted sum, the likeliest place, or a drawn one");
}

}  // namespace regard
