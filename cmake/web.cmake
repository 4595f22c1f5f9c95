# The playground's engine, for `emcmake cmake`: the stages that need no library, as WebAssembly.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER engine_sources EXCLUDE REGEX ${not_in_playground})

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
