# A toolchain file: builds for 64-bit Windows on Linux. scripts/windows uses it.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

# On Windows GCC cannot align the stack for AVX, yet spills its registers as if it had (its bug
# 54412). So the assembler makes every such move an unaligned one, which costs nothing.
set(CMAKE_CXX_FLAGS_INIT "-Wa,-muse-unaligned-vector-move -Wa,-mbig-obj -D_FILE_OFFSET_BITS=64")
# Linux gives a thread as much stack.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -Wl,--stack,8388608")
