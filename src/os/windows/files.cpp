#include "os/files.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "os/machine.h"
#include "os/windows/api.h"

namespace regard::os {
namespace {

constexpr size_t kMostPerCall = size_t{1} << 24;  // shared folders refuse much more
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

// NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is a number
HANDLE as_handle(intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }

DWORD per_call(size_t bytes) { return static_cast<DWORD>(std::min(bytes, kMostPerCall)); }

intptr_t open_file(const std::string& path, DWORD access, DWORD sharing, DWORD creation,
                   DWORD flags = 0) {
  HANDLE file =
      CreateFileW(to_wide(path).c_str(), access, sharing, nullptr, creation, flags, nullptr);
  if (file == INVALID_HANDLE_VALUE) failed();
  return reinterpret_cast<intptr_t>(file);
}

std::string next_name() {
  static std::atomic<int> made = 0;
  return "regard-" + std::to_string(GetCurrentProcessId()) + '-' + std::to_string(made++);
}

// A console gives UTF-16 a line at a time, and Ctrl-Z ends its input.
ptrdiff_t read_console(HANDLE console, std::span<char> bytes) {
  std::array<wchar_t, 4096> wide;
  const DWORD room = per_call(std::min(wide.size(), bytes.size() / 3) - 1);
  DWORD count = 0, more = 0;
  if (ReadConsoleW(console, wide.data(), room, &count, nullptr) == 0) return failed(), -1;
  if (count == 0 || wide[0] == L'\x1a') return 0;
  if (IS_HIGH_SURROGATE(wide[count - 1])) ReadConsoleW(console, &wide[count], 1, &more, nullptr);
  return WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(count + more), bytes.data(),
                             static_cast<int>(per_call(bytes.size())), nullptr, nullptr);
}

ptrdiff_t read_file(HANDLE file, std::span<char> bytes, OVERLAPPED* place) {
  DWORD count = 0;
  if (ReadFile(file, bytes.data(), per_call(bytes.size()), &count, place) != 0) return count;
  const DWORD error = GetLastError();
  if (error == ERROR_BROKEN_PIPE || error == ERROR_HANDLE_EOF) return 0;
  return failed(), -1;
}

}  // namespace

bool write_all(HANDLE handle, std::string_view bytes) {
  DWORD count = 0;
  if (is_console(handle)) {
    const std::wstring wide = to_wide(bytes);
    for (std::wstring_view rest = wide; !rest.empty(); rest.remove_prefix(count)) {
      if (WriteConsoleW(handle, rest.data(), per_call(rest.size()), &count, nullptr) == 0)
        return failed();
    }
    return true;
  }
  for (; !bytes.empty(); bytes.remove_prefix(count)) {
    if (WriteFile(handle, bytes.data(), per_call(bytes.size()), &count, nullptr) == 0)
      return failed();
  }
  return true;
}

