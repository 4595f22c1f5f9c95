# The playground's engine, for `emcmake cmake`: the stages that need no library, as WebAssembly.
foreach(folder asm base codegen debug driver editor ir isa lang link manual object playground sim vm)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS src/${folder}/*.c)
  list(APPEND engine_sources ${found})
endforeach()
list(FILTER engine_sources EXCLUDE REGEX
     "/src/(debug/shell/|editor/(dap|lsp|rpc|grammar)|object/(elf|dwarf)/|sim/(jit/|picture))")

file(STRINGS src/playground/playground.h exports REGEX "playground_[a-z_]+\\(")
list(TRANSFORM exports REPLACE ".*(playground_[a-z_]+).*" "_\\1")
list(FILTER exports INCLUDE REGEX "^_playground")
list(JOIN exports "," exports)

add_executable(engine ${engine_sources} bundled_targets.c bundled_devices.c bundled_parts.c
               bundled_runtime.c)
target_include_directories(engine PRIVATE src)
target_link_options(engine PRIVATE -sEXPORTED_FUNCTIONS=${exports},_malloc,_free -sMODULARIZE
                    -sENVIRONMENT=worker -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0 -sWASM_BIGINT
                    -sALLOW_MEMORY_GROWTH -sTOTAL_STACK=8MB -sINITIAL_MEMORY=32MB
                    -sEXPORT_NAME=startEngine --no-entry)
