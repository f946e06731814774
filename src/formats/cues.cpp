#include "formats/cues.h"

#include <optional>

#include "base/fail.h"
#include "base/text_parts.h"
#include "base/wording.h"
#include "documents/lines.h"

namespace regard {
namespace {

constexpr std::string_view kArrow = "-->";

// 01:02:03,456, or 02:03.456.
std::optional<double> read_time(std::string_view text) {
  const size_t point = text.find_first_of(",.");
  const std::string_view fraction = point == text.npos ? "0" : text.substr(point + 1);
  std::optional<double> seconds =
      as_count(fraction) >= 0 ? as_real("0." + std::string(fraction)) : std::nullopt;
  text = text.substr(0, point);
  int parts = 0;
  for (double unit = 1; seconds && !text.empty(); unit *= 60, ++parts) {
    const size_t colon = text.rfind(':');
    const int count = as_count(text.substr(colon + 1));
    seconds = count >= 0 ? std::optional(*seconds + unit * count) : std::nullopt;
    text = text.substr(0, colon == text.npos ? 0 : colon);
  }
  return (parts == 2 && point != text.npos) || parts == 3 ? seconds : std::nullopt;
}

std::optional<Cue> read_times(std::string_view line) {
  const size_t arrow = line.find(kArrow);
  if (arrow == line.npos) return std::nullopt;
  const std::vector<std::string_view> after = split_words(line.substr(arrow + kArrow.size()));
  const std::optional<double> start = read_time(trimmed(line.substr(0, arrow)));
  const std::optional<double> end = after.empty() ? std::nullopt : read_time(after[0]);
  return start && end ? std::optional(Cue{*start, *end}) : std::nullopt;
}

}  // namespace

std::vector<Cue> read_cues(Patchwork& file, DocumentFormat format) {
  constexpr ptrdiff_t kMostLines = 1'000'000;
  file.expect_line_feeds();
  const bool is_vtt = format == DocumentFormat::vtt;
  if (is_vtt && !file.text().starts_with("WEBVTT"))
    refuse("a WebVTT file starts with WEBVTT; add that line, or name another --document-format");
  if (std::ranges::count(file.text(), '\n') > kMostLines)
    refuse("the file has more than {} lines; split it", kMostLines);
  const std::vector<TextLine> lines = split_lines(file.text());
  const auto line_at = [&](size_t i) { return i < lines.size() ? trimmed(lines[i].text) : ""; };
  std::vector<Cue> cues;
  bool is_aside = false;  // in a header, a note or a style
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = line_at(i);
    const bool starts_block = i == 0 || line_at(i - 1).empty();
    if (line.empty()) continue;
    file.reach(line);

    if (starts_block)
      is_aside = is_vtt && is_listed(" WEBVTT NOTE STYLE REGION ", split_words(line)[0]);
    if (std::optional<Cue> cue = read_times(line)) {
      cues.push_back(*cue);
      is_aside = false;
      continue;
    }
    const bool is_number = as_count(line) >= 0;
    if (is_aside ||
        ((starts_block || is_number) && (is_vtt || is_number) && read_times(line_at(i + 1))))
      continue;
    // An SRT's text may have a blank line in it, but what follows that must not look like a cue.
    const bool has_time = line.find(':') != line.npos && read_time(split_words(line)[0]) &&
                          line.find('>') != line.npos;
    if (!cues.empty() && !has_time &&
        !(is_vtt ? lines[i - 1].text.empty() : starts_block && is_number)) {
      cues.back().lines.push_back(line);
      continue;
    }
    const bool is_label = !has_time && (is_number || is_vtt) && !line_at(i + 1).empty();
    if (is_label) file.reach(line_at(i + 1));
    refuse("{} stands where a cue's times should, such as {}; mend it",
           excerpt(line_at(is_label ? i + 1 : i)),
           is_vtt ? "00:01.000 --> 00:03.500" : "00:00:01,000 --> 00:00:03,500");
  }
  return cues;
}

}  // namespace regard
