#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "io/output_fixture.h"
#include "os/files.h"

namespace regard {
namespace {

namespace fs = std::filesystem;
using ::testing::ExitedWithCode;
using ::testing::HasSubstr;
using ::testing::KilledBySignal;
using ::testing::ThrowsMessage;

// Makes writes fail part of the way through, as a full disk does.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &earlier_);
    const rlimit limit{bytes, earlier_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &earlier_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  rlimit earlier_{};
  void (*handler_)(int);
};

TEST_F(Output, AFailedWriteCannotBeCommitted) {
  OutputFile file(path_);
  {
    const FileSizeLimit limit(4);
    EXPECT_THROW(file.write("too long"), Error);
  }
  EXPECT_THROW(file.commit(), Error);
  EXPECT_EQ(scratch_.read("out"), "old");
}

TEST_F(Output, NamesAFullDisk) {
  if (!fs::is_character_file("/dev/full")) GTEST_SKIP();
  EXPECT_THAT([] { OutputFile("/dev/full").write("x"); },
              ThrowsMessage<Error>(HasSubstr("the disk is full")));
}

TEST_F(Output, RefusesALinkToItself) {
  fs::create_symlink("loop", scratch_.path("loop"));
  EXPECT_THROW(OutputFile file(scratch_.path("loop")), InputError);
}

TEST_F(Output, RefusesAReadOnlyFolder) {
  const auto write_as_ordinary_user = [&] {
    if (geteuid() == 0 && setuid(65534) != 0) _exit(0);
    try {
      const OutputFile file(scratch_.path("locked/out"));
    } catch (const InputError& error) {
      _exit(std::string_view(error.what()).find("read-only") == std::string_view::npos);
    }
  };
  mkdir(scratch_.path("locked").c_str(), 0555);
  chmod(scratch_.path("").c_str(), 0755);
  EXPECT_EXIT(write_as_ordinary_user(), ExitedWithCode(0), "");
}

TEST_F(Output, FollowsLinksAndKeepsTheMode) {
  chmod(path_.c_str(), 0640);
  fs::create_symlink("out", scratch_.path("link"));
  fs::create_symlink("future", scratch_.path("dangling"));
  replace(scratch_.path("link"), "new");
  replace(scratch_.path("dangling"), "made");
  EXPECT_EQ(scratch_.read("out"), "new");
  EXPECT_EQ(scratch_.read("future"), "made");
  EXPECT_EQ(fs::status(path_).permissions(), static_cast<fs::perms>(0640));
}

TEST_F(Output, WritesStraightToAPipe) {
  const std::string pipe = scratch_.path("pipe");
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const os::File reader = os::File::to_read(pipe, false);
  OutputFile file(pipe);
  file.write("x");
  char byte = 0;
  EXPECT_EQ(reader.read({&byte, 1}), 1);
  file.commit();
  EXPECT_TRUE(fs::is_fifo(pipe));
}

TEST_F(Output, AppendsToAFileThatTheShellOpened) {
  const int opened = open(path_.c_str(), O_WRONLY | O_APPEND);
  replace("/dev/fd/" + std::to_string(opened), "new");
  close(opened);
  EXPECT_EQ(scratch_.read("out"), "oldnew");
}

TEST_F(Output, TheNextRunClearsUpAfterAKill) {
  const auto die_writing = [&] {
    const FileLock lock(path_);
    OutputFile file(path_);
    file.write("half of something long");
    raise(SIGKILL);
  };
  EXPECT_EXIT(die_writing(), KilledBySignal(SIGKILL), "");
  EXPECT_EQ(scratch_.read("out"), "old");
  {
    const FileLock lock(path_);
    replace(path_, "new");
  }
  EXPECT_EQ(scratch_.read("out"), "new");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(Output, ASignalThatEndsTheProcessLeavesNoTrace) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const auto die_writing = [&] {
      std::signal(signal, SIG_DFL);
      replace(scratch_.path("whole"), "done before");
      const FileLock lock(path_);
      OutputFile file(path_);
      file.write("half of something long");
      raise(signal);
    };
    EXPECT_EXIT(die_writing(), KilledBySignal(signal), "");
    EXPECT_EQ(scratch_.read("out"), "old");
    EXPECT_EQ(file_count(), 2);
  }
}

TEST_F(Output, LeavesSignalsAsItFoundThem) {
  const auto interrupt = std::signal(SIGINT, SIG_IGN);
  const auto terminate = std::signal(SIGTERM, SIG_DFL);
  OutputFile file(path_);
  file.write("new");
  raise(SIGINT);
  file.commit();
  EXPECT_EQ(scratch_.read("out"), "new");
  EXPECT_EQ(std::signal(SIGINT, interrupt), SIG_IGN);
  EXPECT_EQ(std::signal(SIGTERM, terminate), SIG_DFL);
}

TEST_F(Output, ASignalToAForkedChildSparesTheParentsFile) {
  const auto terminate = std::signal(SIGTERM, SIG_DFL);
  OutputFile file(path_);
  file.write("new");
  EXPECT_EXIT(raise(SIGTERM), KilledBySignal(SIGTERM), "");
  file.commit();
  EXPECT_EQ(scratch_.read("out"), "new");
  std::signal(SIGTERM, terminate);
}

TEST_F(Output, ALogKeepsNoPartOfAFailedWrite) {
  AppendedFile log(path_, 2);
  log.write("ive");
  {
    const FileSizeLimit limit(7);
    EXPECT_THROW(log.write(" branch"), Error);
  }
  EXPECT_EQ(scratch_.read("out"), "olive");
  EXPECT_EQ(log.size(), 5U);
}

TEST_F(Output, KnowsAFileToComeByItsLink) {
  fs::create_symlink("future", scratch_.path("link"));
  EXPECT_TRUE(same_file(scratch_.path("./future"), scratch_.path("link")));
  EXPECT_FALSE(same_file("/dev/null", "/dev/null"));
}

}  // namespace
}  // namespace regard
