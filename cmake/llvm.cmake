# corewright-llvm, which C and Rust need. All else builds without LLVM.
find_program(LLVM_CONFIG llvm-config-22)
function(ask_llvm variable)
  execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer ERROR_QUIET)
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()
if(LLVM_CONFIG)
  ask_llvm(llvm_headers --includedir)
endif()
if(NOT EXISTS ${llvm_headers}/llvm-c/Core.h)
  message(WARNING "C and Rust need corewright-llvm, and that needs the package llvm-22-dev")
  return()
endif()

file(GLOB llvm_sources CONFIGURE_DEPENDS src/llvm/*.c)
add_executable(corewright-llvm ${llvm_sources})
target_include_directories(corewright-llvm SYSTEM PRIVATE ${llvm_headers})
# LLVM's shared library takes several times as long to start as the few archives that we need.
ask_llvm(llvm_archives --link-static --libfiles irreader analysis target)
target_link_libraries(corewright-llvm PRIVATE corewright_library ${llvm_archives} -l:libstdc++.a z
                      zstd m)
target_link_options(corewright-llvm PRIVATE -Wl,--gc-sections,--as-needed -static-libgcc)
