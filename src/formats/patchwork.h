#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "documents/document.h"
#include "formats/passage.h"

namespace regard {

// A file's text, with the places where translations go. All else comes back byte for byte. Each
// format only says what its passages are, and what to write in which place.
class Patchwork {
 public:
  class Writer;
  using Patch = std::function<std::string(const Writer&)>;

  // `text` is valid UTF-8.
  explicit Patchwork(std::string text);

  std::string_view text() const { return state_->text; }
  // That of its first line.
  std::string_view line_end() const { return line_end_; }
  // For a format that is made of lines.
  void expect_line_feeds();
  // For a piece's raw form that is not in the text.
  std::string_view keep(std::string raw) { return state_->kept.emplace_back(std::move(raw)); }

  // A parser says how far it has come, so that any refusal can name the line.
  void reach(std::string_view part) { reached_ = part.data() - text().data(); }
  int64_t line_reached() const;

  // The passage's number, or -1 if it has nothing to translate.
  int add(Passage passage);
  // `part` may lie inside that of another patch, which must then write it with Writer::text.
  void replace(std::string_view part, Patch patch);
  void replace(std::string_view part, const std::string& text) {
    replace(part, [text](const Writer& /*out*/) { return text; });
  }
  // Pieces that follow each other in the text. It uses them up.
  void translate_in_place(std::vector<Piece>& pieces, const Recoding& escape);

  void warn(std::string warning) { document_.warnings.push_back(std::move(warning)); }
  Document finish() &&;

 private:
  struct Replacement {
    std::string_view part;
    Patch patch;
  };
  struct State {
    std::string text;
    std::deque<std::string> kept;
    std::deque<std::pair<Passage, size_t>> passages;  // each with its first segment
    std::vector<Replacement> replacements;            // in the end, by place, the outer first
  };

  std::shared_ptr<State> state_;
  Document document_;
  std::string_view line_end_;
  size_t reached_ = 0, weight_ = 0;
};

// What a patch may know of the translations.
class Patchwork::Writer {
 public:
  // With the patches inside it, if it is a part of the text.
  std::string text(std::string_view part) const;
  bool is_changed(int passage) const;
  std::vector<Piece> pieces(int passage) const;
  // `escape` is for new text.
  std::string joined(std::span<const Piece> pieces, const Recoding& escape = nullptr) const;

 private:
  friend Patchwork;
  Writer(const State& state, std::span<const std::string> translations, size_t first)
      : state_(state), translations_(translations), first_(first) {}
  std::span<const std::string> translations_of(int passage) const;

  const State& state_;
  std::span<const std::string> translations_;
  size_t first_;  // replacement that is not being written already
};

}  // namespace regard
