#include "models/network.h"

#include <array>

#include "models/architectures.h"

namespace regard {

Var previous_words(Context& cx, const Embedding& E, const TargetSteps& target) {
  const int opening = target.opening_rows();
  const Var later = E(cx, target.tokens.slice_rows(opening, target.tokens.rows - opening));
  return opening == 0 ? later : stack(cx, std::array{zeros(cx, opening, later.cols()), later});
}

std::unique_ptr<Network> make_network(const NetworkSettings& settings, VocabularySizes sizes) {
  settings.check();
  if (settings.architecture == Architecture::xu) return make_xu(settings, sizes);
  return settings.architecture == Architecture::luong ? make_luong(settings, sizes)
                                                      : make_bahdanau(settings, sizes);
}

}  // namespace regard
