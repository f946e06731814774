#include "io/line_reader.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>

#include "regard/error.h"
#include "support/scratch.h"

namespace regard {
namespace {

using namespace std::string_literals;
using ::testing::HasSubstr;
using Lines = std::vector<std::string>;

constexpr size_t kLimit = LineReader::kMaxLineBytes;

class Pipe {
 public:
#ifdef _WIN32
  Pipe() { EXPECT_EQ(_pipe(ends_.data(), 4096, O_BINARY), 0); }
#else
  Pipe() { EXPECT_EQ(pipe(ends_.data()), 0); }
#endif
  ~Pipe() {
    close(ends_[0]);
    finish();
  }

  LineReader as_standard_input(const ReadOptions& options = {}) const {
    const int original = dup(STDIN_FILENO);
    dup2(ends_[0], STDIN_FILENO);
    LineReader reader("-", options);
    dup2(original, STDIN_FILENO);
    close(original);
    return reader;
  }
  void send(std::string_view bytes) const {
    EXPECT_EQ(write(ends_[1], bytes.data(), bytes.size()), std::ssize(bytes));
  }
  void finish() {
    if (ends_[1] >= 0) close(ends_[1]);
    ends_[1] = -1;
  }

 private:
  std::array<int, 2> ends_{};
};

class LineReading : public ::testing::Test {
 protected:
  std::string file(std::string_view bytes) const { return scratch_.write("in.txt", bytes); }

  Lines lines(std::string_view bytes, const ReadOptions& options = {}) const {
    return read_lines(file(bytes), options);
  }

  std::string gzip(std::string_view bytes) const {
    gzFile out = gzopen(scratch_.path("packed").c_str(), "wb");
    gzwrite(out, bytes.data(), bytes.size());
    gzclose(out);
    return scratch_.read("packed");
  }

