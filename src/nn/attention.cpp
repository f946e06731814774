#include "nn/attention.h"

namespace regard {

Attention::Attention(const Scope& scope, const ScoreShape& score, const Window& window)
    : score_(make_score(scope, score)), window_(window) {
  if (window.kind == WindowKind::predicted) {
    const int n = score.query_size;
    predictor_ = {Linear(scope / "position_hidden", n, n, Bias::no),
                  Linear(scope / "position", n, 1, Bias::no)};
  }
}

Attended Attention::operator()(Context& cx, Var h, const Memory& source, Tensor sentences,
                               int position) const {
  // Luong et al. (2015), eq. 9: p_t = S * sig(u), where u = v_p . tanh(W_p h_t).
  const Var u = predictor_ ? predictor_->v_p(cx, tanh(cx, predictor_->W_p.sum(cx, h))) : Var{};
  return attend(cx,
                {.comparison = score_->comparison(),
                 .window = window_,
                 .target_position = position,
                 .query = score_->query(cx, h),
                 .keys = source.keys,
                 .values = source.states,
                 .u = u,
                 .spans = source.spans,
                 .sentences = sentences.slice_rows(0, h.rows())},
                score_->vector(), source.longest);
}

AttentionWeights Attention::weights(Context& cx, Var h, Memory source, Tensor sentences) const {
  assert(window_.kind == WindowKind::global);
  source.states = source.states.slice_cols(0, 0);
  return (*this)(cx, h, source, sentences, 0).where;
}

}  // namespace regard
