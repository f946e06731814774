#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <cerrno>
#include <string>
#include <string_view>

// What the files for Windows have in common.
namespace regard::os {

// Bytes that are not UTF-8 become U+FFFD.
inline std::wstring to_wide(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

// Sets errno from the last call's error, and returns false.
inline bool failed() {
  errno = [](DWORD error) {
    switch (error) {
      case ERROR_FILE_NOT_FOUND:
      case ERROR_PATH_NOT_FOUND:
      case ERROR_INVALID_DRIVE:
      case ERROR_BAD_NETPATH:
        return ENOENT;
      case ERROR_DIRECTORY:
        return ENOTDIR;
      case ERROR_ACCESS_DENIED:
        return EACCES;
      case ERROR_WRITE_PROTECT:
        return EROFS;
      case ERROR_SHARING_VIOLATION:
      case ERROR_LOCK_VIOLATION:
      case ERROR_USER_MAPPED_FILE:
        return EBUSY;
      case ERROR_FILE_EXISTS:
      case ERROR_ALREADY_EXISTS:
        return EEXIST;
      case ERROR_DISK_FULL:
      case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
      case ERROR_FILE_TOO_LARGE:
        return EFBIG;
      case ERROR_BROKEN_PIPE:
      case ERROR_NO_DATA:
      case ERROR_PIPE_NOT_CONNECTED:
        return EPIPE;
      case ERROR_NOT_ENOUGH_MEMORY:
      case ERROR_COMMITMENT_LIMIT:
        return ENOMEM;
      case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
      case ERROR_INVALID_NAME:
        return EINVAL;
      case ERROR_INVALID_HANDLE:
        return EBADF;
      default:
        return EIO;
    }
  }(GetLastError());
  return false;
}

// 0 is standard input, 1 standard output and 2 standard error.
inline HANDLE standard_handle(int stream) { return GetStdHandle(STD_INPUT_HANDLE - stream); }

inline bool is_console(HANDLE handle) {
  DWORD mode = 0;
  return GetFileType(handle) == FILE_TYPE_CHAR && GetConsoleMode(handle, &mode) != 0;
}

// A console is given UTF-16, so that its code page does not matter.
bool write_all(HANDLE handle, std::string_view bytes);

}  // namespace regard::os