  static std::string refusal(const std::string& path, const ReadOptions& options = {}) {
    try {
      read_lines(path, options);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  static std::string next(LineReader& reader) {
    std::string line;
    return reader.next(line) ? line : "(end)";
  }

  testing::Scratch scratch_;
};

TEST_F(LineReading, EndsLinesAtLfOrCrlfOnly) {
  EXPECT_EQ(lines("a\u2028b\nc\u0085d\ne\ff\n"), (Lines{"a\u2028b", "c\u0085d", "e\ff"}));
  EXPECT_EQ(lines("a\r\nb\rc\r\r\n\n\r\nlast\r"), (Lines{"a", "b\rc", "", "", "last"}));
  EXPECT_EQ(lines("a\0b\n\0"s), (Lines{"a\0b"s, "\0"s}));
  EXPECT_EQ(lines(""), Lines{});
  EXPECT_EQ(lines("\n"), Lines{""});
  EXPECT_EQ(lines("\x1f"), Lines{"\x1f"});  // half of gzip's signature
}

TEST_F(LineReading, DropsOnlyALeadingByteOrderMark) {
  EXPECT_EQ(lines("\uFEFFa\n\uFEFFb"), (Lines{"a", "\uFEFFb"}));
  EXPECT_EQ(lines("\uFEFF"), Lines{});
  EXPECT_EQ(lines("\uFEFFa", {.keep_byte_order_mark = true}), Lines{"\uFEFFa"});
}

TEST_F(LineReading, ConvertsNamedEncodings) {
  EXPECT_EQ(lines("caf\xE9 \x80\n", {"windows-1252"}), Lines{"café €"});
  EXPECT_EQ(lines("\x93\xFA\x96\x7B", {"shift_jis"}), Lines{"日本"});
  // The first character, U+010A, holds the byte of LF.
  for (const char* encoding : {"utf-16", "utf-16le"}) {
    EXPECT_EQ(lines("\xFF\xFE\x0A\x01\r\0\n\0z\0"s, {encoding}), (Lines{"\u010A", "z"}));
  }
  EXPECT_THAT(refusal(file("a"), {"klingon"}), HasSubstr("--encoding 'klingon' is not known"));
}

TEST_F(LineReading, LetsAByteOrderMarkBeatTheOption) {
  for (const std::string& bytes :
       {"\uFEFFä\n"s, "\xFF\xFE\xE4\0\n\0"s, "\xFE\xFF\0\xE4\0\n"s, "\xFF\xFE\0\0\xE4\0\0\0"s}) {
    EXPECT_EQ(lines(bytes), Lines{"ä"});
    EXPECT_EQ(lines(bytes, {"windows-1252"}), Lines{"ä"});
  }
  EXPECT_EQ(lines("+/v8-"), Lines{"+/v8-"});  // UTF-7's mark
}

TEST_F(LineReading, RefusesLinesThatEndInCrAlone) {
  for (const std::string& bytes :
       {"a\rb\r"s, "a\rb"s, "a\rb\r\n"s, "a\r" + std::string(2 * kLimit, 'b')}) {
    EXPECT_THAT(refusal(file(bytes)), HasSubstr("bare CR"));
  }
  EXPECT_EQ(lines("a\rb\nc"), (Lines{"a\rb", "c"}));
}

TEST_F(LineReading, TakesNoTextForAnotherKindOfFile) {
  for (const char* text :
       {"B", "BZh", "BZh9 is how it starts", "%PDF-1.7", "GIF89a", "RIFF", "PAR1", "P*M"}) {
    EXPECT_EQ(lines(text), Lines{text});
  }
  EXPECT_THAT(refusal(file("\x28\xB5\x2F\xFD")), HasSubstr("this is zstd data"));
}

TEST_F(LineReading, NamesTheLineOfInvalidBytes) {
  EXPECT_THAT(refusal(file("a\ncaf\xE9\nb\n")), HasSubstr("in.txt, line 2: the text is not valid"));
  EXPECT_THAT(refusal(file("a\n\xE4\xB8")), HasSubstr("line 2"));
  EXPECT_THAT(refusal(file("\xFFz")), HasSubstr("--encoding"));
  EXPECT_THAT(refusal(file("\uFEFF\xE9"), {"latin1"}), HasSubstr("byte-order mark"));
  EXPECT_THAT(refusal(file("z\0\n\0z"s), {"utf-16le"}), HasSubstr("line 2"));
  EXPECT_THAT(refusal(file(std::string(200'000, '\n') + "\xFF")), HasSubstr("line 200001"));
}

TEST_F(LineReading, ReturnsTheLinesBeforeAFault) {
  LineReader reader(file("a\nb\xFF\n"));
  EXPECT_EQ(next(reader), "a");
  EXPECT_TRUE(reader.ready());
  EXPECT_THROW(next(reader), InputError);
  EXPECT_THROW(next(reader), InputError);
}

TEST_F(LineReading, ReadsAcrossChunks) {
  Lines expected;
  std::string text;
  for (uint32_t i = 0; i < 40'000; ++i) {
    text += expected.emplace_back("中😀" + std::to_string(i * 2654435761U)) + "\r\n";
  }
  EXPECT_EQ(lines(text), expected);
  EXPECT_EQ(lines(gzip(text)), expected);
}

TEST_F(LineReading, ReadsJoinedAndPaddedGzipFiles) {
  EXPECT_EQ(lines(gzip("a\nb") + gzip("") + gzip("c\n") + "\0\0"s), (Lines{"a", "bc"}));
}

TEST_F(LineReading, RefusesDamagedGzip) {
  const std::string whole = gzip("one\ntwo\n");
  for (size_t size = 2; size < whole.size(); ++size) {
    EXPECT_THAT(refusal(file(whole.substr(0, size))), HasSubstr("gzip data is cut short"));
  }
  std::string wrong_checksum = whole;
  wrong_checksum[whole.size() - 8] ^= 1;
  EXPECT_THAT(refusal(file(wrong_checksum)), HasSubstr("gzip data is corrupt"));
  EXPECT_THAT(refusal(file(whole + "three\n")), HasSubstr("gzip data is corrupt"));
}

TEST_F(LineReading, SaysWhyAFileCannotBeRead) {
  EXPECT_THAT(refusal(scratch_.path("absent")), HasSubstr("absent: No such file"));
  EXPECT_THAT(refusal(scratch_.path("")), HasSubstr("is a directory"));
#ifndef _WIN32
  if (geteuid() == 0) return;  // root reads anything
  const std::string path = file("a");
  chmod(path.c_str(), 0);
  EXPECT_THAT(refusal(path), HasSubstr("permissions"));
#endif
}

TEST_F(LineReading, CutsALongLineAndGoesOn) {
  const std::string most(kLimit - 1, 'a');
  LineReader reader(file(most + "b\r\n" + most + "é\n" + most + most + most + "\nlast"));
  EXPECT_TRUE(next(reader) == most + "b");
  EXPECT_FALSE(reader.last_was_cut());
  EXPECT_TRUE(next(reader) == most);
  EXPECT_TRUE(reader.last_was_cut());
  EXPECT_EQ(next(reader).size(), kLimit);
  EXPECT_TRUE(reader.last_was_cut());
  EXPECT_EQ(next(reader), "last");
  EXPECT_FALSE(reader.last_was_cut());
  EXPECT_EQ(reader.line_number(), 4);
}

TEST_F(LineReading, RefusesALongLineWithoutReadingItAll) {
  EXPECT_THAT(refusal(file("a\n" + std::string(3 * kLimit, 'b') + "\xFF")),
              HasSubstr("line 2: the line is longer than 1 MiB"));
}

TEST_F(LineReading, AnswersAnOpenPipeAtOnce) {
  Pipe pipe;
  LineReader reader = pipe.as_standard_input();
  EXPECT_FALSE(reader.ready());
  pipe.send("\n");
  EXPECT_EQ(next(reader), "");
  pipe.send("a\nb\nhal");
  EXPECT_EQ(next(reader), "a");
  EXPECT_TRUE(reader.ready());
  EXPECT_EQ(next(reader), "b");
  EXPECT_FALSE(reader.ready());
  pipe.send("f");
  pipe.finish();
  EXPECT_TRUE(reader.ready());
  EXPECT_EQ(next(reader), "half");
  EXPECT_TRUE(reader.ready());
  EXPECT_EQ(next(reader), "(end)");
}

TEST_F(LineReading, TakesAPipeAByteAtATime) {
  const std::string text = "\uFEFF😀\r\n";
  for (const auto& [bytes, encoding] : {std::pair(text, "utf-8"), std::pair(gzip(text), "utf-8"),
                                        std::pair("\xFF\xFE\x3D\xD8\x00\xDE\n\0"s, "utf-8")}) {
    Pipe pipe;
    LineReader reader = pipe.as_standard_input({encoding});
    for (size_t i = 0; i < bytes.size() && !reader.ready(); ++i) pipe.send(bytes.substr(i, 1));
    ASSERT_TRUE(reader.ready());
    EXPECT_EQ(next(reader), "😀");
  }
}

TEST_F(LineReading, ReadsADashAsStandardInput) {
  Pipe pipe;
  LineReader reader = pipe.as_standard_input();
  pipe.send("a\n");
  EXPECT_EQ(next(reader), "a");
  EXPECT_EQ(reader.name(), "standard input");
}

}  // namespace
}  // namespace regard
