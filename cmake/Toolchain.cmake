# Languages, warnings and sanitizers.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(FAIR_C_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
    -Wmissing-prototypes -Wformat=2 -Wvla -Wundef -Wno-missing-field-initializers
    -Wno-overlength-strings)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  # Names and messages are cut to fit their buffers on purpose.
  list(APPEND FAIR_C_WARNINGS -Wno-format-truncation)
endif()
if(FAIRSPEED_STRICT)
  list(APPEND FAIR_C_WARNINGS -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${FAIR_C_WARNINGS}>")
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

# A target that is loaded into users' programs opts out with the property FAIR_NO_SANITIZER.
if(FAIRSPEED_SANITIZE)
  set(sanitized "$<NOT:$<BOOL:$<TARGET_PROPERTY:FAIR_NO_SANITIZER>>>")
  set(flags -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options("$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,${sanitized}>:${flags}>")
  add_link_options("$<${sanitized}:-fsanitize=address,undefined>")
endif()

if(FAIRSPEED_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH
               PATHS /usr/local/cuda PATH_SUFFIXES bin)
else()
  set(CMAKE_CUDA_COMPILER "")
endif()
if(CMAKE_CUDA_COMPILER)
  # Machine code for Ampere, Ada and Hopper; PTX, compiled on first use, from Turing on.
  # Only with 90a is there a row for Hopper's warpgroup instructions.
  set(hopper "90a-real;90-virtual")
  if(CMAKE_VERSION MATCHES "^3\\.24\\.") # the one release that refuses the letter
    set(hopper 90)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "75-virtual;80-real;${hopper}" CACHE STRING "GPUs to build for")
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
  set(FAIR_CUDA_WARNINGS -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers)
  if(FAIRSPEED_STRICT)
    list(APPEND FAIR_CUDA_WARNINGS --Werror=all-warnings -Xcompiler=-Werror)
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${FAIR_CUDA_WARNINGS};-lineinfo>")
else()
  message(STATUS "Building without CUDA: the CPU half only")
endif()
