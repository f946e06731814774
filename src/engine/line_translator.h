#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/line.h"

namespace regard {

// Answers lines as users write them. It looks in the memories, masks and splits what is left, has a
// Translator search, and checks what comes back. A line that fails a check gets a stricter search.
class LineTranslator {
 public:
  // Refuses settings that these models cannot serve.
  LineTranslator(Backend& backend, const std::vector<const ModelFile*>& models,
                 const SearchSettings& settings);
  LineTranslator(const LineTranslator&) = delete;
  LineTranslator& operator=(const LineTranslator&) = delete;

  std::vector<Translation> operator()(std::span<const Input> inputs);

  // The answer of a memory that has the whole line.
  std::optional<Translation> recall(const Input& input) const;
  // Whether it sees to it that a line's spans come through.
  bool protects_spans() const { return masker_ && options_.protects && model_.masker; }
  const Translator& translator() const { return translator_; }

 private:
  std::vector<Translation> answer(std::span<const Input> inputs);
  std::string_view without_stray_margins(std::string_view text) const;
  const SearchSettings& settings() const { return translator_.settings(); }
  bool is_ordinary(const Input& input) const;
  Line plan(const Input& input, bool is_strict) const;
  Line plan_words(const Input& input) const;
  void restore_capitals(Line& line) const;
  std::vector<std::string_view> look_up(const TranslationMemory& memory, const Input& input) const;
  // Of the first memory that has any.
  std::vector<std::string_view> known_answers(const Input& input) const;
  bool knows(const Input& input) const { return !known_answers(input).empty(); }
  std::vector<Line> translate(std::span<const Input> inputs, bool is_strict);
  Checks check_remembered(std::string_view source, std::string_view output) const;
  void recall_parts(Line& line) const;
  void align_remembered(std::span<Line> lines) const;
  void check(Line& line) const;
  Translation finish(Line& line) const;

  Backend& backend_;
  const ModelFile& model_;  // the first
  std::optional<Masker> masker_;
  MaskOptions options_;
  Translator translator_;
};

}  // namespace regard
