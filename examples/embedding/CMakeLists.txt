cmake_minimum_required(VERSION 3.16)
project(Embedding LANGUAGES C CXX)

find_package(Regard REQUIRED)

add_executable(translate_cpp translate.cpp)
target_link_libraries(translate_cpp PRIVATE Regard::regard)

add_executable(translate_c translate.c)
target_link_libraries(translate_c PRIVATE Regard::regard)

# With the static library, a program needs no part of Regard when it runs.
if(TARGET Regard::decoder)
  find_package(Threads REQUIRED)
  add_executable(embedded embedded.cpp)
  target_link_libraries(embedded PRIVATE Regard::decoder Threads::Threads)
endif()
