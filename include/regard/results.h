#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "regard/export.h"

// What a model answers. All text is UTF-8, and positions count from 0.
namespace regard {

// The weights of one target token, over the source positions from `start` on. All others are 0.
struct AttentionRow {
  int start = 0;
  std::vector<double> weights;
  std::optional<double> place;  // of a predicted window's centre, as a share of the source: p_t / S
};

// Between a word of the source and one of the target.
struct Link {
  int source = 0;
  int target = 0;

  friend auto operator<=>(const Link&, const Link&) = default;
};

// In rising order, each once.
using Links = std::vector<Link>;

enum class OutputOrigin {
  model,
  memory,  // it has no attention
};

struct Hypothesis {
  std::string text;
  double score = 0;                 // what ranks it: the log-probability, with the length penalty
  double log_probability = 0;       // natural, with EOS
  std::vector<std::string> tokens;  // without EOS
  // With "attention-weights": a row for each token, and a last one for EOS.
  std::vector<AttentionRow> attention;
  std::optional<Links> alignment;  // with "alignments"
  double confidence = 1;           // from 0 to 1
  OutputOrigin origin = OutputOrigin::model;
};

enum class AttentionExtent {
  none,    // the attention was not asked for
  source,  // it is global
  window,  // it is local
};

struct AttentionFigure;

// For one line or picture.
struct Result {
  std::string source;  // the line, or the picture's name
  // From 1 to "n-best", best first. A blank line gets one, which is empty.
  std::vector<Hypothesis> hypotheses;
  std::vector<std::string> warnings;  // such as that the line was cut, or has unseen symbols

  // These come with "attention-weights".
  AttentionExtent attention_extent = AttentionExtent::none;
  std::vector<std::string> source_tokens;         // the positions: text, then tags, then any EOS
  int grid_columns = 0;                           // of a picture, whose positions go row after row
  std::shared_ptr<const AttentionFigure> figure;  // for to_svg()

  // What looks wrong with the best output: "lost", "added", "repeat", "short", "long", "unknown",
  // "invented" or "cut".
  std::vector<std::string> checks;
};

struct PairScore {
  std::optional<double> value;  // none if the source is blank, or the target too long
  std::vector<std::string> warnings;
};

struct Alignment {
  Links links;
  std::vector<AttentionRow> attention;  // a row for each word of the target, over the source's
  std::optional<std::vector<AttentionRow>> reverse_attention;  // if there is a reverse model
  std::vector<std::string> warnings;
};

// The line that `--format jsonl` prints, without its line feed.
REGARD_API std::string to_json(const Result& result);
REGARD_API std::string to_json(const Alignment& alignment);

// Such as "0-0 1-2 2-1".
REGARD_API std::string to_pharaoh(const Links& links);

// The best hypothesis's attention as a heat map, as `--attention-svg` draws it. Empty if the result
// has no attention, or is a picture's.
REGARD_API std::string to_svg(const Result& result);

}  // namespace regard
