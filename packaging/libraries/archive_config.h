// libarchive's configuration: the one that it has for MinGW, with the decompressors.
#define __LIBARCHIVE_CONFIG_H_INCLUDED 1
#include "windows_host.h"

#undef WINVER
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00

#define HAVE_ZLIB_H 1
#define HAVE_LIBZ 1
#define HAVE_BZLIB_H 1
#define HAVE_LIBBZ2 1
#define HAVE_LZMA_H 1
#define HAVE_LIBLZMA 1
#define HAVE_ZSTD_H 1
#define HAVE_LIBZSTD 1
