#include "tables/workbooks/sheet_rows.h"

#include <utility>

#include "base/fail.h"
#include "base/wording.h"
#include "io/file_kinds.h"
#include "tables/workbooks/workbook.h"

namespace regard {
namespace {

Sheet read_sheet(LineReader& file, const std::string& wanted) {
  constexpr size_t kMostBytes = size_t{256} << 20;
  const std::string zip = file.read_all(LineReader::As::bytes, kMostBytes);
  try {
    const WorkbookParts parts(zip);
    if (auto sheet = read_xlsx(parts, wanted)) return std::move(*sheet);
    if (auto sheet = read_ods(parts, wanted)) return std::move(*sheet);
    const FileKind kind = binary_kind(file.name(), zip).value();
    if (kind.is_table) refuse("this archive has no sheet of its own; unpack it, or save it again");
    refuse("this is {}, not a table; {}", kind.name, kind.way_out);
  } catch (const InputError& error) {
    refuse("{}: {}", file.name(), error.what());
  }
}

class SheetRows final : public RowSource {
 public:
  SheetRows(LineReader& file, const std::string& wanted)
      : file_(file.name()), sheet_(read_sheet(file, wanted)), was_chosen_(!wanted.empty()) {}

  bool next(RawRow& row) override {
    if (sheet_.rows.empty()) return false;
    if (++number_ < sheet_.rows.front().number) {
      row = {.cells = {""}, .number = number_};
    } else {
      row = std::move(sheet_.rows.front());
      sheet_.rows.pop_front();
    }
    return true;
  }

  bool ready() override { return true; }

  std::vector<std::string> remarks() const override {
    const std::vector<std::string> others = sheet_.other_names();
    const std::string read = "read the sheet " + excerpt(sheet_.name());
    if (was_chosen_ || others.empty()) return {read};
    return {fmt::format("{}, and --sheet can choose {}", read, excerpts(others))};
  }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> all;
    if (sheet_.errors > 0) {
      all.push_back(fmt::format("{} has an error such as #N/A in {}, which is read as empty", file_,
                                counted(sheet_.errors, "cell")));
    }
    if (sheet_.uncomputed > 0) {
      all.push_back(
          fmt::format("{} has {} with no saved value, read as empty; open it in a spreadsheet and "
                      "save it",
                      file_, counted(sheet_.uncomputed, "formula")));
    }
    return all;
  }

 private:
  std::string file_;
  Sheet sheet_;
  bool was_chosen_;
  int64_t number_ = 0;  // of the row last returned
};

}  // namespace

std::unique_ptr<RowSource> sheet_rows(LineReader& file, const std::string& sheet) {
  return std::make_unique<SheetRows>(file, sheet);
}

}  // namespace regard
