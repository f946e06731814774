#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace regard {

bool is_valid_utf8(std::string_view bytes);

// Replaces each ill-formed sequence with U+FFFD.
std::string to_valid_utf8(std::string_view bytes);

// NFC: composes accents and changes nothing else. Refuses text that is not UTF-8.
std::string to_nfc(std::string_view text);

// NFD: the same, but splits accents from their letters, and Hangul syllables into jamo.
std::string to_nfd(std::string_view text);

enum class LetterCase { mixed, lower, upper };

// By the rules of `language`, a code such as tr, or else of none. `mixed` changes nothing.
std::string to_case(std::string_view text, LetterCase letter_case,
                    const std::string& language = {});

// Whether those rules differ from the general ones, as for the Turkish I.
bool has_own_case_rules(const std::string& language, LetterCase letter_case);

// Whether there is nothing but Unicode's White_Space.
bool is_blank(std::string_view text);

// Whether there is nothing but letters and the marks that go on them.
bool has_only_letters(std::string_view text);

// Without the punctuation at its ends. Text that has nothing else stays whole.
std::string_view trim_punctuation(std::string_view text);

// The runs between White_Space characters, as views into `text`.
std::vector<std::string_view> split_words(std::string_view text);

// The code points, as views into `text`.
std::vector<std::string_view> split_characters(std::string_view text);

// Each is empty if the text is.
std::string_view first_character(std::string_view text);
std::string_view last_character(std::string_view text);

// The characters other than white space, each with the accents or the parts of a Hangul syllable
// that follow it. Their number is the same in NFC and NFD.
std::vector<std::string_view> split_letters(std::string_view text);

// Whether `text` begins with a full-width character, of a script that needs no spaces.
bool starts_wide(std::string_view text);

// The longest prefix that has at most `max_bytes` and splits no character.
std::string_view cut_at_character(std::string_view text, size_t max_bytes);

}  // namespace regard
