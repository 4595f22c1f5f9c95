cmake_minimum_required(VERSION 3.18)
project(corewright VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A whole toolchain from one description of a machine")

option(COREWRIGHT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(COREWRIGHT_STATIC "Link the executable statically, which halves its start-up" ON)
option(COREWRIGHT_FUZZ "With clang and the sanitizers: build for libFuzzer" OFF)
option(COREWRIGHT_TESTS "Build the tests, which need cmocka and Zydis" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O3") # assertions stay on
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE COREWRIGHT_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wno-missing-field-initializers)
if(COREWRIGHT_TESTS)
  add_compile_options(-Werror) # a newer compiler's new warning must not stop a user's build
endif()

if(COREWRIGHT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(-Og -g1 ${sanitizers}) # which builds in 40% of the time of -O1 -g
  add_link_options(${sanitizers})
  # Otherwise each start relocates the sanitizers' half a million pointers.
  string(APPEND CMAKE_EXE_LINKER_FLAGS " -no-pie")
  if(COREWRIGHT_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
    add_link_options(-fsanitize=fuzzer-no-link)
  endif()
else()
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
  set(CMAKE_C_LINK_OPTIONS_IPO -flto=auto)
  if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # Otherwise a structure is cleared by `rep stos`, which is slow to start.
    string(APPEND CMAKE_C_FLAGS_RELEASE " -mstringop-strategy=libcall")
  endif()
endif()

# Makes TABLE.c, which holds the files that match PATTERN (src/driver/bundled.h); or all that
# lie below it, if it is a folder.
function(embed table pattern)
  if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${pattern})
    set(root ${PROJECT_SOURCE_DIR}/${pattern})
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${pattern}/*.*)
  else()
    file(GLOB files CONFIGURE_DEPENDS ${pattern})
  endif()
  add_custom_command(
    OUTPUT ${table}.c
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${table}.c -DTABLE=${table} -DROOT=${root}
            "-DFILES=${files}" -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${files} cmake/embed.cmake
    VERBATIM)
endfunction()
embed(bundled_targets targets/*.isa)
embed(bundled_devices targets/devices/*.isa)
embed(bundled_parts targets/parts/*.isa)
embed(starter_files starter/*)
embed(bundled_runtime runtime)
embed(bundled_jv src/jv/text)
embed(bundled_hardware src/hdl/cpu/text)

# The playground's engine does without these sources. tests/ links the same choice for the host.
string(JOIN "|" not_in_playground
       "/src/(api|cli|hdl|jv|llvm)/" /src/debug/shell/ "/src/editor/(dap|lsp|rpc|grammar)"
       "/src/object/(elf|dwarf)/" "/src/sim/(jit/|picture)")

if(EMSCRIPTEN)
  include(cmake/web.cmake)
  return()
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/(api|cli|cli/commands|cli/host|llvm|playground|jv/text)/[^/]*$")
add_library(corewright_library STATIC ${library_sources} bundled_targets.c bundled_devices.c
            bundled_parts.c starter_files.c bundled_runtime.c bundled_jv.c bundled_hardware.c)
target_include_directories(corewright_library PUBLIC src)
target_link_libraries(corewright_library PUBLIC dw elf jansson png z m) # the static ones need the last two
set_target_properties(corewright_library PROPERTIES POSITION_INDEPENDENT_CODE ON
                      C_VISIBILITY_PRESET hidden)

# The public library shows only the functions of its header.
file(GLOB api_sources CONFIGURE_DEPENDS src/api/*.c)
add_library(libcorewright SHARED ${api_sources})
target_include_directories(libcorewright PUBLIC include)
target_link_libraries(libcorewright PRIVATE corewright_library)
set_target_properties(libcorewright PROPERTIES OUTPUT_NAME corewright C_VISIBILITY_PRESET hidden
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(corewright ${command_sources})
find_package(Threads REQUIRED)
# As a whole, so that each folder's code lies together, and a command touches fewer pages.
target_link_libraries(corewright PRIVATE -Wl,--whole-archive corewright_library
                      -Wl,--no-whole-archive Threads::Threads)
target_link_libraries(corewright PRIVATE edit tinfo bsd md) # likewise the last three
if(COREWRIGHT_STATIC AND NOT COREWRIGHT_SANITIZE)
  target_link_options(corewright PRIVATE -static -Wl,--gc-sections)
endif()

include(cmake/llvm.cmake)
include(cmake/install.cmake)

if(COREWRIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
