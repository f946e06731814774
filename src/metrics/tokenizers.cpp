#include "metrics/tokenizers.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <utility>

#include "metrics/python_text.h"

namespace regard {
namespace {

using Text = std::u32string;
using View = std::u32string_view;

// Classes of characters. They are lambdas so that the passes below inline them.

constexpr auto is_anything = [](char32_t) { return true; };
constexpr auto is_digit = [](char32_t c) { return c >= '0' && c <= '9'; };
constexpr auto is_hyphen = [](char32_t c) { return c == '-'; };
constexpr auto is_period_or_comma = [](char32_t c) { return c == '.' || c == ','; };

// ASCII punctuation, less the four marks that may stand inside a word or a number.
constexpr auto is_mteval_symbol = [](char32_t c) {
  const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  return c > ' ' && c <= '~' && !is_letter && !is_digit(c) && !is_period_or_comma(c) &&
         !is_hyphen(c) && c != '\'';
};

constexpr auto is_number = [](char32_t c) { return (U_GET_GC_MASK(c) & U_GC_N_MASK) != 0; };
constexpr auto is_punctuation = [](char32_t c) { return (U_GET_GC_MASK(c) & U_GC_P_MASK) != 0; };
constexpr auto is_symbol = [](char32_t c) { return (U_GET_GC_MASK(c) & U_GC_S_MASK) != 0; };

// The first range was meant to be the ideographs U+20000 to U+2A6D6, but sacreBLEU spells it with
// four-digit escapes. So curly quotes, dashes and arrows are split off, and those ideographs are
// not.
constexpr std::pair<char32_t, char32_t> kChineseRanges[] = {
    {0x2001, 0x2a6d}, {0x2e80, 0x2fdf}, {0x2ff0, 0x303f}, {0x3100, 0x312f}, {0x31a0, 0x31ef},
    {0x3200, 0x4db5}, {0x4e00, 0x9fbb}, {0xf900, 0xfa2d}, {0xfa30, 0xfa6a}, {0xfa70, 0xfad9},
    {0xfe10, 0xfe1f}, {0xfe30, 0xfe4f}, {0xff00, 0xffef},
};
constexpr auto is_chinese_character = [](char32_t c) {
  return std::ranges::any_of(kChineseRanges,
                             [c](auto range) { return c >= range.first && c <= range.second; });
};

constexpr auto except(auto is_member) {
  return [is_member](char32_t c) { return !is_member(c); };
}

// Passes over a line. Each does what one substitution does in mteval: it goes from left to right,
// and a character that has been part of one match cannot begin the next.

void append_apart(Text& text, char32_t c) {
  text += U' ';
  text += c;
  text += U' ';
}

Text isolate(View text, auto is_mark) {
  Text result;
  result.reserve(2 * text.size());
  for (const char32_t c : text) {
    if (is_mark(c)) {
      append_apart(result, c);
    } else {
      result += c;
    }
  }
  return result;
}

Text isolate_after(View text, auto is_mark, auto is_neighbour) {
  Text result;
  result.reserve(2 * text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    result += text[i];
    if (i + 1 < text.size() && is_mark(text[i + 1]) && is_neighbour(text[i])) {
      append_apart(result, text[++i]);
    }
  }
  return result;
}

Text isolate_before(View text, auto is_mark, auto is_neighbour) {
  Text result;
  result.reserve(2 * text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    if (i + 1 < text.size() && is_mark(text[i]) && is_neighbour(text[i + 1])) {
      append_apart(result, text[i++]);
    }
    result += text[i];
  }
  return result;
}

Text replace(View text, View from, View to) {
  Text result;
  for (size_t at = text.find(from); at != View::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  result.append(text);
  return result;
}

// The tokenisers.

Text separate_ascii_punctuation(View line) {
  Text text = isolate(line, is_mteval_symbol);
  text = isolate_after(text, is_period_or_comma, except(is_digit));
  text = isolate_before(text, is_period_or_comma, except(is_digit));
  return isolate_after(text, is_hyphen, is_digit);
}

Text separate_13a(View line) {
  // The order matters: "&amp;lt;" ends as "<", but "&amp;quot;" as "&quot;".
  constexpr std::pair<View, View> kMarkup[] = {
      {U"<skipped>", U""}, {U"-\n", U""},   {U"&quot;", U"\""},
      {U"&amp;", U"&"},    {U"&lt;", U"<"}, {U"&gt;", U">"},
  };
  // With a space at each end, the first and last characters have neighbours too.
  Text text(1, U' ');
  text.append(line).push_back(U' ');
  for (const auto& [from, to] : kMarkup) text = replace(text, from, to);
  return separate_ascii_punctuation(text);
}

// Here the line gets no spaces at its ends, so a closing "2017." stays one token.
Text separate_international(View line) {
  Text text = isolate_after(line, is_punctuation, except(is_number));
  text = isolate_before(text, is_punctuation, except(is_number));
  return isolate(text, is_symbol);
}

}  // namespace

std::u32string separate_tokens(std::u32string_view line, MetricTokenizer tokenizer) {
  line = python::rstrip(line);
  switch (tokenizer) {
    case MetricTokenizer::v13a:
      return separate_13a(line);
    case MetricTokenizer::intl:
      return separate_international(line);
    case MetricTokenizer::character:
      return isolate(line, is_anything);
    case MetricTokenizer::zh:
      return separate_ascii_punctuation(isolate(python::strip(line), is_chinese_character));
    case MetricTokenizer::none:
      break;
  }
  return Text(line);
}

std::u32string spell_tokens(std::string_view line, const MetricOptions& options,
                            WordSymbols& symbols) {
  const Text text = python::decode(options.lowercase ? python::lower(line) : line);
  return symbols.spell(python::split(separate_tokens(text, options.tokenize)));
}

}  // namespace regard
