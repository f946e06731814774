#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "faithful/inline_codes.h"

namespace regard {

// Of elements, lists and the like, in any format.
constexpr size_t kDeepestNesting = 1000;

// A part of a paragraph, as its format's parser found it.
struct Piece {
  enum class Kind {
    text,
    space,
    opening,
    closing,     // of the last opening that has its name
    word,        // is not translated, but has a place in the sentence, as code has
    mark,        // has none, like a comment or a footnote's number
    line_break,  // may be inside a sentence
    boundary,    // is never inside one
  };

  Kind kind = Kind::boundary;
  std::string_view raw;    // as the file has it, and empty for new text
  std::string text;        // what a text says, or the code that a translator's tool has wrapped
  std::string name;        // of an element
  std::string_view moved;  // its raw form in a translation, if that is another
  bool is_link = false;
};

// Whether a file's line breaks and runs of spaces are seen by its readers.
enum class Spacing { collapsed, kept };

// Turns a format's raw text into what it says, and back.
using Recoding = std::function<std::string(std::string_view)>;

// Refuses a paragraph of very many.
void add_piece(std::vector<Piece>& pieces, Piece piece);
void add_text(std::vector<Piece>& pieces, std::string_view raw, Spacing spacing,
              const Recoding& decode = nullptr);
// Makes one of the pieces from `first` on, which follow each other in their file.
void merge_pieces(std::vector<Piece>& pieces, size_t first, Piece::Kind kind);

bool has_letters(std::string_view text);

// A run of pieces, cut into the segments that are worth translating.
class Passage {
 public:
  // A program's message may mark a key for the keyboard, as "E&xit" and "_Open" do.
  enum class Use { prose, message };

  explicit Passage(std::vector<Piece> pieces, Use use = Use::prose);

  const std::vector<std::string>& segments() const { return texts_; }
  // Its one segment with its key marked, if it has such a mark.
  const std::string& label() const { return label_; }
  // Roughly, in memory.
  size_t bytes() const { return 2 * (sizeof(Passage) + pieces_.size() * sizeof(Piece)); }
  // What a code of a segment stands for.
  const Piece& piece_of(size_t segment, InlineCode code) const;
  // Its pieces, given a translation of each segment. One that is its own source keeps its pieces.
  std::vector<Piece> arrange(std::span<const std::string> translations) const;

 private:
  struct Segment {
    size_t first = 0, end = 0;
    std::vector<std::pair<Piece, Piece>> codes;  // by number, from 1, with any closing
  };

  void pair_elements();
  void decide_line_breaks();
  void add_segments(size_t first, size_t end);
  void add_segment(size_t first, size_t end);

  std::vector<Piece> pieces_;
  std::vector<size_t> partners_;
  std::vector<Segment> segments_;
  std::vector<std::string> texts_;
  std::string label_;
};

// A program's message, which must outlive it.
Passage read_message(std::string_view text);

}  // namespace regard
