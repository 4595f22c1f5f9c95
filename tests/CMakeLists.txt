# Each unit/test_*.c is a cmocka program; the other C files there support them all.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
file(GLOB support_sources CONFIGURE_DEPENDS unit/*.c)
list(REMOVE_ITEM support_sources ${unit_tests})

find_library(CMOCKA cmocka REQUIRED)
find_library(ZYDIS Zydis REQUIRED)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC corewright_library ${CMOCKA} ${ZYDIS})

foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WLE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME unit/${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()
target_link_libraries(test_library PRIVATE libcorewright)

# Without libFuzzer these are only compiled, so that they are checked like the rest.
add_library(fuzz_subjects OBJECT fuzz/fuzz.c fuzz/files.c fuzz/conversations.c)
target_link_libraries(fuzz_subjects PUBLIC corewright_library)
if(COREWRIGHT_FUZZ)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_subjects -fsanitize=fuzzer)
endif()

# The playground's engine, linked for the host from just the objects that a browser gets.
file(GLOB playground_sources CONFIGURE_DEPENDS ../src/playground/*.c)
add_executable(test_playground playground/test_playground.c ${playground_sources}
               "$<FILTER:$<TARGET_OBJECTS:corewright_library>,EXCLUDE,${not_in_playground}>")
target_include_directories(test_playground PRIVATE ../src)
target_link_libraries(test_playground PRIVATE ${CMOCKA} jansson m)
add_test(NAME playground COMMAND test_playground)

# Each command/test_*.py drives the executable as a user would.
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)
file(GLOB command_tests CONFIGURE_DEPENDS command/test_*.py)
foreach(script IN LISTS command_tests)
  get_filename_component(name ${script} NAME_WLE)
  add_test(NAME command/${name} COMMAND ${PYTEST} -q -p no:cacheprovider ${script})
  set_tests_properties(command/${name} PROPERTIES
    ENVIRONMENT "COREWRIGHT=$<TARGET_FILE:corewright>;PYTHONDONTWRITEBYTECODE=1")
endforeach()

# Each editor/*.test.js does so as an editor or a browser would. They need `npm ci`.
find_program(NODE NAMES node nodejs REQUIRED)
file(GLOB editor_tests CONFIGURE_DEPENDS editor/*.test.js)
foreach(script IN LISTS editor_tests)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME editor/${name} COMMAND ${NODE} ${script})
  set_tests_properties(editor/${name} PROPERTIES ENVIRONMENT "COREWRIGHT=$<TARGET_FILE:corewright>")
endforeach()
