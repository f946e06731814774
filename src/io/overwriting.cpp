#include "io/output_file.h"

#include "base/fail.h"
#include "io/safetensors.h"
#include "os/files.h"

namespace regard {

void check_not_among(std::string_view flag, const std::string& output,
                     std::span<const std::string> others) {
  for (const std::string& other : others) {
    if (other == "-" && os::is_standard_input(output)) {
      refuse("{} would write over {}, which is standard input; choose another name", flag, output);
    }
    if (other != "-" && same_file(output, other)) {
      refuse("{} would write over {}, which this command also uses; choose another name", flag,
             other);
    }
  }
}

void check_holds_no_model(std::string_view flag, const std::string& output) {
  if (!was_written_by_regard(output)) return;
  refuse("{} would write text over {}, which is a model; choose another name", flag, output);
}

}  // namespace regard
