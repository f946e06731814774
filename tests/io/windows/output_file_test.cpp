#include <thread>

#include "io/line_reader.h"
#include "io/output_fixture.h"
#include "os/windows/api.h"

namespace regard {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST_F(Output, NamesAFileThatAnotherProgramKeepsToItself) {
  HANDLE held =
      CreateFileW(os::to_wide(path_).c_str(), GENERIC_READ, 0, nullptr, OPEN_EXISTING, 0, nullptr);
  const auto names_the_cause = ThrowsMessage<Error>(HasSubstr("another program has it open"));
  EXPECT_THAT([&] { OutputFile file(path_); }, names_the_cause);
  EXPECT_THAT([&] { LineReader lines(path_); }, names_the_cause);
  CloseHandle(held);
  EXPECT_EQ(scratch_.read("out"), "old");
}

TEST_F(Output, WaitsForAReaderToLetGo) {
  OutputFile file(path_);
  file.write("new");
  std::ifstream reader(path_);
  std::jthread letting_go([&] {
    Sleep(200);
    reader.close();
  });
  file.commit();
  EXPECT_EQ(scratch_.read("out"), "new");
}

TEST_F(Output, KeepsTheWorkIfTheReaderNeverLetsGo) {
  {
    OutputFile file(path_);
    file.write("new");
    const std::ifstream reader(path_);
    EXPECT_THAT([&] { file.commit(); }, ThrowsMessage<Error>(HasSubstr(".out.partial")));
  }
  EXPECT_EQ(scratch_.read(".out.partial"), "new");
}

TEST_F(Output, RefusesAFileWithTheNameOfADevice) {
  EXPECT_THAT([] { OutputFile file("nul.txt"); }, ThrowsMessage<InputError>(HasSubstr("device")));
}

TEST_F(Output, WritesToNul) {
  replace("NUL", "lost");
  EXPECT_FALSE(same_file("NUL", "NUL"));
  EXPECT_EQ(file_count(), 1);
}

}  // namespace
}  // namespace regard
