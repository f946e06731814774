#include "io/mapped_file.h"
#include "io/output_fixture.h"

namespace regard {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST_F(Output, AppearsOnlyOnCommit) {
  OutputFile file(path_);
  file.write("new");
  EXPECT_EQ(scratch_.read("out"), "old");
  file.commit();
  EXPECT_EQ(scratch_.read("out"), "new");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Output, LeavesNoTraceWithoutCommit) {
  OutputFile(path_).write("new");
  EXPECT_EQ(scratch_.read("out"), "old");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Output, RefusesASecondWriterAndSparesTheFirst) {
  const FileLock lock(path_);
  OutputFile first(path_);
  first.write("first");
  EXPECT_THAT([&] { OutputFile second(path_); },
              ThrowsMessage<InputError>(HasSubstr("another run")));
  EXPECT_THROW(FileLock second(scratch_.path("./out")), InputError);
  first.commit();
  EXPECT_EQ(scratch_.read("out"), "first");
}

TEST_F(Output, RefusesPathsThatCannotBeWritten) {
  EXPECT_THAT([&] { OutputFile file(scratch_.path("absent/out")); },
              ThrowsMessage<InputError>(HasSubstr("folder does not exist")));
  EXPECT_THAT([&] { OutputFile file(scratch_.path("")); },
              ThrowsMessage<InputError>(HasSubstr("is a folder")));
  for (const std::string& path : {std::string(), scratch_.path("new/")}) {
    EXPECT_THROW(OutputFile file(path), InputError) << path;
  }
}

TEST_F(Output, TakesThePlaceOfWhatAKilledRunLeft) {
  scratch_.write(".out.lock", "");
  scratch_.write(".out.partial", "half of something long");
  {
    const FileLock lock(path_);
    replace(path_, "new");
  }
  EXPECT_EQ(scratch_.read("out"), "new");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Output, ReplacesAFileThatIsStillMapped) {
  const MappedFile mapped = map_file(path_);
  replace(path_, "new");
  EXPECT_EQ(mapped.bytes, "old");
  EXPECT_EQ(scratch_.read("out"), "new");
}

TEST_F(Output, KeepsEveryByteUnderAnyName) {
  const std::string name = "é ж 語 😀.txt", bytes("a\nb\r\n\x1a\0c", 8);
  replace(scratch_.path(name), bytes);
  EXPECT_EQ(scratch_.read(name), bytes);
  EXPECT_TRUE(std::filesystem::exists(std::filesystem::path(scratch_.path("")) / u8"é ж 語 😀.txt"));
}

TEST_F(Output, ALogKeepsWhatItIsToldTo) {
  AppendedFile(path_, 100).write("er");
  EXPECT_EQ(scratch_.read("out"), "older");
  AppendedFile log(path_, 2);
  log.write("ive");
  EXPECT_EQ(scratch_.read("out"), "olive");
  EXPECT_EQ(log.size(), 5U);
}

TEST_F(Output, KnowsOneFileByTwoNames) {
  std::filesystem::create_hard_link(path_, scratch_.path("twin"));
  EXPECT_TRUE(same_file(path_, scratch_.path("twin")));
  EXPECT_TRUE(same_file(scratch_.path("./future"), scratch_.path("future")));
  EXPECT_FALSE(same_file(path_, scratch_.path("future")));
  EXPECT_FALSE(same_file(scratch_.path("future"), path_));
  EXPECT_FALSE(same_file("", ""));
}

}  // namespace
}  // namespace regard
