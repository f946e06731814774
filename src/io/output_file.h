#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace regard {

// A file that appears whole or not at all. The bytes go to .NAME.partial beside it, which commit()
// renames; until then an earlier file stays as it was. Symbolic links are followed and an earlier
// file's mode is kept. Devices, pipes and /dev/stdout are written directly.
class OutputFile {
 public:
  // Refuses a path that cannot be written, or that another OutputFile is writing.
  explicit OutputFile(const std::string& path);
  OutputFile(OutputFile&&) noexcept;
  OutputFile& operator=(OutputFile&&) noexcept;
  ~OutputFile();

  // Unbuffered: one system call for each.
  void write(std::string_view bytes);
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Reserves the output `path` for one run, by holding .NAME.lock beside it. The system lets go of
// the lock when its process dies, so it is never stale. A model's lock covers its checkpoints too.
class FileLock {
 public:
  // Refuses a path that cannot be written, or that is already reserved.
  explicit FileLock(const std::string& path);
  FileLock(FileLock&&) noexcept;
  FileLock& operator=(FileLock&&) noexcept;
  ~FileLock();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// A log that others may read as it grows.
class AppendedFile {
 public:
  // Cuts an earlier file to at most `keep_bytes`, so that a resumed run repeats no line.
  AppendedFile(const std::string& path, uint64_t keep_bytes);
  AppendedFile(AppendedFile&&) noexcept;
  AppendedFile& operator=(AppendedFile&&) noexcept;
  ~AppendedFile();

  // Reaches the file at once. If it fails, none of it stays there.
  void write(std::string_view bytes);
  uint64_t size() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Whether writing one path would destroy the other, which need not exist yet. Never true of
// devices and pipes, nor of an empty path.
bool same_file(const std::string& a, const std::string& b);

// Refuses to write `output`, which `flag` named, if it is one of the job's other files.
void check_not_among(std::string_view flag, const std::string& output,
                     std::span<const std::string> others);

// Refuses to write text over a model or a checkpoint.
void check_holds_no_model(std::string_view flag, const std::string& output);

}  // namespace regard