std::optional<FileStatus> status_of(const std::string& path) {
  if (is_device_name(path)) return FileStatus{FileStatus::Kind::stream};
  WIN32_FILE_ATTRIBUTE_DATA found{};
  if (GetFileAttributesExW(to_wide(path).c_str(), GetFileExInfoStandard, &found) == 0)
    return failed(), std::nullopt;
  const bool is_folder = (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return FileStatus{is_folder ? FileStatus::Kind::folder : FileStatus::Kind::regular,
                    uint64_t{found.nFileSizeHigh} << 32 | found.nFileSizeLow};
}

// This also finds a file that a spreadsheet has open, before the work and not after it.
bool may_write(const std::string& path) {
  if (!is_device_name(path)) return static_cast<bool>(File::to_append(path));
  // Whoever writes to aux.txt or to prn wants a file, and would lose it to a port.
  errno = ENODEV;
  return path.starts_with(R"(\\.\)") || _stricmp(path.c_str(), "NUL") == 0 ||
         _stricmp(path.c_str(), "CON") == 0;
}

// The standard library's is in whole seconds here.
int64_t modification_time(const std::string& path) {
  WIN32_FILE_ATTRIBUTE_DATA found{};
  GetFileAttributesExW(to_wide(path).c_str(), GetFileExInfoStandard, &found);
  return int64_t{found.ftLastWriteTime.dwHighDateTime} << 32 | found.ftLastWriteTime.dwLowDateTime;
}

// The temporary folder is the user's own already.
std::filesystem::path make_own_folder(const std::filesystem::path& parent) {
  while (true) {
    std::filesystem::path folder = parent / next_name();
    if (CreateDirectoryW(folder.c_str(), nullptr) != 0) return folder;
    if (GetLastError() != ERROR_ALREADY_EXISTS) return failed(), "";
  }
}

bool is_standard_input(const std::string& path) {
  if (GetFileType(standard_handle(0)) != FILE_TYPE_DISK) return false;
  HANDLE file = as_handle(open_file(path, 0, kShareAll, OPEN_EXISTING));
  if (file == INVALID_HANDLE_VALUE) return false;
  BY_HANDLE_FILE_INFORMATION input{}, named{};
  const bool knows_both = GetFileInformationByHandle(standard_handle(0), &input) != 0 &&
                          GetFileInformationByHandle(file, &named) != 0;
  CloseHandle(file);
  return knows_both && input.dwVolumeSerialNumber == named.dwVolumeSerialNumber &&
         input.nFileIndexHigh == named.nFileIndexHigh && input.nFileIndexLow == named.nFileIndexLow;
}

// Windows spells NUL, CON and the like in full as \\.\NUL.
bool is_device_name(const std::string& path) {
  std::array<wchar_t, MAX_PATH> full{};
  GetFullPathNameW(to_wide(path).c_str(), full.size(), full.data(), nullptr);
  return std::wstring_view(full.data()).starts_with(LR"(\\.\)");
}

std::optional<int> stream_named(const std::filesystem::path& file) {
  if (file == "/dev/stdout") return 1;
  if (file == "/dev/stderr") return 2;
  return std::nullopt;
}

bool remove_file(const std::string& path) {
  return DeleteFileW(to_wide(path).c_str()) != 0 || failed();
}

File::~File() {
  if (*this) CloseHandle(as_handle(handle_));
}

File File::to_read(const std::string& path, bool /*waits*/) {
  // The flag lets a folder open, so that the caller can say what it is.
  return File(open_file(path, GENERIC_READ, kShareAll, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS));
}

File File::to_append(const std::string& path) {
  File file(open_file(path, GENERIC_WRITE, kShareAll,
                      is_device_name(path) ? OPEN_EXISTING : OPEN_ALWAYS));
  if (file) SetFilePointerEx(as_handle(file.handle_), {}, nullptr, FILE_END);
  return file;
}

File File::inherited(int stream) {
  HANDLE process = GetCurrentProcess(), copy = nullptr;
  if (DuplicateHandle(process, standard_handle(stream), process, &copy, 0, FALSE,
                      DUPLICATE_SAME_ACCESS) == 0)
    return failed(), File();
  return File(reinterpret_cast<intptr_t>(copy));
}

File File::scratch(const std::filesystem::path& folder) {
  while (true) {
    File file(open_file((folder / next_name()).string(), GENERIC_READ | FILE_APPEND_DATA, 0,
                        CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE));
    if (file || errno != EEXIST) return file;
  }
}

// The lock is that writing is not shared.
File::Claim File::claim(const std::string& path, std::optional<unsigned> /*permissions*/) {
  using enum Claim::Obstacle;
  constexpr DWORD kAllButWriting = FILE_SHARE_READ | FILE_SHARE_DELETE;
  while (true) {
    File file(open_file(path, GENERIC_WRITE, kAllButWriting, CREATE_NEW));
    if (file) return {std::move(file)};
    if (const int cause = errno; cause != EEXIST && !status_of(path)) return errno = cause, Claim();
    file = File(open_file(path, GENERIC_WRITE, kAllButWriting, OPEN_EXISTING,
                          FILE_FLAG_OPEN_REPARSE_POINT));
    if (!file && errno == ENOENT) continue;
    if (!file) return {.obstacle = errno == EBUSY ? holder : leftover};
    if (!remove_file(path)) return {.obstacle = leftover};
  }
}

std::optional<FileStatus> File::status() const {
  if (GetFileType(as_handle(handle_)) != FILE_TYPE_DISK)
    return FileStatus{FileStatus::Kind::stream};
  BY_HANDLE_FILE_INFORMATION found{};
  if (GetFileInformationByHandle(as_handle(handle_), &found) == 0) return failed(), std::nullopt;
  const bool is_folder = (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return FileStatus{is_folder ? FileStatus::Kind::folder : FileStatus::Kind::regular,
                    uint64_t{found.nFileSizeHigh} << 32 | found.nFileSizeLow};
}

// A console or a pipe that cannot tell counts as having none. Its lines are then answered at once.
bool File::has_input() const {
  HANDLE file = as_handle(handle_);
  if (GetFileType(file) != FILE_TYPE_PIPE) return !is_console(file);
  DWORD waiting = 0;
  if (PeekNamedPipe(file, nullptr, 0, nullptr, &waiting, nullptr) != 0) return waiting > 0;
  return GetLastError() == ERROR_BROKEN_PIPE;
}

ptrdiff_t File::read(std::span<char> bytes) const {
  HANDLE file = as_handle(handle_);
  return is_console(file) ? read_console(file, bytes) : read_file(file, bytes, nullptr);
}

// Windows moves the file's position too, so that is put back.
ptrdiff_t File::read_at(uint64_t offset, std::span<char> bytes) const {
  LARGE_INTEGER position{};
  SetFilePointerEx(as_handle(handle_), {}, &position, FILE_CURRENT);
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  const ptrdiff_t count = read_file(as_handle(handle_), bytes, &place);
  SetFilePointerEx(as_handle(handle_), position, nullptr, FILE_BEGIN);
  return count;
}

// Windows cannot replace or remove a file while it is mapped. So only what would crowd the memory
// is, such as a large corpus, and a model or a checkpoint is read.
std::shared_ptr<const void> File::map(size_t size) const {
  if (size > usable_memory_bytes() / 4) {
    HANDLE mapping = CreateFileMappingW(as_handle(handle_), nullptr, PAGE_READONLY, 0, 0, nullptr);
    if (mapping == nullptr) return failed(), nullptr;
    const File closer(reinterpret_cast<intptr_t>(mapping));
    const void* view = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
    if (view == nullptr) return failed(), nullptr;
    return {view, UnmapViewOfFile};
  }
  auto* start = static_cast<char*>(allocate_pages(size));
  if (start == nullptr) return failed(), nullptr;
  const std::shared_ptr<char> copy(start, [size](char* memory) { free_pages(memory, size); });
  for (size_t done = 0; done < size;) {
    const ptrdiff_t count = read_at(done, {start + done, size - done});
    if (count == 0) errno = EIO;
    if (count <= 0) return nullptr;
    done += count;
  }
  return copy;
}

bool File::write(std::string_view bytes) const { return write_all(as_handle(handle_), bytes); }

bool File::truncate(uint64_t size) const {
  const LARGE_INTEGER end{.QuadPart = static_cast<LONGLONG>(size)};
  return (SetFilePointerEx(as_handle(handle_), end, nullptr, FILE_BEGIN) != 0 &&
          SetEndOfFile(as_handle(handle_)) != 0) ||
         failed();
}

bool File::sync(std::optional<unsigned> /*permissions*/) const {
  return FlushFileBuffers(as_handle(handle_)) != 0 || failed();
}

bool replace_file(const std::string& from, const std::string& to) {
  // Virus scanners, indexers and readers hold a file for a moment, and meanwhile it cannot go.
  constexpr int kTries = 100, kMillisecondsApart = 50;
  for (int tries = 1;; ++tries) {
    if (MoveFileExW(to_wide(from).c_str(), to_wide(to).c_str(),
                    MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) != 0)
      return true;
    failed();
    if (errno == EACCES) errno = EBUSY;
    if (errno != EBUSY || tries == kTries) return false;
    Sleep(kMillisecondsApart);
  }
}

}  // namespace regard::os
