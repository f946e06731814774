#include <fmt/format.h>

#include "formats/documents.h"

namespace regard::testing {
namespace {

using ::testing::StartsWith;

std::string srt_of(const Segments& cues) {
  std::string text;
  for (size_t i = 1; i <= cues.size(); ++i)
    text += fmt::format("{0}\r\n00:00:0{0},000 --> 00:00:0{0},900\r\n{1}\r\n\r\n", i, cues[i - 1]);
  return text;
}
Sample srt(const Segments& cues) { return {DocumentFormat::srt, srt_of(cues)}; }

TEST(Subtitles, ShareOutASentenceThatRunsOverCues) {
  const Sample sample =
      srt({"<i>When it rained,</i>", "<i>we all</i>\r\n<i>went home.</i>", "The end."});
  EXPECT_EQ(sample.segments(), (Segments{"When it rained, we all went home.", "The end."}));
  EXPECT_EQ(sample.unchanged(), sample.bytes);
  EXPECT_EQ(
      sample.with({"Als es regnete, gingen wir alle nach Hause.", "Ende --> aus"}),
      srt_of({"<i>Als es regnete,</i>", "<i>gingen wir alle\r\nnach Hause.</i>", "Ende → aus"}));
  EXPECT_EQ(sample.with({"下雨了，我们回家。", "完"}),
            srt_of({"<i>下雨了，</i>", "<i>我们\r\n回家。</i>", "完"}));
}

TEST(Subtitles, LeaveNoCueEmptyAndNoTagOpen) {
  const Sample sample = srt({"a <b>big</b>", "dog."});
  EXPECT_EQ(sample.with({"<g1>eins zwei</g1>"}), srt_of({"<b>eins</b>", "<b>zwei</b>"}));
  EXPECT_EQ(sample.with({"<g1>Hund</g1>"}), srt_of({"<b>Hund</b>", "<b>Hund</b>"}));
}

TEST(Subtitles, KeepSpeakersSoundsAndStyles) {
  EXPECT_EQ(
      srt({"{\\an8}- Who is\r\n- JO: me", "[door slams]\r\n♪ la la ♪"}).with({"A", "B", "C", "D"}),
      srt_of({"{\\an8}- A\r\n- JO: B", "[C]\r\n♪ D ♪"}));
  const Sample vtt{
      DocumentFormat::vtt,
      "WEBVTT\nKind: x\n\nNOTE a\nb\n\nid\n00:01.000 --> 00:02.000 line:0\n<v Bo>a &amp; b\n\n"
      "00:02.000 --> 00:03.000\n<v Al>c\n\n00:09.000 --> 00:10.000\nd"};
  EXPECT_EQ(vtt.segments(), (Segments{"a & b", "c", "d"}));
  EXPECT_EQ(
      vtt.with({"<A>", "C", "D"}),
      "WEBVTT\nKind: x\n\nNOTE a\nb\n\nid\n00:01.000 --> 00:02.000 line:0\n<v Bo>&lt;A&gt;\n\n"
      "00:02.000 --> 00:03.000\n<v Al>C\n\n00:09.000 --> 00:10.000\nD");
}

TEST(Subtitles, TellTitlesSpeakersAndBlankLinesApart) {
  EXPECT_EQ(srt({"NEW YORK", "A dog runs.", "HE SAID THIS: GO."}).segments(),
            (Segments{"NEW YORK", "A dog runs.", "HE SAID THIS: GO."}));
  EXPECT_EQ((Sample{DocumentFormat::vtt, "WEBVTT\n\n00:00.000 --> 00:02.000\n \na"}).segments(),
            Segments{"a"});
}

TEST(Subtitles, AreRefusedByLineIfDamaged) {
  const std::string first = srt_of({"a"});
  for (const char* times : {"00:00:03,000 -> 00:00:04,000", "00:00:03,000 --> 00:0", "text"})
    EXPECT_THAT((Sample{DocumentFormat::srt, first + "2\n" + times + "\nb\n"}).refused(),
                StartsWith("file, line 6: "))
        << times;
  EXPECT_THAT((Sample{DocumentFormat::vtt, first}).refused(),
              StartsWith("file, line 1: a WebVTT file starts"));
}

}  // namespace
}  // namespace regard::testing
