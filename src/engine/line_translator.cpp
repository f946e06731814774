#include "engine/line_translator.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "base/text_parts.h"
#include "engine/pair_aligner.h"
#include "faithful/accelerators.h"

namespace regard {
namespace {

// A model that was not trained with stand-ins takes them for unknown characters, which it can copy.
std::optional<Masker> masker_for(std::span<const ModelFile* const> models,
                                 const SearchSettings& settings) {
  const ModelFile& first = *models.front();
  const bool is_asked = settings.glossary || !settings.protect.empty();
  if (is_asked && (!can_point_together(models) || !first.text.can_have_stand_ins())) {
    refuse(
        "--{} needs {} that can point at a span of its source; train with --stand-ins, as a model "
        "of sentences is by default",
        settings.glossary ? "glossary" : "protect", models.size() > 1 ? "an ensemble" : "a model");
  }
  const auto has_masker = [](const ModelFile* model) { return model->masker != nullptr; };
  if (std::ranges::all_of(models, has_masker)) return first.masker->with_patterns(settings.protect);
  const bool is_due =
      !settings.no_protect && std::ranges::all_of(models, &ModelFile::has_sentence_defaults);
  if (!is_asked && (!is_due || std::ranges::any_of(models, has_masker))) return std::nullopt;
  if (first.masker) return first.masker->with_patterns(settings.protect);
  return Masker(Conventions::assumed(first.text.source_language, first.text.target_language))
      .with_patterns(settings.protect);
}

// The search has written the prefix, but perhaps in another case or with other spaces.
std::string with_prefix(const std::string& text, std::string_view prefix) {
  const std::vector<std::string_view> letters = split_letters(text);
  const size_t count = std::min(split_letters(prefix).size(), letters.size());
  if (count == 0 || text.starts_with(prefix)) return text;
  std::string_view rest = std::string_view(text).substr(letters[count - 1].data() +
                                                        letters[count - 1].size() - text.data());
  if (trimmed(prefix).end() != prefix.end() && rest.starts_with(' ')) rest.remove_prefix(1);
  return std::string(prefix).append(rest);
}

// A known answer gets the line's own margins, as any other answer has them.
std::string with_margins_of(const Input& input, std::string_view answer) {
  if (!input.prefix.empty() || trimmed(answer).size() < answer.size()) return std::string(answer);
  const std::string_view bare = trimmed(input.text);
  return std::string(input.text).replace(bare.data() - input.text.data(), bare.size(), answer);
}

// One that a pattern of --protect finds, and that has `part` in it.
bool has_own_span(std::string_view line, const Masker& masker, std::string_view part = "") {
  return std::ranges::any_of(masker.finder().find(line), [&](const Span& span) {
    return span.shape == SpanShape::own && span.text.find(part) != span.text.npos;
  });
}

// As against a transcription, which has no capitals. Some alphabets have a sign or two of the
// IPA's.
bool writes_spellings(const Tokenizer& target) {
  constexpr std::array kSigns{"/", "[", "ˈ", "ˌ", "ː", "\u0361", "ʰ", "ʃ", "ʒ", "ɡ",
                              "ɪ", "ʊ", "ɾ", "ʁ", "ʔ", "ɑ",      "ə", "ɛ", "ɔ", "ɲ"};
  const auto is_written = [&](const char* sign) { return target.find(sign).has_value(); };
  return target.kind() != TokenKind::word && std::ranges::count_if(kSigns, is_written) < 4;
}

}  // namespace

LineTranslator::LineTranslator(Backend& backend, const std::vector<const ModelFile*>& models,
                               const SearchSettings& settings)
    : backend_(backend),
      model_(*models.front()),
      masker_(masker_for(models, settings)),
      options_{.protects = !settings.no_protect && can_point_together(models),
               .shows_terms = model_.settings.stand_ins,
               .glossary = settings.glossary.get()},
      translator_(backend, models, settings, masker_ ? &*masker_ : nullptr) {
  if (!is_valid_utf8(settings.prefix))
    refuse("--prefix is not UTF-8 text; give it in that encoding");
  if (settings.by_word && (masker_ || model_.tags || model_.text.has_subwords())) {
    refuse("--by-word is for a model of single words, with no tags, glossary or --protect; {}",
           model_.tags ? "give each word a line, with its tags" : "leave it out");
  }
}

// A space after a word in a spreadsheet is no letter of it, yet would be pronounced or inflected.
std::string_view LineTranslator::without_stray_margins(std::string_view text) const {
  const std::string_view bare = trimmed(text);
  if (bare.size() == text.size() || settings().by_word || masker_) return text;
  const TokenKind kind = model_.source->kind();
  const bool reads_letters = kind == TokenKind::character || kind == TokenKind::decomposed;
  const bool is_stray = (reads_letters && !model_.source->find(" ")) ||
                        (model_.spells_single_words() && model_.settings.copy);
  return is_stray ? bare : text;
}

// A lexicon has its words in one case, and a text has them in any.
std::vector<std::string_view> LineTranslator::look_up(const TranslationMemory& memory,
                                                      const Input& input) const {
  const std::string tags = spaced_tags(input.tags);
  std::vector<std::string_view> found = memory.find(input.text, tags);
  const bool is_caseless = settings().by_word || (model_.answers_right_or_wrong() &&
                                                  model_.text.fold_case != LetterCase::mixed);
  for (const LetterCase other : {LetterCase::lower, LetterCase::upper}) {
    if (is_caseless && found.empty())
      found = memory.find(to_case(input.text, other, model_.fold_language), tags);
  }
  return found;
}

std::vector<std::string_view> LineTranslator::known_answers(const Input& input) const {
  for (const TranslationMemory* memory :
       {settings().memory.get(), settings().remember ? &model_.memory : nullptr}) {
    if (memory == nullptr) continue;
    std::vector<std::string_view> found = look_up(*memory, input);
    std::erase_if(found, [&](std::string_view text) { return !text.starts_with(input.prefix); });
    if (!found.empty()) return found;
  }
  return {};
}

std::optional<Translation> LineTranslator::recall(const Input& input) const {
  Translation known;
  std::vector<Hypothesis>& outputs = known.value.hypotheses;
  for (const std::string_view text : known_answers(input)) {
    if (std::ssize(outputs) == settings().n_best) break;
    outputs.push_back({.text = with_margins_of(input, text),
                       .tokens = model_.target->spell(text),
                       .alignment = settings().alignments ? std::optional(Links()) : std::nullopt,
                       .origin = OutputOrigin::memory});
  }
  if (outputs.empty()) return std::nullopt;
  const Checks checks = check_remembered(input.text, outputs.front().text);
  known.value.checks = checks.codes();
  for (Hypothesis& output : outputs) output.confidence *= checks.confidence_factor();
  return known;
}

Checks LineTranslator::check_remembered(std::string_view source, std::string_view output) const {
  return masker_ ? check_known_answer(masker_->finder(), options_.glossary, source, output)
                 : Checks();
}

// Whether a model that was trained with no masker is better off with the text as it is. Its own
// subwords tell whether it knows these spaces and capitals.
bool LineTranslator::is_ordinary(const Input& input) const {
  if (!model_.has_sentence_defaults() && !options_.glossary && settings().protect.empty())
    return true;
  const auto tokens = [&](std::string_view text) {
    return static_cast<double>(model_.source->encode(to_case(text, model_.text.fold_case)).size());
  };
  MaskOptions bare = options_;
  bare.protects = false;
  const MaskedText plain = masker_->mask(input.text, bare);
  if (!plain.spans.empty() || has_own_span(input.text, *masker_)) return false;
  // It may be meant to rewrite a number, so only a line with no more than a small one is spared.
  const std::vector<Atom> atoms = split_atoms(input.text);
  if (std::ranges::none_of(atoms, &Atom::has_letters) && digits_of(input.text).size() <= 1)
    return false;
  if (plain.text == trimmed(input.text)) return true;
  const double as_given = tokens(trimmed(input.text));
  const double tidied = tokens(with_plain_marks(trimmed(without_invisibles(input.text))));
  return as_given <= tidied &&
         (as_given < 1.5 * tokens(plain.text) ||
          as_given < tokens(plain.text) + (plain.capitals == Capitals::all ? 1 : 4));
}

Line LineTranslator::plan(const Input& input, bool is_strict) const {
  if (settings().by_word) return plan_words(input);
  const bool is_plain = !masker_ || (!model_.masker && !is_strict && is_ordinary(input));
  MaskOptions options = options_;
  options.is_strict = is_strict;
  const bool is_whole = is_plain && (!settings().splits_sentences || !input.prefix.empty());
  Line line =
      is_whole || (settings().has_markup() && knows(input)) ? whole_line(input)
      : is_plain ? line_of_sentences(input, model_.text.source_language)
                 : masked_line(input, *masker_, options,
                               settings().has_markup() ? 1 : masker_->conventions().most_sentences);
  if (input.prefix.empty() && (line.parts.size() > 1 || settings().has_markup()))
    recall_parts(line);
  return line;
}

Line LineTranslator::plan_words(const Input& input) const {
  if (!input.prefix.empty()) refuse("a prefix is for one word; leave it out with --by-word");
  const auto spells = [&](std::string_view character) {
    const std::vector<Token> tokens =
        model_.source->encode(to_case(character, model_.text.fold_case, model_.fold_language));
    return !tokens.empty() && tokens.front() != kUnk;
  };
  Line line = line_of_words(input, spells, [&](std::string_view word) { return knows({word}); });
  recall_parts(line);
  return line;
}

// A model that reads one case writes one, so a word of running text gets its capitals back.
void LineTranslator::restore_capitals(Line& line) const {
  const std::string& language = model_.text.target_language;
  for (Line::Part& part : line.parts) {
    if (part.is_markup) continue;
    const WordCase given = case_of_word(line.text_of(part));
    const std::string_view first = first_character(line.text_of(part));
    const bool is_capitalised = to_case(first, LetterCase::lower) != first;
    const auto restore = [&](std::string& text) {
      if (case_of_word(text) != WordCase::lower) return;
      if (given == WordCase::upper) text = to_case(text, LetterCase::upper, language);
      if (given != WordCase::upper && is_capitalised) text = with_capital(text, language);
    };
    if (part.known_output) restore(*part.known_output);
    for (Hypothesis& output : part.translation.value.hypotheses) restore(output.text);
  }
}

void LineTranslator::recall_parts(Line& line) const {
  for (Line::Part& part : line.parts) {
    if (part.is_markup) continue;
    const Input input{line.text_of(part)};
    const std::vector<std::string_view> known = known_answers(input);
    if (known.empty()) continue;
    part.known_output = with_margins_of(input, known.front());
    part.is_remembered = true;
    part.masked.reset();
  }
}

// A known answer has no attention of its own, and a document's markup must follow its words too.
void LineTranslator::align_remembered(std::span<Line> lines) const {
  std::vector<InputPair> pairs;
  std::vector<UnitAttention*> places;
  for (Line& line : lines) {
    for (Line::Part& part : line.parts) {
      if (!part.is_remembered || !part.known_output) continue;
      pairs.push_back({{line.text_of(part)}, *part.known_output});
      places.push_back(&part.known_attention);
    }
  }
  if (pairs.empty()) return;
  const AlignerSettings how{.units = settings().units,
                            .method = {.posterior = !model_.settings.foresight}};

  for (size_t i = 0; AlignedPair & found : align_pairs(backend_, model_, nullptr, pairs, how))
    *places[i++] = std::move(found.value.attention);
}

std::vector<Line> LineTranslator::translate(std::span<const Input> inputs, bool is_strict) {
  std::vector<Line> lines(inputs.size());
  translator_.each(inputs.size(),
                   [&](int i, int /*worker*/) { lines[i] = plan(inputs[i], is_strict); });
  if (settings().has_markup() && settings().alignments && model_.settings.attends())
    align_remembered(lines);
  std::vector<Input> sentences;
  std::vector<Translation*> answers;
  for (Line& line : lines) {
    for (Line::Part& part : line.parts) {
      if (part.known_output) continue;
      sentences.push_back({line.text_of(part), line.input.tags, line.input.features, part.prefix,
                           part.masked ? &*part.masked : nullptr});
      answers.push_back(&part.translation);
    }
  }
  for (size_t i = 0; Translation & found : translator_(sentences)) *answers[i++] = std::move(found);
  translator_.each(lines.size(), [&](int i, int /*worker*/) { check(lines[i]); });
  return lines;
}

void LineTranslator::check(Line& line) const {
  Checks& checks = line.findings.checks;
  for (Line::Part& part : line.parts) {
    const MaskedText* masked = part.masked ? &*part.masked : nullptr;
    if (part.known_output) {
      if (part.is_remembered) checks.add(check_remembered(line.text_of(part), *part.known_output));
      checks.add(Check::unknown, masked != nullptr && *part.known_output == line.text_of(part) &&
                                     2 * masked->unknown_words > masked->words);
      continue;
    }
    Translation& translation = part.translation;
    checks.add(Check::cut, translation.has(WarningCode::input_cut) ||
                               translation.has(WarningCode::output_at_limit));
    checks.add(Check::unknown, masked == nullptr && translation.has(WarningCode::unseen_symbols));
    if (is_blank(line.text_of(part)) || translation.has(WarningCode::input_cut)) continue;
    checks.add(Check::too_short, translation.value.hypotheses[0].text.empty());
    if (!masker_) continue;
    const Findings found =
        check_sentence(*masker_, line.text_of(part), masked, translation.value.hypotheses[0].text,
                       translation.value.hypotheses[0].confidence);
    checks.add(found.checks);
    line.findings.may_mend = line.findings.may_mend || found.may_mend;
    // The network is sure of a word that it only passes on.
    if (masked == nullptr || masked->words == 0) continue;
    for (Hypothesis& output : translation.value.hypotheses)
      output.confidence *=
          1 - (0.5 * masked->unknown_words + 0.25 * masked->rare_words) / masked->words;
  }
}

Translation LineTranslator::finish(Line& line) const {
  if (settings().by_word && writes_spellings(*model_.target)) restore_capitals(line);
  Translation translation = join_parts(line, translator_);
  const Checks& checks = line.findings.checks;
  translation.value.checks = checks.codes();
  std::vector<Hypothesis> outputs;
  for (Hypothesis& output : translation.value.hypotheses) {
    output.confidence *= checks.confidence_factor();
    if (!line.input.prefix.empty()) output.text = with_prefix(output.text, line.input.prefix);
    if (std::ranges::count(outputs, output.text, &Hypothesis::text) == 0)
      outputs.push_back(std::move(output));
  }
  translation.value.hypotheses = std::move(outputs);
  return translation;
}

std::vector<Translation> LineTranslator::answer(std::span<const Input> inputs) {
  std::vector<Translation> translations(inputs.size());
  std::vector<Input> unknown;
  std::vector<size_t> places;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Input input = inputs[i];
    input.text = without_stray_margins(input.text);
    if (input.prefix.empty()) input.prefix = settings().prefix;
    if (input.prefix.find_first_of("\r\n") != input.prefix.npos)
      refuse("a prefix has a line break, and an output is one line; take it out");
    if (std::optional<Translation> known =
            settings().has_markup() || settings().by_word ? std::nullopt : recall(input)) {
      translations[i] = *std::move(known);
    } else {
      unknown.push_back(input);
      places.push_back(i);
    }
  }

