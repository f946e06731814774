# libarchive for Windows, with the three decompressors that it reads users' files by.

from_source(bzip2 bzip2 FILES blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c
                              randtable.c SHOWS .)
from_source(zstd libzstd FILES lib/common/*.c lib/compress/*.c lib/decompress/*.c SHOWS lib
            DEFINES ZSTD_DISABLE_ASM)

# xz comes with a configuration for a compiler without a configure script.
set(xz_folders common check lz lzma rangecoder delta simple)
list(TRANSFORM xz_folders PREPEND src/liblzma/)
list(TRANSFORM xz_folders APPEND /*.c OUTPUT_VARIABLE xz_files)
from_source(xz xz-utils FILES ${xz_files} src/common/tuklib_physmem.c src/common/tuklib_cpucores.c
            WITHOUT ".*_tablegen|crc.._small" SHOWS src/liblzma/api
            HIDES ${xz_folders} src/common windows/vs2019 DEFINES LZMA_API_STATIC)
target_compile_definitions(xz PRIVATE HAVE_CONFIG_H TUKLIB_SYMBOL_PREFIX=lzma_)

from_source(archive libarchive FILES libarchive/*.c WITHOUT "archive_disk_acl_.*"
            SHOWS libarchive HIDES contrib/android/config DEFINES LIBARCHIVE_STATIC
            USES zlib bzip2 zstd xz bcrypt ALIASES LibArchive::LibArchive)
target_include_directories(archive PRIVATE .)
target_compile_definitions(archive PRIVATE [[PLATFORM_CONFIG_H="archive_config.h"]])