  std::vector<Line> lines = translate(unknown, false);
  std::vector<Line*> doubtful;
  unknown.clear();
  for (Line& line : lines) {
    if (!line.findings.may_mend) continue;
    doubtful.push_back(&line);
    unknown.push_back(line.input);
  }
  for (size_t i = 0; Line & again : translate(unknown, true)) {
    Line& line = *doubtful[i++];
    if (again.findings.checks.gravity() < line.findings.checks.gravity()) line = std::move(again);
  }
  translator_.each(lines.size(),
                   [&](int i, int /*worker*/) { translations[places[i]] = finish(lines[i]); });
  return translations;
}

// A label's key is marked afresh in its translation. A document's reader has seen to its own.
std::vector<Translation> LineTranslator::operator()(std::span<const Input> inputs) {
  if (!protects_spans() || settings().has_markup() || !settings().prefix.empty())
    return answer(inputs);
  std::vector<Input> unmarked(inputs.begin(), inputs.end());
  std::vector<std::string> labels(inputs.size()), accelerators(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].prefix.empty()) continue;
    labels[i] = inputs[i].text;
    accelerators[i] =
        take_accelerator_of_label(labels[i], model_.masker->conventions().source_words);
    if (accelerators[i].empty()) continue;
    if (knows(inputs[i]) || has_own_span(inputs[i].text, *masker_, accelerators[i])) {
      accelerators[i].clear();
    } else {
      unmarked[i].text = labels[i];
    }
  }
  std::vector<Translation> translations = answer(unmarked);
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (Hypothesis& output : translations[i].value.hypotheses)
      output.text = with_accelerator(std::move(output.text), accelerators[i]);
  }
  return translations;
}

}  // namespace regard
